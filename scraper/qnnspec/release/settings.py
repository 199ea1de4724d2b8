"""A tree's `qnnspec.toml`, and the corrections files that it and the package hold."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import tomli
from msgspec import Meta, Struct

from qnnspec.model.errors import InputError
from qnnspec.model.locations import SETTINGS
from qnnspec.model.names import BACKENDS, backend_named, listing
from qnnspec.model.ops import ALL, Label, OperandName
from qnnspec.model.page import Identifier, Version
from qnnspec.model.versions import version_key

CORRECTIONS_FORMAT = 2

_TARGETS = ("python", "c", "kernels")

T = TypeVar("T")


class Correction(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What every correction has. It holds from release `since` up to and with `until`."""

    page: Annotated[str, Meta(pattern=rf"\A(master|{'|'.join(BACKENDS)})\Z")]
    ops: Annotated[tuple[Identifier, ...], Meta(min_length=1)]
    reason: Annotated[str, Meta(min_length=1)]
    since: Version | None = None
    until: Version | None = None

    def covers(self, release: str) -> bool:
        first, last = (version_key(bound or release) for bound in (self.since, self.until))
        return first <= version_key(release) <= last


class StatementEntry(Correction, frozen=True, kw_only=True):
    """Replaces statements' readings. With no rules they become notes, for the reason given."""

    fingerprints: Annotated[tuple[str, ...], Meta(min_length=1)]
    rules: tuple[str, ...] = ()


class RuleEntry(Correction, frozen=True, kw_only=True):
    rules: Annotated[tuple[str, ...], Meta(min_length=1)]
    operand: OperandName = ""
    configuration: Label = ALL


class LoosenEntry(Correction, frozen=True, kw_only=True):
    """On one page's backend, sets aside the rules of an id for the configs that meet `unless`."""

    rule: Annotated[str, Meta(pattern=r"\A\w+/(\w+|\*)(/\w+){1,2}\Z")]  # `*` stands for each op
    unless: str = "true"

    def __post_init__(self) -> None:
        if self.page == "master":
            raise ValueError("a rule is loosened for one backend, so `page` cannot be master")


class DatatypesEntry(Correction, frozen=True, kw_only=True):
    """Adds a row or, with `remove`, takes the combinations that it names out of every row."""

    remove: bool = False
    operands: Annotated[dict[OperandName, tuple[Identifier, ...]], Meta(min_length=1)]
    configuration: Label = ALL


class ParameterEntry(Correction, frozen=True, kw_only=True):
    """Adds an optional scalar parameter that the master lacks."""

    name: Identifier
    datatype: Identifier
    default: str | None = None
    misspelt: Identifier | None = None  # how a history writes it


class Corrections(Struct, frozen=True, forbid_unknown_fields=True):
    format: int = CORRECTIONS_FORMAT
    statement: tuple[StatementEntry, ...] = ()
    rule: tuple[RuleEntry, ...] = ()
    datatypes: tuple[DatatypesEntry, ...] = ()
    parameter: tuple[ParameterEntry, ...] = ()
    loosen: tuple[LoosenEntry, ...] = ()


class CorrectionsFile(Struct, frozen=True):
    path: Path
    ours: bool
    corrections: Corrections


class UserTemplate(Struct, frozen=True, forbid_unknown_fields=True):
    source: str
    output: str


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Paths are relative to the folder that holds the file."""

    corrections: tuple[str, ...] = ()
    templates: tuple[UserTemplate, ...] = ()
    op_packages: tuple[str, ...] = ()
    backends: tuple[str, ...] = BACKENDS
    targets: tuple[str, ...] = _TARGETS
    ops: tuple[str, ...] | None = None  # to generate; None is all
    evidence: str = "measured"
    release: Version | None = None  # the user's SDK, at which a new tree starts


def _read(path: Path, kind: type[T], what: str) -> T:
    try:
        fields: dict[str, Any] = tomli.loads(path.read_text("utf-8-sig"))
        version = fields.get("format")
        if isinstance(version, int) and version > CORRECTIONS_FORMAT:
            raise InputError(
                f"{path}: this {what} has format {version}, which is newer than this qnnspec"
                f" reads ({CORRECTIONS_FORMAT}); upgrade qnnspec"
            )
        return msgspec.convert(fields, kind)
    except OSError as error:
        raise InputError(f"{path}: this {what} cannot be read ({error.strerror})") from None
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(f"{path}: this {what} is damaged ({error})") from None


def read_settings(directory: Path) -> Settings:
    path = directory / SETTINGS
    if not path.exists():
        return Settings()
    settings = _read(path, Settings, "settings file")
    try:
        named = {backend_named(name.strip()) for name in settings.backends}
    except InputError as error:
        raise InputError(f"{path}: in `backends`, {error}") from None
    if settings.release and "." not in settings.release:
        raise InputError(f"{path}: `release` is an SDK version such as 2.39")
    if not named or not settings.targets or settings.ops == ():
        raise InputError(f"{path}: `backends`, `targets` and `ops` each need at least one name")

    def chosen(key: str, word: str, known: tuple[str, ...]) -> str:
        if word.strip().lower() not in known:
            raise InputError(f"{path}: in `{key}`, {word!r} is not {listing(known, 'or')}")
        return word.strip().lower()

    return msgspec.structs.replace(
        settings,
        backends=tuple(backend for backend in BACKENDS if backend in named),
        targets=tuple(chosen("targets", word, _TARGETS) for word in settings.targets),
        evidence=chosen("evidence", settings.evidence, ("documented", "measured")),
    )


def read_corrections(directory: Path) -> list[CorrectionsFile]:
    """Ours, then the user's, which win."""
    ours = sorted((Path(__file__).parent.parent / "data/corrections").glob("*.toml"))
    theirs = [directory / name for name in read_settings(directory).corrections]
    return [
        CorrectionsFile(path, path in ours, _read(path, Corrections, "corrections file"))
        for path in ours + theirs
    ]
