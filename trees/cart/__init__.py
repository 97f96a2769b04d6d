"""CART (Breiman, Friedman, Olshen and Stone 1984), as R's rpart and R's tree grow it."""

from trees.cart.estimator import CARTClassifier, CARTRegressor

__all__ = ["CARTClassifier", "CARTRegressor"]
