"""Find figures: drawings on bare paper, whose place and size no printed outline fixes."""

from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.region.colours import PAINTED
from babygen_eval.judges.vision.colour import difference
from babygen_eval.judges.vision.components import opened
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import Box

_SOLID = np.ones((7, 7), np.uint8)  # Paint fills this window; lines and lettering do not.
_PLACEHOLDER = 11  # A median this wide takes a question mark, or a dashed outline, off the page.
_PADDING = 3  # Canvas pixels inside the frame that may blend with what lies round it.
_OWN = 0.25  # Of a part of a figure. With less that is solid or clear of the print, it is redrawn print.
_SPECK = 0.03  # Of a figure's largest part.


class Drawing(NamedTuple):
    window: tuple[slice, slice]
    parts: Array  # What is drawn there, in connected parts numbered from 1.
    paper: Picture  # The puzzle without its thin print.
    near_print: Mask


def find_drawing(box: Box, seen: Observation) -> Drawing:
    page = seen.canvas.frame.grown(-_PADDING)
    left, top, right, bottom = np.clip(box, page[:2] * 2, page[2:] * 2).round().astype(int).tolist()
    window = np.s_[top : bottom + 1, left : right + 1]
    printed, shown, ink = seen.puzzle[window], seen.aligned[window], seen.ink[window]
    paper = cv2.medianBlur(printed, _PLACEHOLDER)
    drawn = (cv2.min(difference(shown, printed), difference(shown, paper)) > PAINTED) & seen.visible[window]
    drawn &= ink | opened(drawn, np.ones((3, 3), np.uint8))  # Not the slivers that drifted print leaves.
    near_print = cv2.dilate(difference(printed, paper), _SOLID) > PAINTED
    count, parts = cv2.connectedComponents(drawn.view(np.uint8))
    own = solid_part(drawn) | (ink & ~near_print)
    kept = np.bincount(parts[own], minlength=count) >= _OWN * np.bincount(parts.ravel())
    return Drawing(window, parts * kept.take(parts.astype(np.intp)), paper, near_print)


def read_figure(room: Box, seen: Observation) -> tuple[Box, Picture, Mask]:
    """The box of all that is drawn in a room, its picture on bare paper, and which pixels of that are drawn."""
    window, parts, paper, near_print = find_drawing(room.grown(max(room.width, room.height) / 4), seen)
    within = seen.canvas.fill(room)[window]
    sizes = np.bincount(parts[within], minlength=parts.max() + 1)
    sizes[0] = 0
    drawn = (sizes > _SPECK * sizes.max())[parts]
    x, y, width, height = cv2.boundingRect((drawn if drawn.any() else within | ~within.any()).view(np.uint8))
    # A placeholder may show through the figure, or have its colour. Either way, what surrounds it stands in.
    holes = (cv2.morphologyEx(drawn.view(np.uint8), cv2.MORPH_CLOSE, _SOLID) > drawn) & near_print
    view = np.where(drawn[..., None], seen.aligned[window], paper)
    view[holes] = cv2.medianBlur(seen.aligned[window], _PLACEHOLDER)[holes]
    found, left, top = np.s_[y : y + height, x : x + width], window[1].start + x, window[0].start + y
    return Box(left, top, left + width, top + height), view[found], drawn[found]


def solid_part(mask: Mask) -> Mask:
    return opened(mask, _SOLID)
