"""The colour of a mark, and of the pen that made it."""

import numpy as np

from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array

Colour = tuple[int, int, int]

SAME_PRINT = 45  # Colour levels by which a repainted glyph differs from its neighbours.
HUE_FIRST = np.eye(3) - 0.2  # Weighs brightness less than hue, or dark red would be a shade of black.
_SAME_PEN = 100  # Colour levels: a thin stroke is this much paler than a thick one of the same pen.
_VIVID = 120  # Between the highest and lowest channel of a coloured pen.
_LEAST_OPACITY = 0.15  # Of a highlighter.
_SAMPLE = 200


def colours_at(seen: Observation, points: Array) -> tuple[Colour, Colour]:
    """The colour of the most changed of these (x, y) pixels, and that colour with the print beneath taken out.

    A translucent pen moves the print part of the way towards its own colour. The move is continued until a channel
    runs out, so that one pen gives one colour on any print.
    """
    xs, ys = points[:: len(points) // _SAMPLE + 1].T
    after, before = seen.aligned[ys, xs].astype(float), seen.puzzle[ys, xs].astype(float)
    change = np.abs((after - before) @ HUE_FIRST).sum(axis=1)
    core = change + 1 > change.mean()
    shown, beneath = after[core].mean(axis=0), before[core].mean(axis=0)
    move = shown - beneath
    room = np.where(move > 0, 255 - beneath, beneath) + SAME_PRINT / 2
    opacity = np.clip((np.abs(move) / room).max(), _LEAST_OPACITY, 1)
    return _as_colour(shown), _as_colour(beneath + move / opacity)


def is_red(colour: Colour) -> bool:
    red, green, blue = colour
    return red > 1.8 * max(green, blue) and red > 120 and abs(green - blue) < 60


def is_vivid(colour: Colour) -> bool:
    return max(colour) - min(colour) > _VIVID


def is_neutral(colour: Colour) -> bool:
    return max(colour) - min(colour) < SAME_PRINT


def same_pen(first: Colour, second: Colour) -> bool:
    alike = max(abs(a - b) for a, b in zip(first, second, strict=True)) < _SAME_PEN
    return is_red(first) == is_red(second) and (alike or is_red(first))


def _as_colour(values: Array) -> Colour:
    red, green, blue = values.round().clip(0, 255).astype(int).tolist()
    return red, green, blue
