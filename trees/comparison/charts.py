"""The pictures of a comparison."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from trees.common.parameters import check_choice
from trees.comparison.models import BASELINE
from trees.comparison.studies import ALL_FEATURES
from trees.plot.charts import grid, legend, name_ticks, new_axes
from trees.plot.colours import PALETTE, class_colour

if TYPE_CHECKING:
    from trees.comparison.result import Comparison

GREY = "#8a8f98"
SIZE = (7.0, 3.6)
MOST_BARS = 15
MOST_ROOTS = 6
MOST_POINTS = 200


def plot(comparison: "Comparison", kind: str, ax: Axes | None) -> Axes:
    draw = {
        "scores": lambda axes: scores(comparison, axes),
        "stability": lambda axes: roots(comparison.stability().roots, axes),
        "single_features": lambda axes: single_features(comparison, comparison.single_features(), axes),
        "learning_curve": lambda axes: learning_curve(comparison, axes),
    }
    check_choice("kind", kind, draw)
    ax = new_axes(ax, SIZE)
    draw[kind](ax)
    return ax


def scores(comparison: "Comparison", ax: Axes) -> None:
    """Each split's score as a dot, and their mean with one standard deviation to either side."""
    name, colours = comparison.scoring.name, _colours(comparison)
    for position, (model, colour) in enumerate(colours.items()):
        each = comparison.scores.loc[comparison.scores["model"] == model, name].head(MOST_POINTS)
        heights = position + np.linspace(0.15, 0.4, len(each))  # or equal scores would hide each other
        ax.plot(each, heights, "o", color=colour, alpha=0.4, markersize=4, markeredgewidth=0)
        mean, spread = comparison.table.loc[model, [name, f"{name}_std"]]
        ax.errorbar(mean, position, xerr=np.nan_to_num(spread), fmt="D", color=colour, capsize=3)
    _rows(ax, list(colours))
    ax.set_xlabel(_score_label(comparison))


def roots(shares: pd.DataFrame, ax: Axes) -> None:
    """For each tree, the share of the samples in which each feature is its root."""
    shown = shares.head(MOST_ROOTS)
    if len(shares) > len(shown):
        shown = pd.concat([shown, shares.iloc[len(shown) :].sum().to_frame("(others)").T])
    starts = shown.cumsum() - shown
    bars = [
        ax.barh(
            range(shown.shape[1]),
            shown.loc[feature],
            0.6,
            starts.loc[feature],
            color=colour,
            edgecolor="white",
        )
        for feature, colour in zip(shown.index, [*PALETTE[:MOST_ROOTS], GREY], strict=False)
    ]
    _rows(ax, list(shown.columns))
    _legend(ax, bars, list(shown.index))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, 1), xlabel="bootstrap samples with this feature at the root")


def single_features(comparison: "Comparison", table: pd.DataFrame, ax: Axes) -> None:
    """The best features alone, between the baseline and the model with them all."""
    alone = table.drop(ALL_FEATURES).head(MOST_BARS)
    means, spreads = alone.iloc[:, 0], alone.iloc[:, 1].fillna(0)
    ax.errorbar(means, range(len(alone)), xerr=spreads, fmt="o", color=PALETTE[0], capsize=3)
    lines = {"all features": ax.axvline(table.iloc[:, 0][ALL_FEATURES], color=PALETTE[1])}
    if BASELINE in comparison.models:
        lines[BASELINE] = ax.axvline(
            comparison.table.loc[BASELINE, comparison.scoring.name], color=GREY, linestyle="--"
        )
    _rows(ax, list(alone.index))
    _legend(ax, list(lines.values()), list(lines))
    ax.set_xlabel(_score_label(comparison))


def learning_curve(comparison: "Comparison", ax: Axes) -> None:
    """Held-out scores, solid, and training scores, dotted, against the number of training rows."""
    curves, colours, lines = comparison.learning_curve(), _colours(comparison), []
    for model, colour in colours.items():
        curve = curves[curves["model"] == model]
        lines += ax.plot(curve["rows"], curve["test"], "o-", color=colour, markersize=4)
        if model != BASELINE:
            ax.plot(curve["rows"], curve["training"], ":", color=colour)
    lines += ax.plot([], [], ":", color="black")
    _legend(ax, lines, [*colours, "on training rows"])
    grid(ax, "y")
    ax.locator_params("x", integer=True)
    ax.set(xlabel="training rows", ylabel=_score_label(comparison))


def _colours(comparison: "Comparison") -> dict[str, str]:
    return {name: GREY if name == BASELINE else class_colour(i) for i, name in enumerate(comparison.models)}


def _score_label(comparison: "Comparison") -> str:
    return f"{comparison.scoring.title} ({'higher' if comparison.scoring.sign > 0 else 'lower'} is better)"


def _rows(ax: Axes, names: list[Any]) -> None:
    name_ticks(ax.yaxis, list(map(str, names)), most=len(names) or 1)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    grid(ax, "x")


def _legend(ax: Axes, handles: list[Any], names: list[Any]) -> None:
    legend(ax, handles, list(map(str, names)), loc="upper left", bbox_to_anchor=(1, 1))
