"""The command `trees`. Each subcommand is the `command` of the module of its name, imported only when run."""

import importlib
import io
import sys
from typing import Any

import click

import trees
from trees.cli.messages import one_line_messages

COMMANDS = {
    "compare": "Compare the algorithms on one table.",
    "datasets": "List the bundled tables, or describe one.",
    "explain": "Show the arithmetic behind a tree, or write a page to step through it.",
    "export": "Write a saved model as SQL, Python or a picture.",
    "fit": "Grow one tree and print it.",
    "plot": "Draw a tree, or a plot about it.",
    "predict": "Apply a saved model to a table.",
    "homework": "Set each student different questions to work by hand.",
    "mark": "Mark the answer sheets of a homework.",
    "assignment": "Start a programming assignment, or check a solution.",
    "rules": "Print a tree's rules or gains, or learn a short list of rules.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.UsageError(f"No such command {cmd_name!r}. Choose from: {', '.join(COMMANDS)}.")
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with one_line_messages():
            return super().parse_args(ctx, args or ["--help"])

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            # A pipe on Windows, or under the C locale, would otherwise refuse "≤" and the user's own levels.
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        with one_line_messages(debug=ctx.params["debug"]):
            return super().invoke(ctx)


@click.group("trees", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(trees.__version__, prog_name="trees")
@click.option("--debug", is_flag=True, help="Show the traceback of an error.")
def main(debug: bool) -> None:
    """Grow, compare and explain decision trees: ID3, C4.5, C5.0, CART and CHAID.

    \b
    Try:  trees compare penguins
          trees fit weather --algorithm id3
          trees compare loans.csv --target status --report report.html
    """
