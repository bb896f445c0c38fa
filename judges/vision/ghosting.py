"""Remove copies of the page that lie beside it: the faint double of two blended frames, and colour fringes."""

from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.vision.ink import FAINT_CHANGE
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_NEAREST, _FURTHEST = 3, 32  # Canvas pixels. A nearer copy is blur, which the envelope absorbs.
_NOISE = 0.05  # Of the puzzle's mean power: the Wiener filter's floor.
_SHARES = (0.08, 0.45)  # A fainter copy does no harm, and a stronger one is the page.
_FRINGED = 0.1  # Share of the print that fringes change, at the least.
_FRINGES = (0.4, 6)  # Canvas pixels between two channels: what shows, and what a lens could do.
_ECHOES = 4  # Terms of the inverse filter; the next is under a twentieth of the print.


class Ghost(NamedTuple):
    shift: Array  # (2,) canvas pixels.
    share: float  # Of the blend.


def find_ghost(puzzle: Picture, warped: Picture, inked: Mask) -> Ghost | None:
    """The second peak of the filter that turns the puzzle into the output, wherever that is not `inked`."""
    printed, seen = _edges(puzzle), _edges(cv2.copyTo(puzzle, inked.view(np.uint8), warped.copy()))
    ours, theirs = cv2.dft(printed), cv2.dft(seen)
    floor = np.zeros_like(printed)
    floor[0, 0] = _NOISE * np.vdot(printed, printed) + 1  # An impulse has a flat spectrum.
    power = cv2.mulSpectrums(ours, ours, 0, conjB=True) + cv2.dft(floor, nonzeroRows=1)
    ratio = cv2.divSpectrums(cv2.mulSpectrums(theirs, ours, 0, conjB=True), power, 0)
    steps = np.arange(-_FURTHEST, _FURTHEST + 1)
    kernel = cv2.idft(ratio, flags=cv2.DFT_REAL_OUTPUT).take(steps, 0, mode="wrap").take(steps, 1, mode="wrap")
    # Blur, and the echoes of a periodic puzzle, are the same both ways. A copy lies on one side.
    lopsided = (kernel - kernel[::-1, ::-1]) * (np.hypot(steps, steps[:, None]) >= _NEAREST)
    if lopsided.max() <= _SHARES[0] * kernel.max():
        return None
    shift = _peak(lopsided) - _peak(kernel)
    # Each image comes with its neighbours, which take up blur and what the fit has left out of place.
    nudges = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * (np.hypot(*shift) > _NEAREST + 1)
    clear = ~inked[::2, ::2]
    some = np.s_[: inked.shape[0] : 2, : inked.shape[1] : 2]
    terms = np.stack([_moved(printed, start + nudge)[some][clear] for start in (0, shift) for nudge in nudges])
    own, copied = np.linalg.lstsq(terms @ terms.T, terms @ seen[some][clear], 1e-5)[0].reshape(2, -1).sum(axis=1)
    share = float(copied / (abs(own + copied) + 1e-6))
    return Ghost(shift, share) if _SHARES[0] < share < _SHARES[1] else None


def without_ghost(output: Picture, shift: Array, share: float) -> Picture:
    """Invert the blend, so that the copy of the ink goes with that of the print. `shift` is in the output's pixels."""
    blend: Array = output.astype(np.float32)
    single = blend
    for _ in range(_ECHOES):
        single = cv2.addWeighted(blend, 1 / (1 - share), _moved(single, shift), -share / (1 - share), 0)
    return single.clip(0, 255).astype(np.uint8)


def merge_fringes(sheet: Sheet, aligned: Picture, visible: Mask, change: Array) -> Picture | None:
    """Move each channel onto the puzzle's, if they have come apart."""
    if sheet.print_sample.share_in(change > FAINT_CHANGE) < _FRINGED:
        return None
    printed, seen = (cv2.split(cv2.pyrDown(each[sheet.canvas.inside])) for each in (sheet.picture, aligned))
    start, stop = np.eye(2, 3, dtype=np.float32), (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-4)
    try:
        fits = [
            cv2.findTransformECC(*pair, start.copy(), cv2.MOTION_TRANSLATION, stop)
            for pair in zip(printed, seen, strict=True)
        ]
    except cv2.error:  # A channel is blank, or unlike the puzzle's.
        return None
    shifts = -2 * np.array([matrix[:, 2] for _, matrix in fits])
    if not _FRINGES[0] < np.ptp(shifts, axis=0).max() < _FRINGES[1]:
        return None
    return cv2.merge([_moved(plane, shift) for plane, shift in zip(cv2.split(aligned), shifts, strict=True)])


def _peak(kernel: Array) -> Array:
    """Its x and y, to a fraction of a pixel."""
    x, y = cv2.minMaxLoc(kernel[1:-1, 1:-1])[3]
    top = kernel[y : y + 3, x : x + 3].clip(1e-6)
    return np.array([x + top.sum(axis=0) @ np.arange(3) / top.sum(), y + top.sum(axis=1) @ np.arange(3) / top.sum()])


def _moved(picture: Array, shift: Array) -> Array:
    matrix = np.column_stack([np.eye(2), shift])
    return cv2.warpAffine(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def _edges(picture: Picture) -> Array:
    """Band-passed, which neither tint nor lighting moves, and padded to a size that transforms quickly."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    edges = cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (9, 9))
    return np.pad(edges, [(0, cv2.getOptimalDFTSize(side) - side) for side in edges.shape])
