"""A piece of ink as probes know it: by its nearest and furthest pixel in each direction from its middle."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from babygen_eval.judges.select.probes import ROW, Measures
from babygen_eval.judges.vision.geometry import area_of, box_of, convex, sides_of
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box

SPECK = 20  # Pixels. The reader takes nothing smaller for a mark.


@dataclass(frozen=True, eq=False)
class Profile:
    points: Array  # (2 n, 2) float32: the furthest pixels, then the nearest, for the n directions that have any ink.
    area: float
    length: float  # Of the stroke that would draw it.
    colours: list[float]  # As in `Measures`, so that those of several pieces add up.
    is_cut: bool  # Whether it is one option's share of a larger piece.

    @property
    def directions(self) -> int:
        return len(self.points) // 2

    @property
    def outer(self) -> Array:
        return self.points[: self.directions]

    @property
    def inner(self) -> Array:
        return self.points[self.directions :]

    @cached_property
    def hull(self) -> Array:
        return convex(self.points)

    @cached_property
    def sides(self) -> tuple[float, float]:
        return sides_of(self.hull)

    @cached_property
    def solidity(self) -> float:
        """The share of its hull that it fills. The hull runs through the middles of pixels, half a pixel short."""
        return self.area / (area_of(self.hull) + cv2.arcLength(self.hull, True) / 2)

    @cached_property
    def box(self) -> Box:
        return box_of(self.points).grown(0.5)

    @property
    def size(self) -> float:
        return self.box.size

    @property
    def width(self) -> float:
        """Of that stroke."""
        return self.area / self.length


def profiles_of(measures: Measures) -> list[Profile]:
    count, cuts = np.count_nonzero(measures.pixels[:-1].any(axis=1)), int(measures.cuts)
    pixels = np.concatenate((measures.outer[:count], measures.inner[:count]), axis=1)
    points = np.empty((*pixels.shape, 2), np.float32)
    np.divmod(pixels, ROW, points[..., 1], points[..., 0])
    found = np.concatenate((measures.outer[:count] >= 0,) * 2, axis=1)
    rows = zip(measures.pixels[:count].tolist(), measures.colours[:count].tolist(), strict=True)
    # A stroke that turns through all directions bares 4 / pi upper and left sides for each pixel of its length.
    return [
        Profile(points[at][found[at]], none + one + two, max((one + 2 * two) * math.pi / 4, 1), colours, at < cuts)
        for at, ((none, one, two), colours) in enumerate(rows)
    ]
