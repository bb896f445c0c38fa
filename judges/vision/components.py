"""Masks and their connected components."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from babygen_eval.judges.vision.geometry import Window, convex, pixel_box, window_of
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box, enclosing


@dataclass(frozen=True, eq=False)
class Component:
    """A piece of a mask, cut to its bounding box. Points are (x, y) in that mask."""

    left: int
    top: int
    mask: Mask

    @classmethod
    def of(cls, mask: Mask) -> Self:
        """All of the mask as one, whether or not it hangs together."""
        box = pixel_box(mask)
        return cls(int(box.left), int(box.top), mask[window_of(box)].copy())

    @property
    def window(self) -> Window:
        height, width = self.mask.shape
        return np.s_[self.top : self.top + height, self.left : self.left + width]

    @cached_property
    def box(self) -> Box:
        return Box(self.left, self.top, self.left + self.mask.shape[1], self.top + self.mask.shape[0])

    @property
    def size(self) -> int:
        return int(max(self.mask.shape))

    @cached_property
    def points(self) -> Array:
        return points_of(self.mask) + np.array((self.left, self.top), np.int32)

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def contours(self) -> list[Array]:
        found, _ = cv2.findContours(
            self.mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(self.left, self.top)
        )
        return [contour.reshape(-1, 2) for contour in found]

    @cached_property
    def hull(self) -> Array:
        return convex(np.concatenate(self.contours))

    @cached_property
    def length(self) -> float:
        """Of the stroke that would draw it."""
        return max(sum(cv2.arcLength(contour, True) for contour in self.contours) / 2, 1)

    @property
    def width(self) -> float:
        """Of that stroke."""
        return self.area / self.length

    def share_in(self, region: Mask) -> float:
        return float(region[self.window][self.mask].mean())

    def mask_in(self, shape: tuple[int, ...]) -> Mask:
        """At its place in a mask of this shape."""
        whole = np.zeros(shape[:2], bool)
        whole[self.window] = self.mask
        return whole

    def erase(self, mask: Mask) -> None:
        mask[self.window] &= ~self.mask


def split(mask: Mask, smallest: int = 1, origin: tuple[int, int] = (0, 0), most: int | None = None) -> list[Component]:
    """The connected pieces of at least `smallest` pixels, the widest first. `origin` is where the mask lies."""
    if not (box := pixel_box(mask)).width:
        return []
    x, y = origin[0] + int(box.left), origin[1] + int(box.top)
    labels, xs, ys, numbers = labelled(mask[window_of(box)])
    areas = np.bincount(numbers)
    lefts, tops, rights, bottoms = extremes = np.full((4, len(areas)), -max(mask.shape))
    for extreme, values in zip(extremes, (-xs, -ys, xs + 1, ys + 1), strict=True):
        np.maximum.at(extreme, numbers, values)
    extremes[:2] *= -1
    order = np.argsort((lefts - rights) * (bottoms - tops), kind="stable")
    order = order[areas[order] >= max(smallest, 1)][:most]
    return [
        Component(x + left, y + top, labels[top:bottom, left:right] == label)
        for label, (left, top, right, bottom) in zip(order.tolist(), extremes.T[order].tolist(), strict=True)
    ]


def labelled(mask: Mask) -> tuple[Array, Array, Array, Array]:
    """A map of the components, numbered from 1; and the x, y and number of each pixel of the mask.

    Statistics of sparse ink are several times quicker from these than from OpenCV, which visits the paper too.
    """
    labels, places = cv2.connectedComponents(mask.view(np.uint8))[1], np.flatnonzero(mask)
    ys = places // mask.shape[1]
    return labels, places - ys * mask.shape[1], ys, labels.take(places).astype(np.intp)


def areas_of(mask: Mask) -> Array:
    """Of its components."""
    return np.bincount(labelled(mask)[3])[1:]


def merged(components: Sequence[Component]) -> Component:
    box = enclosing(each.box for each in components)
    left, top, mask = int(box.left), int(box.top), np.zeros((int(box.height), int(box.width)), bool)
    for each in components:
        mask[replace(each, left=each.left - left, top=each.top - top).window] |= each.mask
    return Component(left, top, mask)


def grown(mask: Mask, by: float) -> Mask:
    """The mask, `by` pixels larger each way: a dilation with a square."""
    return cv2.dilate(mask.view(np.uint8), np.ones((int(2 * by) | 1,) * 2, np.uint8)).view(bool)


def opened(mask: Mask, window: Array) -> Mask:
    """The parts of a mask that have room for the window."""
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, window).view(bool)


def tile_shares(mask: Mask, tiles: int) -> Array:
    """The share that a mask covers of each of its tiles, so many a side."""
    return cv2.resize(mask.astype(np.float32), (tiles, tiles), interpolation=cv2.INTER_AREA)


def points_of(mask: Mask) -> Array:
    """(n, 2) int32 x and y of a mask that is not empty."""
    return cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2)
