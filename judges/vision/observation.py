"""What a judge is given to look at."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from babygen_eval.judges.vision.align import Alignment, Page, align_around, as_transform, first_fit, improve_fit, refit
from babygen_eval.judges.vision.canvas import Canvas, Transform
from babygen_eval.judges.vision.components import opened
from babygen_eval.judges.vision.corner_labels import corner_labels
from babygen_eval.judges.vision.faint import pale_marks
from babygen_eval.judges.vision.fitting import Fit
from babygen_eval.judges.vision.ghosting import find_ghost, without_ghost
from babygen_eval.judges.vision.ink import STRONG_CHANGE, find_ink, measure_change
from babygen_eval.judges.vision.pens import Pen, find_pens
from babygen_eval.judges.vision.restoration import explains, is_buried, is_painted_over, is_repainted, restore_print
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.judges.vision.warping import warp_page
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import Box

_PAINTED_FITS = (0.45, 0.97)  # A worse fit is another puzzle, and a better one has not been pulled.
_GHOSTED_FIT = 0.55  # The strongest double image leaves more.
_PRINT_SHOWS = 0.8  # Under colour that leaves a worse fit, mending the print's edges cannot help.
_SOLID = np.ones((11, 11), np.uint8)  # Wider than a pen.
_AROUND_INK = np.ones((5, 5), np.uint8)
_LEAST_PAINT = 0.008  # Share of the puzzle.


@dataclass(frozen=True, eq=False)
class Observation:
    """An output laid on its puzzle. Every array but `output` has the canvas's shape."""

    sheet: Sheet
    output: Picture  # As the generator gave it, less any double image.
    transform: Transform
    fit: float  # Correlation of the two on the puzzle's edges.
    features_found: Callable[[], float] | None
    aligned: Picture  # In the puzzle's colours, and without what was done to the whole page.
    visible: Mask  # False where the output does not reach.
    change: Array  # uint8 colour distance from the print.
    ink: Mask  # All that is clearly new: strokes and paint, but also print that was erased or redrawn.

    @property
    def canvas(self) -> Canvas:
        return self.sheet.canvas

    @property
    def puzzle(self) -> Picture:
        return self.sheet.picture

    @cached_property
    def pens(self) -> list[Pen]:
        """The ink split by colour, the most used first."""
        return find_pens(self.aligned, self.puzzle, self.change, self.ink, self.sheet.envelope)

    @cached_property
    def is_buried(self) -> bool:
        return is_buried(self.sheet, self.aligned, self.change)

    def close_up(self, box: Box, zoom: float) -> Picture:
        """A box of the canvas from the output's own pixels, `zoom` times as large, with its tint left as it is."""
        return self.transform.resample(self.output, self.canvas, box, zoom)


def observe(sheet: Sheet, output: Picture) -> Observation:
    return restore(register(sheet, output))


def restore(seen: Observation) -> Observation:
    """Take out of the ink what was done to the whole page, and add the pale marks that then stand out."""
    if seen.fit < _PAINTED_FITS[0]:
        return seen
    aligned, change = seen.aligned, seen.change
    if is_repainted(change, seen.canvas):
        fine = seen.fit >= _PRINT_SHOWS or not seen.is_buried
        if fine and seen.fit >= _GHOSTED_FIT and not is_painted_over(change, seen.canvas):
            seen = _without_ghost(seen)
        aligned, change = restore_print(seen.sheet, seen.aligned, seen.visible, seen.change, fine)
    if (labels := corner_labels(aligned, seen.puzzle, change, seen.transform.covered(seen.output))) is not None:
        aligned, change = cv2.copyTo(seen.puzzle, labels.view(np.uint8), aligned.copy()), change * ~labels
    if (pale := pale_marks(seen.sheet, aligned, change)) is not None:
        change = np.where(pale, np.uint8(STRONG_CHANGE + 1), change)
    if change is seen.change:
        return seen
    return replace(seen, aligned=aligned, change=change, ink=find_ink(change, seen.canvas))


class Registration:
    """Lay an output on its puzzle, first as a device does, and then with every effort."""

    def __init__(self, sheet: Sheet, output: Picture, near: Transform | None = None) -> None:
        self._sheet, self._output, self._page, self._near = sheet, output, Page(sheet, output), near

    @cached_property
    def first_fit(self) -> Fit:
        return refit(self._sheet, self._page, self._near) if self._near else first_fit(self._sheet, self._page)

    @cached_property
    def first(self) -> Observation:
        return self._observed(Alignment(self.first_fit, None))

    def best(self) -> Observation:
        alignment = improve_fit(self._sheet, self._page, self.first_fit, lambda: self.first.is_buried)
        if alignment.fit is self.first_fit:
            seen = replace(self.first, features_found=alignment.features_found)
        else:
            seen = self._observed(alignment)
        paint = _solid_paint(seen)
        if paint is None or not (fit := align_around(self._sheet, self._page, alignment.fit, paint)):
            return seen
        # The first score stands: with its differences left out, any similar puzzle would fit well.
        return self._observed(replace(alignment, fit=replace(fit, score=seen.fit)))

    def laid_by(self, transform: Transform) -> tuple[Picture, Mask, Array]:
        """The aligned picture, where it is visible, and its change."""
        sheet, page = self._sheet, self._page
        warped, visible = warp_page(page.reduced, page.window, transform.shrunk(page.factor), sheet.canvas)
        aligned = sheet.swatches.correct(warped, visible)
        return aligned, visible, measure_change(sheet.envelope, aligned, visible, sheet.canvas)

    def _observed(self, alignment: Alignment) -> Observation:
        transform = as_transform(alignment.fit, self._page.factor, self._page.window)
        aligned, visible, change = self.laid_by(transform)
        score, found, ink = alignment.fit.score, alignment.features_found, find_ink(change, self._sheet.canvas)
        return Observation(self._sheet, self._output, transform, score, found, aligned, visible, change, ink)


def register(sheet: Sheet, output: Picture) -> Observation:
    """The output laid on its puzzle, before any change to the whole page is undone."""
    return Registration(sheet, output).best()


def _without_ghost(seen: Observation) -> Observation:
    """The copy pulls the first fit towards itself, so it is measured again on the better one."""
    best, inside = seen, seen.canvas.inside
    for _ in range(2):
        inked = cv2.dilate(best.change[inside], _AROUND_INK) > 2 * STRONG_CHANGE
        warped = best.transform.resample(seen.output, seen.canvas)[inside]  # Undoing the tint may clip the copy.
        if (ghost := find_ghost(seen.puzzle[inside], warped, inked)) is None:
            break
        shift = best.transform.matrix[:, :2] @ ghost.shift
        registration = Registration(seen.sheet, without_ghost(seen.output, shift, ghost.share), best.transform)
        if not explains(registration.laid_by(best.transform)[2], seen.change, seen.canvas):
            break
        if not explains((single := registration.first).change, best.change, seen.canvas):
            break
        best = single
    return best


def _solid_paint(seen: Observation) -> Mask | None:
    """Ink wider than any pen, if there is enough to have pulled the fit."""
    if not _PAINTED_FITS[0] < seen.fit < _PAINTED_FITS[1] or seen.is_buried:
        return None
    paint = opened(seen.ink, _SOLID)
    return None if np.count_nonzero(paint) < _LEAST_PAINT * np.prod(seen.canvas.inner) else paint
