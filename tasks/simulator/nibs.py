"""How ink lies on the page."""

from typing import Literal, get_args

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture

# marker: translucent. crayon: grainy. brush: of changing width. outlined: with a white edge, as overlays are drawn.
Nib = Literal["plain", "marker", "crayon", "brush", "outlined"]
NIBS: tuple[Nib, ...] = get_args(Nib)

_GRAIN = 0.0015  # Of the longer side; also the width of an outline.


def lay_ink(puzzle: Picture, cover: Array, colour: tuple[int, int, int], nib: Nib, rng: Generator) -> Picture:
    """`cover` is uint8: how much of each pixel the strokes take."""
    grain, opacity = max(round(_GRAIN * max(cover.shape)), 1), cover.astype(np.float32) / 255
    if nib == "marker":
        opacity *= rng.uniform(0.55, 0.85)
    elif nib == "crayon":
        tooth = rng.standard_normal((cover.shape[0] // grain + 1, cover.shape[1] // grain + 1), np.float32)
        opacity *= (0.9 + 0.5 * cv2.resize(tooth, cover.shape[::-1])).clip(0, 1)
    elif nib == "outlined":
        edge = cv2.dilate(opacity, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * grain + 1,) * 2))
        puzzle = _blend(puzzle, (255, 255, 255), edge)
    return _blend(puzzle, colour, opacity)


def _blend(picture: Picture, colour: tuple[int, int, int], opacity: Array) -> Picture:
    blended, inked = picture.copy(), opacity > 0
    blended[inked] = (picture[inked] + (np.array(colour) - picture[inked]) * opacity[inked][:, None]).round()
    return blended
