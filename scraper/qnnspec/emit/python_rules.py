"""The Python functions that check one op on one page: a plain `if` for each rule."""

from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from qnnspec.emit.escapes import python_literal
from qnnspec.emit.parts import label_word, part_of
from qnnspec.emit.python_names import Needs
from qnnspec.emit.python_terms import PythonPrinter
from qnnspec.emit.standing import contested, standing
from qnnspec.emit.tidying import tidied
from qnnspec.model.expression import FALSE, TRUE, UNSEEN, Expr, Name, parts, rewrite, walk
from qnnspec.model.ops import ALL, OpDefinition
from qnnspec.model.spec import OpSpec, Rule, Support
from qnnspec.rules.keys import rule_key
from qnnspec.rules.kinds import kind_of, places
from qnnspec.rules.lowering import ANY_DYNAMIC, Lowering, reads_lists, violation
from qnnspec.rules.notation import AND, bracketed


class Function(NamedTuple):
    name: str
    decorator: str
    summary: str
    body: list[str]


def master_functions(needs: Needs, op: OpSpec) -> Iterator[Function]:
    definition = op.definition
    kinds: dict[bool, list[str]] = {True: [], False: []}
    for parameter in definition.parameters:
        kind = kind_of(parameter)
        name = "_".join(parameter.datatypes) if kind.name != "number" else "NUMBER"
        fields = ", ".join(map(python_literal, kind if kind.high else kind[:1]))
        values = needs.define(f"{name}_VALUES", f"{needs.name('._parameters', 'Kind')}({fields})")
        kinds[parameter.scalar].append(f"{python_literal(parameter.name)}: {values}")
    arguments = [
        python_literal(op.name),
        f"{places(definition.inputs)}, {places(definition.outputs)}",
        *(f"{{{', '.join(entries)}}}" for entries in kinds.values()),
        *([] if op.defined else ["closed=False"]),
    ]
    decorator = f"{needs.name('._check', 'Definition')}({', '.join(arguments)})"
    return _functions(
        needs, op, Function(f"op_{op.member.lower()}", decorator, "", []), op.rules, contested(op)
    )


def backend_functions(needs: Needs, op: OpSpec, backend: str) -> Iterator[Function]:
    support = op.backends[backend]
    rules = standing(support)
    arguments = [f"{needs.name('.', '_master')}.op_{op.member.lower()}"]
    if support.rows:
        arguments.append(_table(needs, support))
    if rules.without:
        keys = sorted(python_literal(rule_key(rule)) for rule in rules.without)
        arguments.append(f"without=[{_one_to_a_line(keys, 2)}]")
    decorator = f"validator({_one_to_a_line(arguments, 1)})"
    main = Function(f"validate_{op.member.lower()}", decorator, f"{op.name}.", [])
    return _functions(needs, op, main, rules.checked)


def _table(needs: Needs, support: Support) -> str:
    columns = support.columns
    rows = [python_literal(columns)]
    for row in support.rows:
        cells = (needs.datatypes(row.operands[c]) if c in row.operands else "None" for c in columns)
        rows.append(f"({python_literal(row.configuration)}, {', '.join(cells)})")
    if support.evidence != "documented":
        rows.append(f"evidence={python_literal(support.evidence)}")
    if support.refused_at:
        rows.append(f"refused_at={python_literal(support.refused_at)}")
    return f"{needs.name('._table', 'Table')}({_one_to_a_line(rows, 2)})"


def _one_to_a_line(items: list[str], depth: int) -> str:
    """So that one more item is one more line."""
    return "".join(f"\n{'    ' * depth}{item}," for item in items) + f"\n{'    ' * (depth - 1)}"


def _functions(
    needs: Needs,
    op: OpSpec,
    main: Function,
    rules: Iterable[Rule],
    optional: Set[Rule] = frozenset(),
) -> Iterator[Function]:
    """An op's function, and the parts that it calls for a configuration or an operand.

    The rules that read a tensor's list come first, since only they are run again for a proven form.
    An `optional` rule first asks whether it holds on the backend.
    """
    needs.name("._check", "Check")
    needs.name("._check", "Side")
    definition = op.definition
    on_lists: dict[bool, list[Rule]] = {True: [], False: []}
    for rule in rules:
        on_lists[_reads_list(rule, definition)].append(rule)
    called: list[Function] = []
    first, rest = (
        _section(needs, op, on_lists[lists], optional, "_lists" * lists, called)
        for lists in (True, False)
    )
    yield main._replace(body=first + (["if c.proven:", "    return", *rest] if rest else []))
    yield from called


def _reads_list(rule: Rule, op: OpDefinition) -> bool:
    """Itself, or through the default of a parameter, in a config with no dynamic dimension."""
    broken = violation(rule.expr, op)
    if ANY_DYNAMIC in parts(broken, "and"):
        return False
    return reads_lists(broken) or any(
        Name(parameter.name) in walk(broken)
        and any(map(reads_lists, Lowering(op).default(parameter)))
        for parameter in op.parameters
        if parameter.default and "(" in parameter.default
    )


def _section(
    needs: Needs,
    op: OpSpec,
    rules: list[Rule],
    optional: Set[Rule],
    suffix: str,
    called: list[Function],
) -> list[str]:
    """The statements that check some rules. The functions that they call go into `called`."""
    groups: dict[tuple[str, str], list[Rule]] = {(ALL, ""): []}
    for rule in rules:
        groups.setdefault((rule.configuration, part_of(op.definition, rule)), []).append(rule)
    lines = _body(needs, op, groups.pop((ALL, "")), optional)
    for (label, operand), group in sorted(groups.items()):
        if body := _body(needs, op, group, optional):
            words = "_".join(filter(None, [label_word(label), operand]))
            name = f"_{op.member.lower()}__{words}{suffix}"
            called.append(Function(name, "", "", body))
            guard = [] if label == ALL else [f"if c.configuration == {python_literal(label)}:"]
            lines += [*guard, f"{'    ' * len(guard)}{name}(c, inputs, outputs)"]
    return lines


def _body(needs: Needs, op: OpSpec, rules: list[Rule], optional: Set[Rule]) -> list[str]:
    printer = PythonPrinter(needs, op.definition)
    lines = []
    for rule in rules:
        for method, test in _tests(tidied(violation(rule.expr, op.definition))):
            key = f'"{rule_key(rule)}"'
            record = f"c.{method}({key})"
            if test == TRUE:
                lines.append(record)
            elif rule in optional:
                text = bracketed(printer.print(test), AND)
                lines += [f"if {key} not in c.without and {text}:", f"    {record}"]
            else:
                lines += [f"if {printer.text(test)}:", f"    {record}"]
    return printer.statements() + lines


@lru_cache(maxsize=20_000)
def _tests(broken: Expr) -> list[tuple[str, Expr]]:
    """When a rule surely fails, and when it may for a reason that no config shows."""
    tests = [("fail", broken)]
    if UNSEEN in walk(broken):
        surely, possibly = (_assuming(broken, truth) for truth in (FALSE, TRUE))
        tests = [("fail", surely), ("doubt", possibly)]
    return [(method, test) for method, test in tests if test != FALSE]


def _assuming(expr: Expr, truth: Expr) -> Expr:
    return rewrite(expr, lambda node: truth if node == UNSEEN else None)
