"""A few tables of the live comparison, and that it notices a wrong tree. It needs R, or Weka and Java."""

import dataclasses
import importlib
import subprocess

import pytest

from fidelity.r import rscript
from fidelity.verdicts import same_printout

SEEDS = range(4)
OTHER_PARAMETERS = {"max_depth": 0}


def installed(name):
    if name in ("j48", "id3"):
        pytest.importorskip("jpype")
        return importlib.import_module("fidelity.weka").jar().is_file()
    package = {"rpart": "rpart", "c50": "C50"}[name]
    check = f"quit(status = !nzchar(system.file(package = '{package}')))"
    return rscript() is not None and subprocess.run([rscript(), "-e", check]).returncode == 0


@pytest.mark.parametrize("name", ["rpart", "j48", "id3", "c50"])
def test_agreement_is_found_and_so_is_a_wrong_tree(name):
    if not installed(name):
        pytest.skip(f"{name} is not installed")
    program = importlib.import_module(f"fidelity.{name}")
    problems = [program.problem(seed) for seed in SEEDS]
    right, wrong = [], []
    for problem, answer in zip(problems, program.run(problems), strict=True):
        stunted = dataclasses.replace(problem, parameters=problem.parameters | OTHER_PARAMETERS)
        right.append(program.judge(problem, answer).kind)
        wrong.append(program.judge(stunted, answer).kind)
    assert "unexplained" not in right
    assert "unexplained" in wrong


@pytest.mark.parametrize(
    ("other", "same"),
    [("x <= 2.5:  a (5.3/1)", True), ("x <= 2.5: a (5.4/1)", False), ("x <= 2.6: a (5.2/1)", False)],
)
def test_only_a_leafs_weight_may_round_the_other_way(other, same):
    assert same_printout("x <= 2.5: a (5.2/1)", other, 0.1) is same
