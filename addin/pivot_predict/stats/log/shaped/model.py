"""The log's model for known noise of any shape: each row gets what `next_reading` would give it."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from pivot_predict.stats.arrays import Bools, Floats, Ints
from pivot_predict.stats.densities.base import quiet
from pivot_predict.stats.log.baseline import Plan, Scores
from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.rows import Rows
from pivot_predict.stats.log.rules import limit_scores, outside
from pivot_predict.stats.log.settings import YOUNG, Settings
from pivot_predict.stats.log.shaped.batch import Batch
from pivot_predict.stats.log.shaped.lattice import ORDER
from pivot_predict.stats.log.shaped.pairs import Pairs
from pivot_predict.stats.log.shaped.readings import Readings
from pivot_predict.stats.log.shaped.shapes import at_scores, shape_of
from pivot_predict.stats.predictive.scales import additive, on_scale, prior_on_scale

MOST_ROWS = 4096  # in a batch
# A batch takes in up to three times what its baseline holds, but always FIRST_JOINS readings.
# Past USUAL_JOINS, it stops where the weights on its lattice would outgrow the processor's cache.
FIRST_JOINS, USUAL_JOINS, CACHED_VALUES = 30, 400, 300_000
MOST_VALUES = 2_000_000  # larger arrays are fetched from the system afresh each time
LEAST_AREA = 1e-4  # a reading with a smaller tail area gets panels of its own


class ShapedBaseline:
    """Scores come from a batch of rows, which gives their limits too once they are settled."""

    def __init__(self, rows: Rows, settings: Settings) -> None:
        self._rows, self._settings, size = rows, settings, len(rows)
        self._log = _with_targets(rows, settings)
        self._target = self._log.values[size:]
        self._aimed = ~np.isnan(self._target)
        self._new_target = self._aimed & (self._target != np.append(np.nan, self._target[:-1]))
        self._scores = np.unique(list(limit_scores(settings).values()))
        self._limits = np.full((len(self._scores), size), np.nan)
        self._z = np.full(size, np.nan)  # as last found, whatever the plan was
        self._batch: Batch | None = None
        self._origin = 0  # of the batch's baseline
        self._pairs: Pairs | None = None
        if not (rows.noise_per_row or self._aimed.any()):
            [density] = self._log.take(slice(1)).densities()
            self._pairs = Pairs(self._log.values[:size], density, self._scores)

    @quiet
    def scores(self, plan: Plan, block: slice) -> Scores:
        start = block.start
        if self._rows.fixed[start]:
            return Scores(self._about_target(block))
        withheld, later = self._rows.withheld, slice(start + 1, block.stop)
        if withheld[start]:
            return Scores(np.full(_first(~withheld[block]), np.nan))
        stop = start + 1 + _first(plan.fresh[later] | self._new_target[later] | withheld[later])
        if not (plan.n[start] or self._aimed[start]):
            return Scores(np.full(1 + _first(plan.joins[start : stop - 1]), np.nan))
        if (z := self._far_second(plan, start)) is not None:
            return Scores(z)
        batch = self._batch
        if not (batch and self._agrees_to(batch, plan, start) == start < batch.stop):
            batch = self._next_batch(plan, start, stop)
        same_baseline, stop = stop, min(stop, batch.stop)
        # Past a reading that the rules are sure to take out, the scores only mend their guess.
        own = slice(start - batch.start, stop - batch.start)
        differs = plan.joins[start:stop] != batch.joins[own]
        differs &= ~(plan.joins[start:stop] & self._is_action(batch.z[own]))
        z = batch.scores(start, start + 1 + _first(differs[:-1]))
        if np.isnan(z[0]) and not np.isnan(self._log.values[start]):
            return Scores(self._without_limits(plan, slice(start, same_baseline)))
        return Scores(z)

    @quiet
    def limits(self, plan: Plan, scores: Sequence[float]) -> Sequence[Floats]:
        self._settle(plan, len(self._rows))
        fixed = np.flatnonzero(self._rows.fixed)
        coming = self._log.take(fixed)
        for shape, some in coming.by_shape() if len(fixed) else ():
            errors, rows = at_scores(shape.density, self._scores), fixed[some]
            self._limits[:, rows] = self._target[rows] + np.outer(errors, coming.scales[some])
        limits = self._rows.scale.backward(self._limits) if self._rows.scale else self._limits
        return [limits[self._scores.tolist().index(score)] for score in scores]

    def _about_target(self, block: slice) -> Floats:
        """With a known target, the error is known too."""
        coming = self._log.take(block)
        errors = (coming.values - self._target[block]) / coming.scales
        z = np.full(len(errors), np.nan)
        for shape, some in coming.by_shape():
            rows = np.arange(len(z))[some][~np.isnan(errors[some])]
            z[rows] = shape.density.score(errors[rows])
            impossible = rows[shape.density.rules_out(errors[rows])]
            z[impossible] = np.copysign(np.inf, z[impossible])
        return z

    def _without_limits(self, plan: Plan, rows: slice) -> Floats:
        """Ties at a baseline's extreme can leave it no integral, until a reading goes further."""
        self._settle(plan, rows.start)
        self._batch = None
        held, coming = self._log.values[plan.baseline(rows.start)], self._log.values[rows]
        further = (coming < held.min(initial=np.inf)) | (coming > held.max(initial=-np.inf))
        return np.full(1 + _first(further[:-1]), np.nan)

    def _far_second(self, plan: Plan, row: int) -> Floats | None:
        """The score, with limits entered, of a row far from a baseline of just the row above."""
        if not (self._pairs and plan.n[row] == 1 and plan.joins[row - 1]):
            return None
        if not self._far_from(plan.baseline(row), slice(row, row + 1))[0]:
            return None
        z, limits = np.array([self._pairs.score(row)]), self._pairs.limits
        if np.isnan(limits).any() or not self._is_action(z)[0]:
            return None
        self._limits[:, row] = self._log.values[row - 1] + limits
        return z

    def _is_action(self, z: Floats) -> Bools:
        return outside(z, self._settings.action, self._settings.side)

    def _agrees_to(self, batch: Batch, plan: Plan, row: int) -> int | None:
        """The last row, down to this one, whose baseline the batch has right.

        None if this row has another baseline or target altogether.
        """
        if plan.origin[row] != self._origin or self._new_target[batch.start + 1 : row + 1].any():
            return None
        joins = batch.joins[: row - batch.start]
        return batch.start + _first(plan.joins[batch.start :][: len(joins)] != joins)

    def _next_batch(self, plan: Plan, start: int, stop: int) -> Batch:
        self._settle(plan, start)
        last, members = self._batch, plan.baseline(start)
        if self._aimed[start]:  # a prior weighs on θ as one more reading would
            members = np.append(len(self._rows) + start, members)
        stop = min(stop, start + MOST_ROWS)
        kept_out = self._likely_action(plan, members, slice(start, stop))
        joins = plan.joins[start:stop] & ~kept_out
        if plan.n[start] < YOUNG and not self._settings.freeze:
            # Where a restart is likely, the rows after it are best left.
            joins = joins[: 1 + _first(kept_out & (plan.n[start] + np.cumsum(joins) < YOUNG))]
        most = 3 * len(members)
        if last and last.weights:
            nodes = ORDER * last.weights.lattice.size
            most = min(most, max(CACHED_VALUES // nodes, USUAL_JOINS), MOST_VALUES // nodes)
        joins = joins[: _first(np.cumsum(joins) > max(most, FIRST_JOINS))]
        least_area = min(LEAST_AREA, float(ndtr(-np.abs(self._scores).max())))
        agreed = self._agrees_to(last, plan, start) if last else None
        carried = last.carried(agreed) if last and agreed is not None else None
        self._batch = batch = Batch(self._log, members, start, joins, least_area, carried)
        self._origin, self._z[start : batch.stop] = plan.origin[start], batch.z
        return batch

    def _settle(self, plan: Plan, stop: int) -> None:
        """Find the limits of the batch's rows above `stop`, down to where the plan is final."""
        if batch := self._batch:
            rows = np.arange(batch.start, min(stop, batch.stop))
            rows = rows[(self._rows.kind[rows] >= Kind.NEXT) & (plan.origin[rows] == self._origin)]
            if len(rows):
                self._limits[:, rows] = batch.limits(rows, self._scores)

    def _likely_action(self, plan: Plan, members: Ints, rows: slice) -> Bools:
        """Readings best kept out of a batch, whatever the plan: a typo would wreck its lattice."""
        log, above = self._log, rows.start - 1
        limits = self._limits[:, above]
        if above < plan.origin[rows.start] or np.isnan(limits[0]):
            return self._far_from(members, rows)
        expected = limits[self._scores == 0]
        errors = (log.values[rows] - expected) * (log.scales[above] / log.scales[rows])
        likely = self._beyond(errors, limits[0] - expected, limits[-1] - expected)
        if (others := log.kinds[rows] != log.kinds[above]).any():
            likely[others] = self._far_from(members, rows)[others]
        return np.where(np.isnan(self._z[rows]), likely, self._is_action(self._z[rows]))

    def _far_from(self, members: Ints, rows: slice) -> Bools:
        """Further from the last member than two errors at opposite action limits would put them."""
        last, coming = self._log.take(members[-1:]), self._log.take(rows)
        z = float(np.abs(self._scores).max())
        lower, upper = (coming.rough_errors(each) - last.rough_errors(-each) for each in (-z, z))
        return self._beyond(coming.values - last.values, lower, upper)

    def _beyond(self, errors: Floats, lower: Floats, upper: Floats) -> Bools:
        side = self._settings.side
        return ((side != "upper") & (errors < lower)) | ((side != "lower") & (errors > upper))


def _first(marks: Bools) -> int:
    """The place of the first mark, or the length if there is none."""
    return int(np.append(marks, True).argmax())


def _with_targets(rows: Rows, settings: Settings) -> Readings:
    """A reading for each row, and then each row's target, on the scale where noise is additive."""
    noises, size = rows.noises, len(rows)
    densities = [additive(kind).density for kind in noises.kinds]
    target, aimed = rows.target.copy(), ~np.isnan(rows.target)
    target[aimed] = on_scale(target[aimed], rows.scale, "target")
    prior_kind, prior_scales = 0, np.ones(size)
    if settings.target_sigma is not None:
        prior, factor = prior_on_scale(settings.target_sigma, rows.target, rows.scale)
        shape, width = prior.density.mirrored().standard()
        densities += [] if shape in densities else [shape]
        prior_kind, prior_scales = densities.index(shape), prior_scales * width * factor
    return Readings(
        tuple(map(shape_of, densities)),
        np.append(noises.index, np.full(size, prior_kind)),
        np.append(noises.scales, prior_scales),
        np.append(rows.scale.forward(rows.reading) if rows.scale else rows.reading, target),
    )
