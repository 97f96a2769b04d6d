"""Time each public call as its table or its tree grows: python -m benchmarks.calls [WORD...]

Times are of the processor. Growth is the power of the size by which the time last rose: 1 is in proportion.
"""

import argparse
import functools
import gc
import io
import math
import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import trees
from benchmarks.tables import synthetic
from trees import plot

ALGORITHMS = {
    "cart": trees.CARTClassifier,
    "c45": trees.C45Classifier,
    "c50": trees.C50Classifier,
    "id3": trees.ID3Classifier,
    "chaid": trees.CHAIDClassifier,
}
ROWS = [150, 10_000, 100_000, 1_000_000]
NODES = [10, 1_000, 10_000, 100_000]
TOO_FAST = 1.3  # a higher growth is marked...
NOTICEABLE = 0.5  # ...if the call takes this many seconds


class Job:
    """A model, its rows, and files of both."""

    def __init__(self, model, X, y, folder):
        self.model, self.X, self.y, self.folder = model.fit(X, y), X, y, Path(folder)
        self.rules = self.model.rules()
        self.model.save(self.folder / "model.json")

    @functools.cached_property
    def csv(self):
        self.X.assign(y=self.y).to_csv(self.folder / "table.csv", index=False)
        return self.folder / "table.csv"


def mixed(rows):
    """Four columns of numbers and four of five levels, with 2% of the cells missing."""
    X, y, _ = synthetic(rows, 8, missing=0.02)
    levels = {name: pd.qcut(X[name], 5, labels=list("caebd")).cat.as_unordered() for name in X.columns[1::2]}
    return X.assign(**levels), y


def of_rows(estimator, rows, folder):
    return Job(estimator(max_depth=4), *mixed(rows), folder), rows


def of_nodes(estimator, nodes, folder):
    """A full tree on noise. CART's has about a node for every two rows."""
    X, y = mixed(2 * nodes)
    random = np.random.default_rng(0)
    X = X.assign(**{f"b{j}": random.random(len(X)) < 0.5 for j in range(8)})
    job = Job(estimator.full(), X, y.sample(frac=1, random_state=0, ignore_index=True), folder)
    return job, job.model.tree_.n_nodes


def drawn(function, *args, **options):
    function(*args, ax=Figure().subplots(), **options).figure.savefig(io.BytesIO(), format="png")


# Each entry prepares what its call needs, and returns the call to be timed.
ON_ROWS = {
    "read_table": lambda j: functools.partial(trees.read_table, j.csv),
    "predict_proba": lambda j: lambda: j.model.predict_proba(j.X),
    "summary(X, y)": lambda j: lambda: j.model.summary(j.X, j.y),
    "evaluate": lambda j: lambda: str(trees.evaluate(j.model, j.X, j.y)),
    "explain": lambda j: lambda: j.model.explain(j.X, j.y),
    "explain: a node": lambda j: j.model.explain(j.X, j.y).node(1).to_text,
    "explain: to_text": lambda j: j.model.explain(j.X, j.y).to_text,
    "explain: to_html": lambda j: j.model.explain(j.X, j.y).to_html,
    "rules.evaluate": lambda j: lambda: j.rules.evaluate(j.X, j.y),
    "rules.mask": lambda j: lambda: j.rules[:10].mask(j.X),
    "rules.simplify": lambda j: lambda: j.rules.simplify(j.X, j.y),
    "RuleClassifier": lambda j: lambda: trees.RuleClassifier().fit(j.X, j.y),
    "prune: error_based": lambda j: lambda: j.model.prune("error_based", j.X, j.y),
    "prune: reduced_error": lambda j: lambda: j.model.prune("reduced_error", j.X[1:], j.y[1:]),
    "prune: cost_complexity, 10 folds": lambda j: lambda: j.model.prune("cost_complexity", j.X, j.y),
    "force_split": lambda j: lambda: j.model.force_split(0, "x1", j.X, j.y),
    "plot.partition": lambda j: lambda: drawn(plot.partition, j.model, j.X, j.y),
    "plot.probability": lambda j: lambda: drawn(plot.probability, j.model, j.X, j.y),
    "plot.gains": lambda j: lambda: drawn(plot.gains, j.model, j.X, j.y),
    "compare": lambda j: lambda: trees.compare(j.X, j.y).table,
}
ON_NODES = {
    "to_text": lambda j: j.model.to_text,
    "to_frame": lambda j: j.model.tree_.to_frame,
    "summary": lambda j: j.model.summary,
    "rules": lambda j: j.model.rules,
    "rules.to_text": lambda j: j.rules.to_text,
    "rules.to_json": lambda j: j.rules.to_json,
    "rules.rank": lambda j: lambda: j.rules.rank("lift", top=10),
    "rules.gains": lambda j: j.rules.gains,
    "rules.filter, predict": lambda j: lambda: j.rules.filter("c00").predict(j.X),
    "rules.simplify": lambda j: lambda: j.rules.simplify(j.X[:2_000], j.y[:2_000]),
    "to_sql": lambda j: j.model.to_sql,
    "to_sql, probabilities": lambda j: lambda: j.model.to_sql(probabilities=True),
    "to_python": lambda j: j.model.to_python,
    "to_dot": lambda j: j.model.to_dot,
    "to_svg": lambda j: j.model.to_svg,
    "plot": lambda j: lambda: drawn(j.model.plot),
    "plot.growth": lambda j: lambda: plot.growth(j.model),
    "plot.partition": lambda j: lambda: drawn(plot.partition, j.model, j.X, j.y),
    "plot.error_by_size": lambda j: lambda: drawn(plot.error_by_size, j.model, j.X[1:], j.y[1:]),
    "save": lambda j: lambda: j.model.save(j.folder / "again.json"),
    "load_model": lambda j: lambda: trees.load_model(j.folder / "model.json"),
    "pickle": lambda j: lambda: pickle.loads(pickle.dumps(j.model)),
    "prune: cost_complexity": lambda j: lambda: j.model.prune("cost_complexity", alpha=1e-5),
    "prune: error_based": lambda j: lambda: j.model.prune("error_based", j.X, j.y),
    "prune: pessimistic": lambda j: lambda: j.model.prune("pessimistic"),
    "prune: max_leaves": lambda j: (
        lambda: j.model.prune("max_leaves", leaves=j.model.tree_.n_leaves // 2 + 1)
    ),
    "merge_leaves": lambda j: j.model.merge_leaves,
    "explain: to_text": lambda j: lambda: j.model.explain(j.X, j.y).to_text(),
    "explain: to_html": lambda j: lambda: j.model.explain(j.X, j.y).to_html(),
    "explain: candidates": lambda j: lambda: j.model.explain(j.X, j.y).candidates,
    "explain_prediction": lambda j: lambda: str(j.model.explain_prediction(j.X.iloc[0])),
}


def seconds_of(call):
    began = time.process_time()
    call()
    return time.process_time() - began


def report(unit, calls, sizes, make_job, budget):
    """A call is left out at a size where, growing in proportion, it would take more than the budget."""
    times, actual = {name: [] for name in calls}, []
    for nominal in sizes:
        with tempfile.TemporaryDirectory() as folder:
            job, size = make_job(nominal, folder)
            gc.freeze()  # or a call would pay for collecting among the job's own objects
            for name, prepare in calls.items():
                so_far = times[name]
                if len(so_far) == len(actual) and (
                    len(so_far) < 2 or so_far[-1] * size / actual[-1] < budget
                ):
                    # The first time at a small size may import, or compile.
                    so_far.append(min(seconds_of(prepare(job)) for _ in range(2 if len(so_far) < 2 else 1)))
        actual.append(size)
    print(f"\n| Call | {' | '.join(f'{size:,} {unit}' for size in actual)} | Growth |")
    print("|---" * (len(actual) + 2) + "|")
    for name, seconds in times.items():
        last = len(seconds) - 1
        growth = math.log(seconds[last] / seconds[last - 1], actual[last] / actual[last - 1])
        mark = " **too fast**" if growth > TOO_FAST and seconds[last] > NOTICEABLE else ""
        cells = [f"{s * 1000:.2g} ms" if s < 0.0995 else f"{s:.3g} s" for s in seconds]
        cells += ["not run"] * (len(actual) - len(seconds))
        print(f"| {name} | {' | '.join(cells)} | {growth:.1f}{mark} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="only the calls whose names hold one of these")
    parser.add_argument("--algorithm", choices=ALGORITHMS, default="cart")
    parser.add_argument("--part", choices=["rows", "nodes"], action="append")
    parser.add_argument(
        "--budget", type=float, default=100, help="seconds that one call may be expected to take"
    )
    options = parser.parse_args()
    parts = {"rows": (ON_ROWS, ROWS, of_rows), "nodes": (ON_NODES, NODES, of_nodes)}
    for unit in options.part or parts:
        calls, sizes, make_job = parts[unit]
        if calls := {name: call for name, call in calls.items() if any(w in name for w in options.words)}:
            make_job = functools.partial(make_job, ALGORITHMS[options.algorithm])
            report(unit, calls, sizes, make_job, options.budget)


if __name__ == "__main__":
    main()
