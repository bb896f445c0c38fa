"""Which of the ink in and round a blank is its writing, rather than a frame, a ring or a caption."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.text import pixels
from babygen_eval.judges.text.closeup import CloseUp
from babygen_eval.judges.text.pixels import stroke_width
from babygen_eval.judges.vision.components import Component, merged
from babygen_eval.judges.vision.geometry import clipped, window_of
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box, enclosing

# Lengths are shares of the blank's shorter side.
_MIN_SIZE = 0.14  # Smaller ink is a speck.
_BESIDE = 0.5  # Writing this near an empty blank was probably meant for it.
_RING_SIZES = (0.7, 1.15)  # A fine circle is a ring from the first size, and any loop from the second.

_MIN_BLANK = 4  # Canvas pixels; a key's blank that is smaller, or off the canvas, can show nothing.
_INSIDE = 0.25  # Share of a piece that must lie in the blank.
_MOSTLY = 0.85  # Share of a piece.
_ALIKE = 0.65  # The characters of one answer are nearer than this in height and in weight.
_AS_HIGH = 0.75  # Nearer still in height, for a character to be told from a side of the frame.
_SLENDER = 0.35  # Thickness over length below which a piece is a line or an arc.
_FINE = 0.09  # Width of a ring's line over its diameter. An O is bolder.
_HAIRLINE = 0.3  # Of the writing's stroke width. A second character, even a small one, is bolder.
_WORD_GAP = 0.9  # In character heights: a character this near the writing is part of it.
_SECOND_PEN = 0.08  # Share of the writing in another hue from which two marks lie on each other.


@dataclass(frozen=True, eq=False)
class Writing:
    box: Box  # On the canvas.
    coverage: Array  # uint8, enlarged. All 0 where the blank is blotted out or scribbled over.
    margin: Array  # Likewise, for what carries the line on outside the blank.
    beside: bool = False  # Next to the blank, which is empty.
    overwritten: bool = False  # By a second pen.


def find_writing(seen: Observation, blank: Box, others: Sequence[Box] = ()) -> Writing | None:
    """What is written in `blank`, or failing that beside it. Ink in the `others` is theirs."""
    blank = clipped(blank, seen.canvas.shape)
    size = min(blank.width, blank.height)
    if size < _MIN_BLANK or not seen.ink[window_of(blank.grown(_BESIDE * size))].any():
        return None
    view = CloseUp(seen, blank, others)
    pieces = pixels.pieces_of(view.ink)
    pieces = _without_frame([piece for piece in pieces if not _is_ring(piece, pieces, view)], view)
    central = next((piece for piece in pieces if piece.share_in(view.core)), None)
    weight = stroke_width(central.mask) if central else 0
    clear = [piece for piece in pieces if not _is_repainted(piece, view, weight)]
    chosen = [piece for piece in clear if piece.share_in(view.within) > _INSIDE or piece.share_in(view.core)]
    if any(_runs_off(piece, view) for piece in chosen) or (view.painted and not chosen):
        return Writing(blank, *np.zeros((2, 1, 1), np.uint8))
    chosen = chosen or [piece for piece in clear if piece.box.gap(view.blank) < _BESIDE * view.size]
    if not any(piece.size >= _MIN_SIZE * view.size and not _runs_off(piece, view) for piece in chosen):
        return None
    line = merged(chosen)
    chosen += [piece for piece in pieces if piece not in clear and _is_written(piece, line, view)]
    line, rest = merged(chosen), [piece for piece in clear if piece not in chosen and not _runs_off(piece, view)]
    whole = merged([line, *_continuation(line.box, rest, -1, view), *_continuation(line.box, rest, 1, view)])
    written, whole_line, first = (each.mask_in(view.ink.shape) for each in (line, whole, chosen[0]))
    inner, outer = (view.coverage(ink)[whole.window] for ink in (written, whole_line & ~written))
    return Writing(view.on_canvas(line.box), inner, outer, not central, _has_two_pens(first, view))


def _runs_off(piece: Component, view: CloseUp) -> bool:
    """No character reaches this far from its blank."""
    return enclosing([piece.box.grown(view.zoom), view.reach]) != view.reach


def _is_repainted(piece: Component, view: CloseUp, weight: float) -> bool:
    """Print that was drawn again shows two of three signs: it lies along the print, has its colour, and is a line.

    Where the pen has that colour too, its `weight` tells them apart.
    """
    if piece.share_in(view.core):
        return False
    along = piece.share_in(view.rim) > _MOSTLY
    hairline = piece.share_in(view.rim) > 0 and stroke_width(piece.mask) < _HAIRLINE * weight
    coloured = view.is_like_print(piece) and (along or hairline or piece.share_in(view.like_pen) < _ALIKE)
    thickness, length = sorted(cv2.minAreaRect(piece.points)[1])
    return along + coloured + (thickness < _SLENDER * length or length > _MOSTLY * view.size) >= 2


def _without_frame(pieces: list[Component], view: CloseUp) -> list[Component]:
    """Where a repainted frame clings to the writing, keep only what is as bold as the pen and has its colour."""
    if not pieces or not 0 < (whole := merged(pieces)).share_in(view.rim) < 1:
        return pieces
    ink = whole.mask_in(view.ink.shape)
    clear = ink & ~view.rim
    bold = pixels.thicker_than(view.like_pen | clear, _ALIKE * stroke_width(clear))
    for run in pixels.pieces_of(ink & view.rim):
        if run.size > _AS_HIGH * view.size:
            ink = ink & (bold | ~run.mask_in(ink.shape))
    return pixels.pieces_of(ink)


def _is_ring(piece: Component, pieces: list[Component], view: CloseUp) -> bool:
    """A loop round the blank or round writing, which is no zero."""
    diameter = min(piece.box.width, piece.box.height)
    if diameter < view.size / 2:
        return False
    hull = pixels.hull(piece.mask_in(view.ink.shape))
    if hull[piece.window].mean() < _ALIKE or piece.share_in(pixels.eroded(hull, diameter / 4)):
        return False
    fine = stroke_width(piece.mask) < _FINE * diameter and diameter > _MOSTLY * piece.size
    held = (other for other in pieces if other is not piece and other.share_in(hull) > _MOSTLY)
    return diameter > _RING_SIZES[not fine] * view.size or any(other.size > diameter / 3 for other in held)


def _is_written(piece: Component, line: Component, view: CloseUp) -> bool:
    """Ink along the frame is the frame, repainted, unless it has the pen, weight and height of the writing."""
    return (
        piece.box.gap(view.blank) == 0
        and piece.share_in(view.like_pen) > _ALIKE
        and stroke_width(piece.mask) > _ALIKE * stroke_width(line.mask)
        and _shared_rows(piece.box, line.box) > _AS_HIGH * max(piece.box.height, line.box.height)
    )


def _continuation(line: Box, pieces: list[Component], side: int, view: CloseUp) -> list[Component]:
    """The characters that carry the line on outside the blank, to its left (-1) or right (1)."""
    run: list[Component] = []
    space = _WORD_GAP * max(line.height, view.size / 2)
    for piece in sorted(pieces, key=lambda piece: side * piece.box.centre.x):
        box, last = piece.box, run[-1].box if run else line
        level = _shared_rows(box, line) > _ALIKE * min(box.height, line.height) and piece.size > line.height / 3
        if level and side * (box.centre.x - line.centre.x) > 0 and box.gap(last) < space:
            run.append(piece)
    return run


def _shared_rows(one: Box, other: Box) -> float:
    return min(one.bottom, other.bottom) - max(one.top, other.top)


def _has_two_pens(stroke: Mask, view: CloseUp) -> bool:
    """Whether another hue lies on part of the stroke. An outline or a shadow only fringes it, or follows all of it."""
    stroke = stroke & ~view.rim
    fringe = pixels.dilated(~stroke, view.zoom) & pixels.dilated(stroke & ~view.other_hue, view.zoom)
    second = stroke & view.other_hue & ~fringe
    if min(second.sum(), (stroke & ~second).sum()) <= _SECOND_PEN * stroke.sum():
        return False
    width = stroke_width(stroke)
    both = pixels.dilated(second, width) & pixels.dilated(stroke & ~second, width)
    return bool(both[stroke].mean() < 1 - _SECOND_PEN)
