"""What a student typed into a cell, read as a number or as names. Nothing is ever evaluated."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from trees.reading.cells import tidy
from trees.reading.numbers import read_numbers

LONGEST_ANSWER = 1000  # characters

_WORKING = re.compile(r".*[=≈~<>≤≥]", re.DOTALL)  # as in "3/8 = 0.375" and "x <= 4.5"
_FRACTION = re.compile(r"(?:(\d+) +(?=\d+ */))?([^/]+)/([^/]+)")
_VULGAR_FRACTION = re.compile("(?=[¼-¾⅐-⅞])")
_POWER_OF_TEN = re.compile(r" *[x×*·] *10 *\^? *\(?([-+−]?\d+)\)?$")
_NOT_IN_A_WORD = r"(?!(?<=\w)\w)"  # not `\b`, since a name may begin or end with a sign, as <=50K does
_FILLER = re.compile(r"\bthen\b.*|\b(?:and|if|with|node|row)\b|[\W_]")


def numbers_in(text: str) -> list[float]:
    """The numbers that a cell may mean: none if it is unreadable, and two for the likes of 1,250.

    >>> [numbers_in(text) for text in ("0,94", "3/8", "1 1/2", "37.5%", "H = 0.94 bits", "1,250", "?")]
    [[0.94], [0.375], [1.5], [0.375], [0.94], [1.25, 1250.0], []]
    """
    if len(text) > LONGEST_ANSWER:
        return []
    text = unicodedata.normalize("NFKC", _VULGAR_FRACTION.sub(" ", tidy(text))).replace("⁄", "/")
    text = text[working.end() :] if (working := _WORKING.match(text)) else text
    text = _POWER_OF_TEN.sub(r"e\1", text.strip(" '"))
    readings = []
    for mark in ",." if "," in text else ".":
        if fraction := _FRACTION.fullmatch(text):
            whole, above, below = (_number(part or "0", mark) for part in fraction.groups())
            readings.append(whole + above / below if below else math.nan)
        else:
            readings.append(_number(text, mark))
    return list(dict.fromkeys(filter(math.isfinite, readings)))


def _number(text: str, mark: str) -> float:
    (number,), (unit,) = read_numbers(np.array([text.strip()], object), mark)
    return float(number) / (100 if unit == "%" else 1)


def plain_name(text: str) -> str:
    """A name or a condition, without the differences of case and spacing that do not matter."""
    words = " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())
    return re.sub(r" ?==? ?| is ", "=", words)


def names_in(text: str, options: Iterable[str]) -> frozenset[str]:
    """The options that a cell names, as plain names; none if it says anything else besides.

    >>> sorted(names_in("Sand and CLAY", ["clay", "loam", "sand"]))
    ['clay', 'sand']
    >>> sorted(names_in("not clay", ["clay", "loam", "sand"]))
    []
    """
    if len(text) > LONGEST_ANSWER:
        return frozenset()
    longest_first = sorted(map(plain_name, options), key=len, reverse=True)
    pattern = re.compile(f"{_NOT_IN_A_WORD}(?:{'|'.join(map(re.escape, longest_first))}){_NOT_IN_A_WORD}")
    text = plain_name(text)
    return frozenset(() if _FILLER.sub("", pattern.sub(" ", text)) else pattern.findall(text))
