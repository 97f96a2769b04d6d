"""Pruning: functions from a tree, and perhaps data, to a smaller tree."""

from typing import Any, NamedTuple

from trees.common.observer import Observer
from trees.common.parameters import check_choice
from trees.common.strategy import Strategy
from trees.common.tree import Tree


class Training(NamedTuple):
    """What a pruner may use of the fit that grew the tree."""

    strategy: Strategy[Any]
    observer: Observer | None = None


def check_pruning(pruning: Any, classify: bool) -> None:
    check_choice("pruning", pruning, [None, "error_based"] if classify else [None])


def prune_as_set(model: Any, tree: Tree, training: Training) -> Tree:
    """Prune as the model's `pruning` parameter says."""
    if model.pruning is None:
        return tree
    pruned: Tree = model._error_based(tree, training)
    return pruned
