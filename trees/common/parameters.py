"""Checks of parameters, with messages that name the parameter and what it may be."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np

from trees.common.names import suggestion


def check_choice(name: str, value: object, choices: Iterable[str | None]) -> None:
    choices = list(choices)
    if not (value is None or isinstance(value, str)) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, not {value!r}.{suggestion(value, choices)}")


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")


def check_whole(name: str, value: object, least: int, *, or_none: bool = False) -> None:
    if value is None and or_none:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) < 2**62:
        alternative = ", or None" if or_none else ""
        raise ValueError(f"{name} must be a whole number of at least {least}{alternative}, not {value!r}.")


def check_number(
    name: str,
    value: object,
    *,
    least: float = -math.inf,
    above: float = -math.inf,
    most: float = math.inf,
    below: float = math.inf,
) -> None:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (least <= number <= most and above < number < below):
        bounds = {"at least": least, "above": above, "at most": most, "below": below}
        limits = " and".join(f" {word} {bound:g}" for word, bound in bounds.items() if math.isfinite(bound))
        raise ValueError(f"{name} must be a number{limits}, not {value!r}.")
