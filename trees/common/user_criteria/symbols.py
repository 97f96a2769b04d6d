"""Numbers that write down what is done to them, in place of doing it.

A function that is called on an array of these leaves behind its formula as lines of scalar code.
"""

import functools
import operator
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

MOST_QUESTIONS = 60  # on one way through a function; Python allows 100 levels of indentation

# NumPy's operations as scalar code. Truth is 1.0 or 0.0. Any other is written as a call of the same name.
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**", "float_power": "**"}
_TESTS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "=="}
FORMULAS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _SIGNS.items()},
    **{name: f"1.0 * ({{0}} {sign} {{1}})" for name, sign in (_TESTS | {"not_equal": "!="}).items()},
    **dict.fromkeys(["logical_and", "bitwise_and"], "1.0 * ({0} != 0) * ({1} != 0)"),
    **dict.fromkeys(["logical_or", "bitwise_or"], "1.0 * (({0} != 0) | ({1} != 0))"),
    **dict.fromkeys(["logical_not", "invert"], "1.0 * ({0} == 0)"),
    "clip": "np.minimum(np.maximum({0}, {1}), {2})",
    "where": "{1} if {0} != 0 else {2}",
    "entr": "-{0} * np.log({0}) if {0} != 0 else 0.0",
    "xlogy": "{0} * np.log({1}) if {0} != 0 else 0.0",
}


class Tape:
    """The lines of one way through a function. Its first questions get the `answers`, and the rest yes."""

    def __init__(self, answers: list[bool]) -> None:
        self.answers, self.lines = list(answers), list[str]()
        self._n_given = len(answers)
        self._terms: dict[str, Term] = {}
        self._asked: dict[str, bool] = {}

    def write(self, line: str) -> None:
        if len(self._asked) >= self._n_given:  # an earlier way wrote all that comes before they part
            self.lines.append("    " * (1 + sum(self._asked.values())) + line)

    def term(self, formula: str) -> "Term":
        if formula not in self._terms:
            self._terms[formula] = Term(self, f"t{len(self._terms)}")
            self.write(f"{self._terms[formula].name} = {formula}")
        return self._terms[formula]

    def ask(self, name: str) -> bool:
        if name not in self._asked:
            if len(self._asked) == MOST_QUESTIONS:
                raise TypeError("it branches too often")
            if len(self._asked) == len(self.answers):
                self.write(f"if {name} != 0:")
                self.answers.append(True)
            self._asked[name] = self.answers[len(self._asked)]
        return self._asked[name]


def spelt(number: Any) -> str:
    if isinstance(number, np.ndarray) and number.ndim == 0:
        number = number.item()
    if isinstance(number, Term):
        return number.name
    if not isinstance(number, Real | np.bool_):
        raise TypeError(f"{type(number).__name__} is not a number")
    return f"({float(number)!r})".replace("inf", "np.inf").replace("nan", "np.nan")


def _scalar(name: str, *operands: Any) -> Any:
    """One operation on terms and plain numbers."""
    if name == "power" and isinstance(operands[1], Real) and operands[1] in (0.5, 1, 2, 3, 4):
        base, power = operands  # a general power costs more than all the rest of a scan
        return np.sqrt(base) if power == 0.5 else functools.reduce(operator.mul, [base] * int(power))
    tape = next((operand.tape for operand in operands if isinstance(operand, Term)), None)
    if tape is None:
        return np.asarray(getattr(np, name)(*operands)).item()
    words = [spelt(operand) for operand in operands]
    if name not in FORMULAS and not isinstance(getattr(np, name, None), np.ufunc):
        raise TypeError(f"it calls {name}")
    return tape.term(
        FORMULAS[name].format(*words) if name in FORMULAS else f"1.0 * np.{name}({', '.join(words)})"
    )


def _plain(value: Any) -> Any:
    """An array of Python objects, on which NumPy does nothing special."""
    return (
        np.array([value], dtype=object).reshape(()) if isinstance(value, Term) else np.asarray(value, object)
    )


def symbolic(value: Any) -> Any:
    """An array that may hold terms, as `Terms`."""
    if not isinstance(value, np.ndarray) or value.dtype != object:
        return value
    return value.view(Terms) if value.ndim else value.item()


def elementwise(name: str, *operands: Any) -> Any:
    selections = [operand for operand in operands if isinstance(operand, Selection)]
    if selections and all(isinstance(o, Term | Real) or selections[0].is_like(o) for o in operands):
        whole = (o.whole if isinstance(o, Selection) else o for o in operands)
        return Selection(elementwise(name, *whole), selections[0].kept)
    each = np.frompyfunc(functools.partial(_scalar, name), len(operands), 1)
    return symbolic(each(*map(_plain, operands)))


def _apply_ufunc(_: Any, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
    name, (out,), where = ufunc.__name__, options.pop("out", [None]), options.pop("where", True)
    options.pop("dtype", None)
    if name == "matmul":
        return _dot(*operands)
    if method == "reduce" and name == "add" and isinstance(operands[0], Selection):
        where, operands = operands[0].kept, (operands[0].whole,)
    if method == "__call__":
        result = elementwise(name, *operands)
        if where is not True:
            result = elementwise("where", where, result, 0.0 if out is None else out)
    else:
        if where is not True:
            if name != "add":
                raise TypeError(f"it calls {name} with where=")
            operands = (elementwise("where", where, operands[0], 0.0),)
        each = np.frompyfunc(functools.partial(_scalar, name), 2, 1)
        result = symbolic(getattr(each, method)(*map(_plain, operands), **options))
    if isinstance(out, np.ndarray):
        out[...] = result
        return out
    return result


def _dot(a: Any, b: Any) -> Any:
    if all(isinstance(operand, Selection) or np.ndim(operand) == 1 for operand in (a, b)):
        return np.add.reduce(a * b)
    return symbolic(np.dot(_plain(a), _plain(b)))


def _sorted(values: Any) -> Any:
    """Bubble sort, which asks no questions."""
    cells = list(values)
    for last in range(len(cells) - 1, 0, -1):
        for i in range(last):
            cells[i : i + 2] = np.minimum(cells[i], cells[i + 1]), np.maximum(cells[i], cells[i + 1])
    return symbolic(_plain(cells))


def _nan_to_num(x: Any) -> Any:
    largest = np.finfo(np.float64).max
    return elementwise("where", np.isnan(x), 0.0, elementwise("clip", x, -largest, largest))


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: lambda condition, a, b: elementwise("where", condition, a, b),
    np.clip: lambda x, low, high: np.minimum(
        x if low is None else np.maximum(x, low), np.inf if high is None else high
    ),
    np.dot: _dot,
    np.inner: lambda a, b: _dot(a, np.transpose(b)),
    np.sort: _sorted,
    np.nansum: lambda x: np.add.reduce(elementwise("where", np.isnan(x), 0.0, x), axis=None),
    np.nan_to_num: _nan_to_num,
    np.count_nonzero: lambda x: np.add.reduce(x != 0, axis=None),
    np.linalg.norm: lambda x: np.sqrt(_dot(x, x)),
}


def _apply_function(_: Any, function: Any, types: Any, args: Any, options: Any) -> Any:
    return symbolic(_FUNCTIONS.get(function, function._implementation)(*args, **options))


class Term(NDArrayOperatorsMixin):
    """A number that the function has worked out."""

    __array_ufunc__ = _apply_ufunc
    __array_function__ = _apply_function

    def __init__(self, tape: Tape, name: str) -> None:
        self.tape, self.name = tape, name

    def __bool__(self) -> bool:
        return self.tape.ask(self.name)

    def item(self) -> "Term":
        return self

    def __getattr__(self, name: str) -> Any:
        """On a plain array of objects, `np.log2` looks for a method `log2`."""
        if not isinstance(getattr(np, name, None), np.ufunc):
            raise AttributeError(name)
        return functools.partial(_scalar, name, self)


class Terms(np.ndarray[Any, Any]):
    """An array of terms."""

    __array_ufunc__ = _apply_ufunc
    __array_function__ = _apply_function  # type: ignore[assignment]

    def __getitem__(self, index: Any) -> Any:
        return Selection(self, index) if isinstance(index, Terms) else super().__getitem__(index)

    def astype(self, dtype: Any, **_: Any) -> Any:  # type: ignore[override]
        if np.dtype(dtype) != np.float64:
            raise TypeError(f"it converts to {np.dtype(dtype)}")
        return self.copy()


class Selection(NDArrayOperatorsMixin):
    """`p[p > 0]`, which can be added up without knowing which terms it holds. All else has to ask."""

    __array_ufunc__ = _apply_ufunc
    __array_function__ = _apply_function

    def __init__(self, whole: Terms, kept: Terms) -> None:
        self.whole, self.kept = whole.copy(), kept

    def is_like(self, other: Any) -> bool:
        return isinstance(other, Selection) and [*map(spelt, other.kept)] == [*map(spelt, self.kept)]

    def sum(self, **options: Any) -> Any:
        return np.add.reduce(self, **options)

    def dot(self, other: Any) -> Any:
        return _dot(self, other)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.array([term for term, kept in zip(self.whole, self.kept, strict=True) if kept], object)

    def __iter__(self) -> Iterator[Any]:
        yield from self.__array__()

    def __len__(self) -> int:
        return len(self.__array__())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(symbolic(self.__array__()), name)
