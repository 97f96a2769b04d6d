"""Names for the arrays that the package passes around, and two operations on ragged ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[Any]  # indices and counts, of whatever width suits their number
Bools = NDArray[np.bool_]
Index = int | np.integer[Any]  # kernels make some unsigned, which spares the check for a negative one


def offsets(sizes: Ints) -> Ints:
    """Where each of a row of pieces starts, and last where they all end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=starts[1:])
    return starts


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The ranges [start, start + size), one after another."""
    bounds = offsets(sizes)
    indices: Ints = (starts - bounds[:-1]).repeat(sizes) + np.arange(bounds[-1])
    return indices
