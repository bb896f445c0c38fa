"""A silhouette of overlapping shapes, with other shapes that could not be part of it."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import Geometry

from babygen_eval.tasks.procedural.suite.kit.cutouts import cutout, placed
from babygen_eval.tasks.procedural.surface import pick, sample

# Easily taken for each other when a part is hidden.
_LOOKALIKES = (
    ("circle", "oval"), ("circle", "ring"), ("oval", "drop"), ("drop", "heart"), ("half disc", "arch"),
    ("half disc", "crescent"), ("fan", "triangle"), ("square", "oblong"), ("square", "diamond"),
    ("triangle", "set square"), ("trapezium", "pentagon"), ("trapezium", "diamond"), ("star", "sparkle"),
    ("cross", "tee"), ("arrow", "triangle"), ("chevron", "heart"), ("pentagon", "square"), ("cross", "arrow"),
)  # fmt: skip
_TOO_ALIKE = (
    {"circle", "pentagon"}, {"drop", "fan"}, {"arch", "crescent"}, {"half disc", "trapezium"}, {"oval", "oblong"},
    {"oval", "diamond"}, {"drop", "diamond"}, {"fan", "heart"}, {"half disc", "oval"},
)  # fmt: skip
_LAYOUTS = 12  # Tried for one choice of shapes.
_TRIES = 25  # For each shape of a layout.
_MOST_SHOWN = 0.88  # Of a shape's outline: any more, and it would hang on by a corner.
_WIDEST = 3.0  # Of the silhouette, in sides of a square of one shape's area.
_FINE = 36  # Pixels to that side, where shapes are tried inside the silhouette.
_TOLERANCE = 1.9  # Pixels of those.
_PROBES = 48  # Points round a shape.
_PINHOLE = 0.04  # Of a shape's area.
_TURNS = range(0, 360, 6)


class Silhouette(NamedTuple):
    outline: Geometry
    shapes: list[Geometry]  # Upright, in the order in which they are offered.
    used: list[int]


def silhouette(rng: Generator, offered: int, used: int, shown: float, turns: tuple[int, ...]) -> Silhouette:
    """Each shape that is used keeps a share `shown` of its outline. All have one area, so size tells nothing."""
    while True:
        shapes = [placed(cutout(name), cutout(name).area ** -0.5) for name in _names(rng, offered)]
        chosen = sorted(sample(rng, range(offered), used))
        others = [shape for index, shape in enumerate(shapes) if index not in chosen]
        for _ in range(_LAYOUTS):
            outline = _pile(rng, sample(rng, [shapes[index] for index in chosen]), shown, turns)
            if outline and not _could_be_part(outline, others):
                return Silhouette(outline, shapes, chosen)


def _names(rng: Generator, count: int) -> list[str]:
    names: list[str] = []
    while len(names) < count:
        more = list(dict.fromkeys([*names, *sample(rng, pick(rng, _LOOKALIKES))]))[:count]
        if not any(pair <= {*more} for pair in _TOO_ALIKE):
            names = more
    return sample(rng, names)


def _pile(rng: Generator, shapes: list[Geometry], shown: float, turns: tuple[int, ...]) -> Geometry | None:
    laid = [placed(shapes[0], degrees=pick(rng, turns))]
    for shape in shapes[1:]:
        for _ in range(_TRIES):
            centre, bearing, distance = pick(rng, laid).centroid, rng.uniform(0, 2 * math.pi), rng.uniform(0.7, 1.05)
            at = centre.x + distance * math.cos(bearing), centre.y + distance * math.sin(bearing)
            trial = [*laid, placed(shape, at=at, degrees=pick(rng, turns))]
            if _is_neat(trial, shown):
                laid = trial
                break
        else:
            return None
    return shapely.union_all(laid)


def _is_neat(pile: list[Geometry], shown: float) -> bool:
    """Whether the last shape is well joined, and leaves enough of every outline, and no pinhole."""
    left, top, right, bottom = shapely.total_bounds(pile)
    if max(right - left, bottom - top) > _WIDEST or not all(shown < _shown(each, pile) < _MOST_SHOWN for each in pile):
        return False
    outline = shapely.union_all(pile)
    return outline.geom_type == "Polygon" and all(shapely.Polygon(ring).area > _PINHOLE for ring in outline.interiors)


def _shown(shape: Geometry, pile: list[Geometry]) -> float:
    edge = shape.boundary
    for other in pile:
        if other is not shape:
            edge -= other
    return float(edge.length / shape.length)


def _could_be_part(outline: Geometry, shapes: list[Geometry]) -> bool:
    """Whether any of the shapes, in some place and turned some way, lies within the outline and along much of it."""
    outer, inner = (placed(outline, _FINE).buffer(way * _TOLERANCE, 2) for way in (1, -1))
    left, top, right, bottom = (math.floor(side) for side in outer.bounds)
    grid = np.meshgrid(range(left, right + 2), range(top, bottom + 2))
    room, core = shapely.contains_xy(outer, *grid).astype(np.uint8), shapely.contains_xy(inner, *grid)
    for shape in shapes:
        edge = shapely.line_interpolate_point(shape.boundary, np.arange(_PROBES) / _PROBES, normalized=True)
        points = shapely.get_coordinates([*edge, shape.simplify(0.02)]) @ (_FINE, _FINE * 1j)
        reach = math.ceil(np.abs(points).max()) + 1
        for degrees in _TURNS:
            turned = np.round(points * np.exp(1j * math.radians(degrees + 0.1)))  # Askew, so that no rounding is a tie.
            across, down = turned.real.astype(int), turned.imag.astype(int)
            probe = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
            probe[down + reach, across + reach] = 1
            rows, columns = np.nonzero(cv2.erode(room, probe, borderValue=(0,)))
            hidden = core[rows[:, None] + down[:_PROBES], columns[:, None] + across[:_PROBES]].sum(axis=1)
            if (hidden < _PROBES / 2).any():
                return True
    return False
