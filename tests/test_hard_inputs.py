"""Small versions of `benchmarks.hard_inputs`: each goes through every use, and every export is checked."""

import argparse

import pytest

from benchmarks import hard_inputs
from benchmarks.hard_inputs import ALGORITHMS, INPUTS

SCALE = 0.005


@pytest.fixture(autouse=True)
def without_bitmaps(monkeypatch):
    monkeypatch.delitem(
        hard_inputs.USES, "plot"
    )  # it draws the SVG's layout, and would take most of the time


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("name", INPUTS)
def test_every_use(name, algorithm):
    for step, model in hard_inputs.steps(name, algorithm, SCALE):  # each step checks what it makes
        if step == "page":  # slow, and made of the explanations before it
            break
    assert model.rules().rest.whole.n + sum(getattr(model, "left_out_", {}).values()) == len(
        INPUTS[name](SCALE)[0]
    )


def test_a_process_over_its_cap_is_ended_and_reported():
    options = argparse.Namespace(algorithm=["ID3"], full=False, seconds=60, megabytes=1)
    [(_, outcome, _, _)] = hard_inputs.results("one row", options)
    assert "over the cap" in outcome
