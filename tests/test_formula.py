import random

import numpy as np
import pandas as pd
import pytest

import trees
from trees.fitting import task_of
from trees.formula import parse_formula

COLUMNS = ["a", "Disp.", "row id", "x-1", "y", 7]


@pytest.mark.parametrize(
    ("formula", "target", "features"),
    [
        ("y", "y", ["a", "Disp.", "row id", "x-1", 7]),
        ("x-1", "x-1", ["a", "Disp.", "row id", "y", 7]),
        (7, 7, ["a", "Disp.", "row id", "x-1", "y"]),
        ("y~Disp.+a", "y", ["Disp.", "a"]),
        ("y ~ . - `row id` - `x-1` - 7", "y", ["a", "Disp."]),
        ("`row id` ~ y + . - Disp.\n - `x-1`", "row id", ["y", "a", 7]),
        ("y ~ a + a - Disp.", "y", ["a"]),
    ],
)
def test_formula(formula, target, features):
    assert parse_formula(formula, COLUMNS) == (target, features)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ Disp", "Did you mean 'Disp.'"),
        ("Y", "Did you mean 'y'"),
        ("y ~ row id", "backticks"),
        ("y ~ x-1", "backticks"),
        ("y ~ `row id", "Cannot read"),
        ("y ~", "Cannot read"),
        ("~ a", "Cannot read"),
        ("y ~ a ~ a", "Cannot read"),
        ("y ~ log(a)", "no functions"),
        ("y ~ a + y", "cannot also be a feature"),
        ("y ~ a - a", "no feature"),
    ],
)
def test_bad_formula(formula, message):
    with pytest.raises(ValueError, match=message):
        parse_formula(formula, COLUMNS)


def test_any_text_gives_columns_or_a_value_error():
    generator, accepted = random.Random(0), 0
    for _ in range(3000):
        pieces = generator.choices(["y", "a", ".", "~", "+", "-", "`", " ", "`row id`", "(", "\n"], k=3)
        try:
            target, features = parse_formula(generator.choice(["", "y~"]) + "".join(pieces), COLUMNS)
        except ValueError:
            continue
        accepted += 1
        assert features and set(features) <= set(COLUMNS) - {target}
    assert accepted > 20


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["a", "b"], "classification"),
        ([True, False, None], "classification"),
        (pd.Categorical([0.5, 1.5, 2.5]), "classification"),
        ([0.0, 1.0, np.nan], "classification"),
        ([10, 20, 30] * 2, "classification"),
        (list(range(11)) * 5, "regression"),
        ([0.5, 1.5] * 5, "regression"),
        ([3, 14, 15, 92], "regression"),
    ],
)
def test_task(values, task):
    assert task_of(pd.Series(values)) == task


def test_fit_is_the_estimator_on_the_columns_named():
    table = trees.datasets.load_table("cars")
    model = trees.fit(table, "Mileage ~ Weight + Type", "cart", cp=0.05)
    direct = trees.CARTRegressor(cp=0.05).fit(table[["Weight", "Type"]], table["Mileage"])
    assert model.to_text() == direct.to_text()
    assert isinstance(trees.fit(table, "Reliability", "C4.5"), trees.C45Classifier)
    assert isinstance(trees.fit(table, "Reliability", "chaid", task="regression"), trees.CHAIDRegressor)
    assert trees.fit(trees.datasets.load_table("weather"), "play", full=True).tree_.n_leaves > 1


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (("Mileage", "id3"), {}, "ID3 predicts only classes"),
        (("Mileage", "crat"), {}, "Did you mean 'cart'"),
        (("Type", "c45"), {"cp": 0.1}, "no parameter 'cp'.*min_cases"),
        (("Type", "cart"), {"task": "regression"}, "does not hold numbers"),
    ],
)
def test_fit_names_what_is_wrong(arguments, keywords, message):
    with pytest.raises(ValueError, match=message):
        trees.fit(trees.datasets.load_table("cars"), *arguments, **keywords)
