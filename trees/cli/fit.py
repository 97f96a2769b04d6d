"""`trees fit`."""

from pathlib import Path

import click

from trees.cli.data_options import OUTPUT_FILE, Data, data_options
from trees.cli.messages import note
from trees.cli.model_options import Recipe, model_options
from trees.common.files import write_text
from trees.comparison.cautions import identifier_notes


@click.command()
@click.option(
    "--style", metavar="NAME", help="Print as another program does: rpart, r_tree, j48, id3 or c50."
)
@click.option("--summary", is_flag=True, help="Also print the training error and the features' importance.")
@click.option("--save", type=OUTPUT_FILE, help="Save the model as JSON, for `trees predict` and others.")
@click.option("--svg", type=OUTPUT_FILE, help="Also draw the tree, in an SVG file.")
@data_options
@model_options
def command(
    data: Data, recipe: Recipe, style: str | None, summary: bool, save: Path | None, svg: Path | None
) -> None:
    """Grow one tree on DATA and print it.

    DATA is a CSV, TSV, Excel, Parquet or ARFF file, - for standard input, or the name of a bundled table.
    """
    data.refuse_to_overwrite(save, svg)
    problem = data.problem()
    click.echo(problem)
    model = recipe.fit(problem)
    text = model.to_text(style) + (f"\n\n{model.summary(problem.X, problem.y)}" if summary else "")
    # Files first: they are written even if the text is piped to a reader that stops early.
    if save is not None:
        model.save(save)
    if svg is not None:
        write_text(svg, model.to_svg())
    click.echo(text)
    for caution in identifier_notes(problem.X):
        note(caution)
