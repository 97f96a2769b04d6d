"""Assignment: reduced-error pruning.

Fill in the function, and check it with `trees assignment check` and the name of this file.
"""

from typing import Any

# A tree is either a leaf, which is just a class label, or a test with a subtree for each value. A test also
# records the commonest class of the training rows that reached it:
#     {"feature": "size", "majority": "no", "branches": {"small": "no", "large": "yes"}}
Tree = str | dict[str, Any]


def prune(tree: Tree, rows: list[dict[str, str]], labels: list[str]) -> Tree:
    """The tree, pruned on held-out rows. Row i is a dict from feature to value; its class is labels[i].

    Work from the bottom up. Once a test's subtrees are pruned, replace it with its "majority" if that leaf
    makes no more errors, on the held-out rows that reach it, than the test does. So a test that no row
    reaches is pruned. Every row has a branch to take.

    Example: for the tree shown above, prune(tree, [{"size": "large"}], ["no"]) is "no".
    """
    raise NotImplementedError
