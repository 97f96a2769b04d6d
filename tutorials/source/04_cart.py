# %% [markdown]
# # 4. CART
#
# **Goal:** read a binary tree as a partition of the plane, judge it by its confusion matrix, and tell it
# which errors matter.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown

import trees

households, mower = trees.datasets.load("mowers")
X, y = trees.datasets.load("kyphosis")
flowers, species = trees.datasets.load("iris")

# %% [markdown]
# ## Rectangles
#
# Who owns a riding mower, given their income and the size of their lot? CART always splits in two, so with
# two numbers each split is a line across one rectangle.

# %%
figure, axes = plt.subplots(1, 2, figsize=(10.5, 3.6), layout="constrained")
for ax, depth in zip(axes, (1, None), strict=True):
    mowers = trees.CARTClassifier.full(max_depth=depth).fit(households, mower)
    trees.plot.partition(mowers, households, mower, ["income", "size"], ax=ax)
plt.show()
mowers.plot()
plt.show()

# %% [markdown]
# Each leaf is one rectangle. Of all the lines that it could draw, CART takes the one that lowers the Gini
# index $G$ most. Like R's `rpart`, this library counts that fall in rows:
#
# $$\text{gain} = n\,G(\text{node}) - n_L\,G(\text{left}) - n_R\,G(\text{right})$$

# %% [markdown] tags=["exercise"]
# ## By hand
#
# Read the counts of the root of the mowers' tree, and of its two children, off the picture. Find the Gini
# index of each, and the gain of the split.

# %% tags=["solution"]
root = trees.CARTClassifier.full().fit(households, mower).tree_.root
for node in (root, *root.children):
    counts = list(node.counts.values())
    print(f"{node.condition or 'root'}: {node.n} rows, Gini {trees.gini(counts):.3f}")
print(f"gain {root.evidence['gain']:.3f}")

# %% [markdown]
# ## The confusion matrix
#
# Did a child have kyphosis, a curved spine, after surgery? By default CART does not split a node of fewer
# than 20 rows, so it stops well short of pure leaves.

# %%
model = trees.CARTClassifier().fit(X, y)
model.plot()
plt.show()
trees.evaluate(model, X, y).confusion

# %% [markdown]
# Rows are predictions, and columns the truth. Accuracy alone hides which errors are made, so two more figures
# are usual:
#
# $$\text{sensitivity} = \frac{\text{cases found}}{\text{all cases}} \qquad
# \text{specificity} = \frac{\text{healthy children cleared}}{\text{all healthy children}}$$


# %%
def figures(model, X):
    evaluation = trees.evaluate(model, X, y)
    rates = evaluation.by_class.loc["present", ["Sensitivity", "Specificity"]]
    return {"Accuracy": evaluation.overall["Accuracy"], **rates}


plain = figures(model, X)
Markdown(
    f"The tree is right for {plain['Accuracy']:.0%} of the children, but always saying *absent* would be "
    f"right for {(y == 'absent').mean():.0%}. Its merit is a sensitivity of {plain['Sensitivity']:.0%}, at a "
    f"specificity of {plain['Specificity']:.0%}. These are training rows, so the figures flatter it; lesson "
    "7 returns to that."
)

# %% [markdown]
# ## Priors and loss
#
# A missed case may be worse than a false alarm (*loss*), and the classes may be more or less common where the
# tree will be used than in the table (*priors*). Either moves the boundary.

# %%
settings = {
    "as the table has it": {},
    "1 child in 3 is a case": {"priors": {"absent": 2 / 3, "present": 1 / 3}},
    "a miss costs 8": {"loss": {"present": {"absent": 8}}},
}
two = X[["Start", "Age"]]
fitted = {}
figure, axes = plt.subplots(1, 3, figsize=(12, 3.4), layout="constrained")
for ax, (title, parameters) in zip(axes, settings.items(), strict=True):
    fitted[title] = trees.CARTClassifier(min_samples_split=10, max_depth=3, **parameters).fit(two, y)
    trees.plot.partition(fitted[title], two, y, ["Start", "Age"], ax=ax)
    ax.set_title(title, loc="left")
plt.show()

# %% [markdown]
# Let $\pi_i$ be the prior of class $i$, $n_i / N_i$ the share of that class's rows which reach a leaf, and
# $L(i, j)$ the cost of calling an $i$ a $j$. The leaf predicts the class $j$ with the least expected loss:
#
# $$\sum_i \pi_i \, \frac{n_i}{N_i} \, L(i, j)$$
#
# The classes are reweighted in the search for splits too, so the tree itself changes, and not only its
# labels.

# %%
rates = pd.DataFrame({title: figures(each, two) for title, each in fitted.items()}).T
rates.round(2)

# %% tags=["check"]
assert (rates["Sensitivity"].diff()[1:] > 0).all() and (rates["Specificity"].diff()[1:] < 0).all()

# %% [markdown]
# When cases are commoner, or a miss is costly, the tree finds more of them, and pays with false alarms.

# %% [markdown]
# ## Surrogates
#
# What if `Start` was not recorded? At each node CART keeps *surrogates*: splits on other features that send
# most rows the same way as the real one.

# %%
child = {"Age": 20, "Number": 7, "Start": None}
model.plot(row=child, max_depth=1, title="Number = 7, Start unknown")
plt.show()
print(model.explain_prediction(child))

# %% [markdown]
# A surrogate is kept only if it beats sending every row the commoner way. Its *adjusted* agreement says by
# how much:
#
# $$\text{adjusted} = \frac{\text{agreement} - \text{majority share}}{1 - \text{majority share}}$$

# %%
model.explain(X, y).node(0).surrogates.round(3)

# %% [markdown]
# ## Three classes
#
# Nothing changes with more classes, except that the confusion matrix grows.

# %%
iris = trees.CARTClassifier().fit(flowers, species)
trees.plot.partition(iris, flowers, species)
plt.show()
trees.evaluate(iris, flowers, species).confusion

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** The root of the iris tree tests `Petal.Length`. Was that the only best split? Look at the root's
# candidates and surrogates.

# %% tags=["solution"]
top = trees.CARTClassifier().fit(flowers, species).explain(flowers, species).node(0)
print(top.candidates[["split", "gain"]].round(2), top.surrogates.round(2), sep="\n\n")

# %% [markdown] tags=["solution"]
# `Petal.Width` cuts off the very same flowers. It loses only by being the later column, and is a perfect
# surrogate. A feature that a tree does not show need not be unimportant.

# %% [markdown] tags=["exercise"]
# **2.** Raise the cost of missing a case of kyphosis from 1 to 16. How many cases are missed, and how many
# false alarms are raised?

# %% tags=["solution"]
counts = {}
for cost in (1, 2, 4, 8, 16):
    says = trees.CARTClassifier(loss={"present": {"absent": cost}}).fit(X, y).predict(X)
    wrong = says != y
    counts[cost] = {
        "missed": (wrong & (y == "present")).sum(),
        "false alarms": (wrong & (y == "absent")).sum(),
    }
pd.DataFrame(counts).rename_axis(columns="cost of a miss")

# %% [markdown] tags=["solution"]
# On the whole, false alarms buy fewer misses. The trade is not smooth, since each cost grows another tree.
