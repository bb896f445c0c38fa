"""A worksheet to draw on: a titled, framed page."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture, resize
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.simulator.typeface import print_text, text_width

Colour = tuple[int, int, int]
T = TypeVar("T")

WHITE, INK, SHADOW = (255, 255, 255), (52, 56, 72), (84, 90, 108)
# No red: it is the pen that the prompts ask for.
PAINTS: dict[str, Colour] = {
    "blue": (52, 130, 226),
    "green": (66, 180, 84),
    "yellow": (252, 214, 48),
    "orange": (248, 142, 36),
    "purple": (146, 88, 204),
    "pink": (250, 160, 204),
}
PORTRAIT, LANDSCAPE, SQUARE = (720, 900), (900, 700), (800, 800)

_THEMES = ((38, 140, 150), (70, 110, 200), (130, 96, 190), (64, 146, 88), (200, 130, 30), (40, 120, 170))
_OVERSAMPLING = 2
_SHIFT = 3  # Fractional bits of the coordinates that OpenCV is given.


class Draft(NamedTuple):
    """What a family makes; the key has no fingerprint yet."""

    picture: Picture
    key: Key
    prompt: str


class Sheet:
    def __init__(self, rng: Generator, title: str, size: tuple[int, int] = PORTRAIT) -> None:
        width, height = self.size = size
        self.theme = pick(rng, _THEMES)
        self.body = Box(46, 112, width - 46, height - 46)  # What is left for the puzzle.
        self._canvas = np.empty((height * _OVERSAMPLING, width * _OVERSAMPLING, 3), np.uint8)
        cv2.rectangle(self._canvas, (0, 0), self._canvas.shape[1::-1], lighter(self.theme, 0.78), -1)
        self.card(Box(20, 20, width - 20, height - 20), WHITE, self.theme, 3, 24)
        self.text(title, Point(width / 2, 64), 32, self.theme, 700)

    def polygon(self, points: Array, fill: Colour | None, edge: Colour | None = None, width: float = 2) -> None:
        if fill:
            cv2.fillPoly(self._canvas, [_fixed(points)], fill, cv2.LINE_8, _SHIFT)
        if edge:
            self.line(np.vstack([points, points[:1]]), edge, width)

    def line(self, points: Array | Sequence[tuple[float, float]], colour: Colour = INK, width: float = 3) -> None:
        thickness = max(1, round(width * _OVERSAMPLING))
        cv2.polylines(self._canvas, [_fixed(np.asarray(points))], False, colour, thickness, cv2.LINE_AA, _SHIFT)

    def disc(self, centre: Point, radius: float, fill: Colour, edge: Colour | None = None) -> Box:
        self.polygon(oval(*centre, radius), fill, edge)
        return square(centre, 2 * radius)

    def card(
        self, box: Box, fill: Colour | None = WHITE, edge: Colour | None = INK, width: float = 2, radius: float = 12
    ) -> None:
        self.polygon(rounded(*box, radius), fill, edge, width)

    def text(self, text: str, centre: Point, size: float, colour: Colour = INK, weight: int = 500) -> None:
        pixels = round(size * _OVERSAMPLING)
        width = text_width(text, pixels, weight)
        origin = round(centre.x * _OVERSAMPLING - width / 2), round(centre.y * _OVERSAMPLING + 0.37 * pixels)
        print_text(self._canvas, text, origin, colour, pixels, weight)

    def badge(self, text: str, centre: Point) -> Box:
        box = self.disc(centre, 17, self.theme)
        self.text(text, centre, 21, WHITE, 700)
        return box

    def arrow(self, tail: Point, tip: Point) -> None:
        back = (np.array(tail) - tip) / math.dist(tail, tip) * 13
        across = back[::-1] * (0.65, -0.65)
        self.line(np.array([tail, tip + back]), self.theme, 5)
        self.polygon(np.array([tip, tip + back + across, tip + back - across]), self.theme)

    def picture(self) -> Picture:
        return resize(self._canvas, *self.size)


def pick(rng: Generator, items: Sequence[T]) -> T:
    return items[int(rng.integers(len(items)))]


def sample(rng: Generator, items: Sequence[T], count: int | None = None) -> list[T]:
    """`count` different items, or all of them, in random order."""
    return [items[index] for index in rng.permutation(len(items))[:count]]


def paints(rng: Generator, count: int) -> list[Colour]:
    return sample(rng, list(PAINTS.values()), count)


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


def _fixed(points: Array) -> Array:
    fixed: Array = np.round((points * _OVERSAMPLING - 0.5) * 2**_SHIFT).astype(np.int32)
    return fixed
