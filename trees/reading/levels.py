"""Levels: which spellings are one level, what order they have, and which of a model's levels a cell means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from trees.common.names import listing
from trees.reading.cells import Cells, as_text, tidy
from trees.reading.numbers import is_number, read_numbers

# Beyond this a column is names or free text, where "aB" and "Ab" are not worth stopping for.
_MOST_LEVELS_TO_ASK_ABOUT = 100
_LEADING_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def fold(text: str) -> str:
    """What is left of a word without its letter case, width, doubled spaces and closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def nominal(cells: Cells, letter_case: str | None, notes: list[str]) -> pd.Categorical:
    """The cells as sorted levels, with `Yes` and `yes` under whichever spelling is the commoner."""
    groups = [] if letter_case == "keep" else _spellings_of_one_word(cells)
    unclear = [] if letter_case else [group for group in groups if not _plainly_one_word(group)]
    if unclear:
        message = (
            f"Column {cells.name!r} has {' and '.join(map(repr, unclear[0][:3]))}, which differ only by "
            "letter case or the like. Pass `letter_case='merge'` if they are one level, or "
            "`letter_case='keep'` if not."
        )
        if len(cells.values) - sum(len(group) - 1 for group in groups) <= _MOST_LEVELS_TO_ASK_ABOUT:
            raise ValueError(message)
        notes.append(f"{message} They were kept apart.")
        groups = [group for group in groups if _plainly_one_word(group)]
    usual = {text: group[0] for group in groups for text in group[1:]}
    if usual:
        merges = listing((f"{text[:30]!r} as {level[:30]!r}" for text, level in usual.items()), most=3)
        notes.append(
            f"In column {cells.name!r}, spellings that differ only by letter case or the like were merged: "
            f"{merges}. `letter_case='keep'` keeps them apart."
        )
    labels = [usual.get(text, text) for text in cells.values.tolist()]
    by_number = all(_LEADING_NUMBER.fullmatch(text) for text in labels)
    levels = sorted(dict.fromkeys(labels), key=_number_first if by_number else None)
    return _categorical(cells, labels, levels)


def ordinal(name: str, column: pd.Categorical, order: Sequence[Any] | None, declared: bool) -> pd.Categorical:
    """Levels in the given order, else in their declared order, else in the one that their text implies."""
    levels = list(column.categories)
    if order is None:
        if declared or all(len(str(level)) == 1 for level in levels):
            return column.as_ordered()
        if all(_LEADING_NUMBER.match(str(level)) for level in levels):
            return column.reorder_categories(sorted(levels, key=_number_first), ordered=True)
        raise ValueError(
            f"Column {name!r} is to be ordinal, but its levels ({listing(levels)}) have no evident order. "
            f"List them from the lowest: --ordinal {name}=A,B,C or, in Python, ordinal={{{name!r}: [...]}}."
        )
    if len(set(order)) < len(order):
        raise ValueError(f"The order given for column {name!r} repeats a level.")
    meant = _meanings([as_text(level) for level in levels], order)
    if unlisted := [level for level, match in zip(levels, meant, strict=True) if match is None]:
        raise ValueError(f"The order given for column {name!r} lacks {listing(map(repr, unlisted))}.")
    return pd.Categorical(column.map(dict(zip(levels, meant, strict=True)), na_action="ignore"), order, True)


def known_levels(cells: Cells, levels: Sequence[Any], notes: list[str]) -> pd.Categorical:
    """The cells as a model's own levels. A value that is none of them stays as it is written."""
    meant = _meanings(list(cells.values), levels)
    new = [text for text, level in zip(cells.values, meant, strict=True) if level is None]
    if new:
        notes.append(
            f"The model never saw {listing(map(repr, new), most=5)} in column {cells.name!r}, "
            "and will treat such cells as missing."
        )
    labels = [text if level is None else level for text, level in zip(cells.values, meant, strict=True)]
    return _categorical(cells, labels, [*levels, *new])


def _meanings(texts: list[str], levels: Sequence[Any]) -> list[Any]:
    """The level that each text spells, or None."""
    exact = {tidy(as_text(level)): level for level in levels}
    folded: dict[str, Any] = {}
    for text, level in exact.items():
        folded[fold(text)] = None if fold(text) in folded else level
    # 1.0 and 01 are the number 1, but neither is the text "1".
    numbers = {level: level for level in levels if not isinstance(level, str)}

    def meaning(text: str) -> Any:
        if text in exact:
            return exact[text]
        if numbers and is_number(text):
            return numbers.get(read_numbers(np.array([text], object), ".")[0][0])
        return folded.get(fold(text))

    return [meaning(text) for text in texts]


def _spellings_of_one_word(cells: Cells) -> list[list[str]]:
    """The groups of values that fold to the same, each with its commonest first."""
    texts = cells.values[np.argsort(-cells.counts(), kind="stable")]
    words = pd.Index(list(map(fold, texts)), dtype=object)
    shared = words.duplicated(keep=False)
    groups = defaultdict(list)
    for word, text in zip(words[shared], texts[shared], strict=True):
        groups[word].append(text)
    return list(groups.values())


def _plainly_one_word(spellings: list[str]) -> bool:
    """True of Yes, yes and YES; false of the genotypes AA, Aa and aa, and of the units mW and MW."""
    word = fold(spellings[0])
    is_word = sum(map(str.isalpha, word)) >= 3 or word in ("no", "ok")
    return is_word and all(
        text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in spellings
    )


def _number_first(level: object) -> tuple[float, str]:
    match = _LEADING_NUMBER.match(str(level))
    return float(match[0]) if match else np.inf, str(level)


def _categorical(cells: Cells, labels: list[Any], levels: list[Any]) -> pd.Categorical:
    codes = pd.Index(levels, dtype=object).get_indexer(pd.Index(labels, dtype=object))
    return pd.Categorical.from_codes(cells.spread(codes, -1), levels)
