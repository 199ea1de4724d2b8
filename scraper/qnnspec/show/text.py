"""What a name stands for, as text."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from qnnspec.release.quotes import quoted
from qnnspec.show.find import DatatypeSheet, Found
from qnnspec.show.sheet import BackendSheet, Equivalence, OpSheet, RuleSheet

Quotes = Mapping[str, str]


def found_lines(found: Found, heading: str, quotes: Quotes) -> Iterator[str]:
    """`heading` names the release."""
    yield f"{found.op.name if found.op else found.name} in {heading}"
    if found.op:
        yield from _op(found.op, quotes)
    mapped = (
        (framework, ", ".join(_conditional(each.op, each) for each in group))
        for framework, group in groupby(found.framework_ops, lambda each: each.framework)
    )
    lines = [f"{framework} {found.name} becomes {ops}" for framework, ops in mapped]
    if found.onnx_opsets is not None:
        versions = ", ".join(map(str, found.onnx_opsets))
        lines.append(f"The ONNX converter takes it{f', in versions {versions}' * bool(versions)}")
        if not any(each.framework == "ONNX" for each in found.framework_ops):
            lines.append("No table says which QNN ops the ONNX op becomes")
    yield from _section("As a framework's op", lines)
    if found.datatype:
        yield from _datatype(found.datatype)
    lines = []
    for event in found.symbol:
        heirs = f"; replaced by {', '.join(event.replaced_by)}" * bool(event.replaced_by)
        lines.append(f"{event.symbol}: {event.action} in {event.when}{heirs}")
        lines += _quoted([event.fingerprint], quotes)
    if found.datatype and not lines:
        lines = ["The API histories do not name it, so they do not say when it came."]
    yield from _section("API history", lines)


def _section(title: str, lines: Iterable[str]) -> Iterator[str]:
    if body := [f"  {line}".rstrip() for line in lines]:
        yield from ("", title, *body)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))


def _quoted(fingerprints: Iterable[str | None], quotes: Quotes) -> list[str]:
    return [f"    > {text}" for text in quoted(fingerprints, quotes)]


def _conditional(name: str, equivalence: Equivalence) -> str:
    return name + f" ({equivalence.condition})" * bool(equivalence.condition)


def _op(op: OpSheet, quotes: Quotes) -> Iterator[str]:
    operands = [(each.name, each.summary) for each in op.inputs + op.parameters + op.outputs]
    yield from _section(f"Definition  {op.link}", [*_table(operands), *_rules(op.rules, quotes)])
    for name, backend in op.backends.items():
        source = f", as of {backend.release}" * bool(backend.release)
        body = [*_datatypes(backend), *_rules(backend.rules, quotes)]
        yield from _section(f"{name.upper()}{source}  {backend.link}", body)
    equivalents = [
        (framework, ", ".join(_conditional(each.name, each) for each in group))
        for framework, group in groupby(op.equivalents, lambda each: each.framework)
    ]
    if op.snpe_runtimes is not None:
        equivalents.append(("SNPE runtimes", ", ".join(op.snpe_runtimes) or "none"))
    yield from _section("Equivalents", _table(equivalents))
    lines = []
    for entry in op.history:
        source = f"{entry.impact}, against {entry.since}" if entry.since else "vendor's history"
        lines.append(f"{entry.release:<8}{entry.page:<8}{entry.summary}  [{source}]")
        lines += _quoted([entry.fingerprint], quotes)
    yield from _section("History", lines)


def _datatypes(backend: BackendSheet) -> Iterator[str]:
    rows = [
        [row.configuration, *("|".join(row.operands.get(c, "-")) for c in backend.columns)]
        for row in backend.datatypes
    ]
    yield from _table([["", *backend.columns], *rows] if rows else [])


def _rules(rules: Iterable[RuleSheet], quotes: Quotes) -> Iterator[str]:
    for rule in rules:
        yield f"- {rule.message}  [{rule.id}]" + " (corrected)" * (rule.origin == "correction")
        yield from _quoted(rule.fingerprints, quotes)


def _datatype(datatype: DatatypeSheet) -> Iterator[str]:
    lines = []
    for backend, ops in datatype.ops.items():
        listing = f"{backend.upper()} ({len(ops)}): {', '.join(ops) or 'none'}"
        lines += textwrap.wrap(listing, 98, subsequent_indent="  ")
    title = (
        f"QNN_DATATYPE_{datatype.name} is {datatype.code:#06x}. Ops that take it for an operand:"
    )
    yield from _section(title, lines)
