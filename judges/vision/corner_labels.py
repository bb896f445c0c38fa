"""Find the name or logo that a provider stamps in a corner of its output."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.geometry import pixel_box
from babygen_eval.judges.vision.ink import FAINT_CHANGE, WEAK_CHANGE
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import Box, enclosing

_CORNER = (0.3, 0.1)  # Shares of the output's longer side, across and down, within which the whole label lies.
_WORD = 2.5  # Width to height. A ring or a number in a corner is rounder.
_LETTERING = 0.2  # Edges for each pixel along a word. A stretch of line or a row of painted cells has fewer.
_COLOURED = 40  # Chroma, which no label adds.
_BLACK = 90  # Grey level of a pen that a grey label may touch.
_LETTER_GAP = np.ones((5, 13), np.uint8)


def corner_labels(aligned: Picture, puzzle: Picture, change: Array, page: Box) -> Mask | None:
    """Grey words and white logos that lie wholly in a corner of `page`, the output's place on the canvas."""
    across, down = np.array(_CORNER) * max(page.width, page.height)
    labels = np.zeros(change.shape, bool)
    for left, top in product((page.left, page.right - across), (page.top, page.bottom - down)):
        corner = Box(left, top, left + across, top + down)
        x, y, right, bottom = (max(round(side), 0) for side in corner.grown(_LETTER_GAP.shape[1]))
        part = np.s_[y:bottom, x:right]
        if (change[part] > WEAK_CHANGE).any():
            within = Box(*np.subtract(corner.grown(2), (x, y, x, y)))
            labels[part] |= _label(aligned[part], puzzle[part], change[part], within)
    return labels if labels.any() else None


def _label(aligned: Picture, puzzle: Picture, change: Array, corner: Box) -> Mask:
    (darkest, lightest), (printed_darkest, printed_lightest) = _extremes(aligned), _extremes(puzzle)
    grey = (change > FAINT_CHANGE) & (lightest - darkest < np.maximum(printed_lightest - printed_darkest, _COLOURED))
    pen = grown((change > WEAK_CHANGE) & (~grey | (lightest < _BLACK)), 1)
    label = np.zeros(change.shape, bool)
    for box, pixels in (*_clusters(grey), *_clusters(grey & ~pen)):
        if enclosing([box, corner]) == corner:
            middle = lightest[int(box.centre.y), int(box.left) : int(box.right)].astype(int)
            edges = np.count_nonzero(np.abs(np.diff(middle)) > FAINT_CHANGE)
            is_word = box.width > _WORD * box.height and edges > _LETTERING * box.width
            if is_word or (darkest[pixels] > printed_darkest[pixels]).all():
                label |= pixels
    return label


def _extremes(picture: Picture) -> tuple[Array, Array]:
    red, green, blue = cv2.split(picture)
    return cv2.min(cv2.min(red, green), blue), cv2.max(cv2.max(red, green), blue)


def _clusters(mask: Mask) -> Iterator[tuple[Box, Mask]]:
    count, labels = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), _LETTER_GAP))
    for label in range(1, count):
        pixels = mask & (labels == label)
        yield pixel_box(pixels), pixels
