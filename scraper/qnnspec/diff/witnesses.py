"""Settles suspected changes by running both releases' validators."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from qnnspec.diff.change import Change, Witness
from qnnspec.diff.contract import MASTER, Lead
from qnnspec.diff.drafts import Draft, Fact, first_draft, neighbours, reductions
from qnnspec.model.expression import Expr, Name, walk
from qnnspec.model.ops import OpDefinition
from qnnspec.model.spec import Spec, Support
from qnnspec.rules.notation import parse
from qnnspec.rules.wording import facts_read
from qnnspec.validators.memory import from_spec
from qnnspec.validators.package import Validators

if TYPE_CHECKING:
    from qnn_ops import Finding

_TRIALS = 300  # for one change, shared among its leads
MOST_LEADS = 6
_MALFORMED = 20
_FAR = 1000  # the distance of a config that the new release does not reject


class Attempt(NamedTuple):
    lead: Lead
    rule: str  # the id of the finding that would prove the change
    expr: Expr | None = None


class Suspect(NamedTuple):
    """A change that is `breaking` with a witness, and stays as it is without one.

    `proved` words it for the first case, where that differs. One that `loosens` needs a witness the
    other way round, and is no change without it.
    """

    change: Change
    attempts: Sequence[Attempt]
    loosens: bool = False
    proved: Change | None = None


def settle(suspects: Sequence[Suspect], old: Spec, new: Spec) -> Iterator[Change]:
    tried = [
        [attempt for attempt in suspect.attempts if attempt.lead.backend != MASTER][:MOST_LEADS]
        for suspect in suspects
    ]
    needed = {
        (suspect.change.op, attempt.lead.backend)
        for suspect, attempts in zip(suspects, tried, strict=True)
        for attempt in attempts
    }
    sides = [_Side(spec, needed) for spec in (old, new)] if needed else []
    for (change, _, loosens, proved), attempts in zip(suspects, tried, strict=True):
        order = sides[::-1] if loosens else sides
        searches = (_Search(order[0], order[1], change.op, each) for each in attempts)
        found = (search.run(_TRIALS // len(attempts)) for search in searches)
        witness = next(filter(None, found), None)
        if not loosens:
            yield (
                replace(proved or change, impact="breaking", witness=witness) if witness else change
            )
        elif witness:
            yield change


class _Side:
    """Rendering takes time, so only the validators that will be run have their rules."""

    def __init__(self, spec: Spec, needed: set[tuple[str, str]]) -> None:
        names = {op for op, _ in needed}
        self.ops = {
            name: replace(
                op,
                backends={
                    backend: support if (name, backend) in needed else Support(None, (), ())
                    for backend, support in op.backends.items()
                },
            )
            for name, op in spec.ops.items()
            if name in names
        }
        backends = tuple(sorted({backend for _, backend in needed}))
        self.validators: Validators = from_spec(replace(spec, ops=self.ops), backends)


class _Trial(NamedTuple):
    draft: Draft
    before: str
    obstacles: Sequence["Finding"]  # why the old release rejects it
    proof: "Finding | None"
    distance: int


class _Search:
    """Best first, from a lead: mends what the old release rejects until only the new one does."""

    def __init__(self, old: _Side, new: _Side, op: str, attempt: Attempt) -> None:
        self.old, self.new, self.attempt = old.validators, new.validators, attempt
        self.definition: OpDefinition = old.ops[op].definition
        self.exprs = [attempt.expr] if attempt.expr else []
        self.reads = [f for expr in self.exprs for f in facts_read(expr, new.ops[op].definition)]

    def trial(self, draft: Draft) -> _Trial:
        arguments = (draft.config, self.attempt.lead.backend, draft.arch)
        after = self.new.validate(*arguments)
        broken = after.findings if after.verdict == "unsupported" else ()
        proof = next((each for each in broken if each.rule == self.attempt.rule), None)
        if not proof:
            lacking = (each.needs for each in after.undecided if each.rule == self.attempt.rule)
            return _Trial(draft, "", (), None, _FAR + sum(map(len, lacking)))
        before = self.old.validate(*arguments)
        obstacles = before.findings if before.verdict == "unsupported" else ()
        # A malformed parameter has no notation, and hides the rules that would have read it.
        distance = sum(1 if each.notation else _MALFORMED for each in obstacles)
        return _Trial(draft, str(before.verdict), obstacles, proof, distance)

    def run(self, trials: int) -> Witness | None:
        best = self.trial(first_draft(self.definition, self.attempt.lead, self.reads))
        seen, order = {repr(best.draft)}, count()
        queue = [(best.distance, next(order), self.moves(best))]
        while best.distance and queue and len(seen) < trials:
            draft = next(queue[0][2], None)
            if draft is None:
                heapq.heappop(queue)
            elif (key := repr(draft)) not in seen:
                seen.add(key)
                best = self.trial(draft)
                heapq.heappush(queue, (best.distance, next(order), self.moves(best)))
        if best.distance:
            return None
        while smaller := next(
            (each for each in map(self.trial, reductions(best.draft)) if not each.distance), None
        ):
            best = smaller
        assert best.proof
        message = f"{best.proof.operand} {best.proof.message}".strip()
        backend = self.attempt.lead.backend
        return Witness(backend, *best.draft, best.before, best.proof.rule, message)

    def moves(self, trial: _Trial) -> Iterator[Draft]:
        exprs = [parse(each.notation) for each in trial.obstacles if each.notation]
        reads: list[Fact] = [fact for expr in exprs for fact in facts_read(expr, self.definition)]
        reads += [("value", each.operand) for each in trial.obstacles if not each.notation]
        nodes = {node for expr in exprs + self.exprs for node in walk(expr)}
        reads += [("count", word) for word in ("inputs", "outputs") if Name(word) in nodes]
        reads += self.reads
        yield from neighbours(
            trial.draft, self.definition, list(dict.fromkeys(reads)), self.exprs + exprs
        )
