"""The overview tables: SNPE's layers, QNN's supported operations, and the ONNX op list."""

from typing import Annotated, Literal

from msgspec import Meta

from qnnspec.model.page import Fact, Identifier, Page

FRAMEWORKS = ("ONNX", "TENSORFLOW", "TENSORFLOW_LITE", "PYTORCH")
RUNTIMES = ("CPU", "GPU", "AIP", "HTP", "DSP")

DOTTED = r"[A-Za-z_][A-Za-z0-9_.:]{0,99}"
Dotted = Annotated[str, Meta(pattern=rf"\A{DOTTED}\Z")]
Term = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_.-]{1,100}\Z")]
Mark = Literal["COMMAND_LINE", "INFERRED", "MATCHED"]


class Condition(Fact, frozen=True):
    """When an equivalent holds.

    `terms` are the things that must be equal, the framework's least version, or the fingerprint
    of a condition that is unread.
    """

    kind: Literal["equal", "since", "limited", "deprecated", "unread"]
    terms: tuple[Term, ...] = ()


class Equivalent(Fact, frozen=True):
    """One way in which a framework's model comes to hold an op."""

    framework: Identifier
    names: tuple[Dotted, ...] = ()  # the framework's op; several are a sequence of ops
    mark: Mark | None = None
    aliases: tuple[Dotted, ...] = ()
    domain: Dotted | None = None
    conditions: tuple[Condition, ...] = ()


class Layer(Fact, frozen=True):
    op: Identifier
    supported: tuple[Identifier, ...] = ()  # the columns that say YES
    equivalents: tuple[Equivalent, ...] = ()


class GpuMode(Fact, frozen=True):
    """A precision mode of SNPE's GPU runtime, with its datatypes where the page gives them."""

    name: Identifier
    storage: Identifier | None = None
    computation: Identifier | None = None


class LayersPage(Page, frozen=True, tag="layers"):
    frameworks: tuple[Identifier, ...]
    runtimes: tuple[Identifier, ...]
    layers: tuple[Layer, ...]
    gpu_modes: tuple[GpuMode, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.runtimes


class SupportedOpsPage(Page, frozen=True, tag="supported-ops"):
    frameworks: tuple[Identifier, ...]
    columns: tuple[Identifier, ...]  # a backend, perhaps with a precision: GPU, HTP_FP16
    layers: tuple[Layer, ...]


class OnnxOp(Fact, frozen=True):
    name: Dotted
    opsets: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()  # fingerprints


class OnnxOpsPage(Page, frozen=True, tag="onnx-ops"):
    ops: tuple[OnnxOp, ...]
