"""Is one printed thing still there, under whatever has been drawn on it?"""

import cv2
import numpy as np

from babygen_eval.judges.vision.colour import difference_from, largest_channel
from babygen_eval.judges.vision.components import grown, opened
from babygen_eval.judges.vision.ink import FAINT_CHANGE, STRONG_CHANGE, WEAK_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Mask, Picture
from babygen_eval.tasks.keys.geometry import Shape, bounds, outline

_SURROUND = 3  # Pixels round a thing that show the ground it stands on.
_LOOSELY = np.ones((5, 5), np.uint8)  # Print may be redrawn this loosely and still be itself. Also a pen's width.
_FADED = 0.6  # Share of its contrast that print must lose to be missing; blur takes less.
_MOST_ALTERED = 0.15  # Share of the thing's print,
_RETOUCHED = (20, 40)  # and pixels besides, from a dot to a glyph that is set in another typeface.
_MOST_MOVED = 6  # Pixels; the nearest neighbour in a grid is further.
_SAME_THING = 0.85  # Correlation with the print that a move or a translucent mark leaves.


def is_gone(seen: Observation, shape: Shape) -> bool:
    """Whether much of the thing is erased, or has become something that one pen's mark does not explain."""
    left, top, right, bottom = (max(round(side), 0) for side in bounds(shape).grown(_SURROUND))
    part = np.s_[top : bottom + 1, left : right + 1]
    printed, shown = seen.puzzle[part], seen.aligned[part]
    if not printed.size:
        return False
    corners = (outline(shape) - (left, top)).round().astype(np.int32)
    within = (cv2.fillPoly(np.zeros(printed.shape[:2], np.uint8), [corners], 1) > 0) & seen.visible[part]
    ink = seen.ink[part] & within
    # Erasing a thin line leaves no ink, so the print is also looked for in the output.
    lacking = largest_channel(
        cv2.max(cv2.subtract(cv2.erode(shown, _LOOSELY), printed), cv2.subtract(printed, cv2.dilate(shown, _LOOSELY)))
    )
    if np.count_nonzero(ink | (within & (lacking > FAINT_CHANGE))) <= _RETOUCHED[0]:
        return False

    ground = np.median(np.concatenate([printed[0], printed[-1], printed[:, 0], printed[:, -1]]), axis=0)
    contrast = difference_from(printed, ground)
    thing = within & (contrast > np.clip(contrast.max() / 2, FAINT_CHANGE, WEAK_CHANGE))
    altered = ink | (thing & (lacking > np.minimum(_FADED * contrast, 2 * STRONG_CHANGE)))
    drawn = ink & (difference_from(shown, ground) > WEAK_CHANGE)
    # Two pens that run together, as an outline does with its stroke or its fill, are each still thin.
    strokes = grown(np.logical_or.reduce([_thin(drawn), *(_thin(drawn & pen.mask[part]) for pen in seen.pens[:2])]), 1)
    retouched = np.clip(np.count_nonzero(thing) / 3, *_RETOUCHED)
    for mark in (strokes, *(strokes | grown(drawn & pen.mask[part], 1) for pen in seen.pens)):
        if np.count_nonzero(altered & ~mark) <= _MOST_ALTERED * np.count_nonzero(thing & ~mark) + retouched:
            return False
    return _best_correlation(seen.puzzle, shown, within & ~strokes, (left, top)) < _SAME_THING


def _thin(mask: Mask) -> Mask:
    return np.asarray(mask & ~opened(mask, _LOOSELY))


def _best_correlation(puzzle: Picture, shown: Picture, where: Mask, corner: tuple[int, int]) -> float:
    """Of a part of the output with the puzzle, over small shifts from its place."""
    (left, top), (height, width) = corner, where.shape
    near = puzzle[
        max(top - _MOST_MOVED, 0) : top + height + _MOST_MOVED, max(left - _MOST_MOVED, 0) : left + width + _MOST_MOVED
    ]
    ours, theirs = (cv2.GaussianBlur(each, (3, 3), 0) for each in (near, shown))
    scores = cv2.matchTemplate(ours, theirs, cv2.TM_CCOEFF_NORMED, mask=where.view(np.uint8))
    return float(scores[np.abs(scores) <= 1.001].max(initial=0))  # A blank part gives no number, or a wild one.
