"""C5.0, through R's C50."""

import re
from collections.abc import Sequence
from typing import Any

from fidelity.problems import Dice, Problem
from fidelity.r import run_r
from fidelity.verdicts import SAME, Verdict, probabilities_agree, same_printout, unexplained
from trees import C50Classifier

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


def judge(problem: Problem, answer: Any) -> Verdict:
    model = problem.fit(C50Classifier)
    if not same_printout(_unwrapped(model.to_text("c50")), _unwrapped(answer["printed"][0]), 0.1):
        return unexplained("another tree")
    if not probabilities_agree(problem, model, answer["probabilities"], 2e-5).all():
        return unexplained("other probabilities")
    return SAME if model.predict(problem.rows).tolist() == answer["labels"] else unexplained("other labels")
