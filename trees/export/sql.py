"""A tree as one SELECT."""

from collections.abc import Sequence
from typing import Any

from trees.common.parameters import check_flag
from trees.export.answers import Answers
from trees.export.query import Query
from trees.export.sql_case import CaseWriter
from trees.export.sql_sharing import SharingWriter


def to_sql(
    model: Any,
    table: str | Sequence[str] = "data",
    dialect: str = "sqlite",
    *,
    probabilities: bool = False,
    keep: str | Sequence[str] = (),
) -> str:
    """A SELECT that gives what `model.predict` gives, in a column `prediction`, for each row of a table.

    Parameters
    ----------
    table
        A table or view: `"loans"`, `"bank.loans"`, or the parts of its name if one has a dot in it.
    dialect : "sqlite", "duckdb" or "postgresql"
    probabilities
        Add a column `probability_<label>` for each of `classes_`.
    keep
        Columns of the table to put before the prediction, such as its key.
    """
    check_flag("probabilities", probabilities)
    writer = CaseWriter(Answers(model, probabilities), Query(dialect, table, keep))
    if writer.forks.shares_rows:
        return SharingWriter(writer, probabilities).statement()
    return writer.with_probabilities() if probabilities else writer.predictions_only()
