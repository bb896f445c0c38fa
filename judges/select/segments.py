"""Cut a puzzle's print into separate things, without knowing what they show."""

import numpy as np

from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.components import Component, split
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Mask
from babygen_eval.tasks.keys.geometry import Box, enclosing

FRAME = 1.6  # A segment this many times the size of a figure is a card, frame or grid round it.
_LIKE_AREA = 2.5  # Ratio of areas up to which two things may be options of one puzzle.
_EDGE = 45  # Colour levels between neighbouring pixels. Pale cards and JPEG noise stay below it.
_SPECK = 16  # Pixels of edge.
_ALIKE = 1.2  # The options of a puzzle are about one size: parts join up to this multiple of it.


def find_edges(sheet: Sheet) -> Mask:
    edges = np.zeros(sheet.canvas.shape, bool)
    edges[sheet.canvas.inside] = gradient(sheet.picture, 2)[sheet.canvas.inside] > _EDGE
    return edges


def find_segments(edges: Mask) -> list[Component]:
    return split(edges, _SPECK)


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
            both = enclosing((a, b))
            fits = both.width <= _ALIKE * like.width + 2 and both.height <= _ALIKE * like.height + 2
            if fits or both in (a, b):
                leaders[second], groups[first] = first, both
                del groups[second]
    return list(groups.values())


def within(box: Box, reach: float, others: list[Box]) -> list[Box]:
    """The others no further than `reach`, the nearest first."""
    return sorted((each for each in others if box.gap(each) <= reach), key=lambda each: box.gap(each))


def is_like(box: Box, other: Box) -> bool:
    return 1 / _LIKE_AREA < box.area / other.area < _LIKE_AREA and box.size < FRAME * other.size
