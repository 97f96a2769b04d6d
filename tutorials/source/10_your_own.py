# %% [markdown]
# # 10. Your own criterion and strategy
#
# **Goal:** change how a tree scores its splits, and then which splits it may make, in a few lines each.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown

import trees
from trees.plugins import Groups, Threshold, check_impurity

X, y = trees.datasets.load("iris")

# %% [markdown]
# ## A criterion
#
# An impurity is a function of a node's class counts. Here is a new one, beside two that you know, all scaled
# to the same height.


# %%
def root_gini(counts):
    p = counts / counts.sum()
    return np.sqrt(p * (1 - p)).sum()


trees.plot.impurity(["gini", "entropy", root_gini], scaled=True)
plt.show()

# %% [markdown]
# $$I = \sum_k \sqrt{p_k\,(1 - p_k)}$$
#
# It climbs steeply from the corners, so it pays well for a branch that is *entirely* pure. Before using a
# measure, check that it behaves as an impurity should.

# %%
print(check_impurity(root_gini))

# %% [markdown]
# Then pass it as `criterion`. Pictures, explanations, rules and exports all work as before.

# %%
figure, axes = plt.subplots(1, 2, figsize=(10.5, 3.6), layout="constrained")
sepals = X[["Sepal.Length", "Sepal.Width"]]
for ax, (name, criterion) in zip(axes, {"Gini": "gini", "root_gini": root_gini}.items(), strict=True):
    model = trees.CARTClassifier.full(criterion=criterion, max_depth=2).fit(sepals, y)
    trees.plot.partition(model, sepals, y, list(sepals), ax=ax)
    ax.set_title(name, loc="left")
plt.show()

# %% [markdown] tags=["exercise"]
# ## By hand
#
# A node with counts (10, 10) can be split into (8, 2) and (2, 8), or into (10, 6) and (0, 4). Which split
# does the Gini index prefer, and which $\sum_k \sqrt{p_k (1 - p_k)}$?


# %% tags=["solution"]
def by_roots(counts):
    p = np.array(counts) / sum(counts)
    return np.sqrt(p * (1 - p)).sum()


for measure in (trees.gini, by_roots):
    for split in ([(8, 2), (2, 8)], [(10, 6), (0, 4)]):
        gain = measure((10, 10)) - sum(sum(branch) / 20 * measure(branch) for branch in split)
        print(f"{measure.__name__}: {split} gains {gain:.3f}")

# %% [markdown] tags=["solution"]
# Gini prefers the balanced split, and the new measure the one with a pure branch.

# %% [markdown]
# ## A strategy
#
# A *strategy* decides what splits there are. Most algorithms cut a number once, but here two cuts would
# separate all three species fairly well.

# %%
figure, ax = plt.subplots(figsize=(6.5, 2.4))
for name, widths in X["Petal.Width"].groupby(y, observed=True):
    ax.hist(widths, np.arange(0.05, 2.6, 0.1), alpha=0.7, label=name)
for cut in X["Petal.Width"].quantile([1 / 3, 2 / 3]):
    ax.axvline(cut, color="black", linestyle="--")
ax.set(xlabel="Petal.Width", ylabel="flowers")
ax.legend()
plt.show()

# %% [markdown]
# The dashed lines divide the flowers into thirds. Let us split that way, with no search for a cut at all, and
# score the split by its information gain:
#
# $$\text{score} = H(\text{node}) - \sum_j \frac{n_j}{n}\, H(\text{branch } j)$$
#
# A strategy is shown one feature at one node: its values `x`, sorted and with none missing, the classes `y`
# as numbers from 0, and the rows' weights. It offers a split with a score, or `None`. The library compares
# the features, divides the rows and keeps the books.


# %%
class Thirds:
    def split(self, x, y, weights):
        if x.dtype == object:  # levels: a branch for each
            return Groups(self.gain(x, y, weights), list(dict.fromkeys(x)))
        cuts = np.unique(np.quantile(x, [1 / 3, 2 / 3], method="lower"))
        cuts = cuts[cuts < x[-1]]  # something must lie above a cut
        if len(cuts) == 0:
            return None
        return Threshold(self.gain(cuts.searchsorted(x), y, weights), list(cuts))

    def gain(self, branches, y, weights):
        def information(rows):
            return weights[rows].sum() * trees.entropy(np.bincount(y[rows], weights[rows]))

        after = sum(information(branches == branch) for branch in np.unique(branches))
        return (information(slice(None)) - after) / weights.sum()


thirds = trees.TreeClassifier(Thirds(), max_depth=2, pruning="pessimistic")
thirds.fit(X, y).plot()
plt.show()

# %% [markdown]
# Is it any good? It can join a comparison like any other model.

# %%
result = trees.compare(X, y, {"thirds": thirds, "cart": "cart", "c45": "c45"})
result.table[["accuracy", "accuracy_std", "leaves"]].round(3)

# %%
Markdown(result.verdict)

# %% [markdown]
# Be suspicious of such a result: the three species are equally common, which is just what cutting into thirds
# needs.
#
# A good test of new code is to make it repeat something known. On levels, this strategy ought to be ID3:

# %%
days, play = trees.datasets.load("weather")
ours, id3 = trees.TreeClassifier(Thirds()).fit(days, play), trees.ID3Classifier().fit(days, play)
agree = list(ours.tree_.to_frame()["condition"]) == list(id3.tree_.to_frame()["condition"])
agree

# %% tags=["check"]
assert agree

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Is the *number* of rows outside the majority, `counts.sum() - counts.max()`, an impurity? Ask
# `check_impurity`, and mend it.

# %% tags=["solution"]
print(check_impurity(lambda counts: counts.sum() - counts.max()))
print(check_impurity(lambda counts: 1 - counts.max() / counts.sum()))

# %% [markdown] tags=["solution"]
# An impurity may depend only on the shares. The tree weighs each branch by its size, and would do so twice.

# %% [markdown] tags=["exercise"]
# **2.** Write a strategy for numbers that cuts each feature at its mean, and scores the cut by the fall in
# the Gini index. How does it compare with CART on `iris`?


# %% tags=["solution"]
def at_the_mean(x, y, weights):
    def impurity(rows):
        return weights[rows].sum() * trees.gini(np.bincount(y[rows], weights[rows]))

    cut = np.average(x, weights=weights)
    return Threshold(impurity(slice(None)) - impurity(x <= cut) - impurity(x > cut), cut)


models = {"mean": trees.TreeClassifier(at_the_mean, max_depth=4), "cart": "cart"}
trees.compare(X, y, models).table[["accuracy", "leaves"]].round(3)

# %% [markdown] tags=["solution"]
# It needs many more leaves, since later splits must make up for cuts in the wrong place.
