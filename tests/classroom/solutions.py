"""Solutions of the programming assignments, as a student might write them."""

from collections import Counter
from itertools import pairwise
from math import log2


def entropy(labels):
    return -sum(n / len(labels) * log2(n / len(labels)) for n in Counter(labels).values())


def gain(keys, labels):
    parts = [[label for k, label in zip(keys, labels, strict=True) if k == key] for key in set(keys)]
    return entropy(labels) - sum(len(part) / len(labels) * entropy(part) for part in parts)


def best_split(values, labels):
    cuts = [(low + high) / 2 for low, high in pairwise(sorted(set(values)))]
    best, cut = max(((gain([v <= t for v in values], labels), t) for t in cuts), default=(0, None))
    return cut if best > 1e-9 else None


def divide(rows, labels, feature, value):
    kept = [i for i, row in enumerate(rows) if row[feature] == value]
    return [rows[i] for i in kept], [labels[i] for i in kept]


def id3(rows, labels):
    features = [name for name in rows[0] if len({row[name] for row in rows}) > 1]
    if len(set(labels)) == 1 or not features:
        return Counter(labels).most_common(1)[0][0]
    best = max(reversed(features), key=lambda name: gain([row[name] for row in rows], labels))
    branches = {value: id3(*divide(rows, labels, best, value)) for value in {row[best] for row in rows}}
    return {"feature": best, "branches": branches}


def classify(tree, row):
    return tree if isinstance(tree, str) else classify(tree["branches"][row[tree["feature"]]], row)


def prune(tree, rows, labels):
    if isinstance(tree, str):
        return tree
    for value, subtree in tree["branches"].items():
        tree["branches"][value] = prune(subtree, *divide(rows, labels, tree["feature"], value))
    errors = sum(classify(tree, row) != label for row, label in zip(rows, labels, strict=True))
    return tree["majority"] if sum(label != tree["majority"] for label in labels) <= errors else tree
