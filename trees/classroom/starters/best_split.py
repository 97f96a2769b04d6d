"""Assignment: the best split of a numeric feature.

Fill in the function, and check it with `trees assignment check` and the name of this file.
"""


def best_split(values: list[float], labels: list[str]) -> float | None:
    """The threshold t for which the test `value <= t` has the largest information gain about the labels.

    Row i has values[i] and labels[i]. The values are in no order, and may repeat. Return the midpoint of two
    neighbouring values (any t that divides the rows in the same way will do), and any one of several cuts
    that tie. Return None if no cut gains anything; take a gain below 1e-9 for rounding error.

    Example: best_split([3, 1, 2], ["yes", "no", "no"]) is 2.5.
    """
    raise NotImplementedError
