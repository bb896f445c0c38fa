"""Faint change is background where it is colourless and lies all over the page, and a mark where it stands alone."""

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.components import grown, labelled, opened, tile_shares
from babygen_eval.judges.vision.ink import FAINT_CHANGE, RIM, STRONG_CHANGE, Envelope, colourless
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_DEEPEST_TEXTURE = 110  # Colour levels: a mid grey on white is a pencil, not a background.
_TEXTURED = 0.04  # Share of the puzzle. A grey line through a whole maze covers less.
_SPREAD = 0.3  # Share of the puzzle that a background's bounding box takes, and a painted area's does not.
PALEST_MARK = 24  # Colour levels; below this a person does not see a line either.
_LEAST_MARK = 40  # Pixels.
_TILES = 8
_CLEAN = 0.25  # Share of the tiles that a page must leave unchanged for a pale mark to stand out.
_DEEP, _STANDS_OUT = 0.9, 2.5  # A quantile of change, and how many times the page's that of the ink must be.
HALO = 7  # Pixels: the side of the square in which compression bleeds a stroke's colour.
_AFAR = 2  # Pixels of blur that merge a printed line's edges with its core.
_FLANK = 0.4  # Of a retraced line's depth: where its blurred edge ends, and a translucent or thin stretch does not.
_STILL = np.ones((3, 3), np.uint8)  # Blur has taken up the rest of any misalignment.
_BROAD = np.ones((9, 9), np.uint8)  # Wider than a pen.


def clear_background(sheet: Sheet, aligned: Picture, visible: Mask, change: Array) -> Picture | None:
    """Give the print back where a chequerboard, ruling, grain or a repeated watermark has been laid under the ink."""
    faint = (_apart_from(change > _DEEPEST_TEXTURE, change > FAINT_CHANGE) & sheet.paper)[sheet.canvas.inside]
    if faint.mean() < _TEXTURED:
        return None
    grey = colourless(sheet.envelope, aligned, change)
    rows, columns = np.nonzero(faint & grey[sheet.canvas.inside])
    if len(rows) < _TEXTURED * faint.size:
        return None
    if np.ptp(np.quantile([rows, columns], (0.02, 0.98), axis=1), axis=0).prod() < _SPREAD * faint.size:
        return None
    # Noise has a long tail, whose last specks would pass for dots. It is cleared whole or left.
    usual, deep = np.quantile(change[sheet.canvas.inside][rows, columns], (0.5, 0.95))
    level = deep + max(deep - usual, FAINT_CHANGE)
    texture = grey & (change <= level)
    return None if level > _DEEPEST_TEXTURE else sheet.reprinted(aligned, texture)


def pale_marks(sheet: Sheet, aligned: Picture, change: Array) -> Mask | None:
    """Translucent or hair-thin ink on flat print, where repainting leaves no noise, if the page is otherwise clean."""
    strong = change > STRONG_CHANGE
    pale = _apart_from(strong, change > PALEST_MARK) & sheet.flat
    if np.count_nonzero(pale) < _LEAST_MARK:
        return None
    if np.mean(tile_shares(pale[sheet.canvas.inside], _TILES) == 0) < _CLEAN:
        return None
    if np.count_nonzero(strong) >= _LEAST_MARK:  # Beside clear ink, faint grey is a shadow or a watermark.
        pale &= ~colourless(sheet.envelope, aligned, change)
    # A printed thing may come back in another shade; only on the paper is a pale area new.
    broad = grown(opened(change > FAINT_CHANGE, _BROAD), len(_BROAD) // 2)
    pale &= sheet.paper | ~broad
    _, labels, stats, _ = cv2.connectedComponentsWithStats(pale.view(np.uint8))
    pale[pale] = stats[labels[pale].astype(int), cv2.CC_STAT_AREA] >= _LEAST_MARK
    return pale if pale.any() else None


def retraced(sheet: Sheet, aligned: Picture, visible: Mask) -> Mask | None:
    """Printed lines that have another colour or weight from afar, if that stands out from the rest of the print.

    Close up, a stroke within a line lies between the colours of its edge, its core and the paper, and is not ink.
    """
    before, after = (cv2.GaussianBlur(each, (0, 0), _AFAR) for each in (sheet.picture, aligned))
    shown = sheet.canvas.fill(sheet.canvas.frame.grown(-2 * RIM)) & ~grown(~visible, 2 * _AFAR)
    change, printed = Envelope.of(before, _STILL).distance(after) * shown, shown & ~sheet.flat
    if np.count_nonzero(clear := printed & (change > FAINT_CHANGE)) < _LEAST_MARK:
        return None
    level = _FLANK * np.quantile(change[clear], _DEEP)
    if level < _STANDS_OUT * np.median(change[printed]):
        return None
    labels, _, _, _ = labelled(change > level)
    return np.isin(labels, np.unique(labels[clear & (change > level)]))


def stands_out(change: Array, ink: Mask, canvas: Canvas) -> bool:
    """Whether the ink is more than the deepest part of a mottling that covers the page."""
    rest = change[canvas.inside][::4, ::4][~ink[canvas.inside][::4, ::4]]
    if not len(rest) or not ink.any():
        return True
    return bool(np.quantile(change[ink], _DEEP) > _STANDS_OUT * np.quantile(rest, _DEEP))


def _apart_from(strong: Mask, faint: Mask) -> Mask:
    return np.asarray(faint & ~grown(strong, HALO // 2))
