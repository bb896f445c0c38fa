"""Fit a puzzle to a shape that the model takes, so that the model has no reason to crop it."""

import math
import re
from collections.abc import Sequence

from PIL import Image

from babygen_eval.generate.interface import Size
from babygen_eval.store.generation import Padding
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import Picture

_SIDES = range(16, 4097)
_NAMED_RATIOS = ((1, 1), (16, 9), (9, 16), (4, 3), (3, 4), (3, 2), (2, 3), (5, 4), (4, 5), (21, 9))
_RATIO_TOLERANCE = 0.03  # Models round their sides to 16 pixels: 832x480 is what they call 16:9.


def pad(puzzle: Picture, sizes: Sequence[Size]) -> tuple[Image.Image, Padding]:
    """Scale the puzzle and centre it on white, on whichever canvas is nearest to its shape."""
    picture = Image.fromarray(puzzle)
    canvas_size = min(sizes, key=lambda size: _aspect_difference(size, picture.size))
    scale = min(canvas_size[0] / picture.width, canvas_size[1] / picture.height)
    width, height = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    left, top = (canvas_size[0] - width) // 2, (canvas_size[1] - height) // 2
    canvas = Image.new("RGB", canvas_size, "white")
    canvas.paste(picture.resize((width, height), Image.Resampling.LANCZOS), (left, top))
    return canvas, Padding(canvas=canvas_size, box=(left, top, width, height))


def aspect_ratio(size: Size) -> str:
    """The shape as providers write it, such as ``16:9``."""
    ratio = min(_NAMED_RATIOS, key=lambda named: _aspect_difference(named, size))
    if _aspect_difference(ratio, size) > _RATIO_TOLERANCE:
        ratio = (size[0] // math.gcd(*size), size[1] // math.gcd(*size))
    return f"{ratio[0]}:{ratio[1]}"


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"([0-9]{1,5})(?:x([0-9]{1,5}))?", text.strip().lower())
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not all(side in _SIDES for side in size):
        raise InputError(f"size {text!r} must be WIDTHxHEIGHT, with sides of {_SIDES[0]} to {_SIDES[-1]} pixels")
    return size


def _aspect_difference(one: Size, other: Size) -> float:
    return abs(math.log(one[0] * other[1] / (one[1] * other[0])))
