"""The Python examples of the README and the manual run, and print the text that is shown right below them."""

import re
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)


def examples(page):
    return EXAMPLE.findall(page.read_text("utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)
def test_examples(page, tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code, shown in examples(page):
        exec(compile(code, page.name, "exec"), namespace)
        printed = " ".join(capsys.readouterr().out.split())
        for excerpt in re.split(r"^\s*(?:…|\.\.\.)\s*$", shown, flags=re.MULTILINE):
            assert " ".join(excerpt.split()) in printed
    plt.close("all")
