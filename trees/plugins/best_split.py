"""A strategy to start from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.common.arrays import Floats
from trees.plugins.interface import Groups, Threshold
from trees.plugins.strategy import TIED


class BestSplit:
    """The threshold, or the one level against the rest, that most lowers the sum of squares.

    For classes that is the sum of squares of their indicators, which is Gini's impurity times weight.
    """

    def __repr__(self) -> str:
        return "BestSplit()"

    def split(
        self, x: NDArray[Any], y: NDArray[Any], weights: Floats, min_samples_leaf: int
    ) -> Threshold | Groups | None:
        targets = y[:, np.newaxis] if y.dtype.kind == "f" else y[:, np.newaxis] == np.unique(y)
        deviations = weights[:, np.newaxis] * (targets - np.average(targets, axis=0, weights=weights))
        starts = np.flatnonzero(np.append(True, x[1:] != x[:-1]))
        sums = np.add.reduceat(np.column_stack([np.ones(len(x)), weights, deviations]), starts)
        first = sums if x.dtype == object else sums.cumsum(axis=0)[:-1]
        rows, weight, rest = first[:, 0], first[:, 1], weights.sum() - first[:, 1]
        admissible = (np.minimum(rows, len(x) - rows) >= min_samples_leaf) & (rest > 0)
        if not admissible.any():
            return None
        gains = (
            (first[:, 2:] ** 2).sum(axis=1) * (1 / weight + 1 / np.where(admissible, rest, 1)) * admissible
        )
        best, values = int(np.argmax(admissible & (gains >= gains.max() * (1 - TIED)))), x[starts]
        if x.dtype == object:
            return Groups(gains[best], [[values[best]], np.delete(values, best)])
        low, high = values[best : best + 2].tolist()
        middle = low / 2 + high / 2
        return Threshold(gains[best], middle if middle < high else low)
