"""Worked calculations: the arithmetic of a real fit, node by node."""

from trees.explain.explanation import Explanation
from trees.explain.node import NodeExplanation
from trees.explain.prediction import PredictionExplanation

__all__ = ["Explanation", "NodeExplanation", "PredictionExplanation"]
