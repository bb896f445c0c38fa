"""Print in one sans-serif typeface: OpenCV 5's own, or Pillow's at the same size and weight under OpenCV 4."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from babygen_eval.tasks.io.pictures import Array

_OPENCV_HAS_TYPEFACE = hasattr(cv2, "FontFace")
_CAPITALS, _PILLOW_CAPITALS = 0.75, 0.70  # Their height in each typeface, as a share of its size.
_PILLOW_WEIGHT, _STROKE_PER_WEIGHT = 370, 0.00016  # Pillow's has one weight; an outline, in sizes, makes it bolder.
_DRAWN_SIZE = 160  # Pixels at least, since Pillow's outlines are whole pixels wide.


def print_text(page: Array, text: str, origin: Sequence[int], colour: Sequence[float], size: int, weight: int) -> None:
    """Draw in place, from the left end of the baseline. `size` is in pixels; a `weight` of 700 is bold."""
    if _OPENCV_HAS_TYPEFACE:
        cv2.putText(page, text, origin, colour, cv2.FontFace("sans"), size, weight)
        return
    coverage = _coverage(text, size, weight)
    left, top = origin[0], origin[1] - size
    covered = np.atleast_3d(page)[max(top, 0) : max(top + 2 * size, 0), max(left, 0) : max(left + coverage.shape[1], 0)]
    share = coverage[max(-top, 0) :, max(-left, 0) :, None][: covered.shape[0], : covered.shape[1]] / 255
    covered[:] = np.rint(covered + (np.array(colour) - covered) * share)


def text_width(text: str, size: int, weight: int) -> int:
    if _OPENCV_HAS_TYPEFACE:
        return cv2.getTextSize((0, 0), text, (0, 0), cv2.FontFace("sans"), size, weight)[2]
    return int(_coverage(text, size, weight).shape[1])


@lru_cache(256)
def _coverage(text: str, size: int, weight: int) -> Array:
    """Pillow's print as uint8, twice the size high, with the baseline across the middle."""
    scale = math.ceil(_DRAWN_SIZE / size)
    drawn = size * scale
    stroke = round(max(weight - _PILLOW_WEIGHT, 0) * _STROKE_PER_WEIGHT * drawn)
    font = ImageFont.load_default((_CAPITALS * drawn - 2 * stroke) / _PILLOW_CAPITALS)
    # Letter by letter, so that bold ones keep their distance.
    lefts = np.cumsum([stroke, *(font.getlength(letter) + 2 * stroke for letter in text)])
    image = Image.new("L", (scale * max(math.ceil((lefts[-1] - stroke) / scale), 1), 2 * drawn))
    for letter, left in zip(text, lefts, strict=False):
        ImageDraw.Draw(image).text((round(left), drawn - stroke), letter, 255, font, "ls", stroke_width=stroke)
    return np.asarray(image.reduce(scale))
