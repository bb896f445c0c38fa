"""The maze, grid, tangle and metro map that the path tests share, with their routes."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from babygen_eval.judges.strokes import nearest, resample
from babygen_eval.tasks.keys.geometry import polyline
from tests.judges.path_drawings import BLACK, CELL, Puzzle, blank, cells, draw

# Down, round a hairpin, and then by either of two equal ways to the exit. One dead end leaves at the first fork.
HEAD = cells((0, 0), (0, 4), (1, 4), (1, 1), (3, 1))
NECK = cells((3, 1), (3, 5))
UPPER, LOWER = cells((3, 5), (6, 5), (6, 7)), cells((3, 5), (3, 7), (6, 7))
DEAD_END, TAIL = cells((3, 1), (7, 1)), cells((6, 7), (8, 7))
ROUTE = np.vstack([HEAD, NECK, UPPER, TAIL])
WAYS = [HEAD, NECK, DEAD_END, UPPER, LOWER, TAIL]


@pytest.fixture(scope="module")
def maze():
    page = blank()
    page[44:484, 44:484] = (90, 130, 170)
    for way in WAYS:
        for a, b in pairwise(way):
            (left, top), (right, bottom) = np.minimum(a, b).astype(int) - 20, np.maximum(a, b).astype(int) + 20
            page[top:bottom, left:right] = 255
    return Puzzle(page, "maze", CELL / 2, WAYS, "Draw the way out of the maze.")


@pytest.fixture(scope="module")
def letters():
    page, allowed = blank(), resample(ROUTE, 1)
    for place in np.ndindex(9, 9):
        centre = cells(place)
        letter = "A" if nearest(centre, allowed)[0][0] < 2 else "XOS"[(place[0] ** 2 + place[1]) % 3]
        cv2.putText(page, letter, (centre[0] + (-11, 11)).astype(int).tolist(), 0, 1, (40, 40, 40), 2)
    given = cells((0, 0), (0, 2))
    prompt = "Draw the path, which can only pass through the letter A."
    return Puzzle(draw(page, given), "cells", CELL / 2, [ROUTE], prompt, given=polyline(given))


TURN = np.linspace(0, 4 * np.pi, 300)
LOOPS = np.stack([50 + 32 * TURN + 75 * np.sin(TURN), 260 + 70 * np.cos(TURN)], axis=1).astype(np.float32)
OTHER = np.array([(400, 60), (400, 460)], np.float32)


@pytest.fixture(scope="module")
def tangle():
    page = draw(blank(), LOOPS, OTHER, [(40, 80), (250, 130), (470, 440)], colour=(110, 150, 110), width=3)
    return Puzzle(page, "line", 8, [LOOPS], "Trace the line from the left.")


TRACKS = [
    np.array(track, np.float32)
    for track in (
        [(60, 100), (200, 100)],
        [(200, 100), (200, 40)],
        [(420, 300), (420, 460)],
        [(200, 100), (200, 220)],
        [(200, 220), (340, 220)],
        [(340, 220), (420, 300)],
    )
]
RIDE = np.vstack([TRACKS[0], *TRACKS[3:]])


@pytest.fixture(scope="module")
def metro():
    page = draw(blank(), *TRACKS, colour=(240, 190, 40), width=7)
    page = draw(page, TRACKS[4], colour=BLACK, width=7)
    for track in TRACKS:
        cv2.putText(page, "Stop", (track[1] + (14, -14)).astype(int).tolist(), 0, 0.5, BLACK, 1)
    return Puzzle(page, "metro", 8, TRACKS, "Trace the way from station A to station B.")


def dashes(line):
    dense = resample(line, 1)
    return [dense[first : first + 14] for first in range(0, len(dense) - 1, 26)] + [dense[-5:]]


def wobbly(line):
    dense = resample(line, 1)
    return dense + 7 * np.sin(np.arange(len(dense))[:, None] / (9, 13))
