"""How tilings are printed: their cells, the tokens that may stand for cells, and the blank for a missing figure."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point, bounds, polyline
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style
from babygen_eval.tasks.procedural.suite.tiled.tilings import Tiling, regular
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, pick

_ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)
_ROUND = regular(60, 0.5, 90)
_HEART_DEPTH = 13 * np.cos(_ANGLES) - 5 * np.cos(2 * _ANGLES) - 2 * np.cos(3 * _ANGLES) - np.cos(4 * _ANGLES)
_FROM_TOP = np.abs(_ANGLES - np.pi)

# Each fits a cell 1 wide.
BEAD = _ROUND * 0.96
STAR = regular(10, 0.5, -90) * np.tile((1, 0.52), 5)[:, None]
TOKENS = (
    BEAD,
    np.column_stack([16 * np.sin(_ANGLES) ** 3, -2 - _HEART_DEPTH]) / 34,  # A heart.
    _ROUND * (0.72 + 0.26 * np.abs(np.cos(3 * _ANGLES)))[:, None],  # A blossom.
    _ROUND * (0.94 - 0.3 * np.exp(-9 * _FROM_TOP**2) - 0.1 * np.exp(-12 * (np.pi - _FROM_TOP) ** 2))[:, None],  # Fruit.
)


def strong_paints(style: Style) -> list[Colour]:
    """Those that stand out from pale paper without an outline."""
    return [colour for name, colour in style.named_paints.items() if name != "yellow"]


def as_tokens(tiling: Tiling, token: Array) -> Tiling:
    return Tiling(tuple(token + centre for centre in tiling.centres))


def draw_cells(panel: Panel, tiling: Tiling, fills: Sequence[Colour], edge: Colour | None, width: float = 1.5) -> None:
    for cell, fill in zip(tiling.cells, fills, strict=True):
        panel.polygon(cell, fill)
    for cell in tiling.cells if edge else ():
        panel.polygon(cell, None, edge, width)


def draw_blank(rng: Generator, panel: Panel, rim: Array) -> Box:
    """A question mark within `rim`, and the box of that."""
    style, box = panel.style, bounds(polyline(rim))
    pale = lighter(style.ink, 0.88)
    fill, edge = pick(rng, ((WHITE, lighter(style.ink, 0.45)), (WHITE, style.accent), (pale, pale)))
    panel.polygon(rim, fill, edge, 1.5)
    draw_question_mark(rng, panel, box.centre, min(box.width, box.height))
    return box


def draw_question_mark(rng: Generator, panel: Panel, centre: Point, room: float) -> None:
    colour = pick(rng, (panel.style.ink, panel.style.accent, lighter(panel.style.ink, 0.4)))
    panel.text("?", centre, room * rng.uniform(0.4, 0.65), colour)
