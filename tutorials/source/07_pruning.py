# %% [markdown]
# # 7. Overfitting and pruning
#
# **Goal:** see a tree learn noise, and choose its size by evidence.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown

import trees

loans, outcome = trees.datasets.load("credit_g")
loans = loans[["checking_status", "duration", "credit_history", "credit_amount", "savings_status", "age"]]
X, y, X_test, y_test = loans[:500], outcome[:500], loans[500:], outcome[500:]
full = trees.CARTClassifier.full(max_surrogates=0).fit(X, y)


def figures(model):
    return {
        "leaves": model.tree_.n_leaves,
        "training error": 1 - model.score(X, y),
        "test error": 1 - model.score(X_test, y_test),
    }


# %% [markdown]
# ## A tree that is too good
#
# Will a loan be repaid? We grew a tree on half of the loans until its leaves were pure, and kept the other
# half for a test. Here are its errors, and those of ever smaller parts of it.

# %%
trees.plot.error_by_size(full, X_test, y_test)
plt.show()

# %%
grown = figures(full)
Markdown(
    f"With {grown['leaves']} leaves the tree gets {grown['training error']:.0%} of its training rows wrong, "
    f"and {grown['test error']:.0%} of the others. Calling every loan good would get "
    f"{(y_test == 'bad').mean():.0%} wrong. The later splits describe these particular borrowers, and nobody "
    "else: the tree *overfits*."
)

# %% [markdown]
# ## Stopping early
#
# The simplest cure is a limit on growth.

# %%
limits = [{"max_depth": 3}, {"min_samples_split": 100}, {"min_samples_leaf": 25}]
stopped = {str(each): trees.CARTClassifier.full(max_surrogates=0, **each).fit(X, y) for each in limits}
pd.DataFrame.from_dict({name: figures(model) for name, model in stopped.items()}, orient="index").round(3)

# %% [markdown]
# But which limit, and how much? And a limit cannot know that a poor split leads to a good one, as in XOR. So
# CART grows too far on purpose, and then cuts back.
#
# ## The weakest link
#
# In this small tree, the grey part is the first to go.

# %%
children, kyphosis = trees.datasets.load("kyphosis")
small = trees.CARTClassifier().fit(children, kyphosis)
small.prune(cp=0.05).plot(grown=small)
plt.show()

# %% [markdown]
# Charge a price $\alpha$ for each leaf, so that a tree $T$ with $R(T)$ training errors costs
# $R(T) + \alpha\,|T|$. The subtree $T_t$ below a node $t$ is worth keeping while $\alpha$ is less than the
# errors that it saves for each leaf that it adds:
#
# $$g(t) = \frac{R(t) - R(T_t)}{|T_t| - 1}$$
#
# Cutting the node with the least $g$, again and again, gives a sequence of nested trees. The *cp table* lists
# them. Its `cp` is $\alpha$, and its `rel_error` the errors, both as shares of the root's errors.

# %%
small.cp_table_.round(4)

# %% [markdown] tags=["exercise"]
# ## By hand
#
# For the kyphosis tree above, grey part and all, find $g$ for each of the four inner nodes. Which is the
# weakest link? Divide its $g$ by the root's errors, and look for the result in the cp table.

# %% tags=["solution"]
tree = trees.CARTClassifier().fit(*trees.datasets.load("kyphosis")).tree_


def errors(node):
    return node.n - max(node.counts.values())


for node in tree:
    if not node.is_leaf:
        below = [leaf for leaf in tree.leaves() if node in leaf.path]
        g = (errors(node) - sum(map(errors, below))) / (len(below) - 1)
        print(f"node {node.id}: g = {g:.3f}, or {g / errors(tree.root):.4f} of the root's errors")

# %% [markdown] tags=["solution"]
# Node 1 has the least, so its whole subtree goes at once. That is why the cp table skips some sizes.

# %% [markdown]
# ## The 1-SE rule
#
# Which tree of the sequence is best? Cross-validation estimates each one's error without touching the test
# rows.

# %%
validated = trees.CARTClassifier(cp=0.005, cv=10, max_surrogates=0).fit(X, y)
trees.plot.cp(validated)
plt.show()

# %% [markdown]
# The bars overlap, so the lowest point is partly luck. The *1-SE rule* takes the smallest tree that comes
# under the dotted line:
#
# $$\text{error} \le \text{least error} + \text{its standard error}$$

# %%
table = validated.cp_table_
least = table.loc[table["cv_error"].idxmin()]
chosen = table[table["cv_error"] <= least["cv_error"] + least["cv_std"]].iloc[0]
Markdown(
    f"The least error is that of the tree with {least['n_splits']:.0f} splits. The rule settles for "
    f"{chosen['n_splits']:.0f}, whose row of the table has cp = {chosen['cp']:.3f}. (The axis gives a value "
    "between that and the row above.) The parameter `cv_rule` does all this in one fit."
)

# %%
one_se = validated.prune(cp=chosen["cp"])
one_se.plot()
plt.show()

# %% [markdown]
# ## The methods compared
#
# | Method | Judges a subtree by |
# |---|---|
# | Cost-complexity | Cross-validation of the weakest-link sequence, as above |
# | Reduced-error | Its errors on rows that were held out from growing |
# | Pessimistic | Its training errors, plus half an error for each leaf |
# | Error-based (C4.5's) | An upper confidence limit on each leaf's errors |
# | Minimum-error | Each leaf's error rate, smoothed towards chance |

# %%
pruned = {
    "none": full,
    "cost-complexity": one_se,
    "reduced-error": trees.CARTClassifier.full(max_surrogates=0, pruning="reduced_error").fit(X, y),
    "pessimistic": full.prune("pessimistic"),
    "error-based": full.prune("error_based", X, y),
    "minimum-error": full.prune("minimum_error"),
}
results = pd.DataFrame.from_dict({name: figures(model) for name, model in pruned.items()}, orient="index")
results.round(3)

# %%
error = results["test error"].min()
Markdown(
    f"The trees range from {results['leaves'].min()} to {results['leaves'].max()} leaves. The methods that "
    f"see only training counts prune least. Be slow to rank them by error: on {len(y_test)} test rows, each "
    f"figure has a standard error of about {(error * (1 - error) / len(y_test)) ** 0.5:.3f}. Lesson 8 shows "
    "how to compare."
)

# %% tags=["check"]
assert results["leaves"].iloc[1:3].max() < results["leaves"].iloc[3:].min()
assert grown["test error"] > results["test error"]["cost-complexity"] and chosen["n_splits"] > 0

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Shuffle `y`, so that there is nothing to learn. How many leaves has the full tree? How many does the
# 1-SE rule leave?

# %% tags=["solution"]
shuffled = y.sample(frac=1, random_state=0).to_numpy()
overgrown = trees.CARTClassifier.full(max_surrogates=0).fit(X, shuffled)
careful = trees.CARTClassifier(cv=5, cv_rule="1se", max_surrogates=0).fit(X, shuffled)
Markdown(
    f"The full tree has {overgrown.tree_.n_leaves} leaves and a training accuracy of "
    f"{overgrown.score(X, shuffled):.0%}, on pure noise. The rule leaves {careful.tree_.n_leaves}."
)

# %% [markdown] tags=["exercise"]
# **2.** Prune `full` by the error-based method with `confidence_factor` 0.5, 0.25, 0.05 and 0.001. Which way
# does the factor work?

# %% tags=["solution"]
factors = (0.5, 0.25, 0.05, 0.001)
by_factor = {cf: figures(full.prune("error_based", X, y, confidence_factor=cf)) for cf in factors}
pd.DataFrame.from_dict(by_factor, orient="index").round(3)

# %% [markdown] tags=["solution"]
# A smaller factor raises the upper limit, most of all for small leaves, and so prunes more.
