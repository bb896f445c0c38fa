import re

import cv2
import numpy as np
import pytest

from babygen_eval.tasks.procedural.suite.solids.pattern_completion_3d import pattern_completion_3d
from tests.tasks.suite.cube_reading import BARE, Scenes, cast, first_met, shown_at
from tests.tasks.suite.drafts import crop, draft, right_places, seed_count

SEEDS = seed_count(2)
WALL = (17, 3)
SLACK = 3  # Pixels, for outlines.


def surely_missing(picture, prompt, landmarks):
    width, height, depth = map(int, re.findall(r"\d+", prompt))
    size = width, depth, height
    spots, faces, _ = shown_at(picture, landmarks, landmarks["shades"], landmarks["bare"])
    return ~Scenes(cast(spots, landmarks, size), faces, size, is_stacked=False).possible()


def corners_in_print(solid, axes):
    return (np.argwhere(solid)[:, None] + list(np.ndindex(2, 2, 2))) @ np.array(axes)


def could_hold(picture, option, paper, solid):
    """Whether the option's outline has room anywhere for the solid's. If not, no hidden cube or depth can mend it."""
    corners = corners_in_print(solid, option["axes"])
    corners = np.rint(corners - corners.min(axis=(0, 1))).astype(np.int32)
    needed = np.zeros(corners.max(axis=(0, 1))[::-1] + 1, np.uint8)
    for cube in corners:
        cv2.fillConvexPoly(needed, cv2.convexHull(cube), 1)
    room = np.pad((crop(picture, option["panel"]) != paper).any(axis=2), 20).astype(np.uint8)
    outside = 1 - cv2.dilate(room, np.ones((SLACK, SLACK), np.uint8))
    if np.any(np.greater(needed.shape, outside.shape)):
        return False
    return cv2.matchTemplate(outside, needed, cv2.TM_CCORR).min() < 1


def looks_like(picture, option, landmarks, solid):
    corners = corners_in_print(solid, option["axes"])
    middle = (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2
    where = option | {"origin": np.array(option["panel"].centre) - middle}
    spots, faces, _ = shown_at(picture, where, landmarks["shades"], landmarks["bare"])
    met = first_met(cast(spots, where, solid.shape), solid)[1]
    return (met != BARE).any() and (met == faces).all()


@pytest.mark.parametrize(
    ("seed", "difficulty"), sorted({WALL, *((seed, level) for seed in range(SEEDS) for level in range(1, 6))})
)
def test_the_keyed_piece_is_the_gap_and_no_other_could_fill_it(seed, difficulty):
    picture, key, prompt, landmarks = draft(pattern_completion_3d, seed, difficulty)
    gap, fitting = surely_missing(picture, prompt, landmarks), set()
    for place, option in enumerate(landmarks["options"]):
        # An option may lie on a card, whose colour is that of its panel's corner.
        ground = crop(picture, option["panel"])[0, 0]
        if could_hold(picture, option, ground, gap):
            assert looks_like(picture, option, landmarks | {"bare": [ground]}, gap)
            fitting.add(place)
    assert len(fitting) == 1
    assert fitting == right_places(key)


def test_a_wall_is_among_the_cases():
    assert re.search(r"\b1\b", draft(pattern_completion_3d, *WALL).prompt)
