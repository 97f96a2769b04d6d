"""Pruning: functions from a tree, and perhaps data, to a smaller tree. `trees.pruning` is its public face."""

from trees.common.pruning.method import Training

__all__ = ["Training"]
