"""Reading flat colours from a picture, for the solvers of puzzles made of coloured cells."""

import cv2
import numpy as np

from tests.tasks.suite.drafts import draft, seed_count

SEEDS = seed_count(1)
_NEAR = 12  # Colour levels.


def every_form(draw, forms):
    """(Difficulty and seed, puzzle) for `SEEDS` seeds at each difficulty, then for the first of each form not met."""
    unmet = set(forms)
    for seed in range(max(SEEDS, 40)):
        for difficulty in range(1, 6):
            if seed >= SEEDS and not unmet:
                return
            puzzle = draft.__wrapped__(draw, seed, difficulty)
            form = puzzle.landmarks["form"]
            assert form in forms
            if seed < SEEDS or form in unmet:
                unmet.discard(form)
                yield (difficulty, seed), puzzle
    assert not unmet


def paint_map(picture, palette, margin=0):
    """Each pixel's place in the palette, from 1. It is 0 off the palette, or within `margin` of another colour."""
    found = np.zeros(picture.shape[:2], np.uint8)
    for number, colour in enumerate(np.array(palette, float), 1):
        painted = cv2.inRange(picture, colour - _NEAR, colour + _NEAR)
        found[cv2.erode(painted, np.ones((2 * margin + 1,) * 2)) > 0] = number
    return found


def clashes(one, other):
    """How many pixels have a paint in both maps, but not the same."""
    return np.count_nonzero((one > 0) & (other > 0) & (one != other))
