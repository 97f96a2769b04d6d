"""Which nodes a picture shows, which of them one row visits, and which of them pruning removed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from trees.common.columns import is_table
from trees.common.node import Node
from trees.common.router import branch_of
from trees.common.splits import SHARED
from trees.common.tree import Tree


def tree_of(model: Any) -> Tree:
    """The tree of a fitted model, or the tree itself."""
    if isinstance(model, Tree):
        return model
    if not hasattr(model, "_fitted_tree"):
        raise TypeError(f"Expected a fitted tree model or its tree_, not a {type(model).__name__}.")
    tree: Tree = model._fitted_tree()
    return tree


def unfolded(top: Node, max_depth: int | None, max_leaves: int, favoured: Mapping[int, float]) -> list[Node]:
    """The nodes to draw, level by level: as many whole levels as end in at most `max_leaves` cards.

    If the top node alone has more branches than that, they are the `favoured` positions and the heaviest.
    """
    tree, level, shown, n_ends = top.tree, [top.position], [top.position], 1
    for depth in range(len(tree) if max_depth is None else max_depth):
        below = [child for position in level for child in tree.children_of(position)]
        n_ends += len(below) - int(np.count_nonzero(~tree.is_leaf[level]))
        if n_ends > max_leaves and depth == 0:
            below.sort(key=lambda child: (-favoured.get(child, 0), -tree.weight[child]))
            shown += sorted(below[:max_leaves])
        if n_ends > max_leaves or not below:
            break
        shown += below
        level = below
    return [Node(tree, position) for position in shown]


def visited(tree: Tree, row: Any) -> dict[int, float]:
    """The fraction of one row that reaches each position on its way."""
    if isinstance(row, Mapping) or (isinstance(row, pd.Series) and tree.schema.by_name):
        row = pd.DataFrame([dict(row)])
    elif not is_table(row) and np.ndim(row) < 2:
        row = [list(np.atleast_1d(np.array(row, dtype=object)))]
    if len(row) != 1 or (not is_table(row) and np.shape(row)[1] != len(tree.features)):
        raise ValueError("row must be one row with a value for each feature, such as X.iloc[0] or a dict.")
    values = tree.schema.encode(row)
    fractions, waiting = {0: 1.0}, [0]
    while waiting:
        position = waiting.pop()
        branch = branch_of(tree.splits, position, values, 0)
        for i, child in enumerate(tree.children_of(position)):
            if share := float(tree.shares[child] if branch == SHARED else i == branch):
                fractions[child] = fractions[position] * share
                waiting.append(child)
    return fractions


@dataclass
class Survivors:
    """What is left of a grown tree after pruning."""

    twins: dict[int, Node] = field(default_factory=dict)  # for a position that is left, its pruned node
    raised: list[Node] = field(default_factory=list)  # nodes that took an ancestor's place
    regrown: list[Node] = field(default_factory=list)  # nodes that are now split in a new way


def survivors(grown: Tree, pruned: Tree) -> Survivors:
    """Match the trees by their splits, not their ids, so that they may come from separate fits."""
    if grown.features != pruned.features or grown.target != pruned.target:
        raise ValueError("grown must be the same tree before pruning, but it has other columns or classes.")
    found, waiting = Survivors(), [(grown.root, pruned.root)]
    while waiting:
        node, twin = waiting.pop()
        match = node
        while not twin.is_leaf and not match.is_leaf and not _same_split(match, twin):
            match = _raised_branch(match, twin)
        if twin.is_leaf or match.is_leaf:
            found.twins[node.position] = twin
            found.regrown += [] if twin.is_leaf else [node]
        else:
            found.twins[match.position] = twin
            found.raised += [] if match == node else [match]
            waiting += zip(match.children, twin.children, strict=True)
    return found


def _raised_branch(node: Node, twin: Node) -> Node:
    """The child that raising would put in the node's place: the heaviest, but ties go more ways than one."""
    return max(node.children, key=lambda child: (_same_split(child, twin), child.weight))


def _same_split(node: Node, other: Node) -> bool:
    one, two = node.split, other.split
    if one is None or two is None or (one.column, one.branches) != (two.column, two.branches):
        return False
    if one.feature.is_numeric:
        return [cut.limit for cut in one.cuts] == [cut.limit for cut in two.cuts]
    return one.codes_by_branch == two.codes_by_branch
