"""What is measured: a batch of outputs that lie on their puzzles' canvases."""

from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.probes.arrays import NUMPY, Arrays, Batch
from babygen_eval.judges.vision.observation import Observation

MOST_INK = 2**16  # Pixels: a quarter of a square puzzle. With more, a page is left to the readers.
MOST_PIECES = 256


class Ink(NamedTuple):
    """(batch, n) each: the pixels of the ink. Those that are not `real` only fill the list up."""

    xs: Batch
    ys: Batch
    real: Batch
    pieces: Batch  # The connected piece, numbered from the largest; `MOST_PIECES` where not real.


class Aligned(NamedTuple):
    """Maps are (batch, height, width), and may reach beyond an output's canvas, where nothing is visible."""

    puzzle: Batch  # uint8, with a last axis of RGB.
    picture: Batch  # The output, likewise, in the puzzle's colours.
    visible: Batch
    change: Batch  # uint8 colour distance from the print.
    inked: Batch  # The map of `ink`.
    ink: Ink
    is_listed: Batch  # (batch,) whether all the ink has found room in `ink`.

    @classmethod
    def of(cls, seen: Observation) -> "Aligned":
        """A batch of one, in NumPy."""
        maps = [each[None] for each in (seen.puzzle, seen.aligned, seen.visible, seen.change, seen.ink)]
        xs, ys, real = NUMPY.listed(maps[-1], MOST_INK)
        left, top = xs.min(), ys.min()
        count, labels = cv2.connectedComponents(seen.ink[top : ys.max() + 1, left : xs.max() + 1].view(np.uint8))
        pieces = by_size(NUMPY, np.where(real, NUMPY.at(labels[None], xs - left, ys - top) - 1, MOST_PIECES))
        is_listed = np.array([xs.size < MOST_INK and count - 1 <= MOST_PIECES])
        puzzle, picture, visible, change, inked = maps
        return cls(puzzle, picture, visible, change, inked, Ink(xs, ys, real, pieces), is_listed)


def by_size(arrays: Arrays, pieces: Batch) -> Batch:
    """The same pieces, numbered from the largest."""
    xp, numbers = arrays.xp, arrays.arange(MOST_PIECES + 1)
    pieces = arrays.ints(pieces).clip(0, MOST_PIECES)
    sizes = xp.where(numbers < MOST_PIECES, arrays.sums(pieces, MOST_PIECES + 1), -1)
    return arrays.pick(xp.argsort(xp.argsort(numbers - sizes * (MOST_PIECES + 1))), pieces)
