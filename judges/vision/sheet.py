"""A puzzle, prepared once for all the outputs that answer it."""

from functools import cached_property

import cv2
import numpy as np

from babygen_eval.judges.vision.bars import has_bars
from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.colour_histogram import colour_shares, printed_colours
from babygen_eval.judges.vision.fitting import Samples, grey_pyramid
from babygen_eval.judges.vision.ink import FAINT_CHANGE, Envelope
from babygen_eval.judges.vision.lattice import find_periods, textured_box
from babygen_eval.judges.vision.print_sample import PrintSample
from babygen_eval.judges.vision.sharpening import Ridges
from babygen_eval.judges.vision.starts import Features, content_boxes, puzzle_features
from babygen_eval.judges.vision.tint import Swatches
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import Box

_PAPER = 24  # Colour levels round the middle of a histogram bin that are still the paper.


class Sheet:
    def __init__(self, puzzle: Picture) -> None:
        self.original = puzzle
        self.canvas = Canvas.around(puzzle)
        self.picture = self.canvas.padded(puzzle)
        self._inner = self.picture[self.canvas.inside]
        self._samples: dict[int, Samples] = {}

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the original puzzle, as a key states them."""
        return self.original.shape[1], self.original.shape[0]

    @cached_property
    def pyramid(self) -> list[Array]:
        return grey_pyramid(self._inner)

    @cached_property
    def content_boxes(self) -> list[Box]:
        return content_boxes(self.pyramid[0])

    @cached_property
    def has_bars(self) -> bool:
        """Whether black sides are part of the puzzle, and so must not be taken for an output's padding."""
        return has_bars(self._inner)

    @cached_property
    def colour_shares(self) -> Array:
        return colour_shares(self._inner)

    @cached_property
    def printed_colours(self) -> Mask:
        return printed_colours(self.colour_shares)

    @cached_property
    def print_sample(self) -> PrintSample:
        return PrintSample.take(self.picture, self.canvas)

    @cached_property
    def features(self) -> Features:
        return puzzle_features(self.pyramid)

    @cached_property
    def periods(self) -> tuple[int, int]:
        return find_periods(self.pyramid[1])

    @cached_property
    def textured_box(self) -> Box | None:
        return textured_box(self.pyramid[0])

    @cached_property
    def envelope(self) -> Envelope:
        return Envelope.around(self.picture, self.canvas)

    @cached_property
    def flat(self) -> Mask:
        """Where the print has no edge within a few pixels."""
        ranges = [high - low for low, high in zip(self.envelope.low[:3], self.envelope.high[:3], strict=True)]
        flat = np.zeros(self.canvas.shape, bool)
        flat[self.canvas.inside] = (
            cv2.dilate(np.maximum.reduce(ranges), np.ones((3, 3)))[self.canvas.inside] < FAINT_CHANGE
        )
        return flat

    @cached_property
    def paper(self) -> Mask:
        """Where the print has its commonest colour, or is white."""
        colour = (np.array(np.unravel_index(self.colour_shares.argmax(), self.colour_shares.shape)) + 0.5) * 32
        white = np.full(3, 255.0)
        return cv2.max(*(cv2.inRange(self.picture, each - _PAPER, each + _PAPER) for each in (colour, white))) > 0

    @cached_property
    def ridges(self) -> Ridges:
        return Ridges.take(self.picture, self.canvas)

    @cached_property
    def swatches(self) -> Swatches:
        return Swatches.take(self.picture, self.canvas)

    def reprinted(self, aligned: Picture, where: Mask) -> Picture:
        """With these pixels in the nearest colours that the print has round them, so erased print stays erased."""
        nearest = cv2.min(cv2.max(aligned, cv2.merge(self.envelope.low[:3])), cv2.merge(self.envelope.high[:3]))
        cv2.copyTo(self.picture, (self.envelope.distance(nearest) > FAINT_CHANGE).view(np.uint8), nearest)
        return cv2.copyTo(nearest, where.view(np.uint8), aligned.copy())

    def samples(self, level: int) -> Samples:
        if level not in self._samples:
            self._samples[level] = Samples.take(self.pyramid[level], level, self.canvas)
        return self._samples[level]
