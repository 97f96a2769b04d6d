"""How often does `trees.compare` call two equally good models different?

    python benchmarks/false_alarms.py [TABLES]

Each simulated table has two blocks of features that say equally much about the class. One CART sees the first
block and another the second, so neither is better, and every significant difference is a false alarm.
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import trees
from trees.comparison.significance import ALPHA

ROWS, SHIFTS = 200, [1.0, 0.5]
SCHEMES = {
    "10 folds (the default)": {"cv": 10},
    "10 folds, 5 times": {"cv": 10, "repeats": 5},
    "hold-out, 10 times": {"cv": "holdout", "repeats": 10},
    "25 bootstrap samples": {"cv": "bootstrap"},
}


def tree_on(columns):
    return make_pipeline(FunctionTransformer(lambda X: X.to_numpy()[:, columns]), trees.CARTClassifier())


def alarms(seed):
    generator = np.random.default_rng(seed)
    y = generator.integers(2, size=ROWS)
    X = generator.normal(size=(ROWS, 4)) + np.outer(y, SHIFTS * 2)
    for scheme, settings in SCHEMES.items():
        models = {"first": tree_on([0, 1]), "second": tree_on([2, 3])}
        result = trees.compare(X, y, models, random_state=seed, progress=False, **settings)
        scores = result.scores.pivot(index="split", columns="model", values="accuracy")
        plain = stats.ttest_rel(scores["first"], scores["second"]).pvalue
        yield {"scheme": scheme, "plain": plain < ALPHA, "corrected": result.pairwise["significant"].item()}


if __name__ == "__main__":
    n_tables = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    rates = (
        pd.DataFrame(row for seed in range(n_tables) for row in alarms(seed))
        .groupby("scheme", sort=False)
        .mean()
    )
    print(f"False alarms at the {ALPHA:.0%} level in {n_tables} tables of {ROWS} rows")
    print(rates.map("{:.1%}".format))
