"""A change to the whole page is not ink. Each correction models one kind, and is kept if it explains enough."""

from collections.abc import Callable

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.colour_histogram import added_colours
from babygen_eval.judges.vision.components import tile_shares
from babygen_eval.judges.vision.faint import clear_background
from babygen_eval.judges.vision.ghosting import merge_fringes
from babygen_eval.judges.vision.ink import FAINT_CHANGE, STRONG_CHANGE, WEAK_CHANGE, measure_change
from babygen_eval.judges.vision.lighting import even_light
from babygen_eval.judges.vision.palette import restore_palette
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

# From the aligned output, where it is visible, and its change, to a better picture if there is one.
Correction = Callable[[Sheet, Picture, Mask, Array], Picture | None]

_LEFT_OVER = 0.9  # A correction that leaves more of the change than this has found nothing.
_LEAST_REPAINTED = 0.0025  # Share of the puzzle. Most faithful outputs stay below it, and are spared the search.
_PAINTED_OVER = 0.15  # Share of the puzzle. The boldest route through a maze takes less.
_BURIED = 0.16  # Share of the puzzle. Colour fringes on every wall of a maze take less.
_STRIDE, _TILES, _ALL_OVER = 4, 8, 0.9  # Bold rings on half of a grid's cells leave more of the tiles clean.
_STROKE_EDGE = np.ones((5, 5), np.uint8)
_CRISP = 0.4  # Share of the thin print that is deepened; a faithful output stays under 0.2, ink included.
_SOFTENED = 0.5  # What blurring must bring that share down to, of its own size.
_MOST_BLURS = 2  # More would fade a thin stroke.


def is_repainted(change: Array, canvas: Canvas) -> bool:
    """Whether more has changed than bold strokes and their blurred edges."""
    inner = change[canvas.inside]
    other = (inner > FAINT_CHANGE) & (cv2.dilate(inner, _STROKE_EDGE) <= 2 * STRONG_CHANGE)
    return bool(np.count_nonzero(other) > _LEAST_REPAINTED * other.size)


def is_painted_over(change: Array, canvas: Canvas) -> bool:
    """Whether so much has changed so deeply that only another palette could explain it."""
    inner = change[canvas.inside]
    return bool(np.count_nonzero(inner > 2 * STRONG_CHANGE) > _PAINTED_OVER * inner.size)


def is_buried(sheet: Sheet, aligned: Picture, change: Array) -> bool:
    """Whether added colours lie thick all over the page. Print that is out of place keeps its own."""
    some = tuple(slice(axis.start, axis.stop, _STRIDE) for axis in sheet.canvas.inside)
    if (new := change[some] > WEAK_CHANGE).mean() < _BURIED:
        return False
    new &= added_colours(aligned[some], sheet.colour_shares)
    return bool(new.mean() >= _BURIED and (tile_shares(new, _TILES) > 0).mean() > _ALL_OVER)


def restore_print(
    sheet: Sheet, aligned: Picture, visible: Mask, change: Array, fine: bool = True
) -> tuple[Picture, Array]:
    """The aligned output and its change, with the print as the puzzle has it. `fine` mends the print's edges too."""
    corrections: tuple[Correction, ...] = (even_light, clear_background, restore_palette)
    corrections = (merge_fringes, _soften, *corrections) if fine else corrections
    for correct in (restore_palette,) if is_painted_over(change, sheet.canvas) else corrections:
        if (corrected := correct(sheet, aligned, visible, change)) is not None:
            left = measure_change(sheet.envelope, corrected, visible, sheet.canvas)
            if explains(left, change, sheet.canvas):
                aligned, change = corrected, left
    return aligned, change


def explains(left: Array, change: Array, canvas: Canvas) -> bool:
    """Whether a correction that leaves `left` of `change` is worth keeping."""
    return _amount(left, canvas) < _LEFT_OVER * _amount(change, canvas)


def _amount(change: Array, canvas: Canvas) -> int:
    """A faint pixel counts once, a weak one twice and a strong one three times."""
    inner = change[canvas.inside]
    return sum(int(np.count_nonzero(inner > level)) for level in (FAINT_CHANGE, WEAK_CHANGE, STRONG_CHANGE))


def _soften(sheet: Sheet, aligned: Picture, visible: Mask, change: Array) -> Picture | None:
    """Blur an output whose print is crisper than the puzzle's until the two are alike. A stroke outlasts this."""
    if (before := sheet.ridges.deepened(change)) < _CRISP:
        return None
    for _ in range(_MOST_BLURS):
        aligned = cv2.GaussianBlur(aligned, (3, 3), 0)
        if sheet.ridges.deepened(measure_change(sheet.envelope, aligned, visible, sheet.canvas)) < _SOFTENED * before:
            return aligned
    return None  # It was ink, or another colour.
