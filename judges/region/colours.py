"""Colours as people compare them: by hue above all, and by name. Colours are (n, 3) uint8 RGB."""

from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array, Mask

Colour = tuple[int, ...]

NAMES = ("black", "grey", "white", "brown", "red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink")

# Hue in degrees, and the same in steps from one colour name to the next: green and blue take far more than orange.
_DEGREES, _STEPS = (0, 30, 57, 120, 215, 280, 325, 360), (0, 1, 2, 3.2, 4.6, 5.6, 6.3, 7)
_HUE_NAMES = np.array([NAMES.index(name) for name in (*NAMES[4:], "red")])
_HUE_BORDERS = (15, 43, 70, 168, 188, 258, 310, 342)
_NO_HUE, _FULL_HUE = 0.03, 0.15  # Between these chromas, hue counts for more and more.
_VALUE_STEP = 0.6  # A change of value that is as plain as one step of hue.
_OTHER_NAME = 0.2  # Steps. A colour midway between two paints goes to the one whose name it has.
SAME_PAINT = 0.2  # Steps. Colours this close are one paint.
OTHER_SHADE = 0.45  # Steps. A colour this close is a shade of another even if its name differs.
PAINTED = 24  # Colour levels from the print. The palest paint reaches this; tint and compression do not.


def parse(colours: Iterable[str]) -> Array:
    return np.frombuffer(bytes.fromhex("".join(colours).replace("#", "")), np.uint8).reshape(-1, 3)


def to_hex(colour: Array) -> str:
    return "#" + colour.astype(np.uint8).tobytes().hex()


@lru_cache(maxsize=1024)
def name_of(colour: Colour) -> str:
    return NAMES[_names(np.array([colour], np.uint8))[0]]


def distances(colours: Array, others: Array) -> Array:
    """(colours, others), in steps between colour names."""
    (hue, saturation, value), (hues, saturations, values) = _hsv(colours)[..., None], _hsv(others)
    turn = np.abs(np.interp(hue, _DEGREES, _STEPS) - np.interp(hues, _DEGREES, _STEPS))
    vivid = np.interp(np.minimum(saturation * value, saturations * values), (_NO_HUE, _FULL_HUE), (0, 1))
    # By its root, since the eye tells a tint from white more readily than a vivid colour from a purer one.
    paler = np.sqrt(saturation + _NO_HUE) - np.sqrt(saturations + _NO_HUE)
    paler *= np.minimum(3 * np.minimum(value, values), 1)
    squares = (np.minimum(turn, _STEPS[-1] - turn) * vivid) ** 2 + paler**2 + ((value - values) / _VALUE_STEP) ** 2
    steps: Array = np.sqrt(squares)
    return steps


def passes_for(colours: Array, paints: Array, rivals: Array) -> Mask:
    """(colours, paints): whether a colour is a shade of the paint, and nearer to it than to other paints and rivals."""
    every = np.concatenate([paints, rivals, colours])
    known, names = len(every) - len(colours), _names(every)
    away, named = distances(every, every[:known]), names[known:, None] == names[:known]
    nearest_is_it = away[(away[known:] - _OTHER_NAME * named).argmin(axis=1), : len(paints)] <= SAME_PAINT
    alike = ((away[known:] <= OTHER_SHADE) | named)[:, : len(paints)]
    passes: Mask = nearest_is_it & alike
    return passes


def main_colours(colours: Array, least_share: float) -> Array:
    """The distinct paints that each make up at least this share of the colours, the commonest first."""
    found: list[Array] = []
    left = colours[:: len(colours) // 2000 + 1]
    fewest = max(least_share * len(left), 1)
    while len(left) >= fewest:
        bins = (left // 32).astype(int) @ np.array([64, 8, 1])
        commonest = bins == np.bincount(bins).argmax()
        colour = np.median(left[commonest], axis=0).astype(np.uint8)
        same = commonest | (distances(left, colour[None])[:, 0] <= SAME_PAINT / 2)
        if same.sum() >= fewest or not found:
            found.append(colour)
        left = left[~same]
    return np.array(found, np.uint8).reshape(-1, 3)


def _hsv(colours: Array) -> Array:
    planes: Array = cv2.cvtColor(colours[None].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)[0].T
    return planes


def _names(colours: Array) -> Array:
    hue, saturation, value = _hsv(colours)
    names: Array = _HUE_NAMES[np.searchsorted(_HUE_BORDERS, hue)]
    names[(names == NAMES.index("red")) & (saturation < 0.45) & (value > 0.7)] = NAMES.index("pink")
    names[(names == NAMES.index("orange")) & (value < 0.65)] = NAMES.index("brown")
    names[saturation < 0.08] = NAMES.index("grey")
    names[(saturation < 0.08) & (value > 0.85)] = NAMES.index("white")
    names[value < 0.22] = NAMES.index("black")
    return names
