"""C4.5 (Quinlan 1993) as Weka's J48 grows it, and its successor C5.0."""

from trees.c45.c50.estimator import C50Classifier
from trees.c45.estimator import C45Classifier

__all__ = ["C45Classifier", "C50Classifier"]
