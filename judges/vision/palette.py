"""Undo a change of palette: more saturation or contrast, another gamma, each colour drifting its own way."""

import cv2
import numpy as np

from babygen_eval.judges.vision.ink import STRONG_CHANGE, WEAK_CHANGE, Envelope
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_LEVELS = 12  # Bins of each channel. Within one, even tripled saturation leaves under a weak change.
_STRIDE = 3
_FEWEST = 4  # Samples of a colour, for a median.
_MOVED = 16  # Colour levels; compression moves a median by less.
_PAGE_WIDE = 0.3  # Share of the palette that must have moved. A mark that fills one thing moves less of it.
_SAME_HUE = 0.8  # Cosine: about the step from red to orange.
_GREY = 24  # Chroma below which a colour has no hue to keep.
_MOST_VIVID = 4  # Times the printed chroma.
_MOST_LIGHTER = 75  # Or darker, in grey levels. Beyond this, black or white has been painted on.
_TO_LUMA_CHROMA = np.array([[0.3, 1, 0], [0.59, -0.5, 0.87], [0.11, -0.5, -0.87]], np.float32)


def restore_palette(sheet: Sheet, aligned: Picture, visible: Mask, change: Array) -> Picture | None:
    """Give the printed colour back to each pixel that has changed just as that colour has all over the page."""
    some = tuple(slice(axis.start, axis.stop, _STRIDE) for axis in sheet.canvas.inside)
    shown = np.flatnonzero(visible[some])
    if not len(shown):
        return None
    printed, seen = (each[some].reshape(-1, 3).take(shown, axis=0) for each in (sheet.picture, aligned))
    found = _bins(printed[None])[0]
    counts = np.bincount(found, minlength=_LEVELS**3)
    used = np.flatnonzero(counts >= _FEWEST)
    before, shifts = (_medians(found, each, counts, used) for each in (printed, seen.astype(np.int32) - printed))
    same = _is_same_colour(before, before + shifts) & ~_is_shaded(before, before + shifts)
    size = np.abs(shifts).max(axis=1)
    weights = np.sqrt(counts[used].clip(max=len(found) / 50))  # So that the paper does not outvote the print.
    if weights @ (same & (size > _MOVED)) <= _PAGE_WIDE * weights.sum():
        return None
    shifts[~same & (size > STRONG_CHANGE)] = 0
    centres = (np.indices((_LEVELS,) * 3).reshape(3, -1).T + 0.5) * 256 / _LEVELS
    nearest = cv2.batchDistance(centres.astype(np.float32), before.astype(np.float32), cv2.CV_32F, K=1)[1]
    table = shifts[nearest.ravel().astype(int)].astype(np.int16)  # A rare colour goes with its nearest neighbour.
    table[used] = shifts
    expected = (sheet.picture + table.take(_bins(sheet.picture), axis=0)).clip(0, 255).astype(np.uint8)
    left = Envelope.around(expected, sheet.canvas).distance(aligned)
    whole = sheet.envelope.distance(aligned)  # `change` leaves out a border that has passed for padding.
    explained = (left < whole) & (left < (whole // 2).clip(WEAK_CHANGE, STRONG_CHANGE))
    return sheet.reprinted(aligned, explained)


def _is_same_colour(before: Array, after: Array) -> Mask:
    """Whether a person would still call each colour by its name."""
    old, new = before @ _TO_LUMA_CHROMA, after @ _TO_LUMA_CHROMA
    was, now = np.hypot(*old[:, 1:].T), np.hypot(*new[:, 1:].T)
    same_hue = ((old[:, 1:] * new[:, 1:]).sum(axis=1) > _SAME_HUE * was * now) & (now < _MOST_VIVID * was + _GREY)
    return np.asarray((same_hue | (now < _GREY)) & (np.abs(new[:, 0] - old[:, 0]) < _MOST_LIGHTER))


def _is_shaded(before: Array, after: Array) -> Mask:
    """Darker in every channel and no more vivid, as under a black marker."""
    return np.asarray(
        ((after - before).max(axis=1) < _MOVED) & (np.ptp(after, axis=1) < np.ptp(before, axis=1) + _MOVED)
    )


def _medians(bins: Array, values: Array, counts: Array, used: Array) -> Array:
    """Of (n, 3) values from -255 to 255, in each used bin: one sort orders by bin, then by value."""
    ordered = np.sort(np.ascontiguousarray(values.T) + (bins.astype(np.int32) * 512 + 255))
    return np.asarray(ordered[:, (np.cumsum(counts) - (counts + 1) // 2)[used]].T % 512 - 255)


def _bins(picture: Picture) -> Array:
    levels = cv2.LUT(picture, (np.arange(256) * _LEVELS // 256).astype(np.uint16))
    return cv2.transform(levels, np.array([[_LEVELS**2, _LEVELS, 1]]))
