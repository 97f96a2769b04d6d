"""Assignment: ID3.

Fill in the function, and check it with `trees assignment check` and the name of this file.
"""

from typing import Any

# A tree is either a leaf, which is just a class label, or a test with a subtree for each value:
#     {"feature": "size", "branches": {"small": "no", "large": "yes"}}
Tree = str | dict[str, Any]


def id3(rows: list[dict[str, str]], labels: list[str]) -> Tree:
    """The ID3 tree of a table. Row i is a dict from feature to value, and its class is labels[i].

    If the rows are all of one class, or no feature can divide them, return their commonest label. Otherwise
    test the feature with the largest information gain, with a branch for each value that these rows have,
    and grow each branch from its own rows.

    Break ties as you like. Where no feature gains anything, you may stop or go on.

    Example: id3([{"size": "small"}, {"size": "large"}], ["no", "yes"]) is the tree shown above.
    """
    raise NotImplementedError
