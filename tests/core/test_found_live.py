"""Small tables on which the live comparison (docs/fidelity.md) once found us to differ from a reference."""

import pandas as pd
import pytest

from trees import CARTClassifier


@pytest.mark.parametrize("max_surrogates", [0, 5])
def test_a_level_that_only_weightless_rows_have_stays_in_the_node(max_surrogates):
    X = pd.DataFrame({"x": list("pppqqr"), "z": [1, 1, 1, 2, 2, 2]})
    model = CARTClassifier.full(max_surrogates=max_surrogates).fit(X, list("aaabbb"), [1, 1, 1, 1, 1, 0])
    assert [node.n for node in model.tree_] == [6, 3, 2]  # as rpart's
    assert model.predict(X[-1:]).tolist() == ["b" if max_surrogates else "a"]
