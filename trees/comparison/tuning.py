"""The settings to try for each algorithm. Simpler trees come first, since the first of equal scores wins."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from trees.common.parameters import check_choice

# From a model and its training rows to scikit-learn's `param_grid`.
Grid = Callable[[Any, pd.DataFrame, pd.Series], Any]

CP_VALUES = 8

_ERROR_BASED = {"confidence_factor": [0.05, 0.25, 0.5], "min_cases": [20, 5, 2]}
_FIXED_GRIDS = {
    "ID3": {"max_depth": [1, 2, 3, 5, None]},
    "C4.5": _ERROR_BASED,
    "C5.0": _ERROR_BASED,
    "CHAID": [
        {"max_depth": [2, 3, 6], "min_samples_leaf": [leaf], "min_samples_split": [2 * leaf]}
        for leaf in (50, 15, 3)
    ],
}


def grids(tune: Any, models: dict[str, Any]) -> dict[str, Grid]:
    """The grid of each model to be tuned. `tune` is a flag, or a flag or a grid for each of some names."""
    if not isinstance(tune, Mapping | bool | np.bool_):
        raise ValueError(f"tune must be True, False or a dict from a model's name to its grid, not {tune!r}.")
    found: dict[str, Grid] = {}
    for name, wish in (tune if isinstance(tune, Mapping) else dict.fromkeys(models, tune)).items():
        check_choice("A name in tune", name, models)
        algorithm = getattr(models[name], "algorithm", None)
        if not isinstance(wish, bool | np.bool_):
            for setting in ParameterGrid(wish):  # a misspelt parameter raises here, and not in a fold
                clone(models[name]).set_params(**setting)
            found[name] = functools.partial(_fixed, wish)
        elif wish and hasattr(type(models[name]), "cp_table_"):
            found[name] = own_cp_values
        elif wish and algorithm in _FIXED_GRIDS:
            found[name] = functools.partial(_fixed, _FIXED_GRIDS[algorithm])
        elif wish and isinstance(tune, Mapping):
            raise ValueError(
                f"There is no ready grid for {name}. Give one: tune={{{name!r}: {{parameter: values}}}}."
            )
    return found


def own_cp_values(model: Any, X: pd.DataFrame, y: pd.Series) -> dict[str, list[float]]:
    """Values from the cp table of the unpruned tree, as with caret's `tuneLength`.

    Caret takes the first rows. These thin out down the table, so that large trees get their chance too.
    """
    cp = clone(model).set_params(cp=0, cv=None, cv_rule=None).fit(X, y).cp_table_["cp"].to_numpy()
    # Between two rows, as rpart cross-validates: a row's own value is on the brink of giving another tree.
    between = np.sqrt(cp[1:] * cp[:-1]) if len(cp) > 1 else cp
    rows = np.arange(len(between))
    if len(rows) > CP_VALUES:
        skipped = np.geomspace(1, len(rows) - CP_VALUES + 1, CP_VALUES).round().astype(int) - 1
        rows = np.arange(CP_VALUES) + skipped
    return {"cp": between[rows].tolist()}


def _fixed(grid: Any, model: Any, X: pd.DataFrame, y: pd.Series) -> Any:
    return grid
