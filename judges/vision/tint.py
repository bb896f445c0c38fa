"""Undo a generator's change of white point, brightness and contrast."""

from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

BLOCK = 8  # Colours are compared as means of blocks this wide, which blur and small shifts leave alone.
INKED = 14.0  # Colour distance at which a block is probably inked.
GAIN_RANGE = (0.75, 1.5)  # Beyond this the page was painted, not tinted.
MOST_OFFSET = 45  # Colour levels; likewise.
LIFT = 20  # Colour levels added before dividing, so that black gives a steady ratio.
MEDIAN_STRIDE = 5  # Every fifth block is enough for a first guess.
TOLERANCES = (2, 1, 1)  # Multiples of the outlier distance, one for each round: the first guess is rough.
PRIOR = 0.002  # Pull towards "black stays black", which decides when the puzzle has little but paper.


@dataclass(frozen=True)
class Swatches:
    canvas: Canvas
    colours: Array  # (n, 3) block means of the puzzle.
    weights: Array  # (n,) so that rare colours count beside the paper.

    @classmethod
    def take(cls, picture: Picture, canvas: Canvas) -> "Swatches":
        colours = block_means(picture, canvas)
        bins = (colours // 32).astype(int) @ np.array([64, 8, 1])
        return cls(canvas, colours, (1 / np.sqrt(np.bincount(bins)[bins] + 20)).astype(np.float32))

    def correct(self, aligned: Picture, visible: Mask) -> Picture:
        """The aligned output in the puzzle's colours, by a robust line through each channel."""
        seen = np.ascontiguousarray(block_means(aligned, self.canvas).T)
        printed = np.ascontiguousarray(self.colours.T)
        base = self.weights * (block_means(visible.view(np.uint8), self.canvas)[:, 0] > 0)
        if not base.any():
            return aligned
        some = np.flatnonzero(base)[::MEDIAN_STRIDE]
        ratios = np.sort((seen.take(some, axis=1) + LIFT) / (printed.take(some, axis=1) + LIFT))
        gain = ((ratios[:, (len(some) - 1) // 2] + ratios[:, len(some) // 2]) / 2).clip(*GAIN_RANGE)[:, None]
        offset = np.zeros((3, 1), np.float32)
        for scale in TOLERANCES:
            residuals = seen - gain * printed - offset
            weights = base / (1 + (residuals * residuals).sum(axis=0) / (scale * INKED) ** 2) ** 2
            weights /= weights.sum() * (1 + PRIOR)
            mean_x, mean_y = printed @ weights, seen @ weights
            slope = ((printed * seen) @ weights - mean_x * mean_y + 1) / ((printed * printed) @ weights - mean_x**2 + 1)
            gain = slope.clip(*GAIN_RANGE)[:, None]
            offset = (mean_y[:, None] - gain * mean_x[:, None]).clip(-MOST_OFFSET, MOST_OFFSET)
            # The line must still pass through the mean, or the paper itself would change.
            gain = ((mean_y[:, None] - offset + 1) / (mean_x[:, None] + 1)).clip(*GAIN_RANGE)
        return cv2.transform(aligned, np.hstack([np.diagflat(1 / gain), -offset / gain]))


def block_means(picture: Array, canvas: Canvas) -> Array:
    width, height = canvas.inner[0] // BLOCK, canvas.inner[1] // BLOCK
    part = picture[canvas.inside][: height * BLOCK, : width * BLOCK]
    for _ in range(3):  # Halving is OpenCV's fast case.
        part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return part.reshape(width * height, -1).astype(np.float32)
