"""Reading print by comparing it with the typefaces' own glyphs, and measuring routes. For the solvers of paths."""

from functools import cache
from pathlib import Path

import cv2
import font_caladea
import font_fredoka_one
import font_hanken_grotesk
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial import KDTree

_FONTS = (
    *(Path(font_hanken_grotesk.font_directory, f"HankenGrotesk-{cut}.otf") for cut in ("Medium", "Bold")),
    *(Path(font_caladea.font_directory, f"Caladea-{cut}.ttf") for cut in ("Regular", "Bold", "BoldItalic")),
    Path(font_fredoka_one.font_directory, "FredokaOne-Regular.ttf"),
)


def around(picture, centre, half):
    x, y, half = round(centre[0]), round(centre[1]), round(half)
    return picture[y - half : y + half, x - half : x + half]


def likeness(patch, text):
    """From -1 to 1: how like `text`, in any of the typefaces, the dark print in a patch is."""
    grey = patch.mean(axis=2)
    ink = np.percentile(grey, 70) - grey
    return float((_specimens(text) @ _signature(ink.clip(0), len(text))).max())


def read(patch, alphabet):
    return max(alphabet, key=lambda text: likeness(patch, text))


def apart(first, second):
    """The farthest that either of two lines strays from the other."""
    first, second = _dense(first), _dense(second)
    return max(KDTree(first).query(second)[0].max(), KDTree(second).query(first)[0].max())


def _dense(line):
    line = np.asarray(line, float)
    along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    return np.column_stack([np.interp(np.arange(along[-1]), along, line[:, axis]) for axis in (0, 1)])


@cache
def _font(path):
    return ImageFont.truetype(path, 30, layout_engine=ImageFont.Layout.BASIC)


@cache
def _specimens(text):
    specimens = []
    for path in _FONTS:
        image = Image.new("L", (30 * len(text) + 20, 60))
        ImageDraw.Draw(image).text((10, 10), text, 255, _font(path))
        specimens.append(_signature(np.asarray(image, float), len(text)))
    return np.array(specimens)


def _signature(ink, letters):
    left, top, width, height = cv2.boundingRect((ink > 0.35 * ink.max()).astype(np.uint8))
    size = (16, 16) if letters == 1 else (48, 12)
    small = cv2.resize(ink[top : top + height, left : left + width], size, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (3, 3), 0).ravel()
    return (small - small.mean()) / np.linalg.norm(small - small.mean())
