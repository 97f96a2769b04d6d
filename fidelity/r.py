"""Run one R process on a whole batch of problems."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fidelity.problems import Problem

_FRAME = """
as_json <- function(x) {
  if (is.list(x)) return(paste0("{", paste0('"', names(x), '":', sapply(x, as_json), collapse = ","), "}"))
  cells <- if (is.character(x)) encodeString(x, quote = '"') else sprintf("%.17g", as.numeric(x))
  paste0("[", paste(ifelse(is.na(x), "NaN", cells), collapse = ","), "]")
}
run <- function(rows, y, w, ...) {
  answer <- tryCatch(record(rows, y, w, ...), error = function(e) list(error = conditionMessage(e)))
  cat(as_json(answer), "\\n", file = "answers", append = TRUE)
}
"""


def rscript() -> str | None:
    return shutil.which(os.environ.get("RSCRIPT", "Rscript"))


def literal(value: Any) -> str:
    """A Python value as R source. Numbers are in hexadecimal, which R reads exactly."""
    if value is None or isinstance(value, bool | str):
        return {None: "NULL", True: "TRUE", False: "FALSE"}.get(value) or json.dumps(value)
    if isinstance(value, pd.DataFrame | dict):
        items = ", ".join(f"{name} = {literal(item)}" for name, item in value.items())
        return f"{'list' if isinstance(value, dict) else 'data.frame'}({items})"
    if isinstance(value, pd.Series) and value.dtype == "category":
        levels, codes = value.cat.categories, ",".join(map(str, value.cat.codes + 1))
        names = ",".join(map(literal, levels))
        return (
            f"factor(c({codes}), 1:{len(levels)}, c({names}), ordered = {literal(bool(value.cat.ordered))})"
        )
    numbers = np.ravel(value, order="F").astype(float).tolist()
    vector = f"c({','.join('NA' if np.isnan(x) else x.hex() for x in numbers)})"
    return f"matrix({vector}, {len(value)})" if np.ndim(value) == 2 else vector


def run_r(source: str, problems: Sequence[Problem], settings: Sequence[dict[str, Any]]) -> list[Any]:
    """What the function `record(rows, y, w, settings)`, which `source` defines, returns for each problem."""
    program = rscript()
    if program is None:
        raise FileNotFoundError("Rscript is not on the PATH. Install R, or set RSCRIPT to it.")
    calls = [
        f"run({', '.join(map(literal, (p.rows, p.y, p.weights, setting)))})"
        for p, setting in zip(problems, settings, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "batch.R").write_text("\n".join([_FRAME, source, *calls]), "utf-8")
        done = subprocess.run([program, "batch.R"], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise OSError(f"R failed: {done.stderr.strip()}")
        return [json.loads(line) for line in Path(folder, "answers").read_text("utf-8").splitlines()]
