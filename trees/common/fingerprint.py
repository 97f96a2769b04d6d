"""A checksum by which a model, which holds no rows, can still recognise the table that it was fitted on."""

import numpy as np

from trees.common.table import Table

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


def fingerprint(table: Table) -> int:
    """The same for the same rows in any order. It reads about six digits of each number, and not its sign.

    So it survives a trip through a CSV file, which may change a last digit or the sign of a NaN.
    """
    rows, bits = np.zeros((2, table.n_rows), np.uint64)
    for column in (*table.values, table.y.astype(np.float64), table.weights):
        np.left_shift(column.view(np.uint64), np.uint64(1), out=bits)
        bits >>= np.uint64(33)
        rows += bits
        rows *= _ODD
    rows ^= rows >> np.uint64(32)  # or else the sum would not notice a cell that moves to another row
    return int((rows * rows).sum())
