"""Scores of predictions.

A comparison takes hundreds of them, on folds that may lack a class, so they are written on class codes and
are NaN where undefined. Elsewhere they equal scikit-learn's.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from trees.common.arrays import Floats, Ints
from trees.fitting import Task

LEAST_PROBABILITY = np.finfo(float).eps  # what log loss makes of a pure leaf's 0, as in scikit-learn


class Answers(NamedTuple):
    """True and predicted values: numbers, or class codes with a column of probabilities for each code."""

    truth: NDArray[Any]
    predicted: NDArray[Any]
    probabilities: Floats | None = None


def class_totals(answers: Answers) -> tuple[Ints, Ints, Ints]:
    """For each class, the rows that are of it, are predicted as it, and both."""
    truth, predicted, _ = answers
    n_classes = max(truth.max(), predicted.max()) + 1
    actual, called, hits = (
        np.bincount(codes, minlength=n_classes) for codes in (truth, predicted, truth[truth == predicted])
    )
    return actual, called, hits


def accuracy(answers: Answers) -> float:
    return float(np.mean(answers.truth == answers.predicted))


def balanced_accuracy(answers: Answers) -> float:
    """The mean recall of the classes present."""
    actual, _, hits = class_totals(answers)
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


def kappa(answers: Answers) -> float:
    """Cohen's: the share of the room above chance agreement that the predictions take up."""
    actual, called, _ = class_totals(answers)
    chance = float(actual @ called) / len(answers.truth) ** 2
    return (accuracy(answers) - chance) / (1 - chance) if chance < 1 else np.nan


def auc(answers: Answers) -> float:
    """How often a row of a class outranks a row of another, averaged over the classes present."""
    truth, _, probabilities = answers
    present, sizes = np.unique(truth, return_counts=True)
    if probabilities is None or len(present) < 2:
        return np.nan
    rank_sums = np.array([rankdata(probabilities[:, k])[truth == k].sum() for k in present])
    return float(np.mean((rank_sums - sizes * (sizes + 1) / 2) / (sizes * (len(truth) - sizes))))


def log_loss(answers: Answers) -> float:
    truth, _, probabilities = answers
    if probabilities is None:
        return np.nan
    return float(-np.log(probabilities[np.arange(len(truth)), truth].clip(LEAST_PROBABILITY)).mean())


def rmse(answers: Answers) -> float:
    return float(np.sqrt(np.mean((answers.truth - answers.predicted) ** 2)))


def mae(answers: Answers) -> float:
    return float(np.mean(np.abs(answers.truth - answers.predicted)))


def r2(answers: Answers) -> float:
    return float(1 - rmse(answers) ** 2 / answers.truth.var()) if np.ptp(answers.truth) else np.nan


class Metric(NamedTuple):
    title: str
    score: Callable[[Answers], float]
    sign: int = 1  # -1 if lower is better
    is_row_mean: bool = False  # if so, it makes sense even on a fold of one row
    needs_probabilities: bool = False


METRICS: dict[Task, dict[str, Metric]] = {
    "classification": {
        "accuracy": Metric("accuracy", accuracy, is_row_mean=True),
        "balanced_accuracy": Metric("balanced accuracy", balanced_accuracy),
        "kappa": Metric("kappa", kappa),
        "auc": Metric("AUC", auc, needs_probabilities=True),
        "log_loss": Metric("log loss", log_loss, sign=-1, is_row_mean=True, needs_probabilities=True),
    },
    "regression": {
        "rmse": Metric("RMSE", rmse, sign=-1),
        "mae": Metric("MAE", mae, sign=-1, is_row_mean=True),
        "r2": Metric("R²", r2),
    },
}
