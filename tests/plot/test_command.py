from pathlib import Path

import pytest
from click.testing import CliRunner

import trees
from trees.cli import main
from trees.cli.plot import KINDS


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(main, ["plot", *line.split()])


def test_the_default_file_is_the_librarys_picture_and_is_never_replaced():
    assert run("iris").exit_code == 0
    expected = trees.CARTClassifier().fit(*trees.datasets.load("iris")).to_svg()
    assert "tree.svg exists" in run("weather").stderr
    assert Path("tree.svg").read_text("utf-8") == expected == run("iris -o -").stdout


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_written(kind):
    result = run(f"{'cars' if kind == 'staircase' else 'mowers'} --kind {kind} -o out.pdf")
    assert result.exit_code == 0, result.output
    assert Path("out.pdf").read_bytes().startswith(b"%PDF")


def test_a_row_is_counted_in_the_file_even_after_one_with_no_target():
    Path("t.csv").write_text("x,y\n1,\n1,a\n2,b\n")
    assert "predicted a" in run("t.csv --full --row 2 -o -").stdout
    assert "no row 1 with a target" in run("t.csv --full --row 1 -o -").stderr


def test_show_pruned():
    assert run("kyphosis --cp 0.05 --show-pruned -o -").stdout.count(" pruned") >= 2


@pytest.mark.parametrize(
    "line, message",
    [
        ("iris -o tree.doc", "must end in"),
        ("iris --label setosa", "--label is for --kind"),
        ("iris --kind partition --feature Petal.Width", "twice"),
        ("iris --root 99", "no node 99"),
        ("iris -o nowhere/tree.png", "nowhere/tree.png"),
    ],
)
def test_an_error_is_one_line_and_leaves_no_file(line, message):
    result = run(line)
    assert result.exit_code != 0 and message in result.stderr and result.stderr.count("\n") == 1
    assert not list(Path().iterdir())
