"""From entries to the log's columns: limits, verdicts and notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats
from pivot_predict.stats.log import notes
from pivot_predict.stats.log.entries import Entries, Kind
from pivot_predict.stats.log.guessing import settle
from pivot_predict.stats.log.models import baseline_for
from pivot_predict.stats.log.result import Log, Texts
from pivot_predict.stats.log.rows import Rows, prepare
from pivot_predict.stats.log.rules import History, limit_scores, outside
from pivot_predict.stats.log.run_rules import Signal
from pivot_predict.stats.log.settings import FEW_DEGREES, Settings
from pivot_predict.stats.log.stretches import latest
from pivot_predict.stats.predictive.sample import is_normal

_UNJUDGED = {
    Kind.EXCLUDED: notes.EXCLUDED,
    Kind.TEXT: notes.NOT_A_NUMBER,
    Kind.ERROR: notes.ERROR_CELL,
    Kind.NOT_POSITIVE: notes.NOT_POSITIVE,
    Kind.OUT_OF_RANGE: notes.OUT_OF_RANGE,
    Kind.NO_TIME: notes.NO_TIME,
}


@dataclass(frozen=True, eq=False)
class Judged:
    """A log, and the working behind it."""

    rows: Rows
    settings: Settings
    history: History
    log: Log

    @classmethod
    def of(cls, entries: Entries, settings: Settings) -> Self:
        # The result is allocated first, so that the working memory above it can be given back.
        log, rows = Log.empty(len(entries.kind)), prepare(entries, settings)
        history, limits = _worked_out(rows, settings)
        report = _Report(rows, settings, history, limits, log)
        log.verdict[:], log.note[:] = report.verdicts(), report.notes()
        return cls(rows, settings, history, log)


def _worked_out(rows: Rows, settings: Settings) -> tuple[History, dict[str, Floats]]:
    model, history = baseline_for(rows, settings), History(rows, settings)
    settle(history, model)
    scores = limit_scores(settings)
    limits = model.limits(history.plan, list(scores.values()))
    return history, dict(zip(scores, limits, strict=True))


class _Report:
    """Enters the numbers in `log`, and words the verdicts and notes from them."""

    def __init__(
        self, rows: Rows, settings: Settings, history: History, found: dict[str, Floats], log: Log
    ) -> None:
        self.rows, self.settings, self.history = rows, settings, history
        self.shown: Bools = rows.kind >= Kind.NEXT
        self.limited: Bools = self.shown & ~rows.withheld & ~np.isnan(found["expected"])
        for name, values in {**found, "z": history.z}.items():
            np.copyto(getattr(log, name), values, where=self.limited & np.isfinite(values))
        np.copyto(log.n, history.plan.n, where=self.shown)
        self.action = outside(history.z, settings.action, settings.side)
        self.warning = history.differs | outside(history.z, settings.warning, settings.side)
        below, above = rows.kind == Kind.BELOW, rows.kind == Kind.ABOVE
        self.censored: Bools = below | above
        self.far_bound: Bools = (below & (rows.bound <= log.action_lower)) | (
            above & (rows.bound >= log.action_upper)
        )

    def verdicts(self) -> Texts:
        kind = self.rows.kind
        ranked = {
            "": ~self.shown,
            "NEXT": kind == Kind.NEXT,
            "EXCLUDED": kind == Kind.EXCLUDED,
            "INVALID": kind >= Kind.TEXT,
            "ACTION": self.action | self.far_bound,
            "CENSORED": self.censored,
            "SHIFT": self.history.signals > 0,
            "WARNING": self.warning,
            "LEARNING": ~self.limited,
        }
        rank = np.select(list(ranked.values()), list(range(len(ranked))), len(ranked))
        return np.array([*ranked, "OK"], object).take(rank)

    def notes(self) -> Texts:
        """Each distinct note is put together once: a row's code has a bit for each sentence."""
        code = np.zeros(len(self.rows), np.int64)
        sentences: list[str] = []
        for sentence, applies in (*self._on_row(), *self._on_reading(), *self._on_baseline()):
            if applies.any():
                code[applies] |= 1 << len(sentences)
                sentences.append(sentence)
        noted = np.flatnonzero((code > 0) & self.shown)
        codes, index = np.unique(code[noted], return_inverse=True)
        texts = [
            " ".join(sentence for bit, sentence in enumerate(sentences) if each >> bit & 1)
            for each in codes.tolist()
        ]
        note = np.full(len(code), "", object)
        note[noted] = np.array(texts, object)[index]
        return note

    def _on_row(self) -> Iterator[tuple[str, Bools]]:
        rows = self.rows
        if rows.new_lot[1:].any():
            shown_above = np.append(-1, latest(self.shown)[:-1])
            opens = (shown_above >= 0) & (shown_above < rows.lot_start)
            _, first_row, label = np.unique(rows.lot, return_index=True, return_inverse=True)
            yield notes.NEW_LOT, opens
            yield notes.LOT_RETURNS, opens & (first_row[label] < rows.lot_start)
        for kind, sentence in _UNJUDGED.items():
            yield sentence, rows.kind == kind
        yield notes.CENSORED, self.censored & ~self.far_bound
        yield notes.CENSORED_ACTION, self.far_bound

    def _on_reading(self) -> Iterator[tuple[str, Bools]]:
        rows, history, z = self.rows, self.history, self.history.z
        waiting = (rows.kind <= Kind.NUMBER) & ~self.limited & ~history.differs
        untimed = np.isnan(rows.time) & (self.settings.model == "trend") & (history.plan.n > 1)
        yield notes.WITHHELD, waiting & rows.withheld
        waiting &= ~rows.withheld
        if not is_normal(rows.noises) or self.settings.target_sigma is not None:
            yield notes.NO_INTEGRAL, waiting & (history.plan.n > 0)
            waiting &= history.plan.n == 0
        yield notes.NO_TIME, waiting & untimed
        yield notes.TOO_FEW, waiting & ~history.flat & ~untimed
        yield notes.NO_SCATTER, waiting & history.flat
        yield notes.DIFFERS, history.differs
        yield notes.ABOVE_WARNING, self.warning & ~self.action & (z > 0) & (history.signals == 0)
        yield notes.BELOW_WARNING, self.warning & ~self.action & (z < 0) & (history.signals == 0)
        yield notes.ABOVE_ACTION, self.action & (z > 0) & np.isfinite(z)
        yield notes.BELOW_ACTION, self.action & (z < 0) & np.isfinite(z)
        yield notes.IMPOSSIBLE, np.isinf(z)
        for name, signal in Signal.__members__.items():
            yield getattr(notes, name), (history.signals & signal.value) > 0
        yield notes.SHIFT, history.signals > 0

    def _on_baseline(self) -> Iterator[tuple[str, Bools]]:
        rows, history, plan = self.rows, self.history, self.history.plan
        freeze = self.settings.freeze or np.inf
        was_closed = (np.roll(history.closed, 1) & ~rows.new_lot) | (plan.n >= freeze)
        closes = history.closed & ~was_closed
        yield notes.LEFT_OUT, self.action & ~plan.restarts & ~was_closed & ~closes
        yield notes.RESTART_ACTION, plan.restarts & self.action
        yield notes.RESTART_OUTLIER, plan.restarts & ~self.action
        yield notes.CLOSED_BY_SIGNAL, closes
        yield notes.CLOSED_BY_FREEZE, plan.joins & ~plan.restarts & (plan.n + 1 == freeze)
        yield notes.STAYS_CLOSED, was_closed & ((history.signals > 0) | (rows.kind == Kind.NEXT))
        yield notes.WIDE, self.limited & (history.df < FEW_DEGREES)
