"""Flat shapes as if cut from paper, and how to move and print them. Each has a line of symmetry."""

import math
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
import shapely
from shapely import Geometry, Polygon, affinity

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.surface import SHIFT, Colour, Surface, fixed_point, lighter, oval

_DARK = 380  # The sum of the three channels.


def _symmetric(*right_half: tuple[float, float]) -> Polygon:
    return Polygon([*right_half, *((-x, y) for x, y in reversed(right_half) if x)])


def _star(tips: int, inner: float | None = None) -> Polygon:
    radii = np.tile([1, inner] if inner else [1], tips)
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return Polygon(np.column_stack([radii * np.sin(angles), -radii * np.cos(angles)]))


def _disc(x: float, y: float, radius: float) -> Polygon:
    return shapely.Point(x, y).buffer(radius)


def _heart() -> Polygon:
    tip = shapely.Point(0, 1.1)
    return shapely.union_all([(_disc(x, -0.3, 0.56) | tip).convex_hull for x in (-0.48, 0.48)])


_SHAPES: dict[str, Callable[[], Polygon]] = {
    "circle": lambda: _disc(0, 0, 1),
    "oval": lambda: affinity.scale(_disc(0, 0, 1), 1, 0.52),
    "ring": lambda: _disc(0, 0, 1) - _disc(0, 0, 0.55),
    "half disc": lambda: Polygon(oval(0, 0, 1, start=180)),
    "fan": lambda: Polygon([(0, 0), *oval(0, 0, 1, start=225, end=315)]),
    "arch": lambda: Polygon([*oval(0, 0, 1, start=180), *oval(0, 0, 0.42, start=360, end=180)]),
    "crescent": lambda: _disc(0, 0, 1) - _disc(0, -0.62, 0.82),
    "drop": lambda: (_disc(0, 0, 1) | shapely.Point(0, -2.1)).convex_hull,
    "heart": _heart,
    "square": lambda: shapely.box(-1, -1, 1, 1),
    "oblong": lambda: shapely.box(-2, -1, 2, 1),
    "diamond": lambda: _symmetric((0, -1), (0.6, 0), (0, 1)),
    "trapezium": lambda: _symmetric((0.45, -0.6), (1, 0.6)),
    "triangle": lambda: _star(3),
    "set square": lambda: _symmetric((0, 0), (1, 1)),
    "pentagon": lambda: _star(5),
    "hexagon": lambda: _star(6),
    "star": lambda: _star(5, 0.5),
    "sparkle": lambda: _star(4, 0.42),
    "cross": lambda: shapely.box(-1, -0.4, 1, 0.4) | shapely.box(-0.4, -1, 0.4, 1),
    "tee": lambda: _symmetric((1, -1), (1, -0.25), (0.38, -0.25), (0.38, 0.8)),
    "arrow": lambda: _symmetric((0, -1), (0.9, 0.05), (0.38, 0.05), (0.38, 0.9)),
    "chevron": lambda: _symmetric((0, -1), (0.9, -0.2), (0.9, 0.8), (0, 0)),
}


@cache
def cutout(name: str) -> Polygon:
    """Upright, with its centre of gravity at the origin and its farthest point one unit from there."""
    shape = _SHAPES[name]()
    corners = shapely.get_coordinates(shape) - shape.centroid.coords[0]
    return placed(affinity.translate(shape, -shape.centroid.x, -shape.centroid.y), 1 / np.hypot(*corners.T).max())


def placed(shape: Geometry, scale: float = 1, at: tuple[float, float] = (0, 0), degrees: float = 0) -> Geometry:
    """Scaled and turned clockwise about the origin, which is then moved to `at`."""
    cos, sin = scale * math.cos(math.radians(degrees)), scale * math.sin(math.radians(degrees))
    return affinity.affine_transform(shape, (cos, -sin, sin, cos, *at))


def centred(shape: Geometry, at: tuple[float, float]) -> Geometry:
    """Moved so that the middle of its bounds is `at`."""
    left, top, right, bottom = shape.bounds
    return placed(shape, at=(at[0] - (left + right) / 2, at[1] - (top + bottom) / 2))


def under_ink(paint: Colour) -> Colour:
    """The paint, or a tint of it if it is too dark for lines to show on."""
    return lighter(paint, 0.22) if sum(paint) < _DARK else paint


def print_shape(surface: Surface, shape: Geometry, fill: Colour, edge: Colour | None = None, width: float = 2) -> None:
    """The shape may have holes, and several parts."""
    rings: list[Array] = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]
    cv2.fillPoly(surface.canvas, [fixed_point(ring) for ring in rings], fill, cv2.LINE_8, SHIFT)
    if edge:
        for ring in rings:
            surface.line(ring, edge, width)
