"""Boxes on arrays, and convex polygons. Points and polygons are (n, 2) arrays of x and y."""

from collections.abc import Sequence

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box

Window = tuple[slice, slice]  # Rows and columns.


def box_of(points: Array) -> Box:
    """The smallest box that holds the points."""
    (left, top), (right, bottom) = points.argmin(axis=0).tolist(), points.argmax(axis=0).tolist()  # Quicker than min.
    return Box(points.item(left, 0), points.item(top, 1), points.item(right, 0), points.item(bottom, 1))


def pixel_box(pixels: Array) -> Box:
    """The box that covers whole pixels, given as a mask or as points. An empty mask gives an empty box."""
    x, y, width, height = cv2.boundingRect(pixels.view(np.uint8) if pixels.dtype == bool else pixels)
    return Box(x, y, x + width, y + height)


def clipped(box: Box, shape: tuple[int, ...]) -> Box:
    """In whole pixels, within an array of this shape."""
    return Box(*(min(max(round(edge), 0), shape[1 - side % 2]) for side, edge in enumerate(box)))


def window_of(box: Box) -> Window:
    left, top, right, bottom = [max(round(edge), 0) for edge in box]
    return slice(top, bottom), slice(left, right)


def window_around(points: Array, margin: float = 0) -> Window:
    """The pixels that the points lie on, and a margin."""
    left, top, right, bottom = box_of(points).grown(margin)
    return window_of(Box(int(left), int(top), int(right + 1), int(bottom + 1)))


def convex(points: Array) -> Array:
    return cv2.convexHull(points.astype(np.float32, copy=False)).reshape(-1, 2)


def area_of(polygon: Array) -> float:
    """Never zero, so that it can divide."""
    return max(cv2.contourArea(polygon), 1.0)


def centre_of(polygon: Array) -> Array:
    moments = cv2.moments(polygon)
    if moments["m00"] < 1:
        return np.asarray(polygon.mean(axis=0))
    return np.array((moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]))


def half_length(corners: Array) -> Array:
    """From the middle of a rectangle to the middle of a short side."""
    return np.asarray(max(corners[1] - corners[0], corners[2] - corners[1], key=lambda side: float(side @ side)) / 2)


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


def distance_to(polygon: Array, point: Array | Sequence[float]) -> float:
    """Negative inside."""
    return -cv2.pointPolygonTest(polygon, (float(point[0]), float(point[1])), True)
