"""The ink of a drawn line, and where the pen's tip went. Nothing here knows the key."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from babygen_eval.judges.strokes import StrokeGraph, pixels, stroke_graph, thin, values_at
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.pens import Pen
from babygen_eval.tasks.io.pictures import Array, Mask

_LOWEST_LETTER, LETTER = 5, 30  # Pixels: the heights of captions. A level row of dashes is lower.
_WORD = 3  # Times as wide as high.
_STEMS = 0.8  # Pixels of ink by which each column of a word differs from the next.
_LEAST_INK = 25  # Pixels. A pen with fewer has left a speck.
_PEN_LIKE = 100  # Colour levels within which a pixel could be a thin stroke of the pen, blurred.
_FAINT = 20  # Colour levels toward the pen's: more than compression leaves.
_GROUND = 0.05  # Of the page. A colour that covers more is the paper's or the walls'.
_DOUBTED = 0.3  # What the ink of a pen that may be print counts for.
_DRIFT = 3  # Pixels that repainted print strays beyond where it is expected.
_HALO = np.ones((9, 9), np.uint8)  # Print of the pen's colour hides a stroke for its own width and 4 pixels more.
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_BLOT = 1.5  # Pixels deeper in the ink than the pen's radius: there, strokes have run together.


@dataclass(frozen=True, eq=False)
class Drawing:
    pen: Pen  # The main one.
    printlike: bool  # Whether its ink may be print that the generator moved, erased or tinted.
    ink: Mask
    radius: float  # Of the pen's tip.
    tips: Array  # Where that tip can have been, two pixels apart: the middle of strokes and the inside of blots.
    depths: Array  # For each tip, how far the ink's edge is...
    pieces: Array  # ...and the number of the connected piece that it lies in.

    @cached_property
    def graph(self) -> StrokeGraph:
        """The centre lines, to show and to put in order."""
        return stroke_graph(thin(self.ink))


def read_drawing(seen: Observation, walls: Mask | None = None) -> Drawing | None:
    """The ink of the main pen and of any other that cannot be repainted print, less what lies on `walls`."""
    pens = [pen for pen in seen.pens if pen.area >= _LEAST_INK]
    if not pens:
        return None
    printlike = [pen for pen in pens if _may_be_print(seen, pen)]
    main = max(pens, key=lambda pen: pen.area * (_DOUBTED if pen in printlike else 1))
    ink = np.logical_or.reduce([pen.mask for pen in pens if pen is main or pen not in printlike])
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    left, top = max(x - len(_HALO), 0), max(y - len(_HALO), 0)
    part = np.s_[top : y + height + len(_HALO), left : x + width + len(_HALO)]
    crop = ink[part].view(np.uint8)
    _mend(crop, _coloured(seen.aligned[part], main, _PEN_LIKE) & main.hidden[part])
    crop[:] = cv2.morphologyEx(crop, cv2.MORPH_CLOSE, _NEIGHBOURS)  # A crayon leaves pinholes.
    if walls is not None:
        ink &= ~walls
    if not crop.any():
        return None
    depth = cv2.distanceTransform(np.pad(crop, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    ridge = (depth > 0) & (depth + 0.5 > cv2.dilate(depth, _NEIGHBOURS))
    radius = float(np.median(depth[ridge]))
    tips = pixels(ridge | (depth > radius + _BLOT))
    tips = tips[np.unique(tips // 2 @ (1, crop.shape[1]), return_index=True)[1]]
    pieces = values_at(cv2.connectedComponents(crop)[1], tips)
    corner = np.array([left, top], np.float32)
    return Drawing(main, main in printlike, ink, radius, tips + corner, values_at(depth, tips), pieces)


def _may_be_print(seen: Observation, pen: Pen) -> bool:
    sample = np.ascontiguousarray(seen.puzzle[seen.canvas.inside][::6, ::6])
    if _coloured(sample, pen, STRONG_CHANGE).astype(bool).mean() > _GROUND:
        return True
    return bool(2 * np.count_nonzero(pen.mask & beside_its_colour(pen)) > pen.area)


def beside_its_colour(pen: Pen) -> Mask:
    return grown(pen.hidden, _DRIFT)


def could_hide(seen: Observation, pen: Pen, points: Array) -> Mask:
    """At which points a stroke may lie unseen: on print of its own colour, or too faint to count as ink."""
    before, now = (
        np.abs(values_at(picture, points).astype(int) - pen.colour).max(axis=-1)
        for picture in (seen.puzzle, seen.aligned)
    )
    faint = (values_at(seen.change, points) > _FAINT) & (now < before - _FAINT)
    return np.asarray(faint | (values_at(pen.hidden, points) & (now < _PEN_LIKE)))


def is_writing(seen: Observation, drawing: Drawing, points: Array) -> bool:
    """Whether the points span a row of letters: a low, level band whose ink, unlike a stroke's, comes and goes."""
    left, top, width, height = cv2.boundingRect(points)
    if not _LOWEST_LETTER <= height <= LETTER or width < max(_WORD * height, LETTER):
        return False
    band = np.s_[max(top - _DRIFT, 0) : top + height + _DRIFT, left : left + width]
    change = seen.change[band] * drawing.ink[band]
    return bool(np.abs(np.diff(change.sum(axis=0, dtype=int))).mean() > _STEMS * int(change.max()))


def _mend(ink: Array, hidden: Array) -> None:
    """Carry strokes on, in place, into print of their colour. Such print that no stroke touches stays print."""
    count, labels = cv2.connectedComponents(ink | (cv2.dilate(ink, _HALO) & hidden))
    ink[:] = (np.bincount(labels[ink > 0], minlength=count) > 0)[labels]


def _coloured(picture: Array, pen: Pen, within: int) -> Array:
    colour = np.array(pen.colour, float)
    return cv2.inRange(picture, colour - within, colour + within)
