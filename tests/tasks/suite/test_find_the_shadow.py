"""The keyed option has the example's outline, and every other plainly has not."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from babygen_eval.tasks.procedural.suite.lookalikes.find_the_shadow import find_the_shadow
from tests.tasks.suite.drafts import draft, offered, right_places, seed_count
from tests.tasks.suite.likeness import apart_from

SEEDS = range(seed_count(3))
PLAIN = 20  # Pixels that lie two or more beyond the other outline.


def extent(picture, panel, side):
    """What surely belongs to the figure, and what may: an enclosed patch like the ground may be paint or a gap."""
    left, top, right, bottom = map(round, panel)
    piece = picture[top:bottom, left:right]
    ground = piece[1, piece.shape[1] // 2]
    if ground.max() < 200:  # A white figure on a dark card.
        piece = piece[4:-4, 4:-4]
    rows, columns = (side - len(piece)) // 2, (side - piece.shape[1]) // 2
    sure = np.pad(apart_from(piece, ground, 40), ((rows, rows), (columns, columns)))
    return sure, ndimage.binary_fill_holes(sure)


def beyond(sure, possible):
    return (sure & ~cv2.dilate(possible.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)).sum()


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", SEEDS)
def test_only_the_keyed_option_has_the_outline_of_the_example(seed, difficulty):
    picture, key, _, landmarks = draft(find_the_shadow, seed, difficulty)
    side = round(max(panel.size for panel in [landmarks["example"], *landmarks["panels"]]))
    sure, possible = extent(picture, landmarks["example"], side)
    extents = [extent(picture, panel, side) for panel in landmarks["panels"]]
    misfits = [beyond(sure, its_possible) + beyond(its_sure, possible) for its_sure, its_possible in extents]
    assert len(misfits) == len(offered(key))
    assert {place for place, misfit in enumerate(misfits) if misfit < PLAIN} == right_places(key)
    assert min(misfits) == 0
