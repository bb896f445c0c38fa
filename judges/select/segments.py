"""Cut a puzzle's print into separate things, without knowing what they show."""

import cv2
import numpy as np

from babygen_eval.judges.select.patches import Patch, box_of, gap_between, split
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Mask
from babygen_eval.tasks.keys.geometry import Box

FRAME = 1.6  # A segment this many times the size of a figure is a card, frame or grid round it.
_LIKE_AREA = 2.5  # Ratio of areas up to which two things may be options of one puzzle.
_EDGE = 45  # Colour levels between neighbouring pixels. Pale cards and JPEG noise stay below it.
_SPECK = 16  # Pixels of edge.
_ALIKE = 1.2  # The options of a puzzle are about one size: parts join up to this multiple of it.


def find_edges(sheet: Sheet) -> Mask:
    contrast = cv2.morphologyEx(sheet.picture, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    red, green, blue = cv2.split(contrast)
    edges = np.zeros(sheet.canvas.shape, bool)
    edges[sheet.canvas.inside] = cv2.max(red, cv2.max(green, blue))[sheet.canvas.inside] > _EDGE
    return edges


def find_segments(edges: Mask) -> list[Patch]:
    return split(edges, _SPECK)


def joined(boxes: list[Box]) -> Box:
    return box_of(np.reshape(boxes, (-1, 2)))


def gather(boxes: list[Box], like: Box, widest_gap: float) -> list[Box]:
    """Join neighbouring boxes, the closest first, for as long as they stay about the size of `like`."""
    if not boxes:
        return []
    corners = np.array(boxes)
    gaps = np.hypot(*np.maximum(corners[:, None, :2] - corners[:, 2:], corners[:, :2] - corners[:, None, 2:]).clip(0).T)
    firsts, seconds = np.nonzero(np.triu(gaps < widest_gap, 1))
    order = np.argsort(gaps[firsts, seconds], kind="stable")
    leaders, groups = list(range(len(boxes))), dict(enumerate(boxes))

    def leader(index: int) -> int:
        while leaders[index] != index:
            index = leaders[index]
        return index

    for pair in zip(firsts[order].tolist(), seconds[order].tolist(), strict=True):
        first, second = map(leader, pair)
        if first != second:
            a, b = groups[first], groups[second]
            both = Box(min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom))
            fits = both.width <= _ALIKE * like.width + 2 and both.height <= _ALIKE * like.height + 2
            if fits or both in (a, b):
                leaders[second], groups[first] = first, both
                del groups[second]
    return list(groups.values())


def within(box: Box, reach: float, others: list[Box]) -> list[Box]:
    """The others no further than `reach`, the nearest first."""
    return sorted((each for each in others if gap_between(box, each) <= reach), key=lambda each: gap_between(box, each))


def is_like(box: Box, other: Box) -> bool:
    return 1 / _LIKE_AREA < box_area(box) / box_area(other) < _LIKE_AREA and box_size(box) < FRAME * box_size(other)


def share_in(box: Box, other: Box) -> float:
    across = min(box.right, other.right) - max(box.left, other.left)
    down = min(box.bottom, other.bottom) - max(box.top, other.top)
    return max(across, 0) * max(down, 0) / box_area(box)


def box_area(box: Box) -> float:
    return max(box.width * box.height, 1)


def box_size(box: Box) -> float:
    return max(box.width, box.height)
