"""A table's columns in a line each, so that its owner can see whether they were understood."""

import pandas as pd

from trees.common.names import listing
from trees.reading.cells import as_text

_MOST_COLUMNS = 60


def describe_columns(table: pd.DataFrame) -> str:
    """Each column's name, kind, missing cells, and range or levels.

    >>> print(describe_columns(pd.DataFrame({"age": [31, None, 58], "sex": pd.Categorical(["f", "m", "f"])})))
      column  kind     missing  values
      age     numeric        1  31 to 58
      sex     nominal        0  f, m
    """
    rows = [("column", "kind", "missing", "values")]
    for name, column in table.iloc[:, :_MOST_COLUMNS].items():
        kind, values = _kind_and_values(column)
        rows.append((str(name), kind, f"{column.isna().sum():,}", " ".join(values.split())))
    width = max(len(row[0]) for row in rows)
    lines = [f"  {name:{width}}  {kind:7}  {missing:>7}  {values}" for name, kind, missing, values in rows]
    if table.shape[1] > _MOST_COLUMNS:
        rest = table.iloc[:, _MOST_COLUMNS:]
        kinds = pd.Series([_kind_and_values(column)[0] for _, column in rest.items()]).value_counts()
        counted = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
        lines.append(
            f"  and {rest.shape[1]:,} more ({counted}), with {rest.isna().sum().sum():,} missing cells"
        )
    return "\n".join(lines)


def _kind_and_values(column: pd.Series) -> tuple[str, str]:
    if column.isna().all():
        return "empty", ""
    if column.dtype.kind in "iuf":
        return "numeric", f"{column.min():.10g} to {column.max():.10g}"
    if column.dtype.kind in "mM":
        return "date", f"{as_text(column.min())} to {as_text(column.max())}"
    levels = column.astype("category").cat
    shown = listing((as_text(level)[:20] for level in levels.categories), most=4)
    return ("ordinal", shown.replace(", ", " < ")) if levels.ordered else ("nominal", shown)
