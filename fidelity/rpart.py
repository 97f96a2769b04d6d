"""CART against rpart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fidelity.problems import Dice, Problem
from fidelity.r import run_r
from fidelity.verdicts import SAME, Verdict, departure, equal, probabilities_agree, tie, unexplained, worst
from trees import CARTClassifier, CARTRegressor
from trees.common.condition import Split
from trees.common.node import Node

SOURCE = """
describe <- function(fit) c(
  as.list(fit$frame[c("n", "wt", "dev", "yval", "complexity", "nsurrogate")]),
  list(number = as.numeric(rownames(fit$frame)), is_leaf = fit$frame$var == "<leaf>",
       feature = rownames(fit$splits), ncat = fit$splits[, "ncat"], index = fit$splits[, "index"],
       improve = fit$splits[, "improve"], sides = if (length(fit$csplit)) t(fit$csplit), width = ncol(fit$csplit))
)
record <- function(rows, y, w, settings) {
  data <- cbind(rows[seq_along(y), , drop = FALSE], y = y)
  grow <- function(settings) do.call(rpart::rpart, c(list(y ~ ., data, weights = w), settings))
  fit <- grow(settings)
  settings$cp <- -1
  list(
    pruned = describe(fit), unpruned = describe(grow(settings)), cp_table = t(fit$cptable),
    importance = fit$variable.importance[names(rows)], predictions = predict(fit, rows, type = "vector"),
    probabilities = if (is.factor(y)) tryCatch(t(predict(fit, rows, type = "prob")), error = function(e) NULL),
    printed = capture.output(print(fit))
  )
}
"""


def problem(seed: int) -> Problem:
    dice = Dice(seed, "rpart")
    parameters = {
        "min_samples_split": (size := dice.one_of(2, 6, 10, 20, 20, 40)),
        "min_samples_leaf": dice.one_of(round(size / 3), round(size / 3), 1, 5),
        "cp": dice.one_of(0, 0.002, 0.01, 0.01, 0.05),
        "max_depth": dice.one_of(2, 4, 30, 30),
        "max_surrogates": dice.one_of(0, 1, 5, 5, 5),  # with 2, rpart can lose the second
    }
    problem = dice.problem(parameters, classify=dice.one_of(True, True, False))
    if classes := problem.classes:
        parameters["criterion"] = dice.one_of("gini", "gini", "entropy")
        all_present = problem.y.nunique() == len(classes)
        if all_present and dice.one_of(True, False, False):
            parameters["priors"] = dice.rng.dirichlet(np.full(len(classes), 5))
        if all_present and dice.one_of(True, False, False):
            parameters["loss"] = dice.rng.integers(1, 5, (len(classes),) * 2) * (1 - np.eye(len(classes)))
    if problem.weights is not None:  # rpart then keeps rows with every feature missing, and we never do
        blank = problem.X.index[problem.X.isna().all(axis=1)]
        rows = problem.rows.copy()
        rows.loc[blank, rows.columns[0]] = rows.iloc[0, 0]
        problem = replace(problem, rows=rows)
    return problem


def _settings(p: dict[str, Any]) -> dict[str, Any]:
    settings = {
        "minsplit": p["min_samples_split"],
        "minbucket": p["min_samples_leaf"],
        "cp": p["cp"],
        "maxdepth": p["max_depth"],
        "maxsurrogate": p["max_surrogates"],
        "maxcompete": 0,
        "xval": 0,
    }
    if "criterion" in p:
        costs = {theirs: p[ours] for ours, theirs in [("priors", "prior"), ("loss", "loss")] if ours in p}
        settings["parms"] = {"split": "gini" if p["criterion"] == "gini" else "information", **costs}
    return settings


def run(problems: Sequence[Problem]) -> list[Any]:
    return run_r(SOURCE, problems, [_settings(problem.parameters) for problem in problems])


class Test(NamedTuple):
    """A primary or surrogate split, in a form common to both programs."""

    column: int
    cut: float | None
    sides: tuple[int | None, ...]  # of the values below the cut and above it, or of each level


class Recorded(NamedTuple):
    n: int
    weight: float
    risk: float
    prediction: float
    complexity: float
    tests: list[Test]  # none in a leaf
    scores: list[float]  # the primary split's improvement, and each surrogate's agreement


def _recorded(problem: Problem, fit: dict[str, Any]) -> dict[int, Recorded]:
    """rpart's nodes, by number."""
    tests = []
    for name, n_levels, index in zip(fit["feature"], fit["ncat"], fit["index"], strict=True):
        column = problem.X.columns.get_loc(name)
        if n_levels < 2:
            tests.append(Test(column, float(f"{index:.12g}"), (0, 1) if n_levels < 0 else (1, 0)))
        else:
            sides = fit["sides"][(index - 1) * fit["width"][0] :][:n_levels]
            tests.append(Test(column, None, tuple({1: 0, 2: None, 3: 1}[side] for side in sides)))
    nodes, start = {}, 0
    for i, number in enumerate(fit["number"]):
        own = slice(start, start + (0 if fit["is_leaf"][i] else 1 + fit["nsurrogate"][i]))
        n, weight, risk, prediction, complexity = (
            fit[k][i] for k in ("n", "wt", "dev", "yval", "complexity")
        )
        nodes[number] = Recorded(n, weight, risk, prediction, complexity, tests[own], fit["improve"][own])
        start = own.stop
    return nodes


def _as_test(split: Split) -> Test:
    if split.feature.is_numeric:
        return Test(split.column, float(f"{split.cuts[0].threshold:.12g}"), tuple(split.branches))
    side_of = {code: side for side, codes in split.codes_by_branch.items() for code in codes}
    return Test(split.column, None, tuple(side_of[code] for code in sorted(side_of)))


def _differences(problem: Problem, model: Any, fit: dict[str, Any]) -> Iterator[Verdict]:
    """Walk both trees from the root, and judge each node at which they first part."""
    recorded, waiting = _recorded(problem, fit), [(model.tree_.root, 1)]
    while waiting:
        ours, number = waiting.pop()
        verdict = _judge_node(problem, ours, recorded[number])
        if verdict == SAME:
            waiting += [(child, 2 * number + side) for side, child in enumerate(ours.children)]
        else:
            yield verdict


def _judge_node(problem: Problem, ours: Node, theirs: Recorded) -> Verdict:
    tree = ours.tree
    risk = tree.evidence["risk"]
    if ours.n != theirs.n or not equal(risk[ours.position], theirs.risk, risk[0]):
        return unexplained("other rows in a node")
    if not tree.is_regression and tree.predictions[ours.position] != theirs.prediction - 1:
        return tie("two classes have the same risk")
    if ours.split is None or not theirs.tests:
        return SAME if ours.is_leaf == (not theirs.tests) else _judge_leaf(problem, ours, theirs)
    primary, *surrogates = map(_as_test, [ours.split, *ours.surrogates])
    gain = ours.evidence["gain"] / (theirs.risk if tree.is_regression else 1)
    if primary != theirs.tests[0]:
        return _judge_primary(problem, ours, primary, gain, theirs)
    if not equal(gain, theirs.scores[0], 1):
        return unexplained("another gain")
    if surrogates == theirs.tests[1:]:
        return SAME
    if _has_fractional_weights(problem) and equal([s.agreement for s in ours.surrogates], theirs.scores[1:]):
        return tie("two surrogates agree equally")
    return unexplained("other surrogates")


def _has_fractional_weights(problem: Problem) -> bool:
    return problem.weights is not None and bool((problem.weights % 1).any())


def _judge_leaf(problem: Problem, ours: Node, theirs: Recorded) -> Verdict:
    if ours.stop_reason == "pure" and ours.tree.is_regression:
        return departure("rpart splits a constant target")
    if ours.stop_reason == "no_gain" and equal(theirs.scores[0], 0, 1):
        return tie("a split gains exactly nothing")
    complexity = theirs.complexity if ours.is_leaf else ours.evidence["complexity"]
    if equal(complexity, problem.parameters["cp"], 1):
        return tie("a subtree is worth exactly cp")
    return unexplained("a leaf against a split")


def _judge_primary(problem: Problem, ours: Node, primary: Test, gain: float, theirs: Recorded) -> Verdict:
    other = theirs.tests[0]
    if not equal(gain, theirs.scores[0], 1):
        return unexplained("a split with another gain")
    if (primary.column, primary.cut or 0) > (other.column, other.cut or 0):
        return unexplained("we took the later of two equal splits")
    if primary == other._replace(sides=tuple(None if s is None else 1 - s for s in other.sides)):
        return unexplained("left and right are swapped")
    return tie("two splits gain the same")


def _judge_outputs(problem: Problem, model: Any, answer: Any) -> Verdict:
    predictions = model.predict(problem.rows)
    if problem.classes:
        predictions = [problem.classes.index(label) + 1 for label in predictions]
    if not equal(predictions, answer["predictions"], 1):
        return unexplained("other predictions")
    if (
        answer["probabilities"]
        and not probabilities_agree(problem, model, answer["probabilities"], 1e-9).all()
    ):
        return unexplained("other probabilities")
    importance = np.nan_to_num(answer["importance"])
    if importance.any() and not equal(model.feature_importances_, importance / importance.sum(), 1):
        return unexplained("other importances")
    if not equal(model.cp_table_.to_numpy(float), np.reshape(answer["cp_table"], (-1, 3)), 1):
        return unexplained("another cp table")
    return SAME


def judge(problem: Problem, answer: Any) -> Verdict:
    estimator = CARTClassifier if problem.classes else CARTRegressor
    model = problem.fit(estimator)
    verdict = worst(list(_differences(problem, model, answer["pruned"])))
    if verdict == SAME:
        verdict = _judge_outputs(problem, model, answer)
    if verdict.kind != "unexplained":
        return verdict
    # A tie in a subtree that was then pruned can change what else is pruned.
    unpruned = list(_differences(problem, problem.fit(estimator, cp=-1), answer["unpruned"]))
    return worst(unpruned) if unpruned and verdict.reason in HANG_ON_SUBTREES else verdict


HANG_ON_SUBTREES = ("a leaf against a split", "another cp table")
