"""The algorithm and its parameters, for every command that grows a tree.

Under `@model_options` a command gets one argument, `recipe`, and calls `recipe.fit(data.problem())`.
"""

import ast
import functools
from dataclasses import dataclass
from typing import Any

import click

import trees
from trees.cli.data_options import Command, Problem
from trees.fitting import ALGORITHMS, estimator_for


@dataclass(frozen=True)
class Recipe:
    """How to grow a tree."""

    algorithm: str
    full: bool
    parameters: dict[str, Any]

    def fit(self, problem: Problem) -> Any:
        """The model that this recipe grows on a problem."""
        model = estimator_for(self.algorithm, problem.task, full=self.full, **self.parameters)
        return model.fit(problem.X, problem.y)


def model_options(command: Command) -> Command:
    """Give a command --algorithm, --full and an option for each parameter, gathered as `recipe`."""
    parameters = _defaults_by_parameter()

    @functools.wraps(command)
    def run(algorithm: str, full: bool, pruning_option: tuple[str, ...], **arguments: Any) -> None:
        typed = {name: arguments.pop(name) for name in parameters}
        for name, _, text in (each.partition("=") for each in pruning_option):
            typed[f"pruning__{name.replace('-', '_')}"] = text
        given = {name: _value(text) for name, text in typed.items() if text is not None}
        command(recipe=Recipe(algorithm, full, given), **arguments)

    options = [
        click.option("--algorithm", "-a", default="cart", show_default=True, metavar="|".join(ALGORITHMS)),
        click.option("--full", is_flag=True, help="Lift every limit and do not prune."),
        *(_parameter_option(name, defaults) for name, defaults in parameters.items()),
        click.option(
            "--pruning-option",
            metavar="NAME=VALUE",
            multiple=True,
            help="A setting of the --pruning method, such as alpha=0.01.",
        ),
    ]
    for option in reversed(options):
        run = option(run)
    return run


def _defaults_by_parameter() -> dict[str, dict[str, Any]]:
    """Read from the estimators themselves, so that the command cannot fall behind them."""
    defaults: dict[str, dict[str, Any]] = {}
    for algorithm, (_, estimators) in ALGORITHMS.items():
        for estimator in estimators.values():
            for name, default in getattr(trees, estimator)().get_params(deep=False).items():
                defaults.setdefault(name, {}).setdefault(algorithm, default)
    defaults.pop("categorical", None)  # settled when the table is read
    return dict(sorted(defaults.items()))


def _parameter_option(name: str, defaults: dict[str, Any]) -> Any:
    algorithms_by_default: dict[str, list[str]] = {}
    for algorithm, default in defaults.items():
        algorithms_by_default.setdefault(
            (f"{default:.3g}" if isinstance(default, float) else str(default).lower()), []
        ).append(algorithm)
    help = "; ".join(f"{', '.join(names)}: {default}" for default, names in algorithms_by_default.items())
    flag = name.replace("_", "-")
    if all(isinstance(default, bool) for default in defaults.values()):
        return click.option(f"--{flag}/--no-{flag}", name, default=None, help=f"[{help}]")
    return click.option(f"--{flag}", name, metavar="VALUE", help=f"[{help}]")


def _value(text: str | bool) -> Any:
    """A number, `none`, or a list or dict as Python spells it; anything else is a word."""
    if isinstance(text, bool):
        return text
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("none", "true", "false") else text)
    except (ValueError, SyntaxError):
        return text
