"""What a group of rows holds, from which every figure of a rule follows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trees.common.arrays import Floats, Ints
from trees.common.batch import MEAN, SQUARES, WEIGHT
from trees.common.table import Table

ROUNDING = 1e-12  # of the whole weight; a remainder this small is none


@dataclass(frozen=True, eq=False)
class Tally:
    n: int  # rows, whole or in part
    weight: float
    sums: Floats  # as a node's: class counts, or weight, mean and sum of squares


def tallies(table: Table, groups: Ints, n_groups: int) -> list[Tally]:
    """The tally of each group, given the group of each row."""
    n, weight = np.bincount(groups, minlength=n_groups), np.bincount(groups, table.weights, n_groups)
    if table.n_classes:
        cells = groups.astype(np.int64) * table.n_classes + table.y
        sums = np.bincount(cells, table.weights, n_groups * table.n_classes).reshape(n_groups, -1)
    else:
        means = np.bincount(groups, table.weights * table.y, n_groups) / np.where(weight > 0, weight, 1)
        squares = np.bincount(groups, table.weights * (table.y - means[groups]) ** 2, n_groups)
        sums = np.column_stack([weight, means, squares])
    return [Tally(int(n[g]), float(weight[g]), np.asarray(sums[g], float)) for g in range(n_groups)]


def tally_of_all(table: Table) -> Tally:
    return tallies(table, np.zeros(table.n_rows, np.intp), 1)[0]


def remainder(whole: Tally, parts: Sequence[Tally], classify: bool) -> Tally:
    """What is left of a group when some disjoint parts are taken out."""
    weight = whole.weight - math.fsum(part.weight for part in parts)
    if weight <= ROUNDING * whole.weight:
        return Tally(0, 0.0, np.zeros_like(whole.sums))
    n = whole.n - sum(part.n for part in parts)
    n = max(n, 1)  # C4.5 counts a shared row in each part that it reaches
    sums = np.array([part.sums for part in parts if part.weight > 0]).reshape(-1, len(whole.sums))
    if classify:
        return Tally(n, weight, (whole.sums - sums.sum(axis=0)).clip(0))
    offsets = sums[:, MEAN] - whole.sums[MEAN]
    offset = -(sums[:, WEIGHT] @ offsets) / weight
    between = sums[:, WEIGHT] @ offsets**2 + weight * offset**2
    squares = max(whole.sums[SQUARES] - sums[:, SQUARES].sum() - between, 0.0)
    return Tally(n, weight, np.array([weight, whole.sums[MEAN] + offset, squares]))
