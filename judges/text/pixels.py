"""Morphology with a round brush, as a pen is round."""

import cv2
import numpy as np

from babygen_eval.judges.vision.components import Component, points_of
from babygen_eval.judges.vision.geometry import window_of
from babygen_eval.tasks.io.pictures import Mask
from babygen_eval.tasks.keys.geometry import Box

_MAX_PIECES = 32  # Of one mask, the largest first. A blank with more is junk, and need not be costly.


def pieces_of(mask: Mask, slack: float = 0) -> list[Component]:
    """Connected components, the largest first. Those within `slack` pixels of each other are one."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((dilated(mask, slack / 2) if slack else mask).view(np.uint8))
    pieces = []
    for label in (np.argsort(-np.bincount(labels[mask])[1:], kind="stable")[:_MAX_PIECES] + 1).tolist():
        left, top, width, height, _ = stats[label].tolist()
        window = np.s_[top : top + height, left : left + width]
        piece = Component.of(mask[window] & (labels[window] == label))
        pieces.append(Component(left + piece.left, top + piece.top, piece.mask))
    return pieces


def filled(box: Box, shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape[:2], bool)
    mask[window_of(box)] = True
    return mask


def hull(mask: Mask) -> Mask:
    inside = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(inside, cv2.convexHull(points_of(mask)), (1,))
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
