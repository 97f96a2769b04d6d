"""C5.0 reads numbers in single precision. That is folded into each cut, so routing needs no rounding."""

import numpy as np

from trees.common.arrays import Floats
from trees.common.jit import inline

LARGEST_SINGLE = float(np.finfo(np.float32).max)


def survives_rounding(column: Floats) -> bool:
    """Whether a column neither overflows in single precision nor loses most of its distinct values."""
    with np.errstate(over="ignore"):
        rounded = column.astype(np.float32)
    if np.isinf(rounded).sum() > np.isinf(column).sum():
        return False
    if np.array_equal(rounded, column, equal_nan=True):
        return True
    known = ~np.isnan(column)
    return 2 * len(np.unique(rounded[known])) > len(np.unique(column[known]))


@inline
def single(x: float) -> float:
    return float(np.float64(np.float32(x)))


@inline
def largest_rounding_to(x: float) -> float:
    """The largest double that is read as the same single-precision number as x."""
    rounded = np.float32(x)
    if not abs(rounded) < LARGEST_SINGLE:
        return x
    halfway = (np.float64(rounded) + np.float64(np.nextafter(rounded, np.float32(np.inf)))) / 2
    return float(halfway if np.float32(halfway) == rounded else np.nextafter(halfway, -np.inf))
