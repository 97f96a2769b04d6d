"""The checker passes right solutions, and finds the smallest table for each usual bug."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from trees.classroom import ASSIGNMENTS, check
from trees.cli import main

SOLUTIONS = Path(__file__).with_name("solutions.py").read_text()


def checked(name, old="", new=""):
    assert old in SOLUTIONS
    defined = {}
    exec(SOLUTIONS.replace(old, new), defined)
    return check(name, defined[ASSIGNMENTS[name].function])


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_right_solution_passes_however_it_breaks_ties(name):
    verdict = checked(name)
    assert verdict and verdict.n_tables > 200


@pytest.mark.parametrize(
    ("name", "old", "new", "n_rows", "words"),
    [
        ("entropy", "import log2", "import log as log2", 2, "base 2"),
        ("entropy", "Counter(labels).values()", "map(labels.count, ['no', 'yes'])", 1, "ValueError"),
        ("entropy", "Counter(labels).values()", "list(Counter(labels).values())[:3]", 4, "entropy is 2"),
        ("best-split", "sorted(set(values))", "list(dict.fromkeys(values))", 3, "The best cut is"),
        ("best-split", "(low + high) / 2", "(low + high) // 2", 2, "The best cut is"),
        ("best-split", "cut if best > 1e-9 else None", "cut", 2, "should be None"),
        ("best-split", "len(part) / len(labels) *", "1 / len(parts) *", 4, "gain"),
        ("id3", "best = max(", "best = min(", 3, "At the root, you test"),
        ("id3", ".most_common(1)[0][0]", ".most_common()[-1][0]", 3, "commonest label"),
        ("id3", "len(set(labels)) == 1 or ", "", 2, "should be a leaf"),
        ("id3", " or not features", "", 2, "ValueError"),
        ("id3", '{"feature": best, "branches": branches}', "{best: branches}", 2, "neither a label nor"),
        ("reduced-error", "<= errors", "< errors", 1, "The pruned tree is"),
        ("reduced-error", 'divide(rows, labels, tree["feature"], value)', "(rows, labels)", 1, "pruned tree"),
    ],
)
def test_a_bug_is_shown_on_its_smallest_table(name, old, new, n_rows, words):
    verdict = checked(name, old, new)
    assert not verdict and len(verdict.failure.rows) == n_rows
    assert words in verdict.failure.message and verdict.failure.call in str(verdict)


def test_stopping_an_endless_loop_shows_the_table():
    def entropy(labels):
        print("still going")
        raise KeyboardInterrupt

    report = str(check("entropy", entropy))
    assert "loop for ever" in report and "still going" in report


def test_from_starter_to_solution(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(main, "assignment start")
    starters = sorted(tmp_path.glob("*.py"))
    assert len(starters) == len(ASSIGNMENTS)
    for path in starters:
        result = CliRunner().invoke(main, ["assignment", "check", path.name])
        assert result.exit_code == 1 and "NotImplementedError in line" in result.stdout

    Path("entropy.py").write_text(SOLUTIONS)
    assert "left alone" in CliRunner().invoke(main, "assignment start entropy").stdout
    assert CliRunner().invoke(main, "assignment check entropy.py").exit_code == 0
    for source, words in (("def f(:", "SyntaxError"), ("x = 1", "no function to check")):
        Path("mine.py").write_text(source)
        result = CliRunner().invoke(main, "assignment check mine.py")
        assert result.exit_code == 1 and words in result.stderr
