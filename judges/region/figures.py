"""Find figures: drawings on bare paper, whose place and size no printed outline fixes."""

import cv2
import numpy as np

from babygen_eval.judges.region.colours import PAINTED, difference
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.pictures import Array, Mask, Picture

SOLID = np.ones((7, 7), np.uint8)  # Paint fills this window; lines and lettering do not.
_PLACEHOLDER = 11  # A median this wide takes a question mark, or a dashed outline, off the page.
_OWN = 0.25  # Of a part of a figure. With less that is solid or clear of the print, it is redrawn print.
_SPECK = 0.03  # Of a figure's largest part.


def find_drawing(box: Box, seen: Observation) -> tuple[tuple[slice, slice], Array, Picture]:
    """The window of a box, its drawn parts numbered from 1, and the paper without its thin print."""
    left, top, right, bottom = (max(round(edge), 0) for edge in box)
    part = np.s_[top:bottom, left:right]
    printed, shown = seen.puzzle[part], seen.aligned[part]
    paper = cv2.medianBlur(printed, _PLACEHOLDER)
    drawn = (cv2.min(difference(shown, printed), difference(shown, paper)) > PAINTED) & seen.visible[part]
    drawn &= seen.ink[part] | (cv2.morphologyEx(drawn.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0)
    near_print = cv2.dilate(difference(printed, paper), SOLID) > PAINTED
    own = cv2.morphologyEx(drawn.view(np.uint8), cv2.MORPH_OPEN, SOLID).view(bool) | (seen.ink[part] & ~near_print)
    count, parts = cv2.connectedComponents(drawn.view(np.uint8))
    kept = np.bincount(parts[own], minlength=count) >= _OWN * np.bincount(parts.ravel())
    return part, parts * kept[parts], paper


def read_figure(room: Box, seen: Observation) -> tuple[Box, Picture, Mask]:
    """The box of all that is drawn in a room, its picture on bare paper, and which pixels of that are drawn."""
    (rows, columns), parts, paper = find_drawing(room.grown(max(room.width, room.height) / 4), seen)
    within = np.ascontiguousarray(seen.canvas.fill(room)[rows, columns])
    sizes = np.bincount(parts[within], minlength=parts.max() + 1)
    sizes[0] = 0
    drawn = (sizes > _SPECK * sizes.max())[parts]
    x, y, width, height = cv2.boundingRect((drawn if drawn.any() else within).view(np.uint8))
    # Where the figure has the colour of a placeholder under it, it shows no change.
    drawn = cv2.morphologyEx(drawn.view(np.uint8), cv2.MORPH_CLOSE, SOLID).view(bool)
    view, found = np.where(drawn[..., None], seen.aligned[rows, columns], paper), np.s_[y : y + height, x : x + width]
    left, top = columns.start + x, rows.start + y
    return Box(left, top, left + width, top + height), view[found], drawn[found]
