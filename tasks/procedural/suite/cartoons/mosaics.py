"""Patterns of many coloured tiles. They may look the same when turned, so puzzles show them upright."""

from itertools import product

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.cartoons.shapes import (
    Shape,
    Sketch,
    Species,
    blob,
    clipped,
    egg,
    limb,
    slab,
    spiky,
)
from babygen_eval.tasks.procedural.surface import oval, pick, sample

_PAINTS = ("a", "b", "c", "d")


def quilt(rng: Generator) -> Sketch:
    side = int(rng.integers(4, 6))
    paints, step = rng.integers(int(rng.integers(3, 5)), size=(side, side)), 100 / side
    return [
        slab(_PAINTS[paints[row, min(column, side - 1 - column)]], x, y, x + step, y + step, 0.1)
        for (row, y), (column, x) in product(enumerate(step * np.arange(side)), repeat=2)
    ]


def triangles(rng: Generator) -> Sketch:
    """A triangle, a trapezium or a hexagon of nested triangles."""
    sketch = Sketch()
    for row, (first, count, up) in enumerate(
        pick(rng, (((0, 1, 1), (-1, 3, 1)), ((-1, 3, 1), (-2, 5, 1)), ((-1, 3, 1), (-1, 3, 0))))
    ):
        for index in range(count):
            tip, base = (0, 1) if index % 2 != up else (1, 0)
            corners = (np.array([(0, tip), (1, base), (-1, base)]) + np.array([first + index, row])) * (20, 35)
            middle = corners.mean(axis=0)
            outer, inner = sample(rng, _PAINTS, 2)
            sketch += [Shape(outer, corners), Shape(inner, middle + 0.52 * (corners - middle))]
    return sketch


def wheel(rng: Generator) -> Sketch:
    sketch = Sketch()
    for radius, count in ((50, int(rng.integers(7, 11))), (32, int(rng.integers(4, 7)))):
        for start in np.arange(count) * 360 / count:
            arc = oval(50, 50, radius, start=start, end=start + 360 / count)[::5]
            sketch.append(Shape(pick(rng, _PAINTS), np.vstack([arc, (50, 50)])))
    return [*sketch, egg(pick(rng, _PAINTS), 50, 50, 12)]


def stained_glass(rng: Generator) -> Sketch:
    """A plain outline, broken into uneven panes."""
    outline = pick(
        rng,
        (
            blob("a", "50,24! 70,6 95,20 90,56 50,96! 10,56 5,20 30,6"),
            spiky("a", 50, 52, 54, 54, 5, 0.42),
            blob("a", "50,0 78,22 88,64 72,94 50,100 28,94 12,64 22,22"),
            limb("a", "82,22 56,12 26,22 16,50 26,78 56,88 82,78", 27),
            limb("a", "20,12 20,56 30,82 50,88 70,82 80,56 80,12", 28),
        ),
    )
    corners = np.stack(np.meshgrid(*[np.linspace(-6, 106, 6)] * 2), axis=-1) + rng.uniform(-5, 5, (6, 6, 2))
    sketch: Sketch = [outline]
    for row, column in product(range(5), repeat=2):
        pane = corners[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]
        sketch += clipped(Shape(pick(rng, _PAINTS), pane), outline)
    return sketch


MOSAICS: tuple[Species, ...] = (quilt, triangles, wheel, stained_glass)
