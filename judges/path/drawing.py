"""The ink of a drawn line, apart from repainted print. Nothing here knows the key."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from babygen_eval.judges.probes.batch import MOST_PIECES
from babygen_eval.judges.strokes import StrokeGraph, stroke_graph, thin, values_at
from babygen_eval.judges.vision.colour import difference_from
from babygen_eval.judges.vision.components import grown, merged, split
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.pens import Pen
from babygen_eval.tasks.io.pictures import Array, Mask

_LOWEST_LETTER, LETTER = 5, 30  # Pixels: the heights of captions. A level row of dashes is lower.
_WORD = 3  # Times as wide as high.
LEAST_INK = 25  # Pixels. A pen with fewer has left a speck.
PEN_LIKE = 100  # Colour levels within which a pixel could be a thin stroke of the pen, blurred.
_GROUND = 0.05  # Of the page. A colour that covers more is the paper's or the walls'.
_DOUBTED = 0.3  # What the ink of a pen that may be print counts for.
_DRIFT = 3  # Pixels that repainted print strays beyond where it is expected.
_HALO = 4  # Pixels beyond its own width for which print of the pen's colour hides a stroke.


@dataclass(frozen=True, eq=False)
class Drawing:
    pen: Pen  # The main one.
    printlike: bool  # Whether its ink may be print that the generator moved, erased or tinted.
    ink: Mask

    @cached_property
    def graph(self) -> StrokeGraph:
        """The centre lines, to put in order."""
        return stroke_graph(thin(self.ink))

    @cached_property
    def centres(self) -> Array:
        return np.vstack([np.zeros((0, 2), np.float32), *(branch.points for branch in self.graph.branches)])

    @cached_property
    def radius(self) -> float:
        """Of the pen's tip."""
        return float(np.median(values_at(cv2.distanceTransform(self.ink.view(np.uint8), cv2.DIST_L2, 3), self.centres)))


def read_drawing(seen: Observation, walls: Mask | None = None) -> Drawing | None:
    """The ink of the main pen and of any other that cannot be repainted print, less what lies on `walls`."""
    if not (pens := [pen for pen in seen.pens if pen.area >= LEAST_INK]):
        return None
    printlike = [pen for pen in pens if _may_be_print(seen, pen)]
    main = max(pens, key=lambda pen: pen.area * (_DOUBTED if pen in printlike else 1))
    ink = np.logical_or.reduce([pen.mask for pen in pens if pen is main or pen not in printlike])
    # Strokes carry on into print of their colour. Such print that no stroke touches stays print.
    mended = ink | (grown(ink, _HALO) & main.hidden & (difference_from(seen.aligned, main.colour) <= PEN_LIKE))
    mended = ~grown(~grown(mended, 1), 1) & (walls is None or ~walls)  # A crayon leaves pinholes.
    pieces = [each for each in split(mended, most=MOST_PIECES) if each.share_in(ink)]
    return Drawing(main, main in printlike, merged(pieces).mask_in(ink.shape)) if pieces else None


def _may_be_print(seen: Observation, pen: Pen) -> bool:
    alike = difference_from(seen.puzzle[seen.canvas.inside][::6, ::6], pen.colour) <= STRONG_CHANGE
    return bool(alike.mean() > _GROUND or 2 * np.count_nonzero(pen.mask & grown(pen.hidden, _DRIFT)) > pen.area)


def is_a_row(points: Array) -> bool:
    """Whether the points span a low, level band, as a row of letters does."""
    _, _, width, height = cv2.boundingRect(points)
    return _LOWEST_LETTER <= height <= LETTER and width >= max(_WORD * height, LETTER)
