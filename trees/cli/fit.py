"""`trees fit`."""

from pathlib import Path

import click

from trees.cli.data_options import OUTPUT_FILE, Data, data_options
from trees.cli.messages import note
from trees.cli.model_options import Recipe, model_options
from trees.common.files import write_text
from trees.comparison.cautions import identifier_notes


@click.command()
@click.option("--save", type=OUTPUT_FILE, help="Save the model as JSON, for `trees predict` and others.")
@click.option("--svg", type=OUTPUT_FILE, help="Also draw the tree, in an SVG file.")
@data_options
@model_options
def command(data: Data, recipe: Recipe, save: Path | None, svg: Path | None) -> None:
    """Grow one tree on DATA and print it.

    DATA is a CSV, TSV, Excel, Parquet or ARFF file, - for standard input, or the name of a bundled table.
    """
    data.refuse_to_overwrite(save, svg)
    problem = data.problem()
    click.echo(problem)
    for caution in identifier_notes(problem.X):
        note(caution)
    model = recipe.fit(problem)
    # Files first: they are written even if the text is piped to a reader that stops early.
    if save is not None:
        model.save(save)
    if svg is not None:
        write_text(svg, model.to_svg())
    click.echo(model.to_text())
