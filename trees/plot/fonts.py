"""Measuring and wrapping text.

Text is measured in DejaVu Sans, which Matplotlib brings along. It is wider than the fonts that a browser
takes for an SVG, so what fits in it fits in them.
"""

import functools
import threading
import unicodedata
from typing import Any

from matplotlib import font_manager, ft2font

FAMILY = "DejaVu Sans"

# For the scripts that DejaVu lacks, on Windows, macOS and Linux.
_OTHER_SCRIPTS = (
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    *("Arial Unicode MS", "Hiragino Sans GB", "Noto Sans CJK JP", "Droid Sans Fallback"),
)
_UNKNOWN_WIDTH = 1.25  # in ems: enough for an ideograph or an emoji
_FONT_LOCK = threading.Lock()  # a FreeType face holds the glyph it last loaded


@functools.cache
def _font(bold: bool) -> ft2font.FT2Font:
    wanted = font_manager.FontProperties(
        family=[FAMILY], style="normal", stretch="normal", weight="bold" if bold else "normal"
    )
    font = ft2font.FT2Font(font_manager.findfont(wanted))
    font.set_size(100, 72)
    return font


@functools.cache
def _ems(character: str, bold: bool) -> float:
    with _FONT_LOCK:
        font = _font(bold)
        if font.get_char_index(ord(character)):
            return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100
    return 0.0 if unicodedata.combining(character) else _UNKNOWN_WIDTH


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_ems(character, bold) for character in text)


def wrap(text: str, width: float, size: float, bold: bool = False, most: int = 3) -> list[str]:
    """At most so many lines of that width. They break after a comma if they can, or else between words."""
    lines: list[str] = []
    while text and len(lines) < most:
        used, end = 0.0, 0
        while end < len(text) and (used := used + size * _ems(text[end], bold)) <= width:
            end += 1
        if end < len(text):
            breaks = (text.rfind(mark, 1, end + (mark[-1] == " ")) + 1 for mark in (", ", " ", "_", "-", "."))
            end = next((at for at in breaks if at > end / 3), max(end, 1))
        lines.append(text[:end].rstrip(" "))
        text = text[end:].lstrip(" ")
    if text:
        lines[-1] = lines[-1][:-1] + "…"
    return lines


@functools.cache
def _installed() -> list[str]:
    names = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in _OTHER_SCRIPTS if name in names]


def verbatim(text: str) -> dict[str, Any]:
    """The properties of a Matplotlib text that shows a user's words unchanged, dollar signs and all."""
    properties: dict[str, Any] = {"parse_math": False, "usetex": False}
    if any(_ems(character, False) == _UNKNOWN_WIDTH for character in text):
        properties |= {"fontfamily": [FAMILY, *_installed()], "fontweight": "normal"}
    return properties
