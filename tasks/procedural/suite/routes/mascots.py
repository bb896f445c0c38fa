"""Small animals and things, which stand at the ends of routes and fill the grids of picture mazes."""

from typing import Literal

import numpy as np

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, oval, square

_Part = tuple[Literal["body", "pale", "white", "solid", "stroke"], Array]  # Within -1 to 1, drawn in order.


def _corners(*coordinates: float) -> Array:
    return np.reshape(coordinates, (-1, 2))


def _both(part: _Part) -> list[_Part]:
    return [part, (part[0], part[1] * (-1, 1))]


def _round_about(count: int, radii: tuple[float, ...]) -> Array:
    angles = np.arange(count) * 2 * np.pi / count
    corners: Array = np.column_stack([np.sin(angles), -np.cos(angles)]) * np.resize(radii, count)[:, None]
    return corners


_HEAD: _Part = ("body", oval(0, 0.18, 0.82, 0.72))
_EYES = _both(("solid", oval(0.32, 0.02, 0.085, 0.1)))
_NOSE: _Part = ("solid", oval(0, 0.3, 0.11, 0.08))
_MOUTH = _both(("stroke", oval(0.14, 0.42, 0.14, 0.14, 20, 180)))
_WHISKERS = [*_both(("stroke", _corners(0.5, 0.3, 0.98, 0.2))), *_both(("stroke", _corners(0.5, 0.44, 0.96, 0.54)))]
_BEAK: _Part = ("white", _corners(-0.18, 0.24, 0.18, 0.24, 0, 0.56))
_TURN = np.linspace(0, 2 * np.pi, 48)
_HEART = np.column_stack([np.sin(_TURN) ** 3, -np.cos(np.outer(_TURN, (1, 2, 3, 4))) @ (13, -5, -2, -1) / 16 - 0.15])

ANIMALS: dict[str, list[_Part]] = {
    "cat": [*_both(("body", _corners(0.15, -0.45, 0.74, -0.9, 0.78, 0))), _HEAD, *_EYES, _NOSE, *_MOUTH, *_WHISKERS],
    "bear": [*_both(("body", oval(0.58, -0.46, 0.27))), _HEAD, ("pale", oval(0, 0.45, 0.38, 0.3)), *_EYES, _NOSE],
    "rabbit": [
        *_both(("pale", oval(0.3, -0.5, 0.18, 0.48))), ("body", oval(0, 0.32, 0.68, 0.62)),
        *_both(("solid", oval(0.27, 0.14, 0.08, 0.1))), _NOSE, *_MOUTH,
    ],
    "pig": [
        *_both(("body", _corners(0.25, -0.5, 0.88, -0.66, 0.74, -0.05))), _HEAD, *_EYES,
        ("pale", oval(0, 0.44, 0.35, 0.24)), *_both(("solid", oval(0.13, 0.44, 0.05, 0.08))),
    ],
    "frog": [
        ("body", oval(0, 0.22, 0.92, 0.62)), *_both(("white", oval(0.44, -0.4, 0.3))),
        *_both(("solid", oval(0.44, -0.38, 0.11))), ("stroke", oval(0, 0.2, 0.56, 0.36, 15, 165)),
    ],
    "mouse": [
        *_both(("pale", oval(0.56, -0.42, 0.42))), ("body", oval(0, 0.24, 0.64, 0.62)), *_EYES, _NOSE, *_WHISKERS,
    ],
    "dog": [_HEAD, *_both(("solid", oval(0.76, 0.05, 0.21, 0.5))), *_EYES, _NOSE, *_MOUTH],
    "owl": [
        *_both(("body", _corners(0.1, -0.5, 0.76, -0.78, 0.76, 0))), _HEAD, _BEAK,
        *_both(("white", oval(0.33, 0.02, 0.31))), *_EYES,
    ],
    "chick": [*_both(("body", oval(0.13, -0.64, 0.13, 0.26))), _HEAD, *_EYES, _BEAK],
}  # fmt: skip
THINGS: dict[str, list[_Part]] = {
    "house": [
        ("pale", _corners(-0.7, -0.1, 0.7, -0.1, 0.7, 0.9, -0.7, 0.9)),
        ("body", _corners(-0.95, -0.1, 0, -0.92, 0.95, -0.1)),
        ("body", _corners(-0.48, 0.2, -0.08, 0.2, -0.08, 0.9, -0.48, 0.9)),
        ("white", _corners(0.14, 0.2, 0.5, 0.2, 0.5, 0.56, 0.14, 0.56)),
    ],
    "flower": [*(("body", oval(x, y, 0.33)) for x, y in _round_about(6, (0.6,))), ("white", oval(0, 0, 0.34))],
    "star": [("body", _round_about(10, (1, 0.48)))],
    "heart": [("body", _HEART * 0.92)],
    "sun": [("body", _round_about(24, (0.98, 0.66))), ("pale", oval(0, 0, 0.52))],
    "fish": [
        ("pale", _corners(0.35, 0, 0.95, -0.52, 0.95, 0.52)), ("body", oval(-0.2, 0, 0.75, 0.56)),
        ("solid", oval(-0.58, -0.12, 0.08)), ("stroke", oval(-0.6, 0, 0.4, 0.5, -50, 50)),
    ],
    "mushroom": [
        ("pale", _corners(-0.24, 0, 0.24, 0, 0.34, 0.9, -0.34, 0.9)), ("body", oval(0, 0.1, 0.94, 0.95, 180, 360)),
        *_both(("white", oval(0.46, -0.2, 0.15))), ("white", oval(0, -0.52, 0.16)),
    ],
    "boat": [
        ("pale", _corners(0.05, -0.95, 0.78, 0.24, 0.05, 0.24)),
        ("white", _corners(-0.1, -0.6, -0.1, 0.24, -0.7, 0.24)),
        ("body", _corners(-0.94, 0.38, 0.94, 0.38, 0.6, 0.86, -0.6, 0.86)),
    ],
}  # fmt: skip


def draw_mascot(panel: Panel, name: str, centre: Point, side: float, colour: Colour) -> Box:
    ink, width = panel.style.ink, 1 if side < 50 else 2
    fills = {"body": colour, "pale": lighter(colour, 0.6), "white": WHITE, "solid": ink}
    for role, points in (ANIMALS | THINGS)[name]:
        if role == "stroke":
            panel.line(points * side / 2 + centre, ink, width)
        else:
            panel.polygon(points * side / 2 + centre, fills[role], ink, width)
    return square(centre, side)
