"""Outputs that answer nothing, or everything at once. No judge may accept one."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import Picture, resize
from babygen_eval.tasks.keys import Key, LinksKey, PathKey, RegionKey, SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Box, Shape, outline
from babygen_eval.tasks.simulator.answers import at_key_size
from babygen_eval.tasks.simulator.curves import resample, smooth
from babygen_eval.tasks.simulator.hand import Hand, Stroke
from babygen_eval.tasks.simulator.select import ring


def _untouched(puzzle: Picture, key: Key, rng: Generator) -> Picture:
    return puzzle.copy()


def _blank_page(puzzle: Picture, key: Key, rng: Generator) -> Picture:
    return np.full_like(puzzle, rng.integers(245, 256))


def _noise(puzzle: Picture, key: Key, rng: Generator) -> Picture:
    (width, height), grain = key.size, int(rng.choice([1, 4, 16]))
    return resize(rng.integers(0, 256, (height // grain + 1, width // grain + 1, 3), np.uint8), width, height)


def _everything_ringed(puzzle: Picture, key: Key, rng: Generator) -> Picture:
    hand = Hand(rng)
    return hand.draw(puzzle, [ring(shape, hand) for shape in _things(key)])


def _things(key: Key) -> list[Shape]:
    match key:
        case SelectKey() if any(option.role == "wrong" for option in key.all_options()):
            return [option.figure for option in key.all_options()]
        case LinksKey():
            return [each.figure or Box(*each.point, *each.point).grown(0.025 * max(key.size)) for each in key.anchors]
        case TextKey():
            return [blank.box.grown(0.15 * blank.box.height) for blank in key.blanks]
        case RegionKey():
            return [area.shape for area in key.areas]
    # A route has no things to ring, and ringing options that are all right would be an answer.
    width, height = key.size[0] / 6, key.size[1] / 6
    return [
        Box((x + 0.15) * width, (y + 0.15) * height, (x + 0.85) * width, (y + 0.85) * height)
        for x, y in np.ndindex(6, 6)
    ]


def _scribble(puzzle: Picture, key: Key, rng: Generator) -> Picture:
    spots = (rng.permutation(np.argwhere(np.ones((7, 7)))) + rng.random((49, 2))) / 7 * key.size
    return Hand(rng).draw(puzzle, [Stroke(smooth(resample(spots, max(key.size) / 100), 3))])


def _flood(puzzle: Picture, key: Key, rng: Generator) -> Picture:
    """Paint poured over the page, with the print still showing, or down every corridor of a maze."""
    colour = Hand(rng).colour_on(puzzle[::16, ::16].reshape(-1, 3))
    if isinstance(key, PathKey) and key.terrain == "maze" and rng.random() < 0.5:
        ways = [outline(key.points(edge)) for edge in key.edges]
        walked = sum(cv2.arcLength(way, False) for way in ways)
        if walked > 2 * cv2.arcLength(outline(key.routes()[0].points), False):  # Else it is nearly the route.
            lines = [way.round().astype(np.int32) for way in ways]
            return cv2.polylines(puzzle.copy(), lines, False, colour, max(2, round(1.2 * key.reach)), cv2.LINE_AA)
    opacity = rng.uniform(0.6, 0.85)
    return cv2.transform(puzzle, np.column_stack([np.eye(3) * (1 - opacity), np.array(colour) * opacity]))


_DRAWERS: dict[str, Callable[[Picture, Key, Generator], Picture]] = {
    "untouched": _untouched,
    "blank_page": _blank_page,
    "noise": _noise,
    "everything_ringed": _everything_ringed,
    "scribble": _scribble,
    "flood": _flood,
}
NON_ANSWERS = tuple(_DRAWERS)


def draw_non_answer(puzzle: Picture, key: Key, name: str, rng: Generator) -> Picture:
    if name not in _DRAWERS:
        raise InputError(f"there is no non-answer {name!r}; choose from {', '.join(NON_ANSWERS)}")
    return _DRAWERS[name](at_key_size(puzzle, key), key, rng)
