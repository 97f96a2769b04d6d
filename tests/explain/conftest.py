import os
import shutil

import pandas as pd
import pytest

AWKWARD = [
    "R&D <new>",
    "$5_a",
    "Paris, TX",
    "men's",
    '5" nail',
    "北京",
    "a|b *c* `d` \\e",
    "</script>--%#{}~^[1]",
]


@pytest.fixture(scope="session")
def lacking():
    """Skip a test for want of a tool; where TREES_REQUIRE_TOOLS is 1, as in CI, fail it."""

    def give_up(tool):
        (pytest.fail if os.environ.get("TREES_REQUIRE_TOOLS") == "1" else pytest.skip)(
            f"{tool} is not installed"
        )

    return give_up


@pytest.fixture(scope="session")
def program(lacking):
    """The path of the first of some programs that is installed."""
    return lambda *names: next(filter(None, map(shutil.which, names)), None) or lacking(names[0])


@pytest.fixture(scope="session")
def awkward_names():
    return AWKWARD


@pytest.fixture(scope="session")
def awkward_table():
    """The awkward names as levels, and some of them as columns, classes and the target."""
    X = pd.DataFrame({"R&D <new>": AWKWARD * 4, "$5_a": range(32), "</script>": [1.0, 2.0, None, 3.0] * 8})
    return X, pd.Series(["men's", "北京", "$5_a", "北京", "men's", "$5_a", "$5_a", "北京"] * 4, name="<b>&")
