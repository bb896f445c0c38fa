"""Connected pieces of a mask, and the plane geometry that the select judge needs."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box

Window = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Patch:
    """A piece of a mask, cut to its bounding box. Points are (x, y) on the canvas."""

    left: int
    top: int
    mask: Mask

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
        return cv2.findNonZero(self.mask.view(np.uint8)).reshape(-1, 2) + np.array((self.left, self.top), np.int32)

    @property
    def area(self) -> int:
        return len(self.points)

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

    def erase(self, mask: Mask) -> None:
        mask[self.window] &= ~self.mask


def split(mask: Mask, smallest: int = 1, origin: tuple[int, int] = (0, 0), most: int | None = None) -> list[Patch]:
    """The connected pieces of at least `smallest` pixels, the widest first. `origin` is where the mask lies."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask[y : y + height, x : x + width].view(np.uint8))
    order = np.argsort(-stats[:, cv2.CC_STAT_WIDTH] * stats[:, cv2.CC_STAT_HEIGHT], kind="stable")
    order = order[(order > 0) & (stats[order, cv2.CC_STAT_AREA] >= smallest)][:most]
    return [
        Patch(origin[0] + x + left, origin[1] + y + top, labels[top : top + down, left : left + across] == label)
        for label, (left, top, across, down, _) in zip(order.tolist(), stats[order].tolist(), strict=True)
    ]


def window_round(points: Array, margin: float, shape: tuple[int, ...]) -> Window:
    box = box_of(points)
    left, top = int(max(box.left - margin, 0)), int(max(box.top - margin, 0))
    right, bottom = int(max(box.right + margin + 1, 0)), int(max(box.bottom + margin + 1, 0))
    return np.s_[top : min(bottom, shape[0]), left : min(right, shape[1])]


def convex(points: Array) -> Array:
    return cv2.convexHull(points.astype(np.float32)).reshape(-1, 2)


def area_of(polygon: Array) -> float:
    """Never zero, so that it can divide."""
    return max(cv2.contourArea(polygon), 1.0)


def centre_of(polygon: Array) -> Array:
    moments = cv2.moments(polygon)
    if moments["m00"] < 1:
        return np.asarray(polygon.mean(axis=0))
    return np.array((moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]))


def sides_of(polygon: Array) -> tuple[float, float]:
    """Short and long side of the smallest rectangle round it, at any angle."""
    short, long = sorted(cv2.minAreaRect(polygon)[1])
    return max(short, 1.0), max(long, 1.0)


def plumpness(polygon: Array) -> float:
    """The share of that rectangle that it fills: 0.5 for a triangle, 0.79 for an ellipse, 1 for a box."""
    short, long = sides_of(polygon)
    return area_of(polygon) / (short * long)


def overlap(first: Array, second: Array) -> float:
    """The area common to two convex polygons."""
    return max(float(cv2.intersectConvexConvex(first, second)[0]), 0.0)


def distance_to(polygon: Array, point: Array) -> float:
    """Negative inside."""
    return -cv2.pointPolygonTest(polygon, (float(point[0]), float(point[1])), True)


def box_of(points: Array) -> Box:
    across = np.ascontiguousarray(points.T)  # Reducing along rows is several times faster.
    return Box(*across.min(axis=1).tolist(), *across.max(axis=1).tolist())


def gap_between(first: Box, second: Box) -> float:
    across = max(first.left - second.right, second.left - first.right, 0)
    down = max(first.top - second.bottom, second.top - first.bottom, 0)
    return float((across * across + down * down) ** 0.5)
