"""Recognise a page that is scribbled or painted over, on which a mark in the right place would be luck."""

import cv2
import numpy as np

from babygen_eval.judges.select.layout import Layout
from babygen_eval.judges.select.mark import LETTER, Mark, ink_besides, usual_mark
from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.components import Component, areas_of, grown, split
from babygen_eval.judges.vision.geometry import window_around
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import outline

TILES = 8  # Across and down the puzzle.
INKED = 0.004  # Share of a tile. Less is specks.
SPREAD = 0.5  # Share of the tiles. A caption or three construction lines reach fewer.
_SCRIBBLE = 0.8  # Length of unexplained curves, in sides of the puzzle. An arrow to the gap is shorter.
_TURNS = 0.2  # Of a ring's width: the band in which its second turn runs.
_SAME_INK = 70  # Colour levels between the pixels of one pen.
_TRACED = 0.6  # Share of the print's edges under ink.
_SLENDER = 2.5  # Length over width of a ring along a stick.
_HUGGING = 0.85  # Share of the ink that lies by the print. The tightest rings have 0.6.
_SPECK = 8  # Pixels.
_GRAIN = 12  # Pixels across the largest speck. Anything smaller takes the shape of a tick or a dot by chance.
_PEAKS, _ABOVE_GRAIN = 0.99, 2.5  # A quantile of the page's change, and how many times that its rarest peak can be.
_NOISE = 600  # Pieces of ink. A hundred numbered rings in crayon make fewer.


def is_noise(seen: Observation) -> bool:
    """Whether new ink lies all over the page in more pieces than any answer has. It is not worth searching."""
    if np.count_nonzero(seen.ink) < _NOISE * _SPECK or _spread(seen.ink, seen) <= SPREAD:
        return False
    new = not_repainting(seen.ink, seen)
    return _spread(new, seen) > SPREAD and bool(np.count_nonzero(areas_of(new) >= _SPECK) >= _NOISE)


def are_specks(marks: list[Mark], seen: Observation) -> bool:
    """Whether all the marks are as small as specks, on a page whose grain or other specks could have made them."""
    if not marks or max(mark.size for mark in marks) > _GRAIN:
        return False
    others, inside = ink_besides(seen, marks), seen.canvas.inside
    depth = seen.change[seen.ink & ~others].max(initial=0)
    if depth < _ABOVE_GRAIN * np.quantile(seen.change[inside] * ~seen.ink[inside], _PEAKS):
        return True
    pieces = split(others, _SPECK, most=_NOISE)
    specks = np.reshape([piece.box.centre for piece in pieces if piece.size <= _GRAIN], (-1, 2))
    tiles = (specks - seen.canvas.margin) * TILES // seen.canvas.inner
    return all(len(np.unique(axis)) > SPREAD * TILES for axis in tiles.T)


def is_traced(seen: Observation) -> bool:
    """Whether the pen runs along the edges of the print. Rings round matchsticks only cross them."""
    printed = ~seen.sheet.paper[seen.canvas.inside]
    edges = printed & ~cv2.erode(printed.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    # A pen in the print's own colour shows only beside the edge that it covers. A close ring leaves paper there.
    bare = seen.sheet.paper & (cv2.absdiff(seen.aligned, seen.puzzle).max(axis=2) < _SAME_INK)
    beside = grown(seen.ink, 3) & ~grown(bare, 1)
    covered = (seen.ink | (beside & seen.pens[0].hidden) if seen.pens else seen.ink)[seen.canvas.inside]
    return bool(np.count_nonzero(edges & covered) > _TRACED * np.count_nonzero(edges))


def is_outlined(marks: list[Mark], seen: Observation) -> bool:
    """Whether slender rings are only the outlines of the sticks. A drawn one bows out, and leaves paper within."""
    slender = [mark for mark in marks if mark.form == "ring" and mark.sides[1] > _SLENDER * mark.sides[0]]
    if 2 * len(slender) <= len(marks):
        return False
    return bool(np.count_nonzero(seen.ink & grown(~seen.sheet.paper, 3)) > _HUGGING * np.count_nonzero(seen.ink))


def is_flooded(marks: list[Mark], layout: Layout, seen: Observation) -> bool:
    """Whether much ink is neither a mark, nor beside one, nor in the gap, nor in the colours of repainting."""
    loose, letter = ink_besides(seen, marks), LETTER * seen.canvas.side
    for ring in (mark for mark in marks if mark.form == "ring" and not mark.is_small):
        cv2.polylines(loose.view(np.uint8), [ring.outline.astype(np.int32)], True, 0, round(_TURNS * ring.sides[0]) + 1)
    if layout.hole:
        loose[window_around(outline(layout.hole), 8)] = False
    if np.count_nonzero(loose) < seen.canvas.side:
        return False
    penned = np.zeros(loose.shape, bool)
    if marks:
        colour = np.array(usual_mark(marks).colour)
        penned = loose & (cv2.inRange(seen.aligned, colour - _SAME_INK, colour + _SAME_INK) > 0)
    curves = sum(_curved_length(piece, letter) for piece in split(penned, round(letter)))
    if curves > _SCRIBBLE * seen.canvas.side + sum(mark.size for mark in marks) / 2:
        return True
    loose = penned | not_repainting(loose, seen)
    beside = np.zeros(loose.shape, bool)
    for mark in marks:
        beside[window_around(mark.outline, min(mark.size, letter))] = True
    for piece in split(loose, round(letter), most=_NOISE):
        if piece.size > 2 * letter:  # Only a number, or a scrap of the mark, belongs there.
            beside[piece.window] &= ~piece.mask
    return _spread(loose & ~beside, seen) > SPREAD


def not_repainting(ink: Mask, seen: Observation) -> Mask:
    """The part that lies on bare paper, or has a colour that the puzzle lacks."""
    places, new = np.flatnonzero(ink & ~(seen.sheet.flat & seen.sheet.paper)), ink.copy()
    new.ravel()[places] = ~seen.sheet.printed_colours[*(seen.aligned.reshape(-1, 3).take(places, axis=0) >> 5).T]
    return new


def by_tile(mask: Mask, canvas: Canvas) -> Array:
    """The share of each tile that the mask covers."""
    columns, rows = (canvas.margin + side * np.arange(TILES + 1) // TILES for side in canvas.inner)
    sums = np.diff(np.diff(cv2.integral(mask.view(np.uint8))[np.ix_(rows, columns)], axis=0), axis=1)
    return np.asarray(sums / np.outer(np.diff(rows), np.diff(columns)))


def _spread(ink: Mask, seen: Observation) -> float:
    return float((by_tile(ink, seen.canvas) > INKED).mean())


def _curved_length(piece: Component, letter: float) -> float:
    """Of a stroke that is neither writing nor paint, without the straight stretches that construction lines have."""
    if min(piece.mask.shape) < letter or piece.width > letter / 4:
        return 0
    corners = [cv2.approxPolyDP(contour, 1.5, True)[:, 0] for contour in piece.contours]
    edges = np.concatenate([np.hypot(*(each - np.roll(each, 1, axis=0)).T) for each in corners])
    return float(edges[edges < letter].sum() / 2)
