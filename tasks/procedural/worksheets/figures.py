"""The things that worksheets show: small icons, and robots that differ in their outline."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.surface import INK, WHITE, Colour, lighter, oval, pick, rounded, sample
from babygen_eval.tasks.procedural.worksheets.sheet import PAINTS, SHADOW, Sheet


class Part(NamedTuple):
    points: Array  # A polygon within -1..1.
    colour: Colour | None = None  # None takes the figure's own.


Figure = tuple[Part, ...]
Robot = tuple[int, ...]  # Which of the three forms each of its limbs has.

_WOOD, _STEEL, _CREAM = (160, 112, 70), (176, 186, 202), (255, 244, 214)


def _corners(*values: float) -> Array:
    return np.reshape(values, (-1, 2))


def _star(tips: int, inner: float) -> Array:
    angles = np.arange(2 * tips) * np.pi / tips
    radii = np.tile([1, inner], tips)
    return np.column_stack([radii * np.sin(angles), -radii * np.cos(angles)])


def _heart() -> Array:
    t = np.linspace(0, 2 * np.pi, 60)
    drop = -13 * np.cos(t) + 5 * np.cos(2 * t) + 2 * np.cos(3 * t) + np.cos(4 * t)
    return np.column_stack([0.95 * np.sin(t) ** 3, (drop - 2.5) / 16])


def _bar(x0: float, y0: float, x1: float, y1: float, half: float = 0.07) -> Array:
    angle = float(np.degrees(np.arctan2(y1 - y0, x1 - x0)))
    return np.vstack(
        [oval(x1, y1, half, None, angle - 90, angle + 90), oval(x0, y0, half, None, angle + 90, angle + 270)]
    )


# Outlines with one inside, which can be coloured in.
SHAPES: dict[str, Array] = {
    "circle": oval(0, 0, 0.9),
    "square": rounded(-0.8, -0.8, 0.8, 0.8, 0.06),
    "triangle": _corners(0, -0.9, 1, 0.8, -1, 0.8),
    "star": _star(5, 0.55) + np.array([0, 0.08]),
    "heart": _heart(),
    "diamond": _corners(0, -1, 0.72, 0, 0, 1, -0.72, 0),
}

ICONS: dict[str, Figure] = {
    "star": (Part(_star(5, 0.48)),),
    "heart": (Part(_heart()),),
    "fish": (
        Part(_corners(0.3, 0, 1, -0.5, 0.85, 0, 1, 0.5)),
        Part(_corners(-0.4, -0.4, 0.1, -0.78, 0.25, -0.3)),
        Part(oval(-0.22, 0, 0.76, 0.52)),
        Part(oval(-0.58, -0.1, 0.08), INK),
    ),
    "house": (
        Part(rounded(-0.68, -0.15, 0.68, 0.9, 0.02), _CREAM),
        Part(_corners(0, -0.95, 0.98, -0.1, -0.98, -0.1)),
        Part(rounded(-0.2, 0.25, 0.2, 0.9, 0.04), _WOOD),
    ),
    "flower": (
        *(Part(oval(x, y, 0.38)) for x, y in _star(5, 1)[::2] * 0.58),
        Part(oval(0, 0, 0.32), _CREAM),
    ),
    "boat": (
        Part(_corners(0.06, -0.98, 0.8, 0.28, 0.06, 0.28), _CREAM),
        Part(_corners(-0.08, -0.65, -0.08, 0.28, -0.68, 0.28)),
        Part(_corners(-0.98, 0.4, 0.98, 0.4, 0.6, 0.92, -0.6, 0.92)),
    ),
    "mushroom": (
        Part(rounded(-0.28, -0.1, 0.28, 0.92, 0.2), _CREAM),
        Part(oval(0, 0.12, 0.95, 1.0, 180, 360)),
        *(Part(oval(x, y, 0.14), WHITE) for x, y in ((-0.48, -0.2), (0, -0.52), (0.48, -0.2))),
    ),
    "car": (
        Part(_corners(-0.62, 0, -0.38, -0.6, 0.32, -0.6, 0.66, 0), lighter(PAINTS["blue"], 0.75)),
        Part(rounded(-1, -0.12, 1, 0.46, 0.18)),
        *(Part(oval(x, 0.46, 0.24), SHADOW) for x in (-0.52, 0.52)),
    ),
}


def _arms(side: int) -> tuple[Figure, ...]:
    return tuple(
        (Part(_bar(0.3 * side, 0.1, 0.8 * side, y), _STEEL), Part(oval(0.82 * side, y, 0.15)))
        for y in (-0.34, 0.1, 0.54)
    )


# Each row is one limb's three forms, which all show in a shadow.
_LIMBS: tuple[tuple[Figure, ...], ...] = (
    (
        (Part(_bar(0, -0.55, 0, -0.85, 0.04), _STEEL), Part(oval(0, -0.87, 0.12))),
        tuple(Part(_corners(0.06 * side, -0.58, 0.4 * side, -0.98, 0.33 * side, -0.5)) for side in (-1, 1)),
        (Part(rounded(-0.2, -0.95, 0.2, -0.6, 0.03), _STEEL), Part(rounded(-0.5, -0.72, 0.5, -0.58, 0.05), _STEEL)),
    ),
    _arms(-1),
    _arms(1),
    (
        tuple(Part(_bar(x, 0.5, x, 0.9, 0.09), _STEEL) for x in (-0.2, 0.2)),
        (Part(_bar(0, 0.5, 0, 0.7), _STEEL), Part(oval(0, 0.8, 0.19), _STEEL)),
        (Part(_bar(0, 0.5, 0, 0.8), _STEEL), Part(_bar(-0.42, 0.87, 0.42, 0.87, 0.12), _STEEL)),
    ),
)
_TRUNK: Figure = (
    Part(rounded(-0.4, -0.08, 0.4, 0.58, 0.12)),
    Part(rounded(-0.34, -0.62, 0.34, -0.08, 0.14)),
    Part(rounded(-0.2, 0.1, 0.2, 0.38, 0.06), _CREAM),
    *(Part(oval(x, -0.4, 0.1), WHITE) for x in (-0.15, 0.15)),
    *(Part(oval(x, -0.4, 0.03), INK) for x in (-0.15, 0.15)),
    Part(oval(0, -0.24, 0.12, 0.08, 0, 180), WHITE),
)


def robot_figure(robot: Robot) -> Figure:
    return (*(part for forms, form in zip(_LIMBS, robot, strict=True) for part in forms[form]), *_TRUNK)


def related_robots(rng: Generator, count: int, changes: int) -> list[Robot]:
    """Different robots, each `changes` limbs away from another. Shuffled, so that the most typical is no hint."""
    robots: list[Robot] = [tuple(rng.integers(3, size=len(_LIMBS)).tolist())]
    while len(robots) < count:
        robot = list(pick(rng, robots))
        for limb in sample(rng, range(len(_LIMBS)), changes):
            robot[limb] = (robot[limb] + int(rng.integers(1, 3))) % 3
        if tuple(robot) not in robots:
            robots.append(tuple(robot))
    return sample(rng, robots)


def draw_figure(sheet: Sheet, figure: Figure, centre: Point, side: float, colour: Colour | None) -> Box:
    """Draw in `colour`, or as a shadow without one, and return the tight box."""
    placed = [part.points * side / 2 + centre for part in figure]
    width = min(max(side / 60, 1), 2.5)
    for part, points in zip(figure, placed, strict=True):
        sheet.polygon(points, (part.colour or colour) if colour else SHADOW, INK if colour else SHADOW, width)
    points = np.vstack(placed)
    return Box(*points.min(axis=0).round().tolist(), *points.max(axis=0).round().tolist()).grown(1)
