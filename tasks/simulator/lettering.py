"""Characters as coverage maps, in printed fonts and in handwriting. No font of the system is used unless named."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.simulator.curves import resample, smooth
from babygen_eval.tasks.simulator.hand import Hand
from babygen_eval.tasks.simulator.nibs import NIBS
from babygen_eval.tasks.simulator.typeface import print_text

_HEIGHT = 96  # Of the font; the result is scaled to its blank afterwards.
_FONTS = ("sans", "pillow", "handwriting", "handwriting")

# The ways to write each character: pen strokes, parted by commas, on a grid 6 wide and 9 high.
# A point is its two digits, and a point given twice stays a corner.
_HANDWRITING = {
    "0": ("30 11 04 17 39 57 64 51 30", "40 11 04 17 39 57 64 51 20"),
    "1": ("22 40 40 49", "30 39", "12 30 30 39, 19 59"),
    "2": ("02 11 30 51 53 09 09 69", "02 11 30 51 53 37 19 08 17 38 69"),
    "3": ("01 30 51 53 24 24 55 67 48 29 08", "00 60 60 24 24 55 67 48 29 08"),
    "4": ("40 06 06 66, 40 49", "10 05 05 65, 51 49"),
    "5": ("60 10 10 04 04 33 55 57 39 08", "10 04 04 33 55 57 39 08, 20 60"),
    "6": ("50 21 04 07 29 58 66 44 15 06", "40 14 07 29 58 56 35 16"),
    "7": ("00 60 60 29", "00 60 60 29, 25 65", "02 00 00 60 60 44 39"),
    "8": ("34 12 11 30 51 52 34 16 08 39 68 56 34", "51 30 11 13 35 57 48 29 08 16 43 61"),
    "9": ("62 40 11 03 25 54 62 62 56 39 19", "51 30 11 03 25 44 51 51 59"),
    "<": ("61 04 04 67", "50 05 05 68"),
    ">": ("01 64 64 07", "00 64 64 18"),
    "=": ("03 63, 06 66", "13 62, 06 66"),
}


class Lettering:
    """One writer's font, weight, slant and nib."""

    def __init__(self, hand: Hand, font: Path | None = None) -> None:
        self._hand = hand
        self._font = font or hand.choose(_FONTS)
        self._weight = hand.between(0, 1, 0.6)
        self._slant = hand.choose((0, 0, hand.between(-0.05, 0.2, 0)))
        self.nib = hand.pen.nib if hand.pen else hand.choose(NIBS)

    def render(self, text: str) -> Array:
        """uint8 coverage, cropped to the ink."""
        page = np.zeros((2 * _HEIGHT, _HEIGHT * (len(text) + 2)), np.uint8)
        if self._font == "handwriting" and set(text) <= _HANDWRITING.keys():
            self._write(page, text)
        elif self._font in ("sans", "handwriting"):
            origin, weight = (_HEIGHT, 3 * _HEIGHT // 2), 100 * round(3 + 4 * self._weight)
            print_text(page, text, origin, (255,), _HEIGHT, weight)
        else:
            image = Image.fromarray(page)
            font = (
                ImageFont.load_default(_HEIGHT) if self._font == "pillow" else ImageFont.truetype(self._font, _HEIGHT)
            )
            ImageDraw.Draw(image).text((_HEIGHT, _HEIGHT // 3), text, 255, font, stroke_width=round(2 * self._weight))
            page = np.asarray(image)
        turn = cv2.getRotationMatrix2D((page.shape[1] / 2, _HEIGHT), self._hand.between(-6, 6, 0), 1)
        shear = np.array([[0, -self._slant, self._slant * _HEIGHT], [0, 0, 0]])
        page = self._with_nib(cv2.warpAffine(page, turn + shear, page.shape[::-1]))
        left, top, width, height = cv2.boundingRect(page)
        return page[top : top + height, left : left + width]

    def _write(self, page: Array, text: str) -> None:
        unit = _HEIGHT / 11
        for place, character in enumerate(text):
            for stroke in self._hand.choose(_HANDWRITING[character]).split(","):
                for run in _between_corners(stroke):
                    curve = self._hand.shake(smooth(resample(run, 0.25), 3), 0.12, 9) * (0.85 * unit, unit)
                    points = np.round(curve + np.array([_HEIGHT + 7.5 * unit * place, _HEIGHT / 2])).astype(np.int32)
                    cv2.polylines(page, [points], False, (255,), round(4 + 8 * self._weight), cv2.LINE_AA)

    def _with_nib(self, ink: Array) -> Array:
        """A marker lets the paper show through, a brush swells and a crayon skips over the paper's grain."""
        if self.nib == "marker":
            ink = ink * 0.7
        elif self.nib == "brush":
            reach = cv2.distanceTransform((ink < 128).view(np.uint8), cv2.DIST_L2, 3)
            ink = 255 * (2 + 1.5 * self._noise(ink, _HEIGHT // 4).clip(-1, 1) - reach).clip(0, 1) + 255 * (reach == 0)
        elif self.nib == "crayon":
            ink = ink * (1.5 + 1.5 * self._noise(ink, _HEIGHT // 32)).clip(0, 1)
        return ink.clip(0, 255).astype(np.uint8)

    def _noise(self, page: Array, wavelength: int) -> Array:
        rng = self._hand.rng or np.random.default_rng(0)
        coarse = rng.normal(size=(page.shape[0] // wavelength, page.shape[1] // wavelength))
        return cv2.resize(coarse, page.shape[::-1], interpolation=cv2.INTER_CUBIC)


def _between_corners(stroke: str) -> list[Array]:
    points = np.array([(int(x), int(y)) for x, y in map(tuple, stroke.split())], float)
    return np.split(points, np.flatnonzero(~np.diff(points, axis=0).any(axis=1)) + 1)
