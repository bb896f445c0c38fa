"""Differences between colours, in levels from 0 to 255."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from babygen_eval.tasks.io.pictures import Array, Picture

_SAMPLE = 256


def largest_channel(picture: Picture) -> Array:
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue)


def difference(a: Picture, b: Picture) -> Array:
    """The largest difference in any channel."""
    return largest_channel(cv2.absdiff(a, b))


def difference_from(picture: Picture, colour: ArrayLike) -> Array:
    """The same, between each pixel and one colour."""
    return largest_channel(cv2.absdiff(picture, np.append(colour, 0.0)))


def gradient(picture: Picture, window: int = 3) -> Array:
    """The same, between the pixels within a window."""
    return largest_channel(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((window, window), np.uint8)))


def median_colour(colours: Array) -> Array:
    """Channel by channel, of an even sample."""
    flat = colours.reshape(-1, 3)
    sample = np.sort(flat[:: len(flat) // _SAMPLE + 1], axis=0)
    median: Array = sample[len(sample) // 2]
    return median
