"""Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24, 31 Jan 2024, each with or without a time."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_TIME = r"(?P<time>[ T]\d\d?:\d\d[\d:.+ APMZapm-]*(?:UTC)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_UNAMBIGUOUS = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?[- ]{_MONTH}[- ](?:\d\d){{1,2}}|{_MONTH} \d\d?, \d{{4}}){_TIME}"
)
# With a short year and no slashes, the day and month need two digits: 1.2.10 is a version, 3-4-12 a code.
_YEAR_LAST = re.compile(
    rf"(?!\d[-.]\d\d?[-.]\d\d$|\d\d[-.]\d[-.]\d\d$)"
    rf"(?P<first>\d\d?)([-/.])(?P<second>\d\d?)\2(?P<year>(?:\d\d){{1,2}}){_TIME}"
)
_FIRST_SHORT_YEAR_OF_1900S = 69  # as strptime has it

ORDERS = ("dmy", "mdy")


def is_date(text: str) -> bool:
    """Whether a cell has the shape of a date."""
    return bool(_UNAMBIGUOUS.fullmatch(text) or _YEAR_LAST.fullmatch(text))


def read_dates(values: NDArray[np.object_], order: str) -> NDArray[Any]:
    """The moment in each value, or NaT. One with a time zone is given in UTC.

    >>> moments = read_dates(np.array(["01/02/2024", "1 Feb 2024", "soon"], object), "dmy")
    >>> np.datetime_as_string(moments, "D").tolist()
    ['2024-02-01', '2024-02-01', 'NaT']
    """
    spelt = pd.Index([_unambiguous(text, order) for text in values], dtype=object)
    moments: NDArray[Any] = (
        pd.to_datetime(spelt, format="mixed", utc=True, errors="coerce").tz_localize(None).to_numpy()
    )
    return moments


def _unambiguous(text: str, order: str) -> str | None:
    match = _YEAR_LAST.fullmatch(text)
    if match is None:
        return text if _UNAMBIGUOUS.fullmatch(text) else None
    day, month = map(
        int, match.group("first", "second") if order == "dmy" else match.group("second", "first")
    )
    year = int(match["year"])
    if len(match["year"]) == 2:
        year += 1900 if year >= _FIRST_SHORT_YEAR_OF_1900S else 2000
    return f"{year:04}-{month:02}-{day:02}{match['time'] or ''}" if month <= 12 else None
