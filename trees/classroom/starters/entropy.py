"""Assignment: entropy.

Fill in the function, and check it with `trees assignment check` and the name of this file.
"""


def entropy(labels: list[str]) -> float:
    """The entropy of a list of class labels, in bits: -sum(p * log2(p)) over the share p of each class.

    There is at least one label, and there may be any number of classes.

    Example: entropy(["no", "yes", "yes", "no"]) is 1.0.
    """
    raise NotImplementedError
