"""Points and shapes in pixels: x to the right, y down, from the picture's top left corner."""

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
    def centre(self) -> Point:
        return Point((self.left + self.right) / 2, (self.top + self.bottom) / 2)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)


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
