"""C4.5 against Weka's J48."""

from collections.abc import Sequence
from typing import Any

from fidelity.problems import Dice, Problem
from fidelity.verdicts import SAME, Verdict, probabilities_agree, same_printout, unexplained
from fidelity.weka import run_weka
from trees import C45Classifier


def problem(seed: int) -> Problem:
    dice = Dice(seed, "j48")
    parameters = {
        "min_cases": dice.one_of(1, 2, 2, 2, 5, 10, 30),
        "pruning": dice.one_of("error_based", "error_based", "error_based", None),
        "confidence_factor": dice.one_of(0.05, 0.25, 0.25, 0.5),
        "subtree_raising": dice.one_of(True, True, False),
        "binary_splits": dice.one_of(False, False, True),
        "laplace": dice.one_of(False, False, True),
    }
    return dice.reweighed(dice.problem(parameters))


def _options(p: dict[str, Any]) -> list[str]:
    pruning = ["-C", str(p["confidence_factor"]), *["-S"] * (not p["subtree_raising"])]
    flags = ["-B"] * p["binary_splits"] + ["-A"] * p["laplace"]
    return ["-M", str(p["min_cases"]), *(pruning if p["pruning"] else ["-U"]), *flags]


def run(problems: Sequence[Problem]) -> list[Any]:
    return [run_weka("J48", _options(problem.parameters), problem) for problem in problems]


def judge(problem: Problem, answer: Any) -> Verdict:
    model = problem.fit(C45Classifier)
    if not same_printout(model.to_text("j48"), answer["printed"], 0.01):
        return unexplained("another tree")
    if not probabilities_agree(problem, model, answer["probabilities"], 1e-9).all():
        return unexplained("other probabilities")
    return SAME if model.predict(problem.rows).tolist() == answer["labels"] else unexplained("other labels")
