"""One blank, enlarged, with its new ink told from paper and print."""

from collections.abc import Sequence

import cv2
import numpy as np

from babygen_eval.judges.text import pixels
from babygen_eval.judges.text.pixels import dilated, filled
from babygen_eval.judges.vision.colour import difference_from, median_colour
from babygen_eval.judges.vision.components import Component, merged
from babygen_eval.judges.vision.geometry import clipped, pixel_box, window_of
from babygen_eval.judges.vision.ink import FAINT_CHANGE, STRONG_CHANGE, WEAK_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import Box

# Lengths are shares of the blank's shorter side.
_REACH = (1.5, 0.7)  # Searched beside and above a blank: writing spills, and a second answer may follow the first.
_RIM = 0.09  # How far repainted print strays from where it was.
_CORE = 0.2  # Inset of the part of a blank that even a round frame leaves free.
_GRAIN = 0.02  # Half the widest gap that a crayon leaves in a stroke.

_SIDE, _MAX_ZOOM = 64, 4  # Pixels across the enlarged blank, at which small writing keeps its counters.
_LEAST_WRITING = 0.003  # Share of the blank. Its strongest pixels, this many, show how strong the pen is.
_INKED = 0.42  # Of the pen's strength. A double image, a shadow or a pattern in the paper is weaker.
_PRINTED = 0.3  # Of the pen's strength: print that could pass for ink once it is repainted.
_PAINTED = 0.58  # Share of the blank's border in one colour. A disc of paint covers more, and bold writing less.
_ENCLOSED = 0.9  # Share of a character in the paper's colour that lies within such paint.
_KEPT = 0.85  # Share of a placeholder that still shows if it was not erased. A digit in its place covers less.
_OTHER_HUE = 50  # Colour levels off the line from paper to pen. JPEG fringes stay below.


class CloseUp:
    """Boxes and masks are in the close-up's own pixels. Ink in the `others` is left out."""

    def __init__(self, seen: Observation, blank: Box, others: Sequence[Box]) -> None:
        size = min(blank.width, blank.height)
        reach = clipped(blank.grown(*(share * size for share in _REACH)), seen.canvas.shape)
        allowed = filled(reach, seen.canvas.shape)
        for other in (other for other in others if other.gap(reach) == 0):
            allowed[window_of(other.grown(min(other.gap(blank) / 2, _RIM * size)))] = False
        allowed[window_of(blank)] = True
        used = pixel_box(allowed & (seen.ink | filled(blank, allowed.shape)))
        self._window = clipped(used.grown(_CORE * size), seen.canvas.shape)
        self.zoom = float(np.clip(_SIDE / size, 1, _MAX_ZOOM))
        self.blank, self.reach, self.size = self._from_canvas(blank), self._from_canvas(reach), size * self.zoom
        self._picture = seen.close_up(self._window, self.zoom)
        self.within = filled(self.blank, self._picture.shape)
        self.core = filled(self.blank.grown(-_CORE * self.size), self._picture.shape)
        self._allowed = self._enlarged(allowed.view(np.uint8)) > 0
        self._change, self._puzzle = self._enlarged(seen.change), self._enlarged(seen.puzzle)
        self.painted = self._find_paper()
        self._find_ink()

    def on_canvas(self, box: Box) -> Box:
        return Box(*(edge / self.zoom + self._window[side % 2] for side, edge in enumerate(box)))

    def coverage(self, ink: Mask) -> Array:
        """uint8, and above 0 on exactly this ink."""
        return np.maximum(cv2.convertScaleAbs(self._contrast, alpha=255 / self._strength), 1) * ink

    def is_like_print(self, piece: Component) -> bool:
        """Whether the piece has the colour of some print near it."""
        nearby = self._puzzle[window_of(piece.box.grown(_CORE * self.size))]
        return bool(difference_from(nearby, median_colour(self._picture[piece.window][piece.mask])).min() < _OTHER_HUE)

    def _from_canvas(self, box: Box) -> Box:
        return Box(*((edge - self._window[side % 2]) * self.zoom for side, edge in enumerate(box)))

    def _enlarged(self, plane: Array) -> Array:
        return cv2.resize(plane[window_of(self._window)], self._picture.shape[1::-1])

    def _find_paper(self) -> bool:
        """Undo the tint. If the blank was filled with a colour, that is the paper, and nothing beyond it counts."""
        self._paper = median_colour(self._puzzle[self.core])
        bare = difference_from(self._puzzle, self._paper) <= WEAK_CHANGE
        if (untouched := bare & (self._change < FAINT_CHANGE)).any():
            tint = median_colour(self._picture[untouched]).astype(float) - self._paper
            self._picture = cv2.subtract(self._picture, np.array([*tint, 0]))
        if not (border := self.within & ~self.core & bare).any():
            return False
        colour = median_colour(self._picture[border])
        paint = self.within & (difference_from(self._picture, colour) <= WEAK_CHANGE)
        if paint[border].mean() < _PAINTED or cv2.absdiff(colour, self._paper).max() <= WEAK_CHANGE:
            return False
        self._allowed = pixels.eroded(pixels.hull(paint), _RIM * self.size / 2)
        gaps = pixels.pieces_of(difference_from(self._picture, self._paper) <= WEAK_CHANGE)
        if notches := [gap for gap in gaps if gap.share_in(self._allowed) < _ENCLOSED]:  # No white characters, these.
            self._allowed &= ~dilated(merged(notches).mask_in(paint.shape), 2 * self.zoom)
        self._paper, self._puzzle[:], self._change[:] = colour, colour, 255
        return True

    def _find_ink(self) -> None:
        """Ink is measured against the pen: the strongest new colour in the blank, or failing that round it."""
        self._contrast, print_contrast = (
            difference_from(self._picture, self._paper),
            difference_from(self._puzzle, self._paper),
        )
        changed = self._change > WEAK_CHANGE
        fresh = self._allowed & changed & (self._contrast > WEAK_CHANGE) & (print_contrast < _INKED * self._contrast)
        least = round(_LEAST_WRITING * self.size**2) + 1
        sample = next((each for each in (fresh & self.core, fresh) if np.count_nonzero(each) > least), None)
        if sample is None:
            self.ink = np.zeros_like(fresh)
            return
        self._strength = int(np.sort(self._contrast[sample])[-least])
        pen = median_colour(self._picture[sample & (self._contrast >= (1 - _INKED / 2) * self._strength)])
        marked = self._contrast > _INKED * self._strength
        self.other_hue = _off_line(self._picture, self._paper, pen) > _OTHER_HUE
        self.like_pen = marked & ~self.other_hue & (difference_from(self._picture, pen) < (1 - _INKED) * self._strength)
        print_contrast[self._erased(print_contrast > _PRINTED * self._strength, marked)] = 0
        by_print = dilated(print_contrast > _PRINTED * self._strength, self.zoom)
        shows = ~by_print | (self.like_pen & changed) | (self._change > STRONG_CHANGE)
        self.ink = pixels.closed(self._allowed & marked & shows, _GRAIN * self.size)
        steps = cv2.morphologyEx(print_contrast, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self.rim = dilated((steps > WEAK_CHANGE / self.zoom) & ~self.core, _RIM * self.size) & ~self.core

    def _erased(self, printed: Mask, marked: Mask) -> Mask:
        """Where a question mark or the like stood that the writing has replaced."""
        erased = np.zeros_like(printed)
        for piece in pixels.pieces_of(printed, _CORE * self.size / 2) if (printed & self.core).any() else ():
            if piece.size < self.size and piece.share_in(self.core) and piece.share_in(marked) < _KEPT:
                erased |= dilated(piece.mask_in(erased.shape), self.zoom)
        return erased


def _off_line(picture: Picture, start: Array, end: Array) -> Array:
    """How far each pixel's colour is from any mixture of the two, as the largest difference in a channel."""
    along, grey = end.astype(np.float32) - start, np.full(3, 128)
    across = np.eye(3) - np.outer(along, along) / (along @ along + 1)
    return difference_from(cv2.transform(picture, np.column_stack([across, grey - across @ start])), grey)
