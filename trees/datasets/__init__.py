"""Small, well-known tables that ship with the package, so that every example works offline.

>>> X, y = load("weather")
>>> X.shape, list(y.cat.categories)
((14, 4), ['yes', 'no'])
"""

import functools
import tomllib
from dataclasses import dataclass, field
from importlib import resources

import pandas as pd

__all__ = ["Dataset", "info", "load", "load_table", "names"]


@dataclass(frozen=True)
class Dataset:
    """What a bundled table is about, whom it is owed to, and the declared levels of its nominal columns."""

    name: str
    target: str
    description: str
    credit: str
    levels: dict[str, list[str]] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return f"{self.name}: {self.description}\nTarget: {self.target}\nCredit: {self.credit}"


def names() -> list[str]:
    """The names of the bundled tables."""
    return list(_catalogue())


def info(name: str) -> Dataset:
    """The description, credit and target of a bundled table.

    >>> info("iris").target
    'Species'
    """
    if name not in names():
        raise ValueError(f"There is no bundled table {name!r}. Choose from: {', '.join(names())}.")
    return _catalogue()[name]


def load_table(name: str) -> pd.DataFrame:
    """A bundled table whole, its target among the columns, as `trees.fit` takes it."""
    dataset = info(name)
    if name == "diabetes":
        from sklearn.datasets import load_diabetes

        return load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": dataset.target})
    kinds = {column: pd.CategoricalDtype(levels) for column, levels in dataset.levels.items()}
    with (resources.files(__name__) / "data" / f"{name}.csv.gz").open("rb") as file:
        table = pd.read_csv(
            file, compression="gzip", dtype=dict.fromkeys(kinds, str), keep_default_na=False, na_values=[""]
        )
    return table.astype(kinds)


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """A bundled table as its features `X` and its target `y`."""
    table = load_table(name)
    y = table.pop(info(name).target)
    return table, y


@functools.cache
def _catalogue() -> dict[str, Dataset]:
    entries = tomllib.loads((resources.files(__name__) / "catalogue.toml").read_text("utf-8"))
    return {name: Dataset(name, **entry) for name, entry in entries.items()}
