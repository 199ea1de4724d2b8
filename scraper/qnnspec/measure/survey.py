"""Finds what a library's validator takes for one op."""

from collections.abc import Iterable, Sequence
from random import Random

from qnnspec.configs.edits import tensors
from qnnspec.measure import sweeps
from qnnspec.measure.batch import TermCache
from qnnspec.measure.claims import Claims
from qnnspec.measure.inquiry import Effort, Inquiry
from qnnspec.measure.kinds import ChipKinds
from qnnspec.measure.ordinary import is_ordinary
from qnnspec.measure.record import Origin, Record
from qnnspec.measure.table import Table
from qnnspec.measure.transcript import Replay, Transcript
from qnnspec.model.config import Config, Sample
from qnnspec.model.measured import MeasuredOp
from qnnspec.model.ops import DatatypeRow, OpDefinition
from qnnspec.model.spec import Rule

_SWEPT = 24  # combinations of datatypes
_EFFORT = Effort(rounds=range(3, 15), size=640, good_enough=2, trial=64, rows=128, least=2)
_AFTER_A_REPLAY = _EFFORT._replace(rounds=range(0, 6))


class Survey:
    def __init__(
        self,
        transcript: Transcript,
        chips: ChipKinds,
        op: OpDefinition,
        rows: Sequence[DatatypeRow],
        earlier: MeasuredOp | None,
        replay: Replay | None,
    ) -> None:
        """Finds the datatypes. `earlier` and `replay` are of the release before."""
        self.transcript, self.chips, self.op = transcript, chips, op
        self.earlier, self.replay, self.random = earlier, replay, Random(op.name)
        self.table = Table(op, rows, transcript.validates, chips)
        broad, others = sweeps.bases(op, self.table.selector, self.random)
        self.table.start(broad + others, len(broad), earlier.datatypes if earlier else ())
        if replay:
            self.table.grow(each for each in replay.loosened if not self.table.label(each.config))

    def inquiry(self, rules: Sequence[Rule]) -> Inquiry:
        claims = Claims(self.op, rules, self.table, self.chips, self.earlier)
        record = Record(self.transcript.answers, self.table, claims, TermCache(self.op))
        effort = _AFTER_A_REPLAY if self.replay else _EFFORT
        return Inquiry(record, "validate", claims.language, self.chips, effort)

    def run(self, inquiry: Inquiry, real: Iterable[Config]) -> None:
        """`real` are like the nodes of models. Odd configs come last, and so lead no round astray."""
        record, taken = inquiry.record, list(self.table.accepted.values())
        models = self.random.sample(taken, min(len(taken), 60))
        first = taken + [each for pair in inquiry.earlier_pairs.values() for each in pair]
        first += self.replay.validated + self._new_rows() if self.replay else self._swept(models)
        first += (Sample(each, self.chips.middle) for each in real)
        record.add([(each, Origin()) for each in first])
        if not self.replay or any(is_ordinary(each.config) for each in self.replay.changed):
            inquiry.rounds()
        if not self.replay:
            odd = [
                (model._replace(config=config), Origin())
                for model in models[:_SWEPT]
                for config in sweeps.odd(model.config, self.random)
            ]
            record.add(odd + inquiry.proposer.odd())

    def _new_rows(self) -> list[Sample]:
        """On each kind of chip, since a replay has no sample of them."""
        table, rows = self.table, self.earlier.datatypes if self.earlier else ()
        new = (each for (_, own), each in table.accepted.items() if not table.within(rows, own))
        return [each._replace(target=chip) for each in new for chip in self.chips.every]

    def _swept(self, models: Sequence[Sample]) -> list[Sample]:
        table = self.table
        swept = [each for each in table.refused if table.label(each.config)][:1500]
        swept += [each._replace(target=chip) for each in models for chip in self.chips.every]
        for model in models[:_SWEPT]:
            if tensors(model.config):
                configs = sweeps.ordinary(self.op, model.config, self.random)
                swept += [model._replace(config=each) for each in configs if is_ordinary(each)]
        return swept
