"""CHAID (Kass 1980; exhaustive after Biggs, de Ville and Suen 1991), as SPSS grows it."""

from trees.chaid.estimator import CHAIDClassifier, CHAIDRegressor

__all__ = ["CHAIDClassifier", "CHAIDRegressor"]
