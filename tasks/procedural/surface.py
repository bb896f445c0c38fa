"""A surface to draw puzzles on, and the small helpers that every family needs."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture, resize
from babygen_eval.tasks.keys.geometry import Box, Point

Colour = tuple[int, int, int]
T = TypeVar("T")

WHITE, INK = (255, 255, 255), (52, 56, 72)
OVERSAMPLING = 2
SHIFT = 3  # Fractional bits of the coordinates that OpenCV is given.


class Surface:
    """Coordinates are pixels of the finished picture; `canvas` is `OVERSAMPLING` times as fine."""

    def __init__(self, size: tuple[int, int], ground: Colour) -> None:
        width, height = self.size = size
        self.canvas = np.empty((height * OVERSAMPLING, width * OVERSAMPLING, 3), np.uint8)
        cv2.rectangle(self.canvas, (0, 0), self.canvas.shape[1::-1], ground, -1)

    def polygon(self, points: Array, fill: Colour | None, edge: Colour | None = None, width: float = 2) -> None:
        if fill:
            cv2.fillPoly(self.canvas, [fixed_point(points)], fill, cv2.LINE_8, SHIFT)
        if edge:
            self.line(np.vstack([points, points[:1]]), edge, width)

    def line(self, points: Array | Sequence[tuple[float, float]], colour: Colour = INK, width: float = 3) -> None:
        thickness = max(1, round(width * OVERSAMPLING))
        cv2.polylines(self.canvas, [fixed_point(np.asarray(points))], False, colour, thickness, cv2.LINE_AA, SHIFT)

    def disc(self, centre: Point, radius: float, fill: Colour, edge: Colour | None = None) -> Box:
        self.polygon(oval(*centre, radius), fill, edge)
        return square(centre, 2 * radius)

    def card(
        self, box: Box, fill: Colour | None = WHITE, edge: Colour | None = INK, width: float = 2, radius: float = 12
    ) -> None:
        self.polygon(rounded(*box, radius), fill, edge, width)

    def picture(self) -> Picture:
        return resize(self.canvas, *self.size)


def pick(rng: Generator, items: Sequence[T]) -> T:
    return items[int(rng.integers(len(items)))]


def sample(rng: Generator, items: Sequence[T], count: int | None = None) -> list[T]:
    """`count` different items, or all of them, in random order."""
    return [items[index] for index in rng.permutation(len(items))[:count]]


def lighter(colour: Colour, share: float) -> Colour:
    red, green, blue = (round(channel + (255 - channel) * share) for channel in colour)
    return red, green, blue


def hex_colour(colour: Sequence[int]) -> str:
    return "#" + bytes(colour).hex()


def square(centre: Point, side: float) -> Box:
    return Box(*centre, *centre).grown(side / 2)


def cells(box: Box, rows: int, columns: int) -> list[Box]:
    """The box cut into equal cells, in reading order."""
    xs = np.linspace(box.left, box.right, columns + 1).tolist()
    ys = np.linspace(box.top, box.bottom, rows + 1).tolist()
    return [Box(xs[c], ys[r], xs[c + 1], ys[r + 1]) for r in range(rows) for c in range(columns)]


def oval(x: float, y: float, rx: float, ry: float | None = None, start: float = 0, end: float = 360) -> Array:
    angles = np.radians(np.linspace(start, end, 41))
    return np.column_stack([x + rx * np.cos(angles), y + (ry or rx) * np.sin(angles)])


def rounded(left: float, top: float, right: float, bottom: float, radius: float) -> Array:
    left, top, right, bottom = left + radius, top + radius, right - radius, bottom - radius
    corners = ((right, bottom), (left, bottom), (left, top), (right, top))
    return np.vstack([oval(x, y, radius, start=90 * n, end=90 * n + 90)[::5] for n, (x, y) in enumerate(corners)])


def fixed_point(points: Array) -> Array:
    """On the canvas, as OpenCV takes them with `SHIFT`."""
    fixed: Array = np.round((points * OVERSAMPLING - 0.5) * 2**SHIFT).astype(np.int32)
    return fixed
