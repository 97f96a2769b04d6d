"""`like_r_tree()` against R's tree, on complete tables of numbers and nominal levels without weights."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np

from fidelity.binary import Question, Rows, judge_splits, rows_by_node
from fidelity.problems import Dice, Problem
from fidelity.r import run_r
from fidelity.verdicts import TIED, Verdict, departure, equal, probabilities_agree, tie, unexplained, worst
from trees import CARTClassifier, CARTRegressor

CUT_DIGITS = 6
TIED_CLASSES = tie("two classes have the same count, and tree predicts one at random")

SOURCE = """
record <- function(rows, y, w, settings) {
  data <- cbind(rows[seq_along(y), , drop = FALSE], y = y)
  control <- do.call(tree::tree.control, c(nobs = 10 * length(y), settings))
  fit <- tree::tree(y ~ ., data, control = control)
  frame <- fit$frame
  list(
    number = as.numeric(rownames(frame)), row = seq_along(y), end = fit$where, deviance = frame$dev,
    feature = as.character(frame$var), left = frame$splits[, "cutleft"], right = frame$splits[, "cutright"],
    prediction = as.numeric(frame$yval), predictions = t(predict(fit, rows))
  )
}
"""


def problem(seed: int) -> Problem:
    dice = Dice(seed, "r_tree")
    mincut, minsize = dice.one_of((1, 2), (2, 6), (5, 10), (5, 10), (5, 20), (10, 20))
    parameters = {"mincut": mincut, "minsize": minsize, "mindev": dice.one_of(0, 0.002, 0.01, 0.01, 0.05)}
    kinds = ("numeric", "nominal")  # tree takes a column to be ordered if the one before it is
    return dice.problem(parameters, kinds, plain=True, classify=dice.one_of(True, True, False))


def run(problems: Sequence[Problem]) -> list[Any]:
    return run_r(SOURCE, problems, [problem.parameters for problem in problems])


def _question(problem: Problem, name: str, left: str, right: str) -> Question:
    """From tree's own words: `<2.5`, or `:ac` for the first and third levels."""
    column = problem.X.columns.get_loc(name)
    if left.startswith("<"):
        return Question(column, float(left[1:]), (0, 1))
    letters = ascii_lowercase[: len(problem.X[name].cat.categories)]
    return Question(column, None, tuple(0 if c in left else 1 if c in right else None for c in letters))


def _differences(problem: Problem, model: Any, answer: Any) -> Iterator[Verdict]:
    """Walk both trees from the root, and judge each node at which they first part."""
    held, waiting = rows_by_node(problem, answer), [(model.tree_.root, 1)]
    while waiting:
        node, number = waiting.pop()
        i, rows = answer["number"].index(number), Rows(problem, "entropy", held[number])
        if node.n != rows.held.sum():
            yield unexplained("other rows in a node")
            continue
        if problem.classes and node.prediction != problem.classes[answer["prediction"][i] - 1]:
            is_tie = (
                rows.counts[answer["prediction"][i] - 1]
                == rows.counts[problem.classes.index(node.prediction)]
            )
            yield TIED_CLASSES if is_tie else unexplained("another class")
        ours = node.split and Question.of(node.split, CUT_DIGITS)
        words = [answer[key][i] for key in ("feature", "left", "right")]
        theirs = _question(problem, *words) if words[1] else None
        if ours == theirs:
            waiting += [(child, 2 * number + side) for side, child in enumerate(node.children)]
        elif ours and theirs:
            yield judge_splits(rows, ours, theirs)
        else:
            gain = rows.gain(ours or theirs) * (2 if problem.classes else 1)
            is_tie = equal(gain / answer["deviance"][0], problem.parameters["mindev"], 1)
            yield tie("a split gains exactly mindev") if is_tie else unexplained("a leaf against a split")


def _moved_by_rounding(problem: Problem, model: Any) -> np.ndarray:
    """The rows between a cut and its six digits, where those lie beyond a neighbouring training value."""
    moved = np.zeros(len(problem.rows), bool)
    for node in model.tree_:
        if node.threshold is not None:
            cut, printed = node.split.cuts[0], float(f"{node.threshold:.{CUT_DIGITS}g}")
            if not cut.low < printed <= cut.high:
                values = problem.rows[node.feature].to_numpy()
                moved |= (values < printed) != (values < node.threshold)
    return moved


def judge(problem: Problem, answer: Any) -> Verdict:
    model = problem.fit((CARTClassifier if problem.classes else CARTRegressor).like_r_tree)
    verdicts = list(_differences(problem, model, answer))
    if parting := [verdict for verdict in verdicts if verdict != TIED_CLASSES]:
        return worst(parting)
    leaves = np.array(answer["feature"]) == "<leaf>"
    if not equal(model.residual_deviance_, np.dot(answer["deviance"], leaves), 1):
        return unexplained("another deviance")
    if problem.classes:
        agree = probabilities_agree(problem, model, answer["predictions"], TIED)
    else:
        agree = np.isclose(model.predict(problem.rows), answer["predictions"], TIED, TIED)
    if agree.all():
        return worst(verdicts)
    if (agree | _moved_by_rounding(problem, model)).all():
        return departure("tree predicts from a cut that six digits have moved past a training row")
    return unexplained("other predictions")
