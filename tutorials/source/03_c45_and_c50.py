# %% [markdown]
# # 3. C4.5 and C5.0
#
# **Goal:** see how ID3's successors deal with many-valued features, numbers and missing values, and use one
# on thousands of rows.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown

import trees

X, y = trees.datasets.load("weather_numeric")
customers, churn = trees.datasets.load("churn")
train, test = slice(0, 3333), slice(3333, None)

# %% [markdown]
# ## The gain ratio
#
# Take the nominal `weather` table, and add a made-up feature with many values: which of six pitches was
# booked.

# %%
days, play = trees.datasets.load("weather")
days["pitch"] = list("ABABCCDDEEFFFD")
scores = trees.C45Classifier().fit(days, play).explain(days, play).node(0).candidates.set_index("feature")
scores[["gain", "split_info", "gain_ratio"]].plot.barh(
    subplots=True, layout=(1, 3), sharex=False, sharey=True, legend=False, figsize=(9, 2.4), ylabel=""
)
plt.show()

# %% [markdown]
# The middle panel is the *split information*: the entropy of the branches' sizes, whatever their classes. It
# is the price of asking, and it is high for a feature with many values. C4.5 divides by it:
#
# $$\text{split information} = -\sum_v \frac{|S_v|}{|S|} \log_2 \frac{|S_v|}{|S|} \qquad
# \text{gain ratio} = \frac{\text{gain}}{\text{split information}}$$
#
# A very lopsided split costs almost nothing, and could win with almost no gain. So only features with at
# least the average gain may compete.

# %%
Markdown(
    f"By gain the winner is **{scores['gain'].idxmax()}**, and by gain ratio "
    f"**{scores['gain_ratio'].idxmax()}**."
)

# %% tags=["check"]
assert (scores["gain"].idxmax(), scores["gain_ratio"].idxmax()) == ("pitch", "outlook")

# %% [markdown]
# ## Numbers
#
# For a number, C4.5 sorts the rows and tries a cut in each gap that leaves enough rows on both sides.

# %%
model = trees.C45Classifier().fit(X, y)
trees.plot.gain_by_threshold(model, X, y, "humidity")
plt.show()

# %% [markdown]
# The best of many cuts gains something by luck alone. So, with $c$ cuts to choose from and $n$ rows, C4.5
# charges for the choice:
#
# $$\text{corrected gain} = \text{gain} - \frac{\log_2 c}{n}$$

# %%
humidity = model.explain(X, y).node(0).candidates.set_index("feature").loc["humidity"]
charge = np.log2(humidity["n_cuts"]) / len(y)
Markdown(
    f"At the root, the best of {humidity['n_cuts']:.0f} cuts of humidity gains "
    f"{humidity['uncorrected_gain']:.3f} and is charged {charge:.3f}, so it is out of the race. Among the "
    "sunny days it earns its place:"
)

# %% tags=["check"]
assert charge > humidity["uncorrected_gain"] and model.tree_[1].feature == "humidity"

# %%
model.plot()
plt.show()

# %% [markdown]
# The threshold is not the middle of the gap. C4.5 lowers it to a value that occurs somewhere in the table.
#
# ## Missing values
#
# Suppose that nobody noted the outlook. C4.5 sends the day down *every* branch, in the proportions of the
# training rows.

# %%
day = {"outlook": None, "temperature": 70, "humidity": 90, "windy": "FALSE"}
model.plot(row=day, title="A humid day with no wind, and an unknown outlook")
plt.show()

# %% [markdown]
# Each leaf that it reaches votes with the fraction $f$ of the row that got there:
#
# $$P(\text{class}) = \sum_{\text{leaves}} f_{\text{leaf}} \cdot P(\text{class} \mid \text{leaf})$$
#
# Training rows are shared out in the same way, which is why a C4.5 tree can show counts that are not whole.

# %%
print(model.explain_prediction(day))

# %% [markdown] tags=["exercise"]
# ## By hand
#
# With the tree for `weather_numeric`, classify a windy day with a humidity of 90 and an unknown outlook. What
# is the probability of playing?

# %% tags=["solution"]
windy_day = {"outlook": None, "temperature": 70, "humidity": 90, "windy": "TRUE"}
print(trees.C45Classifier().fit(X, y).explain_prediction(windy_day))

# %% [markdown]
# ## C5.0, on a larger table
#
# C5.0 is the next version of the same program. It can put several levels on one branch, and it prunes a
# second time, over the whole tree. Which telephone customers will leave? (The first fit on a table of this
# size compiles the library's inner loops, which can take a minute. That happens once.)

# %%
c50 = trees.C50Classifier().fit(customers[train], churn[train])
c50.plot(max_depth=2)
plt.show()


# %%
def errors(rows):
    return (c50.predict(customers[rows]) != churn[rows]).sum()


n_train, n_test = len(churn[train]), len(churn[test])
Markdown(
    f"The tree has **{c50.tree_.n_leaves} leaves**, and makes **{errors(train)} errors** on its {n_train:,} "
    f"training rows ({errors(train) / n_train:.1%}). On the {n_test:,} rows that it never saw it makes "
    f"{errors(test)} ({errors(test) / n_test:.1%}). Saying that nobody leaves would be wrong for "
    f"{(churn[test] == 'yes').mean():.1%} of those."
)

# %% tags=["check"]
assert (c50.tree_.n_leaves, errors(train)) == (27, 136)

# %% [markdown]
# A tree of that size is too large to take in at a glance. These are the features that it leans on most:

# %%
trees.plot.importance(c50, top=8)
plt.show()

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Give each row of `weather_numeric` a name of its own, as in lesson 2. Does C4.5 fall for it? Does it
# with `C45Classifier.full()`, which allows branches of one row?

# %% tags=["solution"]
named = X.assign(day=list("ABCDEFGHIJKLMN"))
for c45 in (trees.C45Classifier(), trees.C45Classifier.full()):
    print(f"min_cases={c45.min_cases}: the root tests {c45.fit(named, y).tree_.root.feature}")
c45.explain(named, y).node(0).candidates[["feature", "gain", "split_info", "gain_ratio"]].round(3)

# %% [markdown] tags=["solution"]
# The gain ratio softens the bias but does not remove it. What keeps the names out by default is another rule:
# at least two branches must have `min_cases` rows.

# %% [markdown] tags=["exercise"]
# **2.** Fit C5.0 to the training customers with `min_cases=25`. What becomes of the tree's size, and of its
# accuracy on the test rows?

# %% tags=["solution"]
figures = {}
for min_cases in (2, 25):
    fitted = trees.C50Classifier(min_cases=min_cases).fit(customers[train], churn[train])
    figures[min_cases] = {
        "leaves": fitted.tree_.n_leaves,
        "accuracy": fitted.score(customers[test], churn[test]),
    }
pd.DataFrame.from_dict(figures, orient="index").rename_axis("min_cases").round(3)
