"""Names in messages: a list of them cut short, and the nearest to one that is misspelt."""

import difflib
from collections.abc import Hashable, Iterable

_MOST_LISTED = 12


def listing(items: Iterable[object], most: int = _MOST_LISTED) -> str:
    """Items for a message, cut short when they are many.

    >>> listing("abcde", most=2)
    'a, b and 3 more'
    """
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def suggestion(word: object, choices: Iterable[object]) -> str:
    """A sentence that offers the nearest choice, or nothing if none is near."""
    by_spelling = {str(choice).casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(word).casefold(), by_spelling, n=1)
    return f" Did you mean {by_spelling[nearest[0]]!r}?" if nearest else ""


def no_such_column(name: Hashable, columns: Iterable[Hashable]) -> str:
    """A message that suggests the nearest name, or else lists the columns.

    >>> no_such_column("speceis", ["island", "Species"])
    "There is no column 'speceis'. Did you mean 'Species'?"
    """
    known = list(columns)
    return f"There is no column {name!r}." + (
        suggestion(name, known) or f" The columns are: {listing(known)}."
    )
