"""The cost of an impurity that is given as a function, against the built-in one. CPU time, one thread."""

import itertools
import time
import timeit
from functools import partial

import numpy as np
from sklearn.datasets import make_classification

import trees


def gini(counts):
    return 1 - ((counts / counts.sum()) ** 2).sum()


def entropy(counts):
    p = counts[counts > 0] / counts.sum()
    return float(-(p * np.log2(p)).sum())


MODELS = {
    "CART": trees.CARTClassifier,
    "CART, full, no surrogates": partial(trees.CARTClassifier.full, max_surrogates=0),
    "ID3": trees.ID3Classifier,
}


def seconds(model, X, y):
    """The best of three fits, of which the first may compile."""
    return min(timeit.repeat(lambda: model.fit(X, y), timer=time.process_time, repeat=3, number=1))


if __name__ == "__main__":
    for n_classes in (2, 5):
        X, y = make_classification(100_000, 20, n_informative=10, n_classes=n_classes, random_state=0)
        for (name, make), function in itertools.product(MODELS.items(), (gini, entropy)):
            built_in, own = (
                seconds(make(criterion=c, n_jobs=1), X, y) for c in (function.__name__, function)
            )
            label = f"{n_classes} classes, {name}, {function.__name__}"
            print(f"{label:48} {built_in:6.2f} s {own:6.2f} s {own / built_in:5.2f} times", flush=True)
