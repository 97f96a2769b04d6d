"""What a comparison can come to, and the checks that several programs share."""

import re
from typing import Any, NamedTuple

import numpy as np

from fidelity.problems import Problem

KINDS = ("same", "tie", "departure", "unexplained")
TIED = 1e-9  # relative; scores this close differ only by rounding
_COUNTS = re.compile(r"(?<=[(/])[\d.]+(?=[/)])")


class Verdict(NamedTuple):
    kind: str  # one of KINDS
    reason: str = ""


SAME = Verdict("same")


def tie(reason: str) -> Verdict:
    return Verdict("tie", reason)


def departure(reason: str) -> Verdict:
    return Verdict("departure", reason)


def unexplained(reason: str) -> Verdict:
    return Verdict("unexplained", reason)


def worst(verdicts: list[Verdict]) -> Verdict:
    return max(verdicts, key=lambda verdict: KINDS.index(verdict.kind), default=SAME)


def equal(a: Any, b: Any, scale: float = 0.0) -> bool:
    """Whether two numbers, or lists of them, differ by no more than rounding."""
    return np.shape(a) == np.shape(b) and bool(np.allclose(a, b, rtol=TIED, atol=TIED * scale))


def same_printout(ours: str, theirs: str, last_digit: float) -> bool:
    """White space aside. A leaf's weight that lies halfway between two printed ones may round either way."""
    if _COUNTS.sub("#", ours).split() != _COUNTS.sub("#", theirs).split():
        return False
    counts = [np.array(_COUNTS.findall(text), dtype=float) for text in (ours, theirs)]
    return bool(np.allclose(counts[0], counts[1], rtol=0, atol=1.001 * last_digit))


def probabilities_agree(problem: Problem, model: Any, theirs: Any, tolerance: float) -> np.ndarray:
    """For each row. The references also give a column to a declared class that no training row has."""
    expected = np.reshape(theirs, (len(problem.rows), -1))[:, [*map(problem.classes.index, model.classes_)]]
    with np.errstate(invalid="ignore"):
        expected = expected / expected.sum(axis=1, keepdims=True)
    return np.asarray(np.isclose(model.predict_proba(problem.rows), expected, 0, tolerance).all(axis=1))
