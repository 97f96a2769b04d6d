"""A tidy layout, after Reingold and Tilford, for nodes of any width and any number of children."""

import numpy as np

from trees.common.arrays import Floats

GAP = 10.0


def tidy(children: list[list[int]], outlines: list[Floats]) -> Floats:
    """The x of each node's centre, with the root at 0. A parent must come before its children.

    `outlines[node]` is the width that the node itself takes in its own row and, if it is a leaf that hangs
    lower, in each row below. Subtrees are pushed together until they nearly touch, and a parent stands
    midway between its first child and its last.

    >>> tidy([[1, 2], [], []], [np.array([50.0])] * 3).tolist()
    [0.0, -30.0, 30.0]
    """
    x = np.zeros(len(children))  # from the parent, at first
    contours: dict[int, tuple[Floats, Floats]] = {}  # a subtree's left and right edges, row by row
    for node in reversed(range(len(children))):
        left, right = -outlines[node] / 2, outlines[node] / 2
        if below := children[node]:
            x[below], lefts, rights = _side_by_side([contours.pop(child) for child in below])
            left, right = np.concatenate([left, lefts]), np.concatenate([right, rights])
        contours[node] = left, right
    for node, below in enumerate(children):
        x[below] += x[node]
    return x


def _side_by_side(contours: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats, Floats]:
    """Where each of some sibling subtrees goes, and the contours of them all."""
    n_rows = max(len(left) for left, _ in contours)
    lefts, rights = np.full(n_rows, np.inf), np.full(n_rows, -np.inf)
    x = np.zeros(len(contours))
    for i, (left, right) in enumerate(contours):
        rows = slice(len(left))
        x[i] = (rights[rows] + GAP - left).max() if i else 0
        lefts[rows] = np.minimum(lefts[rows], left + x[i])
        rights[rows] = np.maximum(rights[rows], right + x[i])
    middle = x[-1] / 2
    return x - middle, lefts - middle, rights - middle
