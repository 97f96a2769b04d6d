# %% [markdown]
# # 6. CHAID
#
# **Goal:** grow a tree by significance tests, and use its leaves as segments of a population.

# %% tags=["setup"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.stats import chi2_contingency

import trees

X, y = trees.datasets.load("titanic")
model = trees.CHAIDClassifier().fit(X, y)
women = model.explain(X, y).node(2)

# %% [markdown]
# ## Who survived the Titanic?

# %%
model.plot()
plt.show()

# %% [markdown]
# Among the grown men, each class has a branch. Among the women, two classes share one. CHAID decides that by
# testing.
#
# ## Merging
#
# Here are the women, by class.

# %%
female = X["Sex"] == "Female"
counts = pd.crosstab(X["Class"][female], y[female])
ax = (counts["Yes"] / counts.sum(axis=1)).plot.bar(rot=0, figsize=(5, 2.4), ylabel="share who survived")
ax.bar_label(ax.containers[0], [f"{row.Yes} of {row.sum()}" for _, row in counts.iterrows()])
ax.set_ylim(0, 1.1)
plt.show()

# %% [markdown]
# Two of the bars are nearly level. For each pair of categories, Pearson's statistic compares the observed
# counts $O$ with those expected, $E$, if both had the same chance:
#
# $$\chi^2 = \sum_{\text{cells}} \frac{(O - E)^2}{E} \qquad
# E = \frac{\text{row total} \times \text{column total}}{\text{grand total}}$$
#
# The pair that differs least is merged if its p-value is above `alpha_merge`. That repeats until even the
# closest pair differs.

# %%
women.merges("Class")[["first", "second", "statistic", "p", "decision"]].round(4)

# %% [markdown] tags=["exercise"]
# ## By hand
#
# Take the women of the 1st and 2nd class, with the counts in the bar chart. Find the four expected counts and
# $\chi^2$. With one degree of freedom, a value above 3.84 is significant at 0.05. Could these two be merged?

# %% tags=["solution"]
observed = pd.crosstab([X["Sex"], X["Class"]], y).loc["Female"].loc[["1st", "2nd"]]
test = chi2_contingency(observed, correction=False)
print(observed, test.expected_freq.round(2), sep="\n\n")
Markdown(f"$\\chi^2$ = {test.statistic:.2f} and p = {test.pvalue:.4f}, so they stay apart.")

# %% [markdown]
# ## Bonferroni
#
# The merged table is then tested as a whole. But we chose its groups *because* they differ. Here is how often
# a feature of pure noise comes out as significant, if no allowance is made for that.

# %%
rng = np.random.default_rng(0)
tosses = rng.choice(["heads", "tails"], 200)
alarms = {}
for n_levels in (2, 4, 8):
    noise = pd.DataFrame(rng.integers(n_levels, size=(200, 100)).astype(str)).add_prefix("x")
    stump = trees.CHAIDClassifier.full(max_depth=1).fit(noise, tosses)
    alarms[n_levels] = (stump.explain(noise, tosses).node(0).candidates[["p", "adjusted_p"]] < 0.05).mean()
ax = pd.DataFrame(alarms).T.plot.bar(rot=0, figsize=(5, 2.6), xlabel="categories", ylabel="share below 0.05")
ax.axhline(0.05, color="black", linestyle="--")
plt.show()

# %% tags=["check"]
assert alarms[8]["p"] > 0.3 and alarms[8]["adjusted_p"] <= 0.05

# %% [markdown]
# An honest test stays near the dashed line, or below it. CHAID multiplies p by the number of ways $B$ in
# which $c$ categories could have been put into $r$ groups:
#
# $$p_{\text{adjusted}} = B \cdot p \qquad
# B_{\text{nominal}} = \sum_{i=0}^{r-1} (-1)^i \frac{(r - i)^c}{i!\,(r - i)!} \qquad
# B_{\text{ordinal}} = \binom{c - 1}{r - 1}$$

# %%
best = women.candidates.set_index("feature").loc["Class"]
Markdown(
    f"For the women, $\\chi^2$ = {best['statistic']:.1f} on {best['df']:.0f} degrees of freedom, and p = "
    f"{best['p']:.2e}. The {len(counts)} classes can form {best['n_groups']:.0f} groups in "
    f"{best['adjusted_p'] / best['p']:.0f} ways, so the adjusted p is {best['adjusted_p']:.2e}. The feature "
    "with the smallest adjusted p is chosen, if that is below `alpha_split`. CHAID stops by testing, and "
    "does not prune."
)

# %% [markdown]
# ## Segments and gains
#
# All the men's leaves predict *No*, so those splits change no label. They still tell poor chances from very
# poor ones. Rank the leaves by their share of survivors, and take them in that order:

# %%
trees.plot.gains(model, label="Yes")
plt.show()

# %% [markdown]
# The diagonal is what picking people at random would give. A segment's *lift* is its slope:
#
# $$\text{lift} = \frac{\text{share of survivors in the segment}}{\text{share of survivors in all}}$$

# %%
segments = model.rules().gains("Yes")
segments[["conditions", "n", "response", "lift", "cumulative_coverage", "cumulative_gain"]].round(2)

# %%
top = segments.iloc[1]
Markdown(
    f"The best two segments hold {top['cumulative_coverage']:.0%} of the people aboard, and "
    f"{top['cumulative_gain']:.0%} of the survivors. A marketer reads such a table to decide whom to write "
    "to."
)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Make `Class` ordinal, in the order 1st, 2nd, 3rd, Crew, with `X["Class"].cat.as_ordered()`. What
# becomes of the women's branches, and why?

# %% tags=["solution"]
ordered = X.assign(Class=X["Class"].cat.as_ordered())
for child in trees.CHAIDClassifier().fit(ordered, y).tree_[2].children:
    print(child.condition, f"({child.n} women)")

# %% [markdown] tags=["solution"]
# Only neighbours may merge now, so the crew cannot join the 2nd class. It is too small for a branch of its
# own (`min_samples_leaf`), and is put with the 3rd, which it does not resemble. Declare an order only if it
# is real.

# %% [markdown] tags=["exercise"]
# **2.** Fit CHAID to a random tenth of the people, with `min_samples_split=10` and `min_samples_leaf=5` so
# that size is no obstacle. Why is the tree smaller?

# %% tags=["solution"]
tenth = X.sample(frac=0.1, random_state=0)
print(trees.CHAIDClassifier(min_samples_split=10, min_samples_leaf=5).fit(tenth, y[tenth.index]).to_text())

# %% [markdown] tags=["solution"]
# With the same proportions, $\chi^2$ grows with the number of rows. Differences that are as large as before
# are no longer significant, so more categories merge and fewer nodes split.
