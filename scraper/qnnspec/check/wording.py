"""The sentences that the text, SARIF and HTML reports share."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from qnnspec.check import between
from qnnspec.check.causes import Cause, causes, link_of
from qnnspec.check.report import Report
from qnnspec.inputs.reading import Problem, wants_float
from qnnspec.model.names import counted
from qnnspec.runtime.result import Finding

if TYPE_CHECKING:
    from qnnspec.check.advice import Adviser

_MOST_VALUES = 3
_FRAMEWORKS = {"onnxruntime": "ONNX Runtime", "executorch": "ExecuTorch", "litert": "LiteRT"}
STAGES = {
    "convert": "converting fails",
    "start": "the backend does not start",
    "load": "loading fails",
    "compile": "compiling fails",
    "execute": "running fails",
}
_ENFORCED = {
    "build": "building the graph then fails",
    "never": "the graph builds",
}


def target_of(report: Report) -> str:
    arch = f" v{report.arch}" if report.arch and report.backend in ("htp", "dsp") else ""
    return report.backend.upper() + arch + (f" ({report.chip})" if report.chip else "")


def summary(report: Report) -> str:
    target, totals, model = target_of(report), report.totals, report.model
    if report.headline:
        return f"{report.headline}, on {target}"
    if not model:
        counts = (f"{totals[each]:,} {each}" for each in ("supported", "unsupported", "unknown"))
        return f"{counted(len(report.nodes), 'node')} on {target}: {', '.join(counts)}"
    placed, taken = len(report.placed), report.on_backend
    line = f"{taken:,} of {counted(placed, 'node')}"
    # Rounded down, so that 100% means all of them.
    line += f" ({100 * taken // placed}%)" if placed else ""
    if model.arithmetic is not None and 0 < taken < placed:
        line += f" and {int(100 * model.arithmetic)}% of the arithmetic"
    line += f" on {target}"
    if any("soc" in each.needs for node in report.failing("unknown") for each in node.findings):
        return f"{line}; {totals['unknown']:,} unknown until the chip is named"
    line += f", in {counted(model.partitions, 'partition')}" if model.partitions is not None else ""
    if model.compiles and model.partitions == 0:
        return f"{line}; there is nothing to compile, and the model runs on the CPU"
    compiles = {True: "the model compiles", False: "the model does not compile"}
    if model.compiles is None:
        untried = (
            "whether it compiles is not known" if report.unchecked else "compiling was not tried"
        )
        return f"{line}; {untried}"
    line += f"; {compiles[model.compiles]}"
    if model.compiles and any(each.stage == "load" for each in report.problems):
        return f"{line}, but would not load on the chip"
    if report.numbers:
        agree = report.numbers.verdict == "agree"
        line += ", and its numbers agree" if agree else ", but its numbers are wrong"
        return f"{line} on random inputs" if report.numbers.seeded else line
    if model.compiles and (late := [each for each in report.problems if each.stage == "execute"]):
        foreseen = all(each.foreseen for each in late)
        return f"{line}, but {'its numbers may be wrong' if foreseen else 'does not run'}"
    return line


def remarks(report: Report) -> Iterator[str]:
    """What a reader must know before the causes."""
    yield from (f"Not checked: {what}" for what in report.unchecked)
    if report.model:
        if report.model.compile_error and not report.problems:
            yield f"Compiling failed: {report.model.compile_error}"
        runs = report.model.compiles and report.model.partitions
        failed = any(each.stage == "execute" and not each.foreseen for each in report.problems)
        if runs and not (report.numbers or report.unchecked or failed):
            how = ": --run does that" if report.is_open else ""
            yield f"Its numbers were not compared with the CPU's{how}."
        places = Counter(node.entry.placement for node in report.nodes)
        parts = [f"{counted(places['folded'], 'node')} folded away"] if places["folded"] else []
        if places["edge"]:
            parts.append(f"{places['edge']:,} kept on the CPU at the model's edge, by design")
        if parts:
            yield f"Not counted: {'; '.join(parts)}."
        from qnnspec.check.curable import offer

        if text := offer(report):
            yield text
    yield from report.notices
    yield from ignored([report])


def problems_around_nodes(report: Report) -> tuple[list[Problem], list[Problem]]:
    """Those to tell before the refused nodes, and those that a log has only after one."""
    lines = [node.entry.line for node in report.nodes if node.entry.line]
    later = [each for each in report.problems if lines and (each.line or 0) > min(lines)]
    return [each for each in report.problems if each not in later], later


def problem_title(problem: Problem) -> str:
    title = "the numbers may be wrong" if problem.foreseen else STAGES[problem.stage]
    if problem.node:
        title += f", at {problem.node}"
    notes = [f"error {problem.code}"] if problem.code is not None else []
    if problem.line:
        notes.append(f"line {problem.line}")
    return f"{title} ({', '.join(notes)})" if notes else title


def ignored(reports: Sequence[Report]) -> Iterator[str]:
    for rule in reports[0].ignored:
        if count := max(report.ignored[rule] for report in reports):
            yield f"Ignored {rule} on {counted(count, 'node')}."


def stated(finding: Finding, report: Report) -> str:
    if wants_float(finding):
        return finding.message
    subject = finding.operand or (finding.op if finding.release else "")
    subject = report.dialect.words(subject) if report.dialect else subject
    return f"{subject}: {finding.message}" if subject else finding.message


class Reason(NamedTuple):
    """One rule, as it stands against the nodes of a cause."""

    finding: Finding
    values: list[str]
    basis: str  # "as of 2.39.0"
    link: str | None
    caveat: str | None


class Explained(NamedTuple):
    cause: Cause
    title: str
    reasons: list[Reason]
    said: list[str]
    advice: list[str]
    advise: Callable[[Cause], list[str]]  # for a part of the cause


def explained(report: Report, directory: Path) -> list[Explained]:
    found = causes(report.nodes)
    if not found:
        return []
    from qnnspec.check.curable import curable

    adviser = None
    if any(cause.verdict == "unsupported" for cause in found):
        from qnnspec.check.advice import Adviser, advisable

        if any(map(advisable, report.nodes)):
            adviser = Adviser(report, directory)
    rewrites = {node: name for name, nodes in curable(report).items() for node in nodes}

    def advice(cause: Cause) -> list[str]:
        return [*_advice(cause, adviser), *_rewrites(cause, rewrites)]

    return [
        Explained(
            cause,
            _title(cause, report),
            [
                _reason(same, report)
                for same in zip(*(n.findings for n in cause.nodes), strict=True)
            ],
            _some([node.entry.said for node in cause.nodes if node.entry.said], 1),
            advice(cause),
            advice,
        )
        for cause in found
    ]


def changes(report: Report) -> dict[str, list[str]]:
    nodes: dict[str, list[str]] = {}
    for each in report.changed:
        nodes.setdefault(each.message, []).append(each.node)
    return nodes


def disagreements(report: Report) -> dict[str, list[str]]:
    """The names of the nodes on which the backend and our rules differ, by what is to be said."""
    found: dict[str, list[str]] = {}
    for node in report.nodes:
        if node.disagreement:
            found.setdefault(f"{node.op}: {node.disagreement}", []).append(node.name)
    return found


def _some(texts: list[str], most: int) -> list[str]:
    return [text for text, _ in Counter(texts).most_common(most)]


def _title(cause: Cause, report: Report) -> str:
    first = cause.nodes[0]
    title = f"{cause.verdict}: {cause.title}"
    if (
        first.config
        and first.config.op != first.op
        and all(node.op == first.op for node in cause.nodes)
        and first.refused_by in (None, "rules", "backend")
    ):
        title += f" (as QNN's {first.config.op})"
    title += f", {counted(len(cause.nodes), 'node')}"
    if cause.follows:
        return f"{title}, only as a consequence of the above"
    if first.refused_by not in (None, "rules"):
        title += f", refused by {_FRAMEWORKS.get(first.refused_by, report.backend.upper())}"
    return f"{title}; it holds back {cause.holds_back:,} more" if cause.holds_back else title


def _reason(same_rule: Sequence[Finding], report: Report) -> Reason:
    values, first = Counter(stated(each, report) for each in same_rule), same_rule[0]
    lines = [
        text + (f" ({counted(count, 'node')})" if len(values) > 1 else "")
        for text, count in values.most_common(_MOST_VALUES)
    ]
    if len(values) > _MOST_VALUES:
        lines.append(f"and {counted(len(values) - _MOST_VALUES, 'other value')}")
    basis = f"as of {first.release}" if first.release else ""
    if first.release and first.evidence == "measured":
        release = report.sources.get(f"{report.backend}-measured", first.release)
        basis = f"measured on the {report.backend.upper()} library of {release}"
    if first.evidence == "recorded" or (report.float_source and wants_float(first)):
        basis = "recorded on a real device"
    return Reason(first, lines, basis, link_of(first), _caveat(first))


def _caveat(finding: Finding) -> str | None:
    if not (then := _ENFORCED.get(finding.refused_at or "")):
        return None
    if finding.verdict == "unsupported":
        return f"the backend's validator lets this through, and {then}"
    return f"if the node breaks this rule, the backend's validator lets it through, and {then}"


def _advice(cause: Cause, adviser: "Adviser | None") -> Iterator[str]:
    own = [text for node in cause.nodes for text in node.suggestions]
    yield from (f"to fix it: {text}" for text in _some(own, _MOST_VALUES + 1))
    if cause.verdict != "unsupported":
        yield from dict.fromkeys(filter(None, map(_to_settle, cause.nodes[0].findings)))
    elif adviser:
        from qnnspec.check.advice import MOST_NODES, advisable

        if nodes := list(filter(advisable, cause.nodes)):
            ways = list(adviser.lines(nodes[:MOST_NODES]))
            yield from ways
            if not ways and not own:
                yield "found no datatypes, other backend or stored release with which it works"
            if len(nodes) > MOST_NODES:
                yield f"(tried on the first {MOST_NODES} nodes)"


def _rewrites(cause: Cause, rewrites: dict[str, str]) -> Iterator[str]:
    for name in dict.fromkeys(rewrites[node.name] for node in cause.nodes if node.name in rewrites):
        yield f"`qnnspec fix` has a rewrite for this: {name}"


def _to_settle(finding: Finding) -> str | None:
    if finding.kind == between.KIND:
        return "to settle it: give your own SDK to `qnnspec regen` and `qnnspec measure`"
    if "soc" in finding.needs:
        return "to settle it: name the chip, such as --soc SM8650"
    if "arch" in finding.needs:
        return "to settle it: give the chip or its architecture, such as --soc SM8650 or --arch v75"
    if finding.needs:
        return f"to settle it: the file must give the {' and the '.join(finding.needs)}"
    if finding.kind in ("support", "newer"):
        return "to settle it: give newer pages to `qnnspec regen`"
    if link_of(finding):
        return "to settle it: read the vendor's section; --ignore takes the rule's id"
    return None
