"""ID3 against Weka's Id3, on what that takes: complete nominal tables without weights."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from fidelity.problems import Dice, Problem
from fidelity.verdicts import SAME, Verdict, equal, probabilities_agree, tie, unexplained, worst
from fidelity.weka import run_weka
from trees import ID3Classifier

Path = tuple[tuple[str, str], ...]  # the feature and the level of each branch down to a node


def problem(seed: int) -> Problem:
    return Dice(seed, "id3").problem({}, ("nominal",), plain=True)


def run(problems: Sequence[Problem]) -> list[Any]:
    return [run_weka("Id3", [], problem) for problem in problems]


def _features_split_on(printed: str) -> dict[Path, str]:
    features: dict[Path, str] = {}
    path: Path = ()
    for indent, feature, level in re.findall(r"^((?:\|  )*)(\w+) = (\w+)", printed, re.MULTILINE):
        path = path[: indent.count("|")]
        features[path] = feature
        path += ((feature, level),)
    return features


def _information_left(problem: Problem, path: Path, feature: str) -> float:
    """Σ n·H over the branches, worked out here from the rows and not by `trees`."""
    rows = np.ones(len(problem.y), bool)
    for name, level in path:
        rows &= (problem.X[name] == level).to_numpy()
    counts = pd.crosstab(problem.X[feature][rows], problem.y[rows]).to_numpy()
    return float(special.entr(counts).sum() - special.entr(counts.sum(axis=1)).sum())


def judge(problem: Problem, answer: Any) -> Verdict:
    model = problem.fit(ID3Classifier)
    printed = model.to_text("id3")
    if printed.split() == answer["printed"].split():
        answered = np.array(
            [label is not None for label in answer["labels"]]
        )  # Id3 has none in an empty leaf
        agree = probabilities_agree(problem, model, answer["probabilities"], 1e-9)
        agree &= model.predict(problem.rows) == np.array(answer["labels"])
        return SAME if agree[answered].all() else unexplained("other predictions")
    ours, theirs = _features_split_on(printed), _features_split_on(answer["printed"])
    columns, verdicts = list(problem.X), []
    for path in ours.keys() | theirs.keys():
        if ours.get(path) == theirs.get(path) or (path and ours.get(path[:-1]) != theirs.get(path[:-1])):
            continue
        if path not in ours or path not in theirs:
            return unexplained("a leaf against a split")
        first, second = (_information_left(problem, path, tree[path]) for tree in (ours, theirs))
        is_tie = equal(first, second, 1) and columns.index(ours[path]) < columns.index(theirs[path])
        verdicts.append(tie("two features gain the same") if is_tie else unexplained("another feature"))
    return worst(verdicts) if verdicts else unexplained("other labels")
