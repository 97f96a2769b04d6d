"""Hue stands for the class, and depth of colour for purity."""

import colorsys
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb

INK = "#1c2430"
MUTED = "#4d5766"
RULE = "#aab2bd"
GREY = "#d5d9df"
PAPER = "#ffffff"

# Okabe and Ito's seven colours, which colour-blind readers can tell apart, and five from Paul Tol's schemes.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#999933", "#882255", "#44aa99", "#663333"),
)
_GOLDEN_ANGLE = 0.381966  # of a turn: each further hue falls in the widest gap

# For a numeric target. It darkens steadily, so it survives any colour blindness and a grey printer.
SCALE = LinearSegmentedColormap.from_list("trees", ["#f2cf4a", "#86c06c", "#2aa5a0", "#2272b5", "#33348e"])

FAINTEST, DEEPEST = 0.06, 0.5  # the share of a hue in a card; more would make its text hard to read


def class_colour(position: int) -> str:
    """The colour of the class at this position among the target's levels."""
    if position < len(PALETTE):
        return PALETTE[position]
    lightness = (0.36, 0.5, 0.64)[position % 3]
    return to_hex(colorsys.hls_to_rgb(position * _GOLDEN_ANGLE % 1, lightness, 0.6))


def tint(colour: str, strength: float) -> str:
    """The colour thinned with white; a strength of 1 leaves it as it is."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue))


def depth_of_colour(share: Any, n_classes: int) -> Any:
    """The strength of the tint where the predicted class has this share: faintest for an even mix."""
    even = 1 / max(n_classes, 2)
    return FAINTEST + (DEEPEST - FAINTEST) * np.maximum(share - even, 0) / (1 - even)
