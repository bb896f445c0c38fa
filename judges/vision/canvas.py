"""The frame in which judging happens, and the map from it to an output's pixels."""

from functools import lru_cache
from typing import Self, TypeVar

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict

from babygen_eval.tasks.io.pictures import Array, Mask, Picture, resize
from babygen_eval.tasks.keys.base import BaseKey
from babygen_eval.tasks.keys.geometry import Box, Shape, outline

WORKING_SIDE = 512  # Half of what generators return, which still resolves their thinnest pens.
MARGIN = 40  # Rings round an option at the edge leave the puzzle's frame.

AnyKey = TypeVar("AnyKey", bound=BaseKey)


class Canvas(BaseModel):
    """The puzzle scaled to `inner` (width, height), with a margin all round."""

    model_config = ConfigDict(frozen=True)

    inner: tuple[int, int]
    margin: int = MARGIN

    @classmethod
    def around(cls, puzzle: Picture) -> Self:
        height, width = puzzle.shape[:2]
        scale = WORKING_SIDE / max(width, height)
        return cls(inner=(max(round(width * scale), 16), max(round(height * scale), 16)))

    @property
    def shape(self) -> tuple[int, int]:
        """(height, width) of every array on this canvas."""
        return self.inner[1] + 2 * self.margin, self.inner[0] + 2 * self.margin

    @property
    def side(self) -> int:
        """The puzzle's longer side: the unit of thresholds that have no better one."""
        return max(self.inner)

    @property
    def frame(self) -> Box:
        return Box(self.margin, self.margin, self.margin + self.inner[0], self.margin + self.inner[1])

    @property
    def inside(self) -> tuple[slice, slice]:
        """Index of the puzzle's part of an array."""
        return slice(self.margin, self.margin + self.inner[1]), slice(self.margin, self.margin + self.inner[0])

    def place(self, key: AnyKey) -> AnyKey:
        """The key in canvas pixels."""
        return key.mapped((self.inner[0] / key.size[0], self.inner[1] / key.size[1]), (self.margin, self.margin))

    def lift(self, key: AnyKey) -> AnyKey:
        """Undo `place`: a key in canvas pixels, in those of its own `size`."""
        across, down = key.size[0] / self.inner[0], key.size[1] / self.inner[1]
        return key.mapped((across, down), (-self.margin * across, -self.margin * down))

    def padded(self, picture: Picture) -> Picture:
        """The picture stretched over the puzzle's frame, with its edges carried on into the margin."""
        margin = self.margin
        return cv2.copyMakeBorder(resize(picture, *self.inner), margin, margin, margin, margin, cv2.BORDER_REPLICATE)

    def fill(self, shape: Shape) -> Mask:
        mask = np.zeros(self.shape, np.uint8)
        cv2.fillPoly(mask, [outline(shape).round().astype(np.int32)], 1)
        return mask.view(bool)


class Transform(BaseModel):
    """Canvas to output pixels: add the smooth `bend`, then apply `affine`."""

    model_config = ConfigDict(frozen=True)

    affine: tuple[float, float, float, float, float, float]  # Two rows of three.
    bend: tuple[float, ...] = ()  # Cubic B-spline offsets, (2, n, n) flattened: x then y, over the canvas.

    @property
    def matrix(self) -> Array:
        return np.reshape(self.affine, (2, 3))

    @property
    def offsets(self) -> Array:
        knots = round((len(self.bend) / 2) ** 0.5)
        return np.reshape(self.bend, (2, knots, knots)) if knots else np.zeros((2, 4, 4))

    def grid(self, canvas: Canvas, box: Box | None = None, zoom: float = 1) -> Array:
        """(2, height, width): output x and y of each pixel of `box` (the whole canvas) enlarged by `zoom`."""
        height, width = canvas.shape
        box = box or Box(0, 0, width, height)
        knots = self.offsets.shape[1]
        rows = _axis_basis(box.top, box.height, zoom, height, knots)
        columns = _axis_basis(box.left, box.width, zoom, width, knots)
        # Splines reproduce straight lines, so the affine part can be applied to the knots alone.
        places = self.offsets.copy()
        places[0] += knot_places(width, knots)
        places[1] += knot_places(height, knots)[:, None]
        mapped = np.einsum("ij,jrc->irc", self.matrix[:, :2], places) + self.matrix[:, 2, None, None]
        result: Array = rows @ (mapped.astype(np.float32) @ columns.T)
        return result

    def covered(self, output: Picture) -> Box:
        """Where the output lies on the canvas, leaving the bend aside."""
        corners = outline(Box(0, 0, *output.shape[1::-1]))
        places = cv2.transform(corners[None], cv2.invertAffineTransform(self.matrix))[0]
        return Box(*places.min(axis=0).tolist(), *places.max(axis=0).tolist())

    def shrunk(self, factor: int) -> "Transform":
        """The transform into the output after it is shrunk by a whole `factor`."""
        matrix = self.matrix / factor
        matrix[:, 2] += (1 / factor - 1) / 2
        return Transform(affine=tuple(matrix.ravel()), bend=self.bend)

    def resample(self, output: Picture, canvas: Canvas, box: Box | None = None, zoom: float = 1) -> Picture:
        """The output as it lies on the canvas; white where it does not reach."""
        factor = max(int(abs(np.linalg.det(self.matrix[:, :2])) ** 0.5 / zoom + 0.25), 1)
        xs, ys = self.shrunk(factor).grid(canvas, box, zoom)
        if box is not None and factor > 1:  # Shrink only the part that is needed.
            left, top = (
                int(np.clip(each.min() - 1, 0, max(side // factor - 1, 0)))
                for each, side in zip((xs, ys), output.shape[1::-1], strict=True)
            )
            right, bottom = max(int(xs.max()), left) + 3, max(int(ys.max()), top) + 3
            output, xs, ys = output[top * factor : bottom * factor, left * factor : right * factor], xs - left, ys - top
        return _warp(shrink(output, factor), xs, ys)


def _warp(picture: Picture, xs: Array, ys: Array) -> Picture:
    """OpenCV remaps four channels in half the time of three."""
    padded = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
    warped = cv2.remap(padded, xs, ys, cv2.INTER_LINEAR, borderValue=(255, 255, 255, 255))
    return cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB)


def shrink(picture: Picture, factor: int) -> Picture:
    """Average blocks of `factor` pixels, dropping the remainder at the right and bottom."""
    if factor == 1:
        return picture
    height, width = max(picture.shape[0] // factor, 1), max(picture.shape[1] // factor, 1)
    return cv2.resize(picture[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)


def knot_places(extent: int, knots: int) -> Array:
    return (np.arange(knots) - 1) * extent / (knots - 3)


def spline_basis(places: Array, extent: int, knots: int) -> Array:
    """(len(places), knots) weights of a uniform cubic B-spline over 0..extent."""
    away = np.abs(np.clip(places, 0, extent)[:, None] - knot_places(extent, knots)) * ((knots - 3) / extent)
    outer, inner = np.maximum(2 - away, 0), np.maximum(1 - away, 0)
    weights: Array = ((outer * outer * outer - 4 * inner * inner * inner) / 6).astype(np.float32)
    return weights


def with_knots(offsets: Array, knots: int) -> Array:
    """The same (2, n * n) spline on a finer grid."""
    before, places = round(offsets.shape[1] ** 0.5), np.arange(4 * knots + 1)
    finer = np.linalg.lstsq(spline_basis(places, 4 * knots, knots), spline_basis(places, 4 * knots, before), None)[0]
    refined: Array = finer @ offsets.reshape(2, before, before) @ finer.T
    return refined.reshape(2, -1)


@lru_cache(maxsize=64)
def _axis_basis(start: float, length: float, zoom: float, extent: int, knots: int) -> Array:
    return spline_basis(start + (np.arange(max(round(length * zoom), 1)) + 0.5) / zoom - 0.5, extent, knots)
