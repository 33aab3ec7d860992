"""Columns whose rows belong to several series or lots, in any order."""

import numpy as np

from pivot_predict.stats.arrays import Bools, Floats, Ints


def numbered(*keys: Floats | Ints) -> Ints:
    """A number from 0 for each distinct combination of the keys, which hold no NaN."""
    group = np.zeros(len(keys[0]), np.intp)
    for key in keys:
        if (key != key[0]).any():
            values, place = np.unique(key, return_inverse=True)
            group = np.unique(group * len(values) + place, return_inverse=True)[1]
    return group


def latest(marked: Bools, group: Ints) -> Ints:
    """For each row, the last marked row of its group, down to itself; −1 for none."""
    order = np.argsort(group, kind="stable")
    place = np.maximum.accumulate(np.where(marked[order], np.arange(len(order)), -1))
    found = np.empty_like(order)
    found[order] = np.where((place >= 0) & (group[order[place]] == group[order]), order[place], -1)
    return found


def continued(values: Floats, group: Ints) -> Floats:
    """The column with each blank filled from the group's row above."""
    return np.append(values, np.nan)[latest(~np.isnan(values), group)]


def continued_by_lot(values: Floats, lot: Ints, series: Ints) -> Floats:
    """A blank continues the lot's own value. A new lot starts with the series' latest."""
    values, starts = values.copy(), first_rows(lot)
    values[starts] = continued(values, series)[starts]
    return continued(values, lot)


def first_rows(group: Ints) -> Ints:
    """The first row of each group."""
    return np.unique(group, return_index=True)[1]
