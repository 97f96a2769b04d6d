import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV

import trees
from trees.plugins import Groups, Threshold


class InformationGain:
    def split(self, x, y, weights, feature):
        def entropy(rows):
            return weights[rows].sum() * trees.entropy(np.bincount(y[rows], weights[rows]))

        after = sum(entropy(x == level) for level in set(x))
        return Groups((entropy(slice(None)) - after) / weights.sum(), feature.levels)


@pytest.mark.parametrize("name", ["weather", "contact_lenses", "dolphins", "titanic"])
def test_a_plug_in_rebuilds_id3(name):
    X, y = trees.datasets.load(name)
    plugged = trees.TreeClassifier(InformationGain(), min_score=1e-6).fit(X, y)
    pd.testing.assert_frame_equal(plugged.tree_.to_frame(), trees.ID3Classifier().fit(X, y).tree_.to_frame())


@pytest.mark.parametrize(
    ("plugged", "built_in", "name"),
    [
        (trees.TreeClassifier, trees.CARTClassifier, "iris"),
        (trees.TreeRegressor, trees.CARTRegressor, "diabetes"),
    ],
)
def test_a_plug_in_rebuilds_cart(plugged, built_in, name):
    X, y = trees.datasets.load(name)
    X, weights = X.select_dtypes("number"), np.random.default_rng(0).integers(1, 4, len(X))
    limits = {"min_samples_leaf": 3, "max_depth": 4}
    ours, cart = plugged(**limits).fit(X, y, weights), built_in.full(**limits).fit(X, y, weights)

    def nodes(model):  # CART orders the two branches by their means
        frame = model.tree_.to_frame()[["depth", "n", "weight", "feature", "threshold"]]
        return frame.sort_values(list(frame)).reset_index(drop=True)

    pd.testing.assert_frame_equal(nodes(ours), nodes(cart))
    assert ours.predict(X).tolist() == pytest.approx(cart.predict(X).tolist())


def test_what_a_strategy_sees():
    seen = []

    def spy(x, y, weights):
        seen.append((x.tolist(), y.tolist(), weights.tolist()))
        x[:], y[:], weights[:] = x[0], 0, 0  # it may do as it likes with them

    X = pd.DataFrame({"number": [3, None, 1, 2, 0], "word": ["b", "a", None, "c", "a"], "same": 1})
    y = pd.Categorical([30, 10, 30, 10, 10], categories=[30, 20, 10])
    model = trees.TreeClassifier(spy).fit(X, y, [1, 2, 3, 4, 0])
    assert seen == [([1, 2, 3], [1, 0, 1], [3, 4, 1]), (["a", "b", "c"], [0, 1, 0], [2, 1, 4])]
    assert "min_score" in model.why_bare_root()


def test_ranges_missing_values_and_unseen_levels():
    X = pd.DataFrame({"x": [0.1, 0.2, 0.3, 0.3, 0.9, None]})
    model = trees.TreeRegressor(lambda x, y, w: Threshold(1, [(0.1 + 0.2) / 2, 0.3]), max_depth=1)
    leaves = model.fit(X, range(6)).tree_.leaves()
    assert [(str(leaf.condition), leaf.n) for leaf in leaves] == [
        ("x <= 0.15", 1),
        ("0.15 < x <= 0.3", 4),
        ("x > 0.3", 1),
    ]
    words = trees.TreeClassifier().fit(pd.DataFrame({"x": list("abb")}), [0, 1, 1])
    assert words.predict(pd.DataFrame({"x": ["a", "new", None]})).tolist() == [0, 1, 1]


def test_close_huge_and_infinite_values_are_separated():
    for pair in (
        [0, 1e-300],
        [1.0, np.nextafter(1, 2)],
        [1.5e308, 1.7e308],
        [-np.inf, 0],
        [0, np.inf],
        [-np.inf, np.inf],
    ):
        X = np.array(pair)[:, np.newaxis]
        assert trees.TreeClassifier().fit(X, [0, 1]).predict(X).tolist() == [0, 1]


def test_a_random_strategy_gets_the_split_that_it_scored():
    random = np.random.default_rng(0)

    def anywhere(x, y, weights):
        cut = float(random.choice(x[x < x[-1]]))
        return Threshold(cut, cut)

    model = trees.TreeClassifier(anywhere, max_depth=3).fit(*trees.datasets.load("iris"))
    assert all(node.threshold == node.evidence["score"] for node in model.tree_ if not node.is_leaf)


class Quantile(BaseEstimator):
    def __init__(self, q=0.5):
        self.q = q

    def split(self, x, y, weights):
        below = x <= np.quantile(x, self.q)
        return None if below.all() else Threshold(abs(y[below].mean() - y[~below].mean()), x[below][-1])


def test_it_is_tuned_limited_and_pruned_like_any_other():
    X, y = trees.datasets.load("iris")
    grid = {"strategy__q": [0.02, 0.5]}
    search = GridSearchCV(trees.TreeClassifier(Quantile(), max_depth=3), grid, cv=2).fit(X, y)
    assert search.best_params_ == {"strategy__q": 0.5}
    assert (
        min(leaf.n for leaf in trees.TreeClassifier(Quantile, min_samples_leaf=9).fit(X, y).tree_.leaves())
        >= 9
    )
    for name in trees.pruning.METHODS:
        assert trees.TreeClassifier(pruning=name).fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize(
    ("feature", "answer", "message"),
    [
        ("humidity", lambda x: Threshold(np.nan, x[0]), "score is nan"),
        ("humidity", lambda x: Threshold(1, x[-1]), "separates nothing"),
        ("humidity", lambda x: Threshold(1, np.nan), "must be a number"),
        ("humidity", lambda x: Groups(1, [x[:1], x[1:]]), "is numeric"),
        ("humidity", lambda x: (1, x[0]), "must return a Threshold"),
        ("humidity", lambda x: 1 / 0, "ZeroDivisionError"),
        ("outlook", lambda x: Groups(1, [set(x)]), "separates nothing"),
        ("outlook", lambda x: Groups(1, ["sunny", "rainy"]), "in no group"),
        ("outlook", lambda x: Threshold(1, 0.5), "has levels"),
    ],
)
def test_a_faulty_strategy_is_named(feature, answer, message):
    class Faulty:
        def split(self, x, y, weights):
            return answer(x)

    X, y = trees.datasets.load("weather_numeric")
    with pytest.raises(ValueError, match=f"Faulty fails on '{feature}' at node 0.*{message}"):
        trees.TreeClassifier(Faulty()).fit(X[[feature]], y)


def test_something_else_is_no_strategy():
    with pytest.raises(TypeError, match="must have a method split"):
        trees.TreeClassifier("gini").fit([[0], [1]], [0, 1])
