"""Which tree is best on a table, whether the difference is real, and how well one model does."""

from trees.comparison.comparing import compare
from trees.comparison.evaluation import Evaluation, evaluate
from trees.comparison.result import Comparison

__all__ = ["Comparison", "Evaluation", "compare", "evaluate"]
