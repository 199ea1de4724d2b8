"""Correction entries to fill in, for the statements that are unread."""

from typing import NamedTuple

from qnnspec.lint.coverage import statement_pages, unread
from qnnspec.model.spec import Spec
from qnnspec.release.settings import CORRECTIONS_FORMAT

HEADER = f"""\
# In each entry, replace TODO with rules, in which `self` is the statement's operand, and give a
# reason. With `rules = []` the statement becomes a note. Then name this file under `corrections`
# in qnnspec.toml. It is refused until every entry is filled in or deleted.
format = {CORRECTIONS_FORMAT}"""


class Blank(NamedTuple):
    page: str
    op: str
    fingerprint: str
    operands: tuple[str, ...]  # all that the sentence stands under, since one entry covers them

    @property
    def entry(self) -> str:
        """An entry with no rules makes a note, so each blank holds what loading refuses."""
        return "\n".join(
            [
                "[[statement]]",
                f'page = "{self.page}"',
                f'ops = ["{self.op}"]',
                f'fingerprints = ["{self.fingerprint}"]',
                'rules = ["TODO"]',
                'reason = ""',
            ]
        )


def blanks(spec: Spec) -> list[Blank]:
    operands: dict[tuple[str, str, str], dict[str, None]] = {
        (page, op, statement.fingerprint): {} for page, op, statement in unread(spec)
    }
    for page in statement_pages(spec):
        for op in page.ops:
            for statement in op.statements:
                key = (page.id, op.name, statement.fingerprint)
                if key in operands and statement.operand:
                    operands[key][statement.operand] = None
    return [Blank(*key, tuple(names)) for key, names in operands.items()]
