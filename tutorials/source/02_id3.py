# %% [markdown]
# # 2. ID3 by hand
#
# **Goal:** grow a whole tree with a pencil, and meet two ways in which the largest gain misleads.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown

import trees

animals, dolphin = trees.datasets.load("dolphins")
days, play = trees.datasets.load("weather")

# %% [markdown]
# ## Which of these animals are dolphins?

# %%
animals.assign(dolphin=dolphin)

# %% [markdown]
# Each feature divides them differently. Which would you ask about first?

# %%
figure, axes = plt.subplots(1, 4, figsize=(9, 2.3), sharey=True, layout="constrained")
for ax, name in zip(axes, animals, strict=True):
    pd.crosstab(animals[name], dolphin).plot.bar(stacked=True, ax=ax, rot=0, legend=ax is axes[0])
plt.show()

# %% [markdown]
# ID3 takes the feature $A$ with the largest *information gain*: the entropy of the rows $S$, less what
# remains once they are divided into a part $S_v$ for each value $v$.
#
# $$\text{gain}(S, A) = H(S) - \sum_v \frac{|S_v|}{|S|}\, H(S_v)$$
#
# `explain` shows the arithmetic that the fit did. Check one feature against it.

# %%
model = trees.ID3Classifier().fit(animals, dolphin)
explanation = model.explain(animals, dolphin)
explanation.node(0)

# %% [markdown]
# One branch is pure, and is finished. In the other, ID3 starts afresh with only that branch's rows.

# %%
explanation.node(2).candidates[["feature", "gain", "chosen"]].round(3)

# %% [markdown]
# `gills` has nothing more to give here, since these rows all have the same value. One more split finishes the
# tree.

# %%
model.plot()
plt.show()

# %% [markdown] tags=["exercise"]
# ## By hand
#
# Grow the tree for `weather`; `days.assign(play=play)` shows the table. Find the gain of each feature at the
# root, and then in each branch that is not pure.

# %% tags=["solution"]
weather = trees.ID3Classifier().fit(days, play)
weather.plot()
plt.show()
weather.explain(days, play).candidates.pivot(index="feature", columns="node", values="gain").round(3)

# %% [markdown]
# ## The lure of many values
#
# Give each day of `weather` a name, and offer that as a feature.

# %%
named = days.assign(day=list("ABCDEFGHIJKLMN"))
memoriser = trees.ID3Classifier().fit(named, play)
memoriser.plot()
plt.show()

# %%
gains = memoriser.explain(named, play).node(0).candidates.set_index("feature")["gain"]
Markdown(
    f"Every branch has one row, and so is pure. `day` gains {gains['day']:.3f} bits, which is all there is, "
    f"against {gains['outlook']:.3f} for `outlook`. The tree is perfect on these days and knows nothing of "
    "tomorrow."
)

# %% [markdown]
# The bias is there in milder cases too. These features are pure noise, and differ only in their number of
# values.

# %%
rng = np.random.default_rng(0)
sizes = [2, 3, 5, 10, 20, 40]
tosses = rng.choice(["heads", "tails"], 100)
noise = pd.DataFrame({f"{k} values": rng.integers(k, size=100).astype(str) for k in sizes})
stump = trees.ID3Classifier(max_depth=1).fit(noise, tosses)
by_size = stump.explain(noise, tosses).node(0).candidates.set_index("feature")["gain"]
by_size.plot.bar(rot=0, figsize=(6, 2.4), xlabel="", ylabel="gain (bits)")
plt.show()

# %% tags=["check"]
assert by_size.idxmax() == "40 values"

# %% [markdown]
# ## Greed misses XOR
#
# A landing light is on when exactly one of its two switches is up.

# %%
switches = pd.DataFrame({"upstairs": ["down", "down", "up", "up"], "downstairs": ["down", "up"] * 2})
light = pd.Series(["off", "on", "on", "off"], name="light")
forced = trees.ID3Classifier().fit(switches, light).force_split(0, "upstairs", switches, light)
forced.plot(title="The tree that ID3 does not find")
plt.show()

# %% [markdown]
# Two questions settle it, but the first gains nothing by itself: both of its branches are as mixed as the
# root. ID3 looks one step ahead, sees no gain, and stops. We had to force that first split.

# %%
unaided = trees.ID3Classifier().fit(switches, light)
print(f"Leaves: {unaided.tree_.n_leaves}")
unaided.explain(switches, light).node(0).candidates[["feature", "gain"]]

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Leave out one animal at a time, grow the tree on the others, and classify the one left out. How many
# does ID3 get wrong, and which?

# %% tags=["solution"]
for row in animals.index:
    others = trees.ID3Classifier().fit(animals.drop(row), dolphin.drop(row))
    if others.predict(animals.loc[[row]])[0] != dolphin[row]:
        print(f"Wrong for row {row}: {animals.loc[row].to_dict()}, dolphin = {dolphin[row]}")

# %% [markdown] tags=["solution"]
# The whole tree fits every animal, but its last leaves rest on one or two each. Take one of those away, and
# the evidence for its leaf is gone.

# %% [markdown] tags=["exercise"]
# **2.** Make 200 rows with six random switches, of which only the first two work the light, as above. Which
# feature is at the root? How many leaves has the tree, and how many would be enough?

# %% tags=["solution"]
rng = np.random.default_rng(0)
six = pd.DataFrame(rng.choice(["down", "up"], (200, 6)), columns=list("abcdef"))
tree = trees.ID3Classifier().fit(six, six["a"] != six["b"]).tree_
Markdown(
    f"The root tests `{tree.root.feature}`, and the tree has {tree.n_leaves} leaves where 4 would do. No "
    "switch gains more than luck gives it, so ID3 splits at random until it happens on one of the two that "
    "matter."
)
