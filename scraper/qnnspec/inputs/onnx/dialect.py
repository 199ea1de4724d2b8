"""Findings in ONNX's and the quantizer's terms, and what to change in a model. The words are data."""

import re
from collections.abc import Sequence

from onnx import TensorProto

from qnnspec.inputs.onnx.reasons import Advice, knowledge
from qnnspec.inputs.onnx.shapes import Dynamic, shape_options
from qnnspec.inputs.reading import Entry, Node, wants_float
from qnnspec.model.datatypes import DATATYPE_NAMES
from qnnspec.provider.graph import roles
from qnnspec.runtime.result import Finding, Verdict

_DATATYPE = re.compile(r"\b(?:([SU])FIXED_POINT|(B?FLOAT|U?INT|BOOL))_(\d+)\b")
_OPERAND = re.compile(r"\b(in|out)\[(\d+)\]")
_OP_AND_OPERAND = re.compile(r"\b([A-Z]\w+) (?=(?:in|out)\[\d+\]:)")
_CONFIGURATION = re.compile(r"(?<=[A-Z]{3}) \((?:INT(\d+)|(FP)\d+|OTHERS)\)")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def in_onnx_terms(text: str) -> str:
    """UFIXED_POINT_16 is the quantizer's QUInt16, FLOAT_32 is float32, and in[1] the second input."""

    def operand(found: re.Match[str]) -> str:
        side, place = f"{found[1]}put", int(found[2])
        if place >= len(_ORDINALS):
            return f"{side} number {place + 1}"
        return "the output" if found[0] == "out[0]" else f"the {_ORDINALS[place]} {side}"

    def configuration(found: re.Match[str]) -> str:
        return f" ({found[1]}-bit quantized)" if found[1] else " (float)" if found[2] else ""

    def name(found: re.Match[str]) -> str:
        sign, family, bits = found.groups()
        if sign:
            return f"Q{'UInt' if sign == 'U' else 'Int'}{bits}"
        return "bool" if family == "BOOL" else f"{family.lower()}{bits}"

    return _DATATYPE.sub(name, _OPERAND.sub(operand, _CONFIGURATION.sub(configuration, text)))


def onnx_datatype(code: int) -> int | None:
    """ONNX's number for one of QNN's plain datatypes."""
    name = in_onnx_terms(DATATYPE_NAMES.get(code, "")).upper()
    name = {"FLOAT32": "FLOAT", "FLOAT64": "DOUBLE"}.get(name, name)
    return dict(TensorProto.DataType.items()).get(name)


def cure(name: str) -> str:
    return knowledge().cures[name]


def kernel_cure(entry: Entry, entries: Sequence[Entry]) -> str:
    """For a node that does not compile."""
    configs = (node.config for node in entry.lowered)
    if any(t and 0 in (t.shape or ()) for each in configs for t in each.inputs + each.outputs):
        return cure("empty-tensor")
    near = {each.op for each in entries if not {*each.outputs}.isdisjoint(entry.inputs)}
    return cure("nan-guard" if knowledge().nan_test in (entry.op, *near) else "kernel")


class OnnxDialect:
    """For the entries of one model."""

    backends = ("cpu", "gpu", "htp")  # that the provider runs on

    def __init__(self, entries: Sequence[Entry], dynamic: Sequence[Dynamic], opset: int) -> None:
        self._quantized = any(each.op == roles().quantize for each in entries)
        self._dequantized = {each.inputs[0] for each in entries if each.op == roles().dequantize}
        self._makers = {name: each.op for each in entries for name in each.outputs}
        self._options, self._opset = shape_options(dynamic), opset

    def words(self, text: str) -> str:
        return in_onnx_terms(_OP_AND_OPERAND.sub(r"\1, ", text))

    def findings(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        """A node that must be quantized will be judged anew, so nothing else about it matters. Nor
        does it beside float64, some of which the provider has made float32 on its own."""
        double = (each for each in findings if each.seen == "FLOAT_64" and each.page != "master")
        shown = [*filter(wants_float, findings), *double][:1] or findings
        return tuple(each._replace(message=self._message(each)) for each in shown)

    def _message(self, finding: Finding) -> str:
        if wants_float(finding) and self._quantized:
            return finding.message.replace(
                ": quantize the model", ", and this node is left in float"
            )
        return in_onnx_terms(finding.message)

    def advice(self, entry: Entry, node: Node | None, finding: Finding) -> str:
        if finding.verdict is not Verdict.UNSUPPORTED:
            return ""
        datatypes = _datatypes(node, finding.operand)
        limit = finding.limit if finding.kind == "datatype" else None
        taken = limit.value if limit and limit.relation == "in" else ()
        kind = "float" if wants_float(finding) or _must_quantize(finding, taken) else finding.kind

        def fits(advice: Advice) -> bool:
            return (
                kind in advice.kinds
                and (not advice.ops or entry.op in advice.ops)
                and (not advice.datatypes or not datatypes.isdisjoint(advice.datatypes))
                and (not advice.makes or not taken or advice.makes in taken)
                and advice.after in ("", *map(self._makers.get, entry.inputs))
                and advice.not_after not in map(self._makers.get, entry.inputs[:1])
                and advice.parameter in ("", *finding.parameters)
                and advice.relation in ("", finding.limit and finding.limit.relation)
                and advice.quantized in (None, self._quantized)
                and (not advice.dequantized or not self._dequantized.isdisjoint(entry.outputs))
                and (not advice.before_opset or self._opset < advice.before_opset)
            )

        text = next((each.text for each in knowledge().advice if fits(each)), "")
        return text.format(op=entry.op, options=self._options)


def _must_quantize(finding: Finding, taken: Sequence[str]) -> bool:
    no_float = not any("FLOAT" in each for each in taken)
    return finding.seen in ("FLOAT_16", "FLOAT_32") and no_float and "UFIXED_POINT_8" in taken


def _datatypes(node: Node | None, operand: str) -> set[str | None]:
    """Of the operand that a finding is about, or else of all."""
    sides = (("in", node.config.inputs), ("out", node.config.outputs)) if node else ()
    tensors = {
        f"{side}[{index}]": DATATYPE_NAMES.get(tensor.dtype)
        for side, each in sides
        for index, tensor in enumerate(each)
        if tensor
    }
    return {tensors[operand]} if operand in tensors else set(tensors.values())
