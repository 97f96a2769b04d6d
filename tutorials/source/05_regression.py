# %% [markdown]
# # 5. Regression trees
#
# **Goal:** predict a number with a tree, and learn what its staircase can and cannot do.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

import trees

cars, mileage = trees.datasets.load("cars")
patients, progression = trees.datasets.load("diabetes")
folds = KFold(5, shuffle=True, random_state=0)

# %% [markdown]
# ## The staircase
#
# Heavy cars go fewer miles on a gallon. A regression tree cuts the weights into ranges, and predicts one
# number in each.

# %%
weight = cars[["Weight"]]
figure, axes = plt.subplots(1, 2, figsize=(10, 3.4), sharey=True, layout="constrained")
for ax, depth in zip(axes, (1, 3), strict=True):
    stairs = trees.CARTRegressor(max_depth=depth, min_samples_split=10).fit(weight, mileage)
    trees.plot.staircase(stairs, weight, mileage, ax=ax)
plt.show()

# %% [markdown]
# Each step lies at the mean $\bar y$ of its rows. A node's impurity is how far its rows lie from that step,
# and the best cut removes most of it:
#
# $$SS = \sum_i (y_i - \bar y)^2 \qquad \text{gain} = SS(\text{node}) - SS(\text{left}) - SS(\text{right})$$

# %%
trees.plot.gain_by_threshold(stairs, weight, mileage, "Weight")
plt.show()

# %%
root = stairs.tree_.root
total = root.n * root.std**2
Markdown(
    f"The cars' sum of squares is {total:,.0f}. The cut at {root.threshold:g} lb removes "
    f"{root.evidence['gain']:,.0f} of it, or {root.evidence['gain'] / total:.0%}. That share is the $R^2$ of "
    "a tree with one split."
)

# %% [markdown] tags=["exercise"]
# ## By hand
#
# For $x = 1, 2, 3, 4, 5$ the targets are $y = 2, 4, 3, 9, 12$. Find the sum of squares, the gain of each of
# the four cuts, and the two predictions of the best one.

# %% tags=["solution"]
x, y = pd.DataFrame({"x": [1, 2, 3, 4, 5]}), [2, 4, 3, 9, 12]
stump = trees.CARTRegressor.full(max_depth=1).fit(x, y)
print(f"Sum of squares: {len(y) * trees.squared_error(y):g}\n\n{stump.to_text()}")
stump.explain(x, y).node(0).cuts("x")[["threshold", "gain"]].round(2)

# %% [markdown]
# ## One feature against all
#
# Given every column, the tree chooses among them afresh at each node. Levels need no coding: it divides them
# into two groups.

# %%
trees.CARTRegressor().fit(cars, mileage).plot()
plt.show()

# %% [markdown]
# Do more features predict better? Only rows that the tree has not seen can say. For the progression of
# diabetes, here is the cross-validated $R^2$ of a small tree on each feature alone, and on all of them.


# %%
def held_out_r2(columns):
    tree = trees.CARTRegressor(max_depth=2, max_surrogates=0)
    return cross_val_score(tree, patients[columns], progression, cv=folds).mean()


alone = pd.Series({name: held_out_r2([name]) for name in patients}).sort_values()
together = held_out_r2(list(patients))
ax = alone.plot.barh(figsize=(6, 3), xlabel="$R^2$ on held-out rows", label="alone")
ax.axvline(together, color="black", linestyle="--", label="all together")
ax.legend(loc="lower center")
plt.show()

# %%
Markdown(
    f"The best single feature, `{alone.idxmax()}`, reaches {alone.max():.2f}, and all together "
    f"{together:.2f}. The shares do not add up, since the features tell much the same story. A value below "
    "zero is worse than predicting the mean."
)

# %% tags=["check"]
assert alone.min() < 0 and alone.max() < together < alone.clip(0).sum()

# %% [markdown]
# ## No extrapolation
#
# Train on the lighter cars only, and ask about heavier ones.

# %%
light = cars["Weight"] < 3000
tree = trees.CARTRegressor(min_samples_split=10).fit(weight[light], mileage[light])
line = LinearRegression().fit(weight[light], mileage[light])
grid = pd.DataFrame({"Weight": np.linspace(1800, 4000, 400)})

figure, ax = plt.subplots(figsize=(6.5, 3.4))
ax.scatter(weight[light], mileage[light], color="grey", label="training cars")
ax.scatter(weight[~light], mileage[~light], color="white", edgecolor="grey", label="heavier cars")
ax.plot(grid, tree.predict(grid), label="tree")
ax.plot(grid, line.predict(grid), "--", label="straight line")
ax.set(xlabel="Weight", ylabel="Mileage")
ax.legend()
plt.show()

# %%
lorry = pd.DataFrame({"Weight": [10_000]})
Markdown(
    f"The last step goes on for ever: a lorry of {lorry['Weight'][0]:,} lb gets {tree.predict(lorry)[0]:.1f} "
    "miles to the gallon. A tree never predicts outside the range of its training targets. The line follows "
    f"the trend, which is no guarantee either: it gives the lorry {line.predict(lorry)[0]:.1f}."
)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Replace `Weight` by its logarithm. Do the tree's predictions for the cars change? Do the line's?

# %% tags=["solution"]
pounds = cars[["Weight"]]
for model in (trees.CARTRegressor(), LinearRegression()):
    before, after = (model.fit(x, mileage).predict(x) for x in (pounds, np.log(pounds)))
    print(f"{type(model).__name__}: the largest change is {abs(before - after).max():.2f}")

# %% [markdown] tags=["solution"]
# A tree uses only the order of a feature's values, so rescaling it moves no training row to another leaf.

# %% [markdown] tags=["exercise"]
# **2.** On `diabetes`, compare the cross-validated $R^2$ of trees of depth 1, 3 and 6 with that of a linear
# regression. What does the result suggest about the data?

# %% tags=["solution"]
models = {f"depth {d}": trees.CARTRegressor(max_depth=d, cp=0, max_surrogates=0) for d in (1, 3, 6)}
models["linear"] = LinearRegression()
r2 = pd.Series(
    {name: cross_val_score(m, patients, progression, cv=folds).mean() for name, m in models.items()}
)
Markdown(
    f"The best tree, of {r2.drop('linear').idxmax()}, reaches {r2.drop('linear').max():.2f}, and the linear "
    f"model {r2['linear']:.2f}. Where several smooth effects add up, a staircase needs many steps, and runs "
    "out of rows."
)
