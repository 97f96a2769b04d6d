"""`trees fit`."""

import click

from trees.cli.data_options import Data, data_options
from trees.cli.model_options import Recipe, model_options


@click.command()
@data_options
@model_options
def command(data: Data, recipe: Recipe) -> None:
    """Grow one tree on DATA and print it.

    DATA is a CSV, TSV, Excel, Parquet or ARFF file, - for standard input, or the name of a bundled table.
    """
    problem = data.problem()
    click.echo(problem)
    click.echo(recipe.fit(problem).to_text())
