"""`trees export`."""

from pathlib import Path
from typing import Any

import click

from trees.cli.data_options import OUTPUT_FILE
from trees.common.files import refuse_to_overwrite, write_text
from trees.export.dialects import DIALECTS
from trees.saving import load_model

# For each format, the options that apply to it. A model writes it with its method `to_<format>`.
_FORMATS = {
    "sql": {"dialect", "table", "keep", "probabilities"},
    "python": {"probabilities"},
    "dot": {"max_depth"},
    "svg": {"max_depth"},
    "text": {"max_depth"},
}
_BY_SUFFIX = {".sql": "sql", ".py": "python", ".dot": "dot", ".gv": "dot", ".svg": "svg", ".txt": "text"}


@click.command()
@click.argument("model")
@click.option(
    "--format",
    "--to",
    "-f",
    "language",
    type=click.Choice(list(_FORMATS), case_sensitive=False),
    help="[default: by the name of the output, or else sql]",
)
@click.option("--output", "-o", type=OUTPUT_FILE, help="Write to this file.")
@click.option("--dialect", metavar="|".join(DIALECTS), help="For SQL.  [default: sqlite]")
@click.option("--table", metavar="NAME", help="The table that the SQL reads.  [default: data]")
@click.option(
    "--keep", metavar="COLUMN", multiple=True, help="A column that the SQL also selects, such as a key."
)
@click.option("--probabilities", is_flag=True, default=None, help="Also give the probability of each class.")
@click.option("--max-depth", type=int, help="Fold a picture or text below this depth.")
def command(model: str, language: str | None, output: Path | None, **options: Any) -> None:
    """Write the saved MODEL as SQL, Python, Graphviz DOT, SVG or text."""
    suffix = "" if output is None else output.suffix.lower()
    if language is None and suffix and suffix not in _BY_SUFFIX:
        raise ValueError(f"No format goes by {suffix}. Pass --format with one of: {', '.join(_FORMATS)}.")
    language = language or _BY_SUFFIX.get(suffix, "sql")
    given = {name: value for name, value in options.items() if value not in (None, ())}
    for name in sorted(given.keys() - _FORMATS[language]):
        raise ValueError(f"--{name.replace('_', '-')} does not apply to the format {language}.")
    refuse_to_overwrite(output, model)
    fitted = load_model(model)
    if not hasattr(fitted, f"to_{language}"):
        raise ValueError(f"A {type(fitted).__name__} cannot be written as {language}.")
    text = getattr(fitted, f"to_{language}")(**given).rstrip("\n") + "\n"
    if output is None:
        # As bytes, since Windows would otherwise change the line ends inside a quoted level.
        click.echo(text.encode(), nl=False)
    else:
        write_text(output, text)
