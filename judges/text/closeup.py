"""One blank, enlarged, with its new ink told from paper and print."""

from collections.abc import Sequence

import cv2
import numpy as np

from babygen_eval.judges.text import pixels
from babygen_eval.judges.text.pixels import Piece, dilated, distance, eroded, filled, index, pieces_of, thicker_than
from babygen_eval.judges.vision.ink import FAINT_CHANGE, STRONG_CHANGE, WEAK_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.pictures import Array, Mask, Picture

# Lengths are shares of the blank's shorter side.
_REACH = (1.5, 0.7)  # Searched beside and above a blank: writing spills, and a second answer may follow the first.
_RIM = 0.09  # How far repainted print strays from where it was.
_CORE = 0.2  # Inset of the part of a blank that even a round frame leaves free.
_GRAIN = 0.02  # Half the widest gap that a crayon leaves in a stroke.
_ALONG_FRAME = 0.75  # Ink that follows print for this long may be the frame, repainted.

_SIDE, _MAX_ZOOM = 64, 4  # Pixels across the enlarged blank, at which small writing keeps its counters.
_LEAST_WRITING = 0.003  # Share of the blank. Its strongest pixels, this many, show how strong the pen is.
_INKED = 0.42  # Of the pen's strength. A double image, a shadow or a pattern in the paper is weaker.
_PAINTED = 0.58  # Share of the blank's border in one colour. A disc of paint covers more, and bold writing less.
_KEPT = 0.85  # Share of a placeholder that still shows if it was not erased. A digit in its place covers less.
_OTHER_HUE = 50  # Colour levels off the line from paper to pen. JPEG fringes stay below.
_BOLD = 0.7  # Of the pen's width: a stroke is at least this thick.


class CloseUp:
    """Boxes and masks are in the close-up's own pixels. `ink` is empty if nothing is written in or round the blank."""

    def __init__(self, seen: Observation, blank: Box, others: Sequence[Box]) -> None:
        size = min(blank.width, blank.height)
        across, down = (share * size for share in _REACH)
        reach = Box(blank.left - across, blank.top - down, blank.right + across, blank.bottom + down)
        reach = pixels.clipped(reach, seen.canvas.shape)
        allowed = filled(reach, seen.canvas.shape)
        for other in others:
            if pixels.gap(other, reach) == 0:
                allowed[index(other.grown(min(pixels.gap(other, blank) / 2, _RIM * size)))] = False
        allowed[index(blank)] = True
        used = pixels.extent(allowed & (seen.ink | filled(blank, allowed.shape)))
        self._window = pixels.clipped(used.grown(_CORE * size), seen.canvas.shape)
        self.zoom = float(np.clip(_SIDE / size, 1, _MAX_ZOOM))
        self.picture = seen.close_up(self._window, self.zoom)
        self.blank, self.reach, self.size = self._from_canvas(blank), self._from_canvas(reach), size * self.zoom
        self.within = filled(self.blank, self.picture.shape)
        self.core = filled(self.blank.grown(-_CORE * self.size), self.picture.shape)
        self.new = self._enlarged(seen.ink.view(np.uint8)) > 0
        self._allowed = self._enlarged(allowed.view(np.uint8)) > 0
        self._change = self._enlarged(seen.change)
        self._puzzle = self._enlarged(seen.puzzle)
        self.paper = pixels.median_colour(self._puzzle[self.core])
        self._bare = distance(self._puzzle, self.paper) <= WEAK_CHANGE
        if (untouched := self._bare & (self._change < FAINT_CHANGE)).any():  # The output's own pixels keep its tint.
            tint = pixels.median_colour(self.picture[untouched]).astype(float) - self.paper
            self.picture = cv2.subtract(self.picture, np.array([*tint, 0]))
        self.painted = self._allow_for_paint()
        self._find_ink()

    def on_canvas(self, box: Box) -> Box:
        return Box(*(edge / self.zoom + self._window[side % 2] for side, edge in enumerate(box)))

    def coverage(self, ink: Mask) -> Array:
        """uint8, and above 0 on exactly this ink."""
        return (255 * self._contrast.astype(np.float32) / self._strength).clip(1, 255).astype(np.uint8) * ink

    def is_like_print(self, piece: Piece) -> bool:
        """Whether the piece has the colour of some print near it."""
        nearby = self._puzzle[index(piece.box.grown(_CORE * self.size))]
        colour = pixels.median_colour(self.picture[piece.mask])
        return bool(distance(nearby, colour).min() < _OTHER_HUE)

    def _from_canvas(self, box: Box) -> Box:
        return Box(*((edge - self._window[side % 2]) * self.zoom for side, edge in enumerate(box)))

    def _enlarged(self, plane: Array) -> Array:
        return cv2.resize(plane[index(self._window)], self.picture.shape[1::-1])

    def _allow_for_paint(self) -> bool:
        """In a blank that was filled with a colour, that colour is the paper, and nothing beyond it counts."""
        border = self.within & ~self.core & self._bare
        if not border.any():
            return False
        colour = pixels.median_colour(self.picture[border])
        paint = self.within & (distance(self.picture, colour) <= WEAK_CHANGE)
        if paint[border].mean() < _PAINTED or np.abs(colour.astype(int) - self.paper).max() <= WEAK_CHANGE:
            return False
        self.paper, self._allowed = colour, eroded(pixels.hull(paint), _RIM * self.size / 2)
        self._puzzle[:] = self.paper
        self._change[:], self.new = 255, self._allowed
        return True

    def _find_ink(self) -> None:
        """Ink is measured against the pen: the strongest new colour in the blank, or failing that round it."""
        self._contrast = distance(self.picture, self.paper)
        print_contrast = distance(self._puzzle, self.paper)
        changed = self._change > WEAK_CHANGE
        fresh = self._allowed & changed & (self._contrast > WEAK_CHANGE)
        off_print = fresh & (print_contrast < _INKED * self._contrast)
        least = round(_LEAST_WRITING * self.size**2) + 1
        choices = (off_print & self.core, off_print & self.within, off_print)
        sample = next((each for each in choices if np.count_nonzero(each) > least), None)
        self.ink = self.rim = self.like_pen = self.other_hue = np.zeros_like(fresh)
        if sample is None:
            return
        self._strength = int(np.sort(self._contrast[sample])[-least])
        pen = pixels.median_colour(self.picture[sample & (self._contrast >= (1 - _INKED / 2) * self._strength)])
        level = _INKED * self._strength
        marked = self._contrast > level
        self.other_hue = _off_line(self.picture, self.paper, pen) > _OTHER_HUE
        self.like_pen = marked & ~self.other_hue & (distance(self.picture, pen) < self._strength - level)
        printed = print_contrast > _BOLD * level
        marked &= dilated(changed | printed, 3 * self.zoom)  # Elsewhere it is a change to the whole page.
        printed = self._without_placeholder(printed, marked)
        by_print = dilated(printed, self.zoom)
        ink = self._allowed & marked & (~by_print | (self.like_pen & changed) | (self._change > STRONG_CHANGE))
        self.ink, self._printed, self._by_print = pixels.closed(ink, _GRAIN * self.size), printed, by_print
        edges = (
            cv2.morphologyEx(print_contrast, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > WEAK_CHANGE / self.zoom
        )
        self.rim = dilated(edges & ~self.core, _RIM * self.size) & ~self.core

    def _without_placeholder(self, printed: Mask, marked: Mask) -> Mask:
        """The print, less a question mark or the like that the writing has replaced."""
        pieces = pieces_of(printed) if (printed & self.core).any() else []
        inner = [piece for piece in pieces if piece.extent < self.size and piece.share_in(self.core)]
        erased = inner and pixels.joined(inner).share_in(marked) < _KEPT
        return printed & ~pixels.joined(inner).mask if erased else printed

    def across_print(self, ink: Mask) -> Mask:
        """Where writing meets print: take away the repainted frame, and add the strokes that the print hides."""
        clear = ink & self.within & ~self.rim
        if not clear.any() or not (ink & self.rim).any():
            return ink
        width = pixels.stroke_width(clear)
        bold = thicker_than(self.like_pen | clear, _BOLD * width)
        for run in pieces_of(ink & self.rim):
            if run.extent > _ALONG_FRAME * self.size:
                ink = ink & (bold | ~run.mask)
        hidden = self.like_pen & self._by_print & self._allowed
        if (hidden & bold).sum() < hidden.sum() / 2:  # Otherwise the print is as bold as the pen.
            ink = ink | (hidden & bold & ~dilated(thicker_than(self._printed & hidden, _BOLD * width), 2 * self.zoom))
        radius = _RIM * self.size
        return ink | (hidden & eroded(dilated(ink, radius), radius - self.zoom))


def _off_line(picture: Picture, start: Array, end: Array) -> Array:
    """How far each pixel's colour is from any mixture of the two, as the largest difference in a channel."""
    along = end.astype(np.float32) - start
    across = np.eye(3) - np.outer(along, along) / (along @ along + 1)
    grey = np.full(3, 128)
    return distance(cv2.transform(picture, np.column_stack([across, grey - across @ start])), grey)
