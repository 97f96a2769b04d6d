# %% [markdown]
# # 9. From tree to rules to SQL
#
# **Goal:** turn a tree into rules that a person can check, and into a query that a database can run.

# %% tags=["setup"]
import sqlite3

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown
from sklearn.model_selection import train_test_split

import trees

penguins = trees.datasets.load_table("penguins").dropna()
species = penguins.pop("species")
X, X_test, y, y_test = train_test_split(penguins, species, test_size=0.5, random_state=2)
model = trees.C45Classifier().fit(X, y)
rules = model.rules()

# %% [markdown]
# ## A path is a rule
#
# Follow one penguin from the root to its leaf, and join the tests on the way with *and*.

# %%
model.plot(row=X.iloc[0])
plt.show()
print(rules)

# %% [markdown]
# There is a rule for each leaf, and a complete row meets exactly one of them. Three figures describe a rule
# that covers $n$ of the $N$ rows and is right for $r$ of them:
#
# $$\text{coverage} = \frac{n}{N} \qquad \text{confidence} = \frac{r}{n} \qquad
# \text{lift} = \frac{\text{confidence}}{\text{share of its class in all rows}}$$
#
# A confidence of 100% means little if $n$ is small, so each comes with an interval. Rows that the tree has
# not seen are a better test still.

# %%
tested = rules.evaluate(X_test, y_test)
tested[["rule", "prediction", "n", "confidence", "test_n", "test_confidence"]].round(2)

# %% [markdown] tags=["exercise"]
# ## By hand
#
# In the `weather` table, take the rule *if humidity is normal then play*. Count its coverage, confidence and
# lift. Then add the condition *and it is not windy*. What is gained, and what is lost?

# %% tags=["solution"]
days, play = trees.datasets.load("weather")
normal, yes = days["humidity"] == "normal", play == "yes"
for name, covered in {"normal": normal, "normal and calm": normal & (days["windy"] == "FALSE")}.items():
    right = yes[covered].mean()
    print(f"{name}: coverage {covered.mean():.2f}, confidence {right:.2f}, lift {right / yes.mean():.2f}")

# %% [markdown] tags=["solution"]
# The longer rule is surer, and says something about fewer days.

# %% [markdown]
# ## Simpler rules
#
# Every rule has inherited the root's test, whether it needs it or not. `simplify` drops a condition if the
# rule's estimated error is no worse without it, and then drops whole rules.

# %%
simple = rules.simplify(X, y)
print(simple)


# %%
def accuracy(predictor):
    return (predictor.predict(X_test) == y_test).mean()


Markdown(
    f"From {len(rules)} rules with {rules.n_conditions} conditions to {len(simple)} with "
    f"{simple.n_conditions}. On the test rows the tree scores {accuracy(model):.1%}, and the simpler rules "
    f"{accuracy(simple):.1%}. They are no longer a tree: a row may meet several of them or none, so their "
    "order matters, and there is a default."
)

# %% tags=["check"]
assert simple.n_conditions < rules.n_conditions

# %% [markdown]
# ## SQL
#
# A tree is a nest of `CASE` expressions, so it can run where the data are, with no Python. Here is a small
# one.

# %%
small = trees.CARTClassifier(max_depth=2, max_surrogates=0).fit(X, y)
small.plot()
plt.show()
print(small.to_sql("birds"))

# %% [markdown]
# The outer `CASE` is the tree. The inner `SELECT` reads each column as `predict` would, so that a number
# stored as text is still a number.
#
# Missing values are where hand-written translations go wrong: in SQL a comparison with `NULL` is never true,
# so the row slips into the `ELSE`, wherever that leads. Let us blank a third of the test cells, and try the
# C4.5 tree, which shares such rows among its branches.

# %%
blanked = X_test.apply(lambda column: column.sample(frac=2 / 3, random_state=len(column.name)))
blanked = blanked.reindex(X_test.index)
database = sqlite3.connect(":memory:")
blanked.to_sql("birds", database, index_label="id")
answers = pd.read_sql(model.to_sql("birds", keep=["id"]), database, index_col="id")["prediction"]
database.close()

same = (answers[blanked.index] == model.predict(blanked)).sum()
Markdown(
    f"With {blanked.isna().sum().sum()} cells missing, SQLite and `predict` agree on {same} of "
    f"{len(blanked)} rows."
)

# %% tags=["check"]
assert same == len(blanked)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Which rules cover at least 20 training penguins with a confidence of 95% or more? What share of the
# penguins do they cover together? Start from `rules.to_frame()`.

# %% tags=["solution"]
strong = rules.to_frame().query("n >= 20 and confidence >= 0.95")
print(*strong["conditions"], sep="\n")
Markdown(f"These {len(strong)} rules cover {strong['coverage'].sum():.0%} of the penguins.")

# %% [markdown] tags=["exercise"]
# **2.** `model.to_python()` writes the tree as a module that needs no library. Run it with `exec`, and
# classify a penguin whose bill was not measured. Does `model.predict` agree?

# %% tags=["solution"]
module = {}
exec(model.to_python(), module)
bird = X_test.iloc[0].to_dict() | {"bill_length_mm": None}
print(module["predict"](bird), model.predict(pd.DataFrame([bird]))[0])
