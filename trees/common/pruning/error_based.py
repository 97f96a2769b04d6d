"""C4.5's error-based pruning with subtree raising (Quinlan 1993, chapter 4), as J48 does it."""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from trees.common.arrays import Floats, Ints
from trees.common.jit import inline, inline_methods, jitable, kernel
from trees.common.observer import Observer
from trees.common.router import divide, divide_cases
from trees.common.splits import SHARED, Splits
from trees.common.stopping import Stop
from trees.common.table import Table
from trees.common.tree import Tree

EPSILON = 1e-6  # J48 takes weights this close to be equal
BIAS_TO_SIMPLER = 0.1  # errors; the smaller tree wins unless it is estimated to make this many more


@inline_methods
class UpperBound(NamedTuple):
    """A leaf's estimated errors: the upper confidence limit of its training errors."""

    confidence: float
    z: float
    pooled_below: float = 0.0  # C5.0 prices all the branches lighter than this as one leaf,
    skipped_below: float = 0.0  # and neither prices nor recounts one lighter than this

    @classmethod
    def at(cls, confidence_factor: float) -> "UpperBound":
        confidence = float(np.float32(confidence_factor))  # as J48 holds it
        return cls(confidence, NormalDist().inv_cdf(1 - confidence) if confidence < 1 else 0.0)

    def added_errors(self, weight: float, errors: float) -> float:
        if self.confidence > 0.5:  # the limit would lie below the errors observed
            return 0.0
        at_least_one = max(errors, 1.0)
        if at_least_one + 0.5 >= weight:
            added = max(weight - at_least_one, 0.0)
        else:
            added = normal_limit(weight, at_least_one, self.z) - at_least_one
        if errors < 1:  # too few for the normal approximation: interpolate from the exact limit for none
            none = limit_of_none(weight, self.confidence)
            return none + errors * (added - none)
        return added


@inline
def limit_of_none(weight: float, confidence: float) -> float:
    """The exact upper limit on the errors in a leaf that made none."""
    return float(weight * (1 - confidence ** (1 / weight)))


@inline
def normal_limit(weight: float, errors: float, z: float) -> float:
    """Wilson's upper limit on a leaf's errors, with a correction for continuity."""
    e = errors + 0.5
    return weight * (e + z * z / 2 + z * math.sqrt(e * (1 - e / weight) + z * z / 4)) / (weight + z * z)


@inline
def leaf_estimate(bound: UpperBound, counts: Floats) -> float:
    weight, majority = 0.0, 0.0
    for count in counts:
        weight += count
        majority = max(majority, count)
    errors = weight - majority
    return errors + bound.added_errors(weight, errors) if weight >= EPSILON else 0.0


class Cases(NamedTuple):
    rows: Ints
    weights: Floats


class Work(NamedTuple):
    """The tree being pruned, and its table, as the kernels need them."""

    splits: Splits
    first_child: Ints
    counts: Floats
    n_rows: Ints
    values: Floats
    y: Ints
    trial: Floats  # the counts that nodes would have after a raising
    trial_rows: Ints
    reached: Ints


@jitable
def _send_down(work: Work, top: int, rows: Ints, weights: Floats) -> Ints:
    """Count cases into `work.trial` all the way down from `top`; return the inner nodes that they reach."""
    _count(work, top, rows, weights)
    waiting = [(top, rows, weights)]
    node, start, stop = np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1, np.int64)
    n_reached = 0
    while waiting:
        parent, rows, weights = waiting.pop()
        work.reached[n_reached] = node[0] = parent
        n_reached += 1
        stop[0] = len(rows)
        bounds, origins, weights = divide(work.splits, node, work.values, start, stop, rows, weights)
        for case in range(len(origins)):
            origins[case] = rows[origins[case]]
        for branch in range(len(bounds) - 1):
            child, cases = work.first_child[parent] + branch, slice(bounds[branch], bounds[branch + 1])
            _count(work, child, origins[cases], weights[cases])
            if work.splits.n_branches[child] > 0 and bounds[branch + 1] > bounds[branch]:
                waiting.append((child, origins[cases], weights[cases]))
    return work.reached[:n_reached]


@inline
def _count(work: Work, node: int, rows: Ints, weights: Floats) -> None:
    work.trial_rows[node] = len(rows)
    for k in range(work.trial.shape[1]):
        work.trial[node, k] = 0.0
    for case in range(len(rows)):
        work.trial[node, work.y[rows[case]]] += weights[case]


@inline
def _leaves_estimate(bound: UpperBound, work: Work, counts: Floats, node: int, pool: Floats) -> float:
    """The estimated errors of those of a node's branches that are leaves, or are pooled as one."""
    estimate = 0.0
    for k in range(len(pool)):
        pool[k] = 0.0
    for child in range(work.first_child[node], work.first_child[node] + work.splits.n_branches[node]):
        weight = _weight(counts, child)
        if weight < bound.skipped_below:
            continue
        if weight < bound.pooled_below:
            for k in range(len(pool)):
                pool[k] += counts[child, k]
        elif work.splits.n_branches[child] == 0:
            estimate += leaf_estimate(bound, counts[child])
    return estimate + leaf_estimate(bound, pool)


@inline
def _weight(counts: Floats, node: int) -> float:
    weight = 0.0
    for count in counts[node]:
        weight += count
    return weight


@kernel
def _estimates(bound: UpperBound, work: Work, below: Floats, node: int) -> tuple[float, float]:
    """A node's estimated errors as a leaf, and as a subtree; `below` has those of its inner children."""
    subtree = _leaves_estimate(bound, work, work.counts, node, np.empty(work.counts.shape[1]))
    for child in range(work.first_child[node], work.first_child[node] + work.splits.n_branches[node]):
        if work.splits.n_branches[child] > 0 and _weight(work.counts, child) >= bound.pooled_below:
            subtree += below[child]
    return leaf_estimate(bound, work.counts[node]), subtree


@kernel
def _estimate_with(
    bound: UpperBound, work: Work, top: int, rows: Ints, weights: Floats, besides_own: bool
) -> float:
    """The estimated errors of the subtree at `top` on these cases.

    With `besides_own`, how much they add to the estimate on the cases that it already has.
    """
    pool = np.empty(work.counts.shape[1])
    estimate = 0.0
    for node in _send_down(work, top, rows, weights):
        if besides_own:
            for child in range(work.first_child[node], work.first_child[node] + work.splits.n_branches[node]):
                for k in range(len(pool)):
                    work.trial[child, k] += work.counts[child, k]
            estimate -= _leaves_estimate(bound, work, work.counts, node, pool)
        if besides_own or node == top or _weight(work.trial, node) >= bound.pooled_below:
            estimate += _leaves_estimate(bound, work, work.trial, node, pool)
    return estimate


@kernel
def _recount(bound: UpperBound, work: Work, top: int, rows: Ints, weights: Floats) -> None:
    """Give the subtree at `top` the counts of these cases."""
    for node in _send_down(work, top, rows, weights):
        _keep_trial(work, node)
        for child in range(work.first_child[node], work.first_child[node] + work.splits.n_branches[node]):
            if _weight(work.trial, child) >= bound.skipped_below:
                _keep_trial(work, child)


@inline
def _keep_trial(work: Work, node: int) -> None:
    work.n_rows[node] = work.trial_rows[node]
    for k in range(work.trial.shape[1]):
        work.counts[node, k] = work.trial[node, k]


Task = Iterator[Any]  # a generator that yields the tasks which must finish before it goes on


class ErrorBasedPruner:
    """Prunes any classification tree on the table that it was grown on."""

    def __init__(
        self, tree: Tree, table: Table, bound: UpperBound, raising: bool, observer: Observer | None = None
    ) -> None:
        self.table, self.bound, self.raising, self.observer = table, bound, raising, observer
        # Unless cases are shared out, those that a branch has already go the same way after raising it.
        self.routes_are_fixed = not (table.incomplete.any() and (tree.splits.fallback == SHARED).any())
        self.estimate = np.zeros(0)  # of each subtree that has been pruned
        self.work_on(tree.draft())

    def work_on(self, draft: Tree) -> None:
        self.tree = draft
        scratch = np.empty_like(draft.sums), np.empty_like(draft.n_rows), np.empty(len(draft), np.int64)
        nodes = draft.splits, draft.first_child, draft.sums, draft.n_rows
        self.work = Work(*nodes, self.table.values, self.table.y, *scratch)
        self.estimate = np.concatenate([self.estimate, np.zeros(len(draft) - len(self.estimate))])

    def run(self) -> Tree:
        everything = Cases(np.arange(self.table.n_rows, dtype=np.uint32), self.table.weights)
        # The recursion of `prune`, on a stack of our own, since a tree may be deeper than Python's.
        tasks = [self.prune(0, everything)] if self.is_inner(0) else []
        while tasks:
            if (task := next(tasks[-1], None)) is None:
                tasks.pop()
            else:
                tasks.append(task)
        tree = self.tree.tidied()
        tree.stop[(tree.stop == Stop.EMPTY) & ~tree.is_empty] = Stop.PRUNED  # filled by a raising
        return tree

    def prune(self, node: int, cases: Cases) -> Task:
        """Prune the children; then keep the subtree, make it a leaf, or raise its largest branch."""
        for child, own_cases in self.inner_children(node, cases):
            yield self.prune(child, own_cases)

        as_leaf, as_subtree = _estimates(self.bound, self.work, self.estimate, node)
        branch = self.branch_to_raise(node) if self.raising else None
        if branch is None:
            as_raised = math.inf
        else:
            as_raised = self.estimate_raised(node, branch, cases) if self.is_inner(branch) else as_leaf

        if self.is_no_worse(as_leaf, as_subtree) and self.is_no_worse(as_leaf, as_raised):
            action = "cut"
        else:
            action = "raise" if self.is_no_worse(as_raised, as_subtree) else "keep"
        if self.observer:
            counts = self.tree.sums[node]
            figures = {"weight": counts.sum(), "errors": counts.sum() - counts.max(), "leaf": as_leaf}
            figures |= {"subtree": as_subtree, "raised": as_raised}
            figures["branch"] = math.nan if branch is None else self.tree.ids[branch]
            self.observer.decided(int(self.tree.ids[node]), "error_based", action, figures)

        self.estimate[node] = as_subtree
        if action == "cut":
            self.tree.make_leaf(node, Stop.PRUNED)
        elif action == "raise" and branch is not None:
            yield self.raise_branch(node, branch, cases)

    def is_no_worse(self, simpler: float, other: float) -> bool:
        return simpler - (other + BIAS_TO_SIMPLER) < EPSILON

    def is_inner(self, node: int) -> bool:
        return bool(self.tree.splits.n_branches[node])

    def branch_to_raise(self, node: int) -> int | None:
        """The heaviest child, and the last of them on a tie."""
        children = self.tree.children_of(node)
        heaviest, most = None, 0.0
        weights = self.tree.sums[children.start : children.stop].sum(axis=1).tolist()
        for child, weight in zip(children, weights, strict=True):
            if most - weight < EPSILON:
                heaviest, most = child, weight
        return heaviest

    def estimate_raised(self, node: int, branch: int, cases: Cases) -> float:
        """The estimated errors if `branch` took all the node's cases."""
        if not self.routes_are_fixed:
            return _estimate_with(self.bound, self.work, branch, *cases, False)
        bounds, origins, _ = self.divide(node, cases)
        own = branch - self.tree.first_child[node]
        others = np.ones(len(cases.rows), bool)
        others[origins[bounds[own] : bounds[own + 1]]] = False
        added = _estimate_with(self.bound, self.work, branch, cases.rows[others], cases.weights[others], True)
        return float(self.estimate[branch] + added)

    def raise_branch(self, node: int, branch: int, cases: Cases) -> Task:
        self.tree.move(branch, node)
        self.recount(node, cases)
        yield self.prune(node, cases)

    def recount(self, node: int, cases: Cases) -> None:
        _recount(self.bound, self.work, node, *cases)

    def divide(self, node: int, cases: Cases) -> tuple[Ints, Ints, Floats]:
        nodes, starts, stops = np.array([[node], [0], [len(cases.rows)]])
        return divide_cases(self.tree.splits, nodes, self.table.values, starts, stops, *cases)

    def inner_children(self, node: int, cases: Cases) -> Iterator[tuple[int, Cases]]:
        if inner := self.inner_branches(node):
            bounds, origins, weights = self.divide(node, cases)
            for child in inner:
                branch = child - self.tree.first_child[node]
                own = slice(bounds[branch], bounds[branch + 1])
                yield child, Cases(cases.rows.take(origins[own]), weights[own])

    def inner_branches(self, node: int) -> list[int]:
        children = self.tree.children_of(node)
        n_branches = self.tree.splits.n_branches[children.start : children.stop].tolist()
        return [child for child, n in zip(children, n_branches, strict=True) if n]
