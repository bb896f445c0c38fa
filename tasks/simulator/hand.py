"""The hand that draws: its pen, and the choices of style that it makes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture
from babygen_eval.tasks.simulator.curves import resample, wobble
from babygen_eval.tasks.simulator.nibs import NIBS, Nib, lay_ink

Colour = tuple[int, int, int]
T = TypeVar("T")

RED, BLACK = (230, 20, 25), (15, 15, 20)
INKS = (RED, (20, 70, 230), BLACK, (0, 150, 50), (220, 0, 200), (255, 110, 0), (120, 30, 190), (0, 190, 215))
_CONTRAST = 90  # A pen is plain to see this far from the page in two channels, or in one and...
_LIGHTNESS_CONTRAST = 35  # ...this much lighter or darker, which magenta on red is not.
_MOSTLY = 0.93  # A steady hand's pen has to show on this share of what it covers and runs beside.
_PARTLY = 0.65  # Any other keeps its pen until a person too would lose the line.
_BESIDE = 0.012  # Of the page: print this near a stroke, in the pen's colour, would be mistaken for it.
_THINNEST = 0.002  # Of the page: two pixels in an output of the usual size.
_SHIFT = 4  # Fractional bits of the coordinates that OpenCV is given.


@dataclass(frozen=True)
class Pen:
    colour: Colour = RED
    width: float = 0.006  # A share of the picture's longer side. Small figures and narrow ways thin it.
    nib: Nib = "plain"


class Stroke(NamedTuple):
    points: Array
    widest: float = np.inf  # In pixels: any wider and it would blot what it marks.
    filled: bool = False
    thinnest: float = 0


@dataclass(frozen=True)
class Hand:
    """Without `rng`, a steady hand that always makes the plainest choice."""

    rng: Generator | None = None
    pen: Pen | None = None

    def between(self, low: float, high: float, plain: float) -> float:
        return self.rng.uniform(low, high) if self.rng else plain

    def sometimes(self, share: float) -> bool:
        return self.rng is not None and self.rng.random() < share

    def choose(self, items: Sequence[T]) -> T:
        """Any of the items; the first is the plain one."""
        return items[int(self.rng.integers(len(items))) if self.rng else 0]

    def shake(self, curve: Array, most: float, wavelength: float) -> Array:
        return wobble(curve, self.rng, self.rng.uniform(0, most), wavelength) if self.rng else curve

    def colour_on(self, covered: Array, usual: Colour = RED, insist: bool = False) -> Colour:
        """The given pen's colour, else one that shows well enough on the (n, 3) pixels that it will cover.

        `usual` is tried first half of the time, and with `insist` always.
        """
        if self.pen:
            return self.pen.colour
        inks = [usual, *INKS]
        if self.rng and not insist and self.sometimes(0.5):
            inks = list(shuffled(self.rng, INKS))
        difference = covered[None].astype(int) - np.array(inks)[:, None]
        lightness = np.abs(difference @ (0.3, 0.59, 0.11)) > _LIGHTNESS_CONTRAST
        visible = ((np.abs(difference) > _CONTRAST).sum(axis=2) + lightness >= 2).mean(axis=1)
        return inks[int(np.argmax(visible >= min(_PARTLY if self.rng else _MOSTLY, visible.max())))]

    def draw(
        self,
        puzzle: Picture,
        strokes: Sequence[Stroke],
        usual: Colour = RED,
        insist: bool = False,
        writing: Sequence[Stroke] = (),
    ) -> Picture:
        """The pen is chosen to show under the `strokes`; `writing` goes on bare paper, where any would."""
        side = max(puzzle.shape[:2])
        width = side * (self.pen.width if self.pen else self.between(0.0025, 0.013, Pen.width))
        # With less weight under the stroke, `_PARTLY` would allow a pen that a traced line hides all the way.
        colour = self.colour_on(_covered(puzzle, strokes, 4 if self.rng else 2), usual, insist)
        nib = self.pen.nib if self.pen else self.choose(NIBS)
        page = puzzle.copy() if nib == "plain" else np.zeros(puzzle.shape[:2], np.uint8)
        value = colour if nib == "plain" else (255,)
        for stroke in (*strokes, *writing):
            thickness = max(min(width, stroke.widest), stroke.thinnest, _THINNEST * side, 2)
            if stroke.filled:
                cv2.fillPoly(page, [_fixed_point(stroke.points)], value, cv2.LINE_AA, _SHIFT)
                continue
            for points, pressure in (
                self._pressed(stroke.points, thickness) if nib == "brush" else [(stroke.points, 1.0)]
            ):
                pressed = max(round(thickness * pressure), 2)
                cv2.polylines(page, [_fixed_point(points)], False, value, pressed, cv2.LINE_AA, _SHIFT)
        return page if nib == "plain" else lay_ink(puzzle, page, colour, nib, self.rng or np.random.default_rng(0))

    def _pressed(self, curve: Array, thickness: float) -> list[tuple[Array, float]]:
        """Short pieces of a brush stroke, each with its share of the full width."""
        points, phase = resample(curve, thickness), self.between(0, 2 * np.pi, 0)
        return [(points[at : at + 2], 0.7 + 0.3 * np.sin(phase + at / 8)) for at in range(len(points) - 1)]


def _fixed_point(points: Array) -> Array:
    return np.asarray(np.round(points * 2**_SHIFT), np.int32)


def shuffled(rng: Generator, items: Sequence[T]) -> Iterator[T]:
    return (items[index] for index in rng.permutation(len(items)))


def _covered(puzzle: Picture, strokes: Sequence[Stroke], weight: int) -> Array:
    """The print under each point, `weight` times, and at four places beside it."""
    height, width = puzzle.shape[:2]
    points = np.vstack([resample(stroke.points, max(height, width) / 300) for stroke in strokes])
    beside = np.array([*[(0, 0)] * weight, (1, 1), (1, -1), (-1, 1), (-1, -1)]) * _BESIDE * max(height, width)
    columns, rows = (points[:: len(points) // 400 + 1, None] + beside).reshape(-1, 2).round().astype(int).T
    covered: Array = puzzle[rows.clip(0, height - 1), columns.clip(0, width - 1)]
    return covered
