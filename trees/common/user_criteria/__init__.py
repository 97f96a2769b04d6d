"""An impurity that the user gives as a plain function of class counts."""

from trees.common.user_criteria.criterion import calling, check_criterion, criterion_for, criterion_of

__all__ = ["calling", "check_criterion", "criterion_for", "criterion_of"]
