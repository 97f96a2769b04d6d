"""Start-up, compiling, growth with the number of rows, memory and Ctrl-C, each in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time

ALGORITHMS = ["ID3", "C45", "C50", "CART", "CHAID"]
SKLEARN_FIRST_TREE = """
import pandas
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier
DecisionTreeClassifier().fit(*load_iris(return_X_y=True, as_frame=True))
"""
SETUP = """
import time, trees
from benchmarks.tables import synthetic
def timed(model, X, y):
    began = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - began
"""
COMPILING = """
X, y = {1}
print(timed(trees.{0}Classifier(), X, y))
"""
TABLES = ["synthetic(5000)[:2]", "trees.datasets.load('churn')"]  # numbers alone; numbers and levels
SCALE = """
import signal, threading, tracemalloc
model = trees.{}
small, large = synthetic(100_000)[:2], synthetic(1_000_000)[:2]
least = min(timed(model, *small) for _ in range(4))
seconds = min(timed(model, *large) for _ in range(2))
tracemalloc.start()  # it sees NumPy's arrays and numba's
model.fit(*large)
peak = tracemalloc.get_traced_memory()[1] / large[0].memory_usage().sum()
tracemalloc.stop()
began = time.perf_counter()
threading.Timer(seconds / 3, signal.raise_signal, [signal.SIGINT]).start()
try:
    model.fit(*large)
except KeyboardInterrupt:
    print(seconds, seconds / least, peak, time.perf_counter() - began - seconds / 3)
"""


def python(*args, cache=None):
    """The wall time of a new interpreter, and the numbers that it prints."""
    env = os.environ if cache is None else os.environ | {"NUMBA_CACHE_DIR": cache}
    began = time.perf_counter()
    done = subprocess.run([sys.executable, *args], env=env, capture_output=True, text=True, check=True)
    return time.perf_counter() - began, done.stdout


def cold(*args, runs=3):
    with tempfile.TemporaryDirectory() as cache:
        return min(python(*args, cache=cache) for _ in range(runs))


def report():
    print("\n| With an empty compile cache | Time | Target |\n|---|---|---|")
    peer = cold("-c", SKLEARN_FIRST_TREE)[0]
    for name in ALGORITHMS:
        ours = cold("-c", f"import trees; trees.{name}Classifier().fit(*trees.datasets.load('penguins'))")[0]
        print(
            f"| import, and fit {name} on penguins | {ours:.2f} s, {ours / peer:.2f}× scikit-learn's | 1.5× |"
        )
    print(
        f"| `trees compare penguins` | {cold('-m', 'trees', 'compare', 'penguins', runs=1)[0]:.1f} s | 10 s |"
    )
    print(f"| `trees --help` | {cold('-m', 'trees', '--help')[0]:.2f} s | 0.3 s |")
    for name in ALGORITHMS:
        plain, mixed = (float(cold("-c", SETUP + COMPILING.format(name, each), runs=1)[1]) for each in TABLES)
        print(
            f"| compile {name}: numbers; numbers and levels | {plain:.1f} s; {mixed:.1f} s | 15 s |",
            flush=True,
        )

    print("\n| 1,000,000 × 20 | Time | Over 100,000 (15×) | Memory over input (2×) | Ctrl-C (1 s) |")
    print("|---" * 5 + "|")
    for model in [*(f"{name}Classifier()" for name in ALGORITHMS), "CARTClassifier.full()"]:
        seconds, growth, peak, wait = map(float, python("-c", SETUP + SCALE.format(model))[1].split())
        print(f"| `{model}` | {seconds:.2f} s | {growth:.1f}× | {peak:.2f}× | {wait:.2f} s |", flush=True)
