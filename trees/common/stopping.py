"""Why a node is a leaf, and the stopping rules that every algorithm has."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from trees.common.arrays import Bools, Floats, Ints
from trees.common.batch import SQUARES, Batch
from trees.common.jit import kernel


class Stop(IntEnum):
    """In lower case, these are the values of `stop_reason`. Saved models hold the names, not the numbers."""

    NONE = 0  # the node is split
    EMPTY = 1
    PURE = 2
    MAX_DEPTH = 3
    MIN_SAMPLES_SPLIT = 4
    MIN_SAMPLES_LEAF = 5
    MIN_CASES = 6
    NO_GAIN = 7
    ALPHA_SPLIT = 8
    CP = 9
    MINDEV = 10
    COLLAPSED = 11
    PRUNED = 12
    MIN_GAIN = 13
    MAX_LEAVES = 14
    NOT_SIGNIFICANT = 15
    BY_HAND = 16


MEANINGS = {
    Stop.EMPTY: "no training row reaches it",
    Stop.PURE: "its rows all have the same target",
    Stop.MAX_DEPTH: "it is as deep as max_depth allows",
    Stop.MIN_SAMPLES_SPLIT: "it is smaller than min_samples_split",
    Stop.MIN_SAMPLES_LEAF: "no split leaves min_samples_leaf in each branch",
    Stop.MIN_CASES: "it weighs less than twice min_cases",
    Stop.NO_GAIN: "no admissible split makes it purer",
    Stop.ALPHA_SPLIT: "no split is significant at alpha_split",
    Stop.CP: "no subtree lowers the training risk by more than cp for each split",
    Stop.MINDEV: "no split lowers the deviance by more than mindev",
    Stop.COLLAPSED: "its subtree made no fewer training errors than it does",
    Stop.PRUNED: "its subtree was pruned",
    Stop.MIN_GAIN: "its best split gains too little",
    Stop.MAX_LEAVES: "the tree has as many leaves as it may",
    Stop.NOT_SIGNIFICANT: "its best split fails the significance test",
    Stop.BY_HAND: "it was cut by hand",
}


def also_stop(reasons: Ints, where: Bools, reason: Stop) -> Ints:
    """Give a reason to those of the nodes that have none yet."""
    reasons[where & np.logical_not(reasons)] = int(reason)
    return reasons


class Limits(NamedTuple):
    max_depth: int | None = None
    min_samples_split: float = 2
    by_weight: bool = False  # whether a node's size is its weight, or its number of rows

    def reasons(self, batch: Batch, classify: bool) -> Ints:
        """For each node, the first rule that makes it a leaf."""
        size = batch.weight if self.by_weight else np.subtract(batch.stops, batch.starts, dtype=np.float64)
        too_deep = self.max_depth is not None and bool(batch.depth >= self.max_depth)
        return _reasons(batch.sums, batch.weight, classify, too_deep, size, float(self.min_samples_split))


@kernel
def _reasons(
    sums: Floats, weight: Floats, classify: bool, too_deep: bool, size: Floats, least: float
) -> Ints:
    reasons = np.zeros(len(weight), np.int8)
    for node in range(len(weight)):
        pure = not classify and sums[node, SQUARES] == 0
        for k in range(sums.shape[1] if classify else 0):
            pure |= sums[node, k] == weight[node]
        if weight[node] == 0:
            reasons[node] = Stop.EMPTY.value
        elif pure:
            reasons[node] = Stop.PURE.value
        elif too_deep:
            reasons[node] = Stop.MAX_DEPTH.value
        elif size[node] < least:
            reasons[node] = Stop.MIN_SAMPLES_SPLIT.value
    return reasons
