"""Why a node is a leaf, and the stopping rules that every algorithm has."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from trees.common.arrays import Bools, Ints
from trees.common.batch import SQUARES, Batch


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
    reasons[where & (reasons == 0)] = int(reason)
    return reasons


class Limits(NamedTuple):
    max_depth: int | None = None
    min_samples_split: float = 2
    by_weight: bool = False  # whether a node's size is its weight, or its number of rows

    def reasons(self, batch: Batch, classify: bool) -> Ints:
        """For each node, the first rule that makes it a leaf."""
        size = batch.weight if self.by_weight else batch.stops - batch.starts
        pure = batch.sums.max(axis=1) == batch.weight if classify else batch.sums[:, SQUARES] == 0
        # From the last rule to the first, each overwriting those after it.
        reasons = np.zeros(len(size), np.int8)
        reasons[size < self.min_samples_split] = int(Stop.MIN_SAMPLES_SPLIT)
        if self.max_depth is not None and batch.depth >= self.max_depth:
            reasons[:] = int(Stop.MAX_DEPTH)
        reasons[pure] = int(Stop.PURE)
        reasons[batch.weight == 0] = int(Stop.EMPTY)
        return reasons
