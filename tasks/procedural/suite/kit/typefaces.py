"""Print in several typefaces. They come from pinned packages, so that no font of the system shows in a puzzle."""

from functools import lru_cache
from pathlib import Path

import font_caladea
import font_fredoka_one
import font_hanken_grotesk
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from babygen_eval.tasks.io.pictures import Array

TYPEFACES = {
    "sans": Path(font_hanken_grotesk.font_directory, "HankenGrotesk-Medium.otf"),
    "bold sans": Path(font_hanken_grotesk.font_directory, "HankenGrotesk-Bold.otf"),
    "serif": Path(font_caladea.font_directory, "Caladea-Regular.ttf"),
    "bold serif": Path(font_caladea.font_directory, "Caladea-Bold.ttf"),
    "italic": Path(font_caladea.font_directory, "Caladea-BoldItalic.ttf"),
    "round": Path(font_fredoka_one.font_directory, "FredokaOne-Regular.ttf"),
}


@lru_cache(512)
def lettering(text: str, typeface: str, size: int) -> Array:
    """uint8 coverage, cropped to the ink; do not write to it. `size` is the font's, in pixels."""
    font = _font(typeface, size)
    left, top, right, bottom = map(int, font.getbbox(text))
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font)
    return np.asarray(image.crop(image.getbbox()))


@lru_cache(64)
def _font(typeface: str, size: int) -> ImageFont.FreeTypeFont:
    # The basic engine, since Raqm is present on some systems only and spaces letters differently.
    return ImageFont.truetype(TYPEFACES[typeface], size, layout_engine=ImageFont.Layout.BASIC)
