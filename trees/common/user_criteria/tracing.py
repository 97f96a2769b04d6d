"""A function of counts as scalar code.

Compiled as it stands, a NumPy one-liner would make several arrays at every cut. Its trace makes none.
"""

import builtins
import functools
import math
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import special

from trees.common.user_criteria.symbols import Selection, Tape, Term, Terms, spelt, symbolic

MOST_WAYS, MOST_LINES = 512, 10_000


def trace(function: Callable[..., Any], columns: Sequence[int]) -> tuple[str, str]:
    """The source of `formula(sums, negligible)`, and what, if anything, could not be followed.

    The function is called once for each way through its `if`s. A way that fails returns NaN.
    """
    lines, answers, obstacle = ["def formula(sums, negligible):"], list[bool](), ""
    for _ in range(MOST_WAYS):
        tape = Tape(answers)
        counts = [tape.term(f"sums[{k}] if sums[{k}] > negligible else 0.0") for k in columns]
        try:
            tape.write(f"return {spelt(_stand_in(function)(symbolic(np.array(counts, object))))}")
        except Exception as error:
            tape.write("return np.nan")
            obstacle = obstacle or str(error)
        lines += tape.lines
        if True not in tape.answers:
            return "\n".join(lines), obstacle
        if len(lines) > MOST_LINES:
            break
        last_yes = len(tape.answers) - 1 - tape.answers[::-1].index(True)
        answers = [*tape.answers[:last_yes], False]
    return f"{lines[0]} return np.nan", "it has too many ways through its conditions"


# Some functions insist on real numbers. The trace runs a copy of the user's that sees these in their place.


def _float(value: Any) -> Any:
    return value if isinstance(value, Term) else float(value)


_float.dtype = np.dtype(np.float64)  # type: ignore[attr-defined]  # for `dtype=float`


def _array(values: Any, dtype: Any = None) -> Any:
    cells = np.array(values)
    if cells.dtype != object:
        return np.array(values, dtype)
    return values if isinstance(values, Selection) else symbolic(cells.view(Terms).astype(dtype))


def _extreme(ufunc: np.ufunc) -> Callable[..., Any]:
    def extreme(*values: Any) -> Any:
        return functools.reduce(ufunc, values if len(values) > 1 else values[0])

    return extreme


def _sum(values: Any, start: Any = 0) -> Any:
    return start + values.sum() if isinstance(values, Selection) else sum(values, start)


def _log(x: Any, base: Any = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


def _entropy(counts: Any, *, base: float | None = None) -> Any:
    counts = _array(counts)
    return special.entr(counts / counts.sum()).sum() / (1 if base is None else math.log(base))


_STAND_INS: dict[tuple[str, str], Callable[..., Any]] = {
    ("builtins", "float"): _float,
    ("builtins", "max"): _extreme(np.maximum),
    ("builtins", "min"): _extreme(np.minimum),
    ("builtins", "sum"): _sum,
    ("numpy", "float64"): _float,
    ("numpy", "array"): _array,
    ("numpy", "asarray"): _array,
    ("math", "log"): _log,
    ("math", "pow"): np.power,
    ("math", "fsum"): _sum,
    **{
        ("math", name): getattr(np, name)
        for name in ("log2", "log10", "log1p", "sqrt", "exp", "sin", "cos", "fabs")
    },
    ("scipy", "entropy"): _entropy,
    ("trees", "entropy"): functools.partial(_entropy, base=2),
}


class _Module:
    def __init__(self, module: types.ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _stand_in(getattr(self._module, name))


def _stand_in(value: Any) -> Any:
    if isinstance(value, types.ModuleType):
        return _Module(value)
    if isinstance(value, functools.partial):
        return functools.partial(_stand_in(value.func), *value.args, **value.keywords)
    if not callable(value):
        return value
    package = str(getattr(value, "__module__", "")).partition(".")[0]
    if (key := (package, getattr(value, "__name__", ""))) in _STAND_INS:
        return _STAND_INS[key]
    if isinstance(value, types.MethodType):
        return functools.partial(_stand_in(value.__func__), value.__self__)
    if isinstance(value, types.FunctionType) and package not in ("numpy", "scipy"):
        return lambda *args, **options: _copy(value)(*args, **options)  # late, since it may call itself
    return value


def _names(code: types.CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*inner)


def _copy(function: types.FunctionType) -> types.FunctionType:
    seen = vars(builtins) | function.__globals__
    names = {name: _stand_in(seen[name]) for name in _names(function.__code__) & seen.keys()}
    cells = tuple(types.CellType(_stand_in(cell.cell_contents)) for cell in function.__closure__ or ())
    copy = types.FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy
