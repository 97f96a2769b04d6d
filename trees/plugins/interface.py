"""What a split strategy is given, and what it answers."""

from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from trees.common.arrays import Floats


class Threshold(NamedTuple):
    """Split a number into `x <= value` and `x > value`. A list of values gives a branch for each range."""

    score: float
    value: Any


class Groups(NamedTuple):
    """Split levels into a branch for each group, such as `[["red"], ["green", "blue"]]`."""

    score: float
    groups: Any


class SplitStrategy(Protocol):
    """Any object with this method is a strategy; it need not inherit from anything."""

    def split(self, x: NDArray[Any], y: NDArray[Any], weights: Floats) -> Threshold | Groups | None:
        """The best split of one feature at one node, or None. The feature with the highest score wins.

        The rows come in ascending order of `x`, less those that lack it, and `x` has at least two values.
        It holds floats for a numeric feature, and otherwise the levels, with `x.dtype == object`.
        `y` holds numbers, or classes as positions in `classes_`.

        The method may also name the parameters `feature` and `min_samples_leaf`, and is then given them.
        """
