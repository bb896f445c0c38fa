"""Points and shapes in pixels: x to the right, y down, from the picture's top left corner."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from babygen_eval.tasks.io.pictures import Array


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> float:
        """The longer side."""
        return max(self.width, self.height)

    @property
    def area(self) -> float:
        """Never zero, so that it can divide."""
        return max(self.width * self.height, 1)

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) / 2, (self.top + self.bottom) / 2)

    def grown(self, by: float, down: float | None = None) -> "Box":
        """On every side; or by one amount to the left and right, and by `down` above and below."""
        down = by if down is None else down
        return Box(self.left - by, self.top - down, self.right + by, self.bottom + down)

    def contains(self, point: Point) -> bool:
        return self.left <= point.x <= self.right and self.top <= point.y <= self.bottom

    def gap(self, other: "Box") -> float:
        """The shortest distance between the two: 0 if they meet."""
        across = max(self.left - other.right, other.left - self.right, 0)
        return math.hypot(across, max(self.top - other.bottom, other.top - self.bottom, 0))

    def share_in(self, other: "Box") -> float:
        """How much of this box lies in the other."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) * max(down, 0) / self.area


def enclosing(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


Polyline = tuple[Point, ...]
Shape = Box | Polyline  # A polyline here is a closed polygon.


def outline(shape: Shape) -> Array:
    """The shape's corners, (n, 2) float32."""
    if isinstance(shape, Box):
        left, top, right, bottom = shape
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)
    return np.array(shape, np.float32).reshape(-1, 2)


def bounds(shape: Shape) -> Box:
    if isinstance(shape, Box):
        return shape
    xs, ys = zip(*shape, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def polyline(points: Array) -> Polyline:
    """An (n, 2) array as points, to a tenth of a pixel."""
    return tuple(map(Point._make, np.reshape(points, (-1, 2)).astype(float).round(1).tolist()))


class Geometric(BaseModel):
    """A frozen record whose points, boxes and lengths can all be carried into another frame."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    LENGTHS: ClassVar[tuple[str, ...]] = ()  # The fields that are distances in pixels.

    def mapped(self, scale: tuple[float, float], offset: tuple[float, float] = (0, 0)) -> Self:
        """A copy with every coordinate multiplied by `scale`, then moved by `offset`."""

        def carry(value: Any) -> Any:
            match value:
                case Point(x, y):
                    return Point(x * scale[0] + offset[0], y * scale[1] + offset[1])
                case Box(left, top, right, bottom):
                    return Box(*carry(Point(left, top)), *carry(Point(right, bottom)))
                case Geometric():
                    return value.mapped(scale, offset)
                case tuple():
                    return tuple(carry(each) for each in value)
                case dict():
                    return {name: carry(each) for name, each in value.items()}
            return value

        fields = {name: carry(getattr(self, name)) for name in type(self).model_fields}
        for name in self.LENGTHS:
            if fields[name] is not None:
                fields[name] *= (scale[0] + scale[1]) / 2
        return self.model_copy(update=fields)
