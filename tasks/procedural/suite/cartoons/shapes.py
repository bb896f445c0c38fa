"""The pieces that a cartoon is sketched from, in a square of about 100 units with y down.

Paints are names: "a" to "d" are the figure's own, with "+" for a tint and "-" for a shade. Points are written
"x,y x,y"; on a curve, one that ends in "!" is a corner.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.surface import oval, pick, rounded

_CRUMB = 12  # Square units.
_STEPS = np.linspace(0, 1, 5, endpoint=False)[:, None]  # Along each span of a curve.
_HERMITE = np.hstack([_STEPS**power for power in range(4)]) @ np.array(
    [(1, 0, 0, 0), (0, 0, 1, 0), (-3, 3, -2, -1), (2, -2, 1, 1)]
)


@dataclass(frozen=True, eq=False)
class Shape:
    paint: str | None  # None for an open line.
    points: Array
    edged: bool = True

    @cached_property
    def area(self) -> shapely.Geometry:
        return shapely.Polygon(self.points).buffer(0) if self.paint else shapely.Polygon()


@dataclass(frozen=True, eq=False)
class Part:
    """Shapes that move together. Only a part with a joint can grow, shrink or go, and it turns unless it is rigid."""

    shapes: tuple[Shape, ...]
    joint: Array | None = None
    rigid: bool = False
    is_face: bool = False

    @cached_property
    def area(self) -> shapely.Geometry:
        return shapely.union_all([shapely.Polygon(), *(shape.area for shape in self.shapes)])

    def mapped(self, move: Callable[[Array], Array]) -> "Part":
        shapes = tuple(Shape(shape.paint, move(shape.points), shape.edged) for shape in self.shapes)
        return replace(self, shapes=shapes, joint=None if self.joint is None else move(self.joint))

    def posed(self, degrees: float, scale: float) -> "Part":
        matrix = turning(degrees) * scale
        return self.mapped(lambda points: (points - self.joint) @ matrix + self.joint)


Sketch = list[Part | Shape]  # From back to front.
Species = Callable[[Generator], Sketch]


def turning(degrees: float) -> Array:
    """Multiply rows of points by this to turn them clockwise on the page."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([(cos, sin), (-sin, cos)])


def joined(x: float, y: float, *shapes: Shape) -> Part:
    return Part(shapes, np.array([[x, y]], float))


def fitted(x: float, y: float, *shapes: Shape) -> Part:
    return Part(shapes, np.array([[x, y]], float), rigid=True)


def both(piece: Part | Shape) -> Sketch:
    """The piece, and its mirror image in the square's middle."""
    part = piece if isinstance(piece, Part) else Part((piece,))
    return [part, part.mapped(lambda points: points * (-1, 1) + (100, 0))]


def maybe(rng: Generator, *pieces: Part | Shape) -> Sketch:
    return list(pieces) if rng.random() < 0.5 else []


def poly(paint: str, points: str) -> Shape:
    return Shape(paint, _parsed(points))


def blob(paint: str, points: str) -> Shape:
    return Shape(paint, _curve(points, closed=True))


def stroke(points: str) -> Shape:
    return Shape(None, _curve(points, closed=False))


def egg(paint: str, x: float, y: float, rx: float, ry: float | None = None, tilt: float = 0) -> Shape:
    return Shape(paint, oval(0, 0, rx, ry)[: -1 : 1 + (rx < 9)] @ turning(tilt) + (x, y))


def slab(paint: str, left: float, top: float, right: float, bottom: float, radius: float = 1.5) -> Shape:
    return Shape(paint, rounded(left, top, right, bottom, radius)[::2])


def limb(paint: str, points: str, width: float, tip: float | None = None) -> Shape:
    """A curved sausage that tapers from `width` to `tip`."""
    spine = _curve(points, closed=False)
    along = np.gradient(spine, axis=0)
    along *= (np.linspace(width, tip or width, len(spine)) / 2 / np.linalg.norm(along, axis=1))[:, None]
    across, cap = along @ turning(90), oval(0, 0, 1, start=0, end=180)[8:-1:8]
    end, start = spine[-1] + cap @ (across[-1], along[-1]), spine[0] - cap @ (across[0], along[0])
    return Shape(paint, np.vstack([spine + across, end, (spine - across)[::-1], start]))


def spiky(paint: str, x: float, y: float, rx: float, ry: float, spikes: int, depth: float) -> Shape:
    angles = np.arange(2 * spikes) * np.pi / spikes
    radii = np.tile((1, 1 - depth), spikes)
    return Shape(paint, np.column_stack([x + rx * radii * np.sin(angles), y - ry * radii * np.cos(angles)]))


def puffy(paint: str, x: float, y: float, rx: float, ry: float, puffs: int) -> Shape:
    angles = np.arange(8 * puffs) * np.pi / (4 * puffs)
    radii = 1 - (1 - np.abs(np.sin(angles * puffs / 2))) * 1.5 / puffs
    return Shape(paint, np.column_stack([x + rx * radii * np.sin(angles), y - ry * radii * np.cos(angles)]))


def marked(body: Shape, *marks: Shape) -> Sketch:
    """The body, then each mark cut to fit it."""
    return [body, *(piece for mark in marks for piece in clipped(mark, body))]


def clipped(mark: Shape, body: Shape) -> list[Shape]:
    """The pieces of the mark that lie on the body, less any crumbs."""
    pieces = [piece for piece in shapely.get_parts(mark.area & body.area) if piece.area > _CRUMB]
    pieces.sort(key=lambda piece: np.round(piece.bounds, 3).tolist())  # GEOS promises no order.
    return [Shape(mark.paint, shapely.get_coordinates(piece.exterior)) for piece in pieces]


def striped(body: Shape, paint: str, count: int, upright: bool = True) -> Sketch:
    low, high = body.points.min(axis=0), body.points.max(axis=0)
    band = np.vstack([oval(0, 0.5, 0.05, 0.6, -90, 90)[::5], oval(0.5 / (count + 0.5), 0.5, 0.05, 0.6, 90, -90)[::5]])
    shifted = [band + np.array([(index + 0.42) / (count + 0.5), 0]) for index in range(count)]
    return marked(body, *(Shape(paint, low + (high - low) * each[:, :: 1 if upright else -1]) for each in shifted))


def spotted(rng: Generator, body: Shape, paint: str) -> Sketch:
    low, high = body.points.min(axis=0), body.points.max(axis=0)
    places = np.array([(0.16, 0.42), (0.36, 0.16), (0.42, 0.68), (0.62, 0.34), (0.78, 0.72)])
    spots = low + (high - low) * (places + rng.uniform(-0.04, 0.04, places.shape))
    radius = 0.115 * np.sqrt(np.prod(high - low))
    return marked(body, *(egg(paint, x, y, radius * rng.uniform(0.8, 1.1)) for x, y in spots))


def coat(rng: Generator, body: Shape, paint: str = "b") -> Sketch:
    """The body with stripes, spots or a pale belly."""
    (left, top), (right, bottom) = body.points.min(axis=0), body.points.max(axis=0)
    match pick(rng, ("stripes", "spots", "belly")):
        case "stripes":
            return striped(body, paint, int(rng.integers(2, 5)))
        case "spots":
            return spotted(rng, body, paint)
    return marked(body, egg("a+", (left + right) / 2, bottom, 0.4 * (right - left), 0.45 * (bottom - top)))


def face(rng: Generator, x: float, y: float, gap: float = 8, mouth: float | None = 11, radius: float = 6) -> Part:
    """Two eyes `gap` to either side of (x, y), and a smile `mouth` below them."""
    gaze, tall, shapes = rng.uniform(-0.1, 0.1, 2) * radius, rng.uniform(1, 1.2), []
    for eye in (x - gap, x + gap):
        across, down = gaze + np.array([eye, y])
        glint = egg("glint", across + 0.14 * radius, down - 0.16 * radius, 0.13 * radius)
        pupil = egg("ink", across, down, 0.5 * radius)
        shapes += [egg("white", eye, y, radius, radius * tall), *(replace(s, edged=False) for s in (pupil, glint))]
    if mouth:
        width = gap * rng.uniform(0.65, 1)
        smile = Shape(None, oval(x, y + mouth - 2, width, 5, 20, 160)[::4])
        shapes.append(pick(rng, (smile, Shape("pink", oval(x, y + mouth - 1, width, 6, 0, 180)[::4]))))
    return Part(tuple(shapes), is_face=True)


def _parsed(points: str) -> Array:
    return np.array([point.rstrip("!").split(",") for point in points.split()], float)


@cache
def _curve(points: str, closed: bool) -> Array:
    """A Catmull-Rom spline."""
    knots, smooth = _parsed(points), np.array([[not point.endswith("!")] for point in points.split()])
    following = np.roll(knots, -1, axis=0)
    slopes = (following - np.roll(knots, 1, axis=0)) / 2 if closed else np.gradient(knots, axis=0)
    chords = following - knots
    leaving = np.where(smooth, slopes, chords)
    arriving = np.where(np.roll(smooth, -1, axis=0), np.roll(slopes, -1, axis=0), chords)
    spans = _HERMITE @ np.stack([knots, following, leaving, arriving], axis=1)
    return np.vstack(spans) if closed else np.vstack([*spans[:-1], knots[-1:]])
