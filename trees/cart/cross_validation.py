"""rpart's cross-validation of the cp table."""

import copy
from typing import Any

import numpy as np

from trees.cart.complexity import over_leaves
from trees.cart.strategy import CART
from trees.common.arrays import Floats, Ints
from trees.common.batch import root_batch
from trees.common.folds import folds
from trees.common.skeleton import grow
from trees.common.table import Table
from trees.common.tree import Tree

ABOVE_ALL = 10  # the first row of the table stands for this many times its cp


def cross_validate(
    strategy: CART, cps: Floats, root_risk: float, cv: Any, random_state: Any
) -> dict[str, Floats]:
    """Each row's held-out error and its standard error, both over the risk of the root."""
    table, alpha = strategy.table, strategy.cp * root_risk
    weight = table.weights.sum()
    # A row of the table holds for a range of cp, which its geometric mean stands for.
    cps = np.maximum(cps, 0)
    typical = np.concatenate([ABOVE_ALL * cps[:1], np.sqrt(cps[:-1] * cps[1:])]) * root_risk
    errors, squares, held_out = np.zeros(len(cps)), np.zeros(len(cps)), 0.0
    for train, test in folds(table, cv, random_state):
        share = table.weights[train].sum() / weight
        fold = copy.copy(strategy)
        fold.alpha, fold.for_cross_validation = alpha * share, True
        if not (table.incomplete.any() or strategy.nominal.size):
            fold.max_surrogates = 0  # no row will need one
        tree = fold.finish(grow(fold, root_batch(table, fold.cut_features, train)))
        complexities = typical * share / (tree.evidence["risk"][0] or 1.0)
        node_errors, node_squares = _errors_by_node(tree, table, test)
        errors += over_leaves(tree, node_errors, complexities)
        squares += over_leaves(tree, node_squares, complexities)
        held_out += table.weights[test].sum()
    # Some splitters hold a row out more than once, or never.
    errors, squares, scale = errors * (weight / held_out), squares * (weight / held_out), root_risk or 1.0
    return {
        "cv_error": errors / scale,
        "cv_std": np.sqrt(np.maximum(squares - errors**2 / weight, 0)) / scale,
    }


def _errors_by_node(tree: Tree, table: Table, rows: Ints) -> tuple[Floats, Floats]:
    """Σ w·e and Σ w·e² for each node, were it a leaf, over the rows that reach it."""
    held_out = table.take(rows)
    nodes, y, weights = tree.descend(held_out.values).astype(np.int64), held_out.y, held_out.weights
    errors, squares = np.zeros(len(tree)), np.zeros(len(tree))
    while nodes.size:
        loss = _loss(tree, y, tree.predictions[nodes])
        np.add.at(errors, nodes, weights * loss)
        np.add.at(squares, nodes, weights * loss**2)
        below_root = nodes > 0
        nodes, y, weights = tree.parent[nodes[below_root]], y[below_root], weights[below_root]
    return errors, squares


def _loss(tree: Tree, true: Any, predicted: Any) -> Any:
    if tree.is_regression:
        return (true - predicted) ** 2
    voting = tree.voting
    loss = (true != predicted).astype(np.float64) if voting.loss is None else voting.loss[true, predicted]
    return loss if voting.class_weights is None else loss * voting.class_weights[true]
