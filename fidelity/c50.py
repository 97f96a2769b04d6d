"""C5.0, through R's C50."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from fidelity.problems import Dice, Problem
from fidelity.r import run_r
from fidelity.verdicts import Verdict, equal, probabilities_agree, same_printout, tie, unexplained, worst
from trees import C50Classifier
from trees.common.node import Node

SIX_DIGITS = 2e-5  # C5.0 predicts from counts that it has written out to six digits
N_SHUFFLES = 30

SOURCE = """
record <- function(rows, y, w, settings) {
  fit <- C50::C5.0(rows[seq_along(y), , drop = FALSE], y, weights = w, control = do.call(C50::C5.0Control, settings))
  list(
    printed = sub("(?s).*(Decision tree:.*?)\\\\s*Evaluation on.*", "\\\\1", fit$output, perl = TRUE),
    probabilities = t(predict(fit, rows, type = "prob")),
    labels = as.character(predict(fit, rows))
  )
}
"""


def problem(seed: int) -> Problem:
    dice = Dice(seed, "c50")
    parameters = {
        "min_cases": dice.one_of(1, 2, 2, 2, 5, 10),
        "confidence_factor": dice.one_of(0.05, 0.25, 0.25, 0.5, 0.75),
        "group_values": dice.one_of(True, True, False),
        "global_pruning": dice.one_of(True, True, False),
    }
    return dice.problem(parameters)


def run(problems: Sequence[Problem]) -> list[Any]:
    settings = [
        {
            "minCases": p["min_cases"],
            "CF": p["confidence_factor"],
            "subset": p["group_values"],
            "noGlobalPruning": not p["global_pruning"],
        }
        for p in (problem.parameters for problem in problems)
    ]
    return run_r(SOURCE, problems, settings)


def _unwrapped(printed: str) -> str:
    return re.sub(r",\n[ :]*", ",", printed)


def _same_tree(model: Any, answer: Any) -> bool:
    return same_printout(_unwrapped(model.to_text("c50")), _unwrapped(answer["printed"][0]), 0.1)


def _votes(node: Node, row: Any) -> np.ndarray:
    """The class shares of the leaves that a row reaches, worked out here and not by `trees`."""
    if node.is_empty:
        node = node.path[-2]
    elif not node.is_leaf:
        value = row[node.feature]
        if value != value:
            return sum(child.weight / node.weight * _votes(child, row) for child in node.children)
        column = np.array([node.split.feature.code(value) if isinstance(value, str) else value])
        return _votes(next(child for child in node.children if child.condition.holds(column)[0]), row)
    return np.array(list(node.counts.values())) / node.weight


def _judge_label(problem: Problem, model: Any, row: int, labels: tuple[str, str]) -> Verdict:
    votes = _votes(model.tree_.root, problem.rows.iloc[row])
    is_tie = all(equal(votes[problem.classes.index(label)], votes.max()) for label in labels)
    return tie("two classes have the same vote") if is_tie else unexplained("other labels")


def judge(problem: Problem, answer: Any) -> Verdict:
    model = problem.fit(C50Classifier)
    if not _same_tree(model, answer):
        # Only rounding depends on the order of the rows.
        rng = np.random.default_rng(problem.seed)
        shuffled = [problem.take(rng.permutation(len(problem.y))) for _ in range(N_SHUFFLES)]
        if any(_same_tree(model, other) for other in run(shuffled)):
            return tie("C5.0 grows our tree from the same rows in another order")
        return unexplained("another tree")
    if not probabilities_agree(problem, model, answer["probabilities"], SIX_DIGITS).all():
        return unexplained("other probabilities")
    pairs = enumerate(zip(model.predict(problem.rows), answer["labels"], strict=True))
    return worst([_judge_label(problem, model, row, pair) for row, pair in pairs if pair[0] != pair[1]])
