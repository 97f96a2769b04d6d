# %% [markdown]
# # 8. Comparing the algorithms
#
# **Goal:** tell a real difference between models from luck, and know when a tree is the wrong tool.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import trees

X, y = trees.datasets.load("penguins")
children, kyphosis = trees.datasets.load("kyphosis")

# %% [markdown]
# ## The same folds for all
#
# `compare` divides the penguins into ten folds. Each algorithm is trained on nine and tested on the tenth, in
# turn. The baseline always names the commonest species.

# %%
result = trees.compare(X, y)
result.plot()
plt.show()
result.table[["accuracy", "accuracy_std", "leaves", "root_split"]].round(3)

# %% [markdown]
# ## Is the difference real?
#
# Look at two of the algorithms fold by fold.

# %%
by_fold = result.scores.pivot(index="split", columns="model", values="accuracy")
difference = by_fold["c45"] - by_fold["cart"]
ax = difference.plot.bar(rot=0, figsize=(6, 2.4), xlabel="fold", ylabel="C4.5 less CART")
ax.axhline(0, color="black", linewidth=0.8)
plt.show()

# %% [markdown]
# A paired t-test would set the mean $\bar d$ of these $J$ differences against their variance $s^2$. But the
# folds share most of their training rows, so they agree more than independent trials would, and that test
# finds differences that are not there. Nadeau and Bengio's correction adds a term:
#
# $$t = \frac{\bar d}{\sqrt{\left(\frac{1}{J} + \frac{n_\text{test}}{n_\text{train}}\right) s^2}}$$
#
# Testing many pairs gives luck many chances, so `p_holm` adjusts for their number too.

# %%
result.pairwise[["better", "worse", "difference", "p", "p_holm", "significant"]].round(3)

# %%
Markdown(result.verdict)

# %% [markdown]
# "Could be chance" does not mean equal. It means that these rows cannot tell. And the comparison is of
# *default settings*: CHAID's are meant for surveys of thousands, and leave it little room here.

# %% [markdown] tags=["exercise"]
# ## By hand
#
# In five-fold cross-validation one model leads another by 0.02, 0.04, 0.01, 0.05 and 0.03. Find $t$ without
# the correction, and with it. With 4 degrees of freedom, a $t$ above 2.78 is significant at 0.05.

# %% tags=["solution"]
d = np.array([0.02, 0.04, 0.01, 0.05, 0.03])
for name, factor in {"plain": 1 / 5, "corrected": 1 / 5 + 1 / 4}.items():
    t = d.mean() / np.sqrt(factor * d.var(ddof=1))
    print(f"{name}: t = {t:.2f}, p = {2 * stats.t.sf(t, 4):.3f}")

# %% [markdown]
# ## Instability
#
# Draw the children of `kyphosis` again, with replacement, as if the study had been repeated. Here are three
# of the trees that such samples give.

# %%
rng = np.random.default_rng(0)
samples = [rng.integers(len(children), size=len(children)) for _ in range(30)]
refits = [trees.CARTClassifier().fit(children.iloc[rows], kyphosis.iloc[rows]) for rows in samples]
roots = pd.Series(
    {i: str(refit.tree_[1].condition) for i, refit in enumerate(refits) if len(refit.tree_) > 1}
)
figure, axes = plt.subplots(1, 3, figsize=(12, 4.8), layout="constrained")
for ax, number in zip(axes, roots.drop_duplicates().index, strict=False):
    refits[number].plot(ax, title=f"Sample {number + 1}")
plt.show()

# %%
says = np.array([refit.predict(children) == "present" for refit in refits]).mean(axis=0)
Markdown(
    f"The {len(refits)} trees begin with {roots.nunique()} different splits. Two of them, taken at random, "
    f"disagree on {(2 * says * (1 - says)).mean():.0%} of the children. A near tie at the top changes "
    "everything below it, so do not read one tree as *the* structure of the data."
)

# %% [markdown]
# ## A tree against a linear discriminant
#
# A tree's boundaries run along the axes. A linear discriminant (LDA) draws one straight line, at any angle.
# Here are two made-up worlds, with the true class as the colour of each point and the prediction behind it.

# %%
points = pd.DataFrame(rng.uniform(-1, 1, (200, 2)), columns=["a", "b"])
worlds = {"slope": points["a"] > points["b"], "box": points.abs().max(axis=1) < 0.7}
rivals = {"CART": trees.CARTClassifier(min_samples_split=10), "LDA": LinearDiscriminantAnalysis()}
axis = np.linspace(-1, 1, 100)
grid = pd.DataFrame({"a": np.tile(axis, 100), "b": np.repeat(axis, 100)})

figure, axes = plt.subplots(1, 4, figsize=(11, 3), layout="constrained")
panels, accuracy = iter(axes), {}
for world, truth in worlds.items():
    accuracy[world] = trees.compare(points, truth, rivals, cv=5).table["accuracy"]
    for (name, rival), ax in zip(rivals.items(), panels, strict=False):
        regions = rival.fit(points, truth).predict(grid).astype(float).reshape(100, 100)
        ax.pcolormesh(axis, axis, regions, cmap="coolwarm", vmin=-1.5, vmax=2.5)
        ax.scatter(points["a"], points["b"], c=truth, cmap="coolwarm", s=9)
        ax.set(title=f"{world}, {name}: {accuracy[world][name]:.0%}", xticks=[], yticks=[])
plt.show()

# %% tags=["check"]
assert (accuracy["slope"].idxmax(), accuracy["box"].idxmax()) == ("LDA", "CART")

# %% [markdown]
# The titles give the cross-validated accuracy. Neither model is better in general: each wins where the world
# has its shape.

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Compare CART with LDA on `iris`. Which scores higher, and is the difference significant?

# %% tags=["solution"]
flowers, species = trees.datasets.load("iris")
Markdown(trees.compare(flowers, species, {"CART": "cart", "LDA": LinearDiscriminantAnalysis()}).verdict)

# %% [markdown] tags=["exercise"]
# **2.** Was CHAID treated fairly on the penguins? Compare its defaults with `min_samples_split=10` and
# `min_samples_leaf=5`.

# %% tags=["solution"]
smaller = trees.CHAIDClassifier(min_samples_split=10, min_samples_leaf=5)
again = trees.compare(X, y, {"default": "chaid", "smaller nodes": smaller})
again.table[["accuracy", "leaves"]].round(3)

# %% [markdown] tags=["solution"]
# It was held back by its limits, not by its method. To choose such settings without peeking at the test
# folds, pass `tune=True`.

# %% [markdown] tags=["exercise"]
# **3.** On `kyphosis`, does CART beat the baseline by accuracy? By `scoring="auc"`, which rewards ranking the
# children by risk?

# %% tags=["solution"]
verdicts = [
    trees.compare(children, kyphosis, ["cart", "baseline"], scoring=s).verdict for s in ("accuracy", "auc")
]
Markdown("\n\n".join(verdicts))
