"""Changes to an op's rules on one page. Rules with one id are compared as a family."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from msgspec.structs import replace

from qnnspec.diff.change import Change
from qnnspec.diff.contract import MASTER, decidable
from qnnspec.diff.pair import Entry, Pair
from qnnspec.diff.statements import arrivals, reread
from qnnspec.diff.witnesses import MOST_LEADS, Attempt, Suspect
from qnnspec.model.ops import ALL, OpSupplement
from qnnspec.model.spec import OpSpec, Rule
from qnnspec.rules.notation import show

_LEADS_PER_RULE = 2
_OLD, _NEW = 0, 1


class RuleChanges:
    def __init__(self, pair: Pair, page: str, old: Entry, new: Entry, fresh: set[str]) -> None:
        """`fresh` has the kinds of table that are new to the whole page."""
        self.pair, self.page = pair, page
        self.unread = {each.operand for each in arrivals(old, new) if each.status == "unread"}
        self.tables = _sole_tables(new, fresh)
        self.rules = [self._own(op) for op in (pair.old, pair.new)]
        shared = {each.fingerprint for each in old.statements}
        shared &= {each.fingerprint for each in new.statements}
        differing = reread(old, new)
        # Other rows of datatypes may bring the same rules to bear on other configs.
        regrouped = isinstance(old, OpSupplement) and isinstance(new, OpSupplement)
        regrouped = regrouped and pair.old.backends[page].rows != pair.new.backends[page].rows
        self.changed: list[list[Rule]] = []
        for side, others in (self.rules, self.rules[::-1]):
            same = {_essence(rule) for rule in others}
            general = {_essence(rule)[1:] for rule in others if rule.configuration == ALL}
            self.changed.append(
                [
                    rule
                    for rule in side
                    if _essence(rule)[1:] not in general
                    if _essence(rule) not in same or regrouped
                    if not (differing & set(rule.fingerprints) and shared >= {*rule.fingerprints})
                ]
            )

    def _own(self, op: OpSpec) -> list[Rule]:
        """Datatypes, enum values and the operands that there are have their own kinds of change."""
        rules = op.rules if self.page == MASTER else op.backends[self.page].rules
        return [
            rule
            for rule in decidable(rules)
            if rule.page == self.page and not (rule.origin == "signature" and self._covered(rule))
        ]

    def _covered(self, rule: Rule) -> bool:
        definitions = (self.pair.old.definition, self.pair.new.definition)
        operands = [definition.operand(rule.operand) for definition in definitions]
        if rule.kind == "count":
            return any(
                not other.operand(operand.name)
                for one, other in (definitions, definitions[::-1])
                for operand in one.inputs + one.outputs
                if operand.name.startswith(rule.operand.removesuffix("puts"))
            )
        if rule.kind == "value":
            return all(not operand or operand.values for operand in operands)
        return rule.kind == "datatype" or not operands[_NEW]

    def __iter__(self) -> Iterator[Change | Suspect]:
        for family in dict.fromkeys(rule.id for rule in chain(*self.changed)):
            old, new = ([rule for rule in side if rule.id == family] for side in self.changed)
            yield from self._family(old, new)

    def _family(self, old: list[Rule], new: list[Rule]) -> Iterator[Change | Suspect]:
        tighter, looser = self._may_reject(new, _OLD), self._may_reject(old, _NEW)
        if tighter:
            unsure, proved = (self._change(old, new, word) for word in ("changed", "tightened"))
            yield Suspect(unsure, self._attempts(new, _OLD), proved=proved)
            if looser:
                loosened = self._change(old, new, "loosened")
                yield Suspect(loosened, self._attempts(old, _NEW), loosens=True)
        elif looser:
            yield self._change(old, new, "loosened")
        elif not self._reworded(old, new):
            yield replace(self._change(old, new, "restated"), restated=True)

    def _may_reject(self, rules: Sequence[Rule], passing: int) -> bool:
        """False only where these rules reject nothing that the other release passes."""
        goals = (self.pair.contracts[1 - passing].breaks(rule) for rule in rules)
        return any(any(self.pair.leads(self.page, goal, passing)) for goal in goals)

    def _attempts(self, rules: Sequence[Rule], passing: int) -> list[Attempt]:
        rejecting = self.pair.contracts[1 - passing]
        found = (
            Attempt(lead, rule.id, rule.expr)
            for rule in rules
            for lead in islice(
                self.pair.leads(self.page, rejecting.breaks(rule, surely=True), passing),
                _LEADS_PER_RULE,
            )
        )
        return list(islice(found, MOST_LEADS))

    def _reworded(self, old: list[Rule], new: list[Rule]) -> bool:
        """Whether the rules that went say as much as those that came, with no help from others."""
        definitions = (self.pair.old.definition, self.pair.new.definition)
        if self.page == MASTER and not all(d.operand((old + new)[0].operand) for d in definitions):
            return True  # they came or went with their operand
        for passing, rules in ((_OLD, new), (_NEW, old)):
            others = self.changed[passing]
            passes, rejecting = self.pair.contracts[passing], self.pair.contracts[1 - passing]
            for rule in _only(rules, others):
                within = passes.admits(self.page, others)
                if not others or passes.lead(self.page, rejecting.breaks(rule), within):
                    return False
        return True

    def _change(self, old: list[Rule], new: list[Rule], effect: str) -> Change:
        rule = (new or old)[0]
        before, after = _shown(old), _shown(new)
        if before != after:
            before, after = _shown(_only(old, new)), _shown(_only(new, old))
        verb = effect if before and after else "added" if after else "removed"
        lead = {"added": "gains a", "removed": "loses a"}.get(verb, f"has a {effect}")
        kind = "presence" if rule.kind == "missing" else rule.kind
        summary = f"{lead} {kind} rule: {'; '.join(after or before)}"
        if verb == effect and before != after:
            summary += f" (was {'; '.join(before)})"
        # A rule that gives way to a sentence which nobody has read may not be gone at all.
        unsure = effect == "changed" or (bool(old) and bool({rule.operand, ""} & self.unread))
        sources = [{key for each in side for key in each.fingerprints} for side in (old, new)]
        fresh = sorted(sources[_NEW] - sources[_OLD])
        tables = {self.tables.get(key, "") for key in fresh}
        return Change(
            "review" if unsure else "additive",
            f"rule-{verb}" if (verb, effect) not in _CONTRARY else f"rule-{effect}",
            self.page,
            self.pair.name,
            rule.operand,
            summary,
            before,
            after,
            rule=rule.id,
            newly_documented=tables.pop() if len(tables) == 1 else "",
            fingerprints=(*sorted(sources[_OLD] - sources[_NEW]), *fresh),
        )


_CONTRARY = (("added", "loosened"), ("removed", "tightened"), ("removed", "changed"))


def _essence(rule: Rule) -> tuple[object, ...]:
    """Where a rule rests on something that no config shows, only its wording tells it apart."""
    hidden = rule.fingerprints if "unseen" in show(rule.expr) else ()
    return rule.configuration, rule.id, rule.expr, hidden


def _only(rules: Iterable[Rule], others: Iterable[Rule]) -> list[Rule]:
    same = set(map(_essence, others))
    return [rule for rule in rules if _essence(rule) not in same]


def _shown(rules: Iterable[Rule]) -> tuple[str, ...]:
    labels: dict[str, list[str]] = {}
    for rule in rules:
        labels.setdefault(show(rule.expr), []).append(rule.configuration)
    return tuple(
        text if ALL in names else f"{'/'.join(dict.fromkeys(names))}: {text}"
        for text, names in labels.items()
    )


def _sole_tables(entry: Entry, kinds: set[str]) -> dict[str, str]:
    """The statements that stand only in these kinds of table, each with its kind."""
    rows = entry.constraints if isinstance(entry, OpSupplement) else ()
    found = {each.fingerprint: row.table for row in rows for each in row.statements}
    elsewhere = {e.fingerprint for row in rows if row.table not in kinds for e in row.statements}
    return {key: table for key, table in found.items() if key not in elsewhere}
