"""Puzzles on which a right option is no longer there, so that a mark in its place answers nothing."""

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.keys.geometry import bounds, outline
from babygen_eval.tasks.simulator.answers import at_key_size
from babygen_eval.tasks.simulator.hand import INKS

TAMPERINGS = ("erased", "replaced")
_SURROUND = 3  # Pixels round a figure that are rubbed out with it, and show the paper's colour.
_SAME_SHADE, _DARK = 30, 170  # Colour levels.
_FILLED = 0.8  # Share of a figure.


def tamper(puzzle: Picture, key: SelectKey, how: str, rng: Generator) -> Picture:
    """Rub out one right option, and if it is `replaced`, draw a house or a flower in its place."""
    if how not in TAMPERINGS:
        raise InputError(f"there is no tampering {how!r}; choose from {', '.join(TAMPERINGS)}")
    page = at_key_size(puzzle, key).copy()
    figures = [option.figure for option in key.all_options() if option.role == "right"]
    figure = figures[rng.integers(len(figures))]
    corners = [outline(figure).round().astype(np.int32)]
    rim = cv2.polylines(np.zeros(page.shape[:2], np.uint8), corners, True, 1, 2 * _SURROUND)
    area = cv2.fillPoly(rim.copy(), corners, 1)
    ground = np.median(page[cv2.dilate(area, np.ones((5, 5), np.uint8)) > area], axis=0)
    # A shaded cell among others of its shade is erased by making it white.
    page[area > 0] = (
        255
        if np.mean(np.abs(page[area > 0] - ground).max(axis=1) < _SAME_SHADE) > _FILLED and ground.max() < _DARK
        else ground
    )
    if how == "replaced":
        box = bounds(figure)
        for part, colour in zip(_THINGS[rng.integers(len(_THINGS))], rng.permutation(INKS).tolist(), strict=False):
            points = np.array(part) * (box.width, box.height) + (box.left, box.top)
            cv2.fillPoly(page, [points.round().astype(np.int32)], colour, cv2.LINE_AA)
    return page


_TURNS = np.linspace(0, 2 * np.pi, 60)
_CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
# Polygons in a unit square, each in a colour of its own.
_THINGS = (
    ([(0.2, 0.45), (0.8, 0.45), (0.8, 0.95), (0.2, 0.95)], [(0.05, 0.45), (0.5, 0.05), (0.95, 0.45)]),
    (0.5 + _CIRCLE * (0.33 + 0.12 * np.cos(6 * _TURNS))[:, None], 0.5 + 0.2 * _CIRCLE),
)
