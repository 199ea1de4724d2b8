"""One release as the validators see it: its own and its inherited pages, with corrections."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from qnnspec.model.chips import Chip
from qnnspec.model.datatypes import USUAL, Vocabulary
from qnnspec.model.evidence import Evidence, RefusedAt, latest
from qnnspec.model.expression import Expr
from qnnspec.model.headers import HeadersPage
from qnnspec.model.measured import Pair
from qnnspec.model.names import name_key
from qnnspec.model.ops import ALL, DatatypeRow, OpDefinition, operand_order, slug
from qnnspec.model.page import Page
from qnnspec.model.versions import version_key

# `signature` comes from the master's operand lists; `support` says that the op itself is not on
# the page; `unread` and `newer` can only give `unknown`.
Origin = Literal[
    "grammar", "correction", "measurement", "record", "signature", "support", "unread", "newer"
]


# The statements that corrections made, by page and op, and then by fingerprint.
Corrected = dict[tuple[str, str], dict[str, Literal["replaced", "added"]]]


class Rule(Struct, frozen=True, cache_hash=True):
    page: str
    op: str
    operand: str  # empty where the rule is on the op as a whole
    kind: str
    expr: Expr
    configuration: str = ALL
    origin: Origin = "grammar"
    fingerprints: tuple[str, ...] = ()  # of the statements that it came from
    says: str = ""  # its message, where the expression does not explain it
    evidence: Evidence = "documented"
    refused_at: RefusedAt | None = None  # None where that was not measured
    general: bool = False  # it is one of the whole backend's, which `Spec.general` gives
    pair: Pair | None = None  # that showed a measured rule; `configs.pairs.samples_of` reads it
    whole: Expr | None = None  # of a documented rule that is split by where it is enforced

    @property
    def id(self) -> str:
        return "/".join(filter(None, (self.page, self.op, slug(self.operand), self.kind)))


class Support(Struct, frozen=True):
    """What one backend takes for one op. `listed` is None where its page is too old to say."""

    listed: bool | None
    rows: tuple[DatatypeRow, ...]
    rules: tuple[Rule, ...]
    # The master's rules that stand otherwise on this backend: loosened, measured, or gone (None).
    overrides: dict[Rule, Rule | None] = {}
    refused_at: RefusedAt | None = None  # of datatypes that no row admits
    unknown_parameter: RefusedAt | None = None  # where it refuses a parameter that the op lacks

    @property
    def evidence(self) -> Evidence:
        """What the table as a whole rests on, and so a refusal of datatypes that it lacks."""
        return latest(row.evidence for row in self.rows)

    @property
    def configurations(self) -> tuple[str, ...]:
        return tuple(sorted({row.configuration for row in self.rows}))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(
            sorted({name for row in self.rows for name in row.operands}, key=operand_order)
        )


class OpSpec(Struct, frozen=True):
    name: str
    member: str  # its name in enums and macros
    defined: bool  # by the master; else `definition` has only what other pages name
    definition: OpDefinition
    rules: tuple[Rule, ...]  # the master's
    backends: dict[str, Support]
    enums: dict[str, dict[str, int]]  # by parameter, with the values that older releases had

    @property
    def exists(self) -> bool:
        """Whether this release has it. Its `Spec` holds the ops of later ones too."""
        return self.defined or any(own.listed for own in self.backends.values())

    def master_rules(self, backend: str) -> tuple[Rule, ...]:
        """The master's rules as they stand on one backend."""
        overrides = self.backends[backend].overrides
        return tuple(filter(None, (overrides.get(rule, rule) for rule in self.rules)))


class Spec(Struct, frozen=True):
    release: str
    pages: dict[str, Page]  # by id, with corrections applied and ops' names spelt one way
    sources: dict[str, str]  # the release that each page is from
    ops: dict[str, OpSpec]  # every op of every stored release
    corrections: dict[str, str]  # the reasons of those that apply, by a key that names each
    corrected: Corrected
    vocabulary: Vocabulary = USUAL
    chips: tuple[Chip, ...] = ()
    # By backend, the ops whose measurements are set aside, as a later page speaks of them anew.
    overtaken: dict[str, list[str]] = {}
    chosen: bool = False  # `ops` has only those that a tree's settings name

    @property
    def names(self) -> dict[str, str]:
        """Each op's name, by `name_key`."""
        return {name_key(name): name for name in self.ops}

    @property
    def by_key(self) -> dict[str, OpSpec]:
        return {name_key(name): op for name, op in self.ops.items()}

    def has(self, op: OpSpec) -> bool:
        """Whether the master, a backend or the headers of this release have it."""
        headers = self.pages.get("headers")
        named = isinstance(headers, HeadersPage) and any(own.name == op.name for own in headers.ops)
        return op.exists or named

    def general(self, backend: str) -> dict[Rule, list[str]]:
        """The rules of a whole backend, with `op` empty, and the ops that each holds for."""
        found: dict[Rule, list[str]] = {}
        for op in self.ops.values():
            for rule in op.backends[backend].rules:
                if rule.general:
                    found.setdefault(replace(rule, op="", pair=None), []).append(op.name)
        return found

    def answers_from(self, backend: str) -> str | None:
        """The release of the backend's page or of its measurements, whichever is later."""
        known = filter(None, map(self.sources.get, (backend, f"{backend}-measured")))
        return max(known, key=version_key, default=None)

    @property
    def inherited(self) -> dict[str, str]:
        """The pages that an earlier release stands in for."""
        return {page: source for page, source in self.sources.items() if source != self.release}
