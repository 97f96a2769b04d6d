"""Pictures of trees, and plots about them."""

from trees.plot.axes import tree
from trees.plot.drawing import picture
from trees.plot.svg import to_svg

__all__ = ["picture", "to_svg", "tree"]
