"""Find colours that the puzzle does not have, so that heavy ink on a faint puzzle cannot mislead the fit."""

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_BINS = 8
_EXCESS = 2.5  # A colour this many times commoner than all its neighbours in the puzzle together has been added.
_FOREIGN_RANGE = (0.002, 0.4)  # Share of the output: less does no harm, and more is another background.


def colour_shares(picture: Picture) -> Array:
    """(8, 8, 8) share of the pixels in each colour bin."""
    bins = _bins(picture[::3, ::3]).ravel()
    shares: Array = np.bincount(bins, minlength=_BINS**3).reshape((_BINS,) * 3) / len(bins)
    return shares


def foreign_pixels(output: Picture, puzzle_shares: Array) -> Mask | None:
    """Where the output has such colours; None if that is too little or too much to be ink."""
    foreign = _in_excess(shares := colour_shares(output), puzzle_shares)
    if not _FOREIGN_RANGE[0] < shares[foreign].sum() < _FOREIGN_RANGE[1]:
        return None
    return cv2.dilate(foreign.view(np.uint8).take(_bins(output)), np.ones((3, 3), np.uint8)).view(bool)


def added_colours(output: Picture, puzzle_shares: Array) -> Mask:
    """Where the output has such colours, however much of it that is."""
    return np.asarray(_in_excess(colour_shares(output), puzzle_shares).take(_bins(output)))


def _in_excess(shares: Array, puzzle_shares: Array) -> Mask:
    expected, found = _with_neighbours(puzzle_shares), _with_neighbours(shares)
    # A pen is spread over several bins, which only together outnumber a little print in its colour.
    return np.asarray(np.where(found < _FOREIGN_RANGE[1], found, shares) > _EXCESS * expected)


def printed_colours(puzzle_shares: Array) -> Mask:
    """(8, 8, 8) whether the puzzle has more than a trace of each colour, by the top three bits of its channels."""
    return np.asarray(_with_neighbours(puzzle_shares) > _FOREIGN_RANGE[0])


def _with_neighbours(shares: Array) -> Array:
    """A tint moves colours into the next bin."""
    beside = np.eye(_BINS, k=-1) + np.eye(_BINS) + np.eye(_BINS, k=1)
    return np.tensordot(beside, beside @ shares @ beside, 1)


def _bins(picture: Picture) -> Array:
    red, green, blue = (plane.astype(np.uint16) for plane in cv2.split(picture >> 5))
    bins: Array = red * 64 + green * 8 + blue
    return bins
