"""Small operations on boxes, colours and masks."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import Box

_MAX_PIECES = 60  # Of one mask, the largest first. A blank with more is junk, and need not be costly.


@dataclass(frozen=True, eq=False)
class Piece:
    """A connected component."""

    box: Box
    mask: Mask  # Of the shape of the mask that it came from.

    @property
    def extent(self) -> float:
        return max(self.box.width, self.box.height)

    def share_in(self, region: Mask) -> float:
        part = index(self.box)
        return float(region[part][self.mask[part]].mean())


def pieces_of(mask: Mask, slack: float = 0) -> list[Piece]:
    """Connected components, the largest first. Those within `slack` pixels of each other are one."""
    _, labels = cv2.connectedComponents((dilated(mask, slack / 2) if slack else mask).view(np.uint8))
    areas = np.bincount(labels[mask])[1:]
    masks = (mask & (labels == label + 1) for label in np.argsort(-areas, kind="stable")[:_MAX_PIECES].tolist())
    return [Piece(extent(each), each) for each in masks]


def joined(pieces: list[Piece]) -> Piece:
    return Piece(span(piece.box for piece in pieces), np.logical_or.reduce([piece.mask for piece in pieces]))


def span(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def extent(mask: Mask) -> Box:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Box(x, y, x + width, y + height)


def gap(one: Box, other: Box) -> float:
    return max(one.left - other.right, other.left - one.right, one.top - other.bottom, other.top - one.bottom, 0)


def widened(box: Box, across: float, down: float) -> Box:
    return Box(box.left - across, box.top - down, box.right + across, box.bottom + down)


def clipped(box: Box, shape: tuple[int, ...]) -> Box:
    """In whole pixels, within an array of this shape."""
    return Box(*(min(max(round(edge), 0), shape[1 - side % 2]) for side, edge in enumerate(box)))


def index(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = [max(round(edge), 0) for edge in box]
    return slice(top, bottom), slice(left, right)


def filled(box: Box, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape[:2], bool)
    mask[index(box)] = True
    return mask


def points(mask: Mask) -> Array:
    """(n, 2) int32 x and y of a mask that is not empty."""
    return cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2)


def hull(mask: Mask) -> Mask:
    inside = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(inside, cv2.convexHull(points(mask)), (1,))
    return inside.view(bool)


def stroke_width(mask: Mask) -> float:
    """Area over half the outline, in pixels."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return 2 * int(np.count_nonzero(mask)) / max(sum(cv2.arcLength(contour, True) + 3 for contour in contours), 1)


def dilated(mask: Mask, radius: float) -> Mask:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) <= radius


def eroded(mask: Mask, radius: float) -> Mask:
    return ~dilated(~mask, radius)


def closed(mask: Mask, radius: float) -> Mask:
    return mask | eroded(dilated(mask, radius), radius)


def thicker_than(mask: Mask, width: float) -> Mask:
    return mask & dilated(eroded(mask, width / 2), width / 2 + 1)


def median_colour(colours: Array) -> Array:
    flat = colours.reshape(-1, 3)
    sample = np.sort(flat[:: len(flat) // 256 + 1], axis=0)
    median: Array = sample[len(sample) // 2]
    return median


def distance(picture: Picture, colour: Array) -> Array:
    """The largest difference in any channel, uint8."""
    red, green, blue = cv2.split(cv2.absdiff(picture, np.array([*colour, 0], float)))
    return cv2.max(cv2.max(red, green), blue)
