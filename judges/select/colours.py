"""The colour of a mark, and of the pen that made it."""

import colorsys
from collections.abc import Sequence

import numpy as np

from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array

Colour = tuple[int, int, int]

SAME_PRINT = 45  # Colour levels by which a repainted glyph differs from its neighbours.
HUE_FIRST = np.eye(3) - 0.2  # Weighs brightness less than hue, or dark red would be a shade of black.
_SAME_PEN = 100  # Colour levels: a thin stroke is this much paler than a thick one of the same pen.
_VIVID = 120  # Between the highest and lowest channel of a coloured pen.
_LEAST_OPACITY = 0.15  # Of a highlighter.
_NEAR_HUE = 0.11  # Of the colour wheel: from red to a yellowish orange.
_SAMPLE = 200


def colours_at(seen: Observation, points: Array) -> tuple[Colour, Colour]:
    """The `pen_colours` of the most changed of these (x, y) pixels."""
    places: Array = points[:: len(points) // _SAMPLE + 1] @ (1, seen.ink.shape[1])
    after, before = (each.reshape(-1, 3).take(places, axis=0).astype(float) for each in (seen.aligned, seen.puzzle))
    change = np.abs(HUE_FIRST @ (after - before).T).sum(axis=0)
    core = change + 1 > change.sum() / len(change)
    weights = core / np.count_nonzero(core)
    return pen_colours((weights @ after).tolist(), (weights @ before).tolist())


def pen_colours(shown: list[float], beneath: list[float]) -> tuple[Colour, Colour]:
    """The colour that shows, and that colour with the print beneath taken out.

    A translucent pen moves the print part of the way towards its own colour. The move is continued until a channel
    runs out, so that one pen gives one colour on any print.
    """
    moves = [(new - old, old) for new, old in zip(shown, beneath, strict=True)]
    gone = max(abs(move) / ((255 - old if move > 0 else old) + SAME_PRINT / 2) for move, old in moves)
    opacity = min(max(gone, _LEAST_OPACITY), 1)
    return _as_colour(shown), _as_colour([old + move / opacity for move, old in moves])


def is_red(colour: Colour) -> bool:
    red, green, blue = colour
    return red > 1.8 * max(green, blue) and red > 120 and abs(green - blue) < 60


def is_vivid(colour: Colour) -> bool:
    return max(colour) - min(colour) > _VIVID


def is_translucent(colours: tuple[Colour, Colour]) -> bool:
    """Whether `pen_colours` are those of a highlighter."""
    return is_vivid(colours[1]) and max(abs(a - b) for a, b in zip(*colours, strict=True)) > STRONG_CHANGE


def is_neutral(colour: Colour) -> bool:
    return max(colour) - min(colour) < SAME_PRINT


def may_be_a_shade(colour: Colour, printed: Sequence[float]) -> bool:
    """Whether the print has a hue, and one that is not far from the colour's."""
    (hue, _, _), (printed_hue, _, _) = colorsys.rgb_to_hsv(*colour), colorsys.rgb_to_hsv(*printed)
    return max(printed) - min(printed) > SAME_PRINT / 2 and abs((hue - printed_hue + 0.5) % 1 - 0.5) < _NEAR_HUE


def same_pen(first: Colour, second: Colour) -> bool:
    alike = max(abs(a - b) for a, b in zip(first, second, strict=True)) < _SAME_PEN
    return is_red(first) == is_red(second) and (alike or is_red(first))


def _as_colour(values: list[float]) -> Colour:
    red, green, blue = (min(max(round(value), 0), 255) for value in values)
    return red, green, blue
