"""Run Weka on a whole batch of problems, in one Java machine."""

import os
from pathlib import Path
from typing import Any

import jpype
import numpy as np

from fidelity.problems import Problem


def jar() -> Path:
    return Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


def _weka(name: str) -> Any:
    if not jpype.isJVMStarted():
        if not jar().is_file():
            raise FileNotFoundError(f"There is no {jar()}. Install Weka 3.6, or set WEKA_JAR to it.")
        jpype.startJVM(classpath=[str(jar())])
    return jpype.JClass(f"weka.{name}")


def _vector(items: Any) -> Any:
    vector = _weka("core.FastVector")()
    for item in items:
        vector.addElement(item)
    return vector


def run_weka(classifier: str, options: list[str], problem: Problem) -> dict[str, Any]:
    """The printout, and the probabilities and the label of each row."""
    attribute, instance = _weka("core.Attribute"), _weka("core.Instance")
    table = problem.rows.assign(y=problem.y)
    attributes = [
        attribute(name, _vector(column.cat.categories)) if column.dtype == "category" else attribute(name)
        for name, column in table.items()
    ]
    cells = np.column_stack(
        [c.cat.codes.where(c.notna()) if c.dtype == "category" else c for _, c in table.items()]
    ).astype(float)
    training = _weka("core.Instances")("table", _vector(attributes), 0)
    training.setClassIndex(len(attributes) - 1)
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    for weight, row in zip(weights.tolist(), cells, strict=False):
        training.add(instance(weight, jpype.JDouble[:](row)))
    model = _weka(f"classifiers.trees.{classifier}")()
    model.setOptions(options)
    model.buildClassifier(training)
    probabilities, labels = [], []
    for row in cells:
        case = instance(1.0, jpype.JDouble[:](row))
        case.setDataset(training)
        probabilities.append(np.array(model.distributionForInstance(case)))
        label = float(model.classifyInstance(case))
        labels.append(None if np.isnan(label) else problem.classes[int(label)])
    return {"printed": str(model), "probabilities": probabilities, "labels": labels}
