"""Make the notebooks from their sources: `python tutorials/build.py [NUMBER ...]`.

A source is a script in Jupytext's percent format. The tag of a cell says where it goes:

    none       the lesson
    setup      the lesson and its solutions
    exercise   both too; in the lesson, an empty cell follows it
    solution   the solutions only
    check      neither: it asserts what the prose claims, and the tests run it
"""

import base64
import io
import sys
from pathlib import Path

import jupytext
import nbformat
from PIL import Image

HERE = Path(__file__).parent
SOURCES = sorted((HERE / "source").glob("*.py"))
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
COLOURS = 128  # a picture with a palette takes a third of the room


def tag_of(cell):
    return next(iter(cell.metadata.get("tags", [])), None)


def notebooks(source, *, checks=False):
    """The cells of the lesson and of its solutions, by the path of each notebook."""
    cells = jupytext.reads(source.read_text(encoding="utf-8"), "py:percent").cells
    heading = f"{cells[0].source.splitlines()[0]}: solutions\n\nTo [the lesson](../{source.stem}.ipynb)."
    lesson, solutions = [], [nbformat.v4.new_markdown_cell(heading)]
    for cell in cells:
        tag = tag_of(cell)
        if tag in (None, "setup", "exercise") or (tag == "check" and checks):
            lesson.append(cell)
        if tag == "exercise":
            lesson.append(nbformat.v4.new_code_cell("# Your work"))
        if tag in ("setup", "exercise", "solution"):
            solutions.append(cell)
    link = f"The [solutions](solutions/{source.stem}.ipynb) are in a notebook of their own."
    lesson.append(nbformat.v4.new_markdown_cell(link))
    return {HERE / f"{source.stem}.ipynb": lesson, HERE / "solutions" / f"{source.stem}.ipynb": solutions}


def build(path, cells):
    from nbclient import NotebookClient

    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, kernel_name="python3", record_timing=False, coalesce_streams=True).execute()
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise RuntimeError(f"{path.name} prints a warning: {output.text}")
            if "image/png" in output.get("data", {}):
                output.data["image/png"] = smaller(output.data["image/png"])
    path.parent.mkdir(exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def smaller(png):
    picture, file = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"), io.BytesIO()
    picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


if __name__ == "__main__":
    wanted = set(map(int, sys.argv[1:]))
    for source in SOURCES:
        if not wanted or int(source.stem[:2]) in wanted:
            for path, cells in notebooks(source).items():
                build(path, cells)
                print(path.relative_to(HERE))
