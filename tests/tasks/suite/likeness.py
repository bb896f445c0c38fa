"""Comparing printed figures as an eye would: a shift of a pixel is no difference."""

import cv2
import numpy as np

CONTRAST = 45  # Colour levels.


def upright(picture, panel, side, tilt=0, scale=1):
    """The panel in the middle of a square of `side`, turned back and scaled down."""
    left, top, right, bottom = map(round, panel)
    piece = picture[top:bottom, left:right]
    centre = (np.array(piece.shape[1::-1]) - 1) / 2
    matrix = cv2.getRotationMatrix2D(centre.tolist(), tilt, 1 / scale)
    matrix[:, 2] += (side - 1) / 2 - centre
    return cv2.warpAffine(piece, matrix, (side, side), borderValue=piece[0, 0].tolist())


class Look:
    """A picture, and the range of colours within a pixel of each place."""

    def __init__(self, picture):
        self.colours = cv2.GaussianBlur(picture, (3, 3), 0.7)
        self.darkest, self.lightest = cv2.erode(picture, None), cv2.dilate(picture, None)

    def unlike(self, other):
        """How many pixels of either have a colour that is nowhere near that place in the other."""
        excess = cv2.max(self._beyond(other), other._beyond(self))
        return excess[..., 0].size - cv2.countNonZero(cv2.inRange(excess, (0,) * 3, (CONTRAST,) * 3))

    def _beyond(self, other):
        return cv2.max(cv2.subtract(self.colours, other.lightest), cv2.subtract(other.darkest, self.colours))


def apart_from(picture, colour, levels=20):
    return np.abs(picture.astype(np.int16) - colour).max(axis=2) > levels
