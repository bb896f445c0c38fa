"""All cells of the grid are the same to the pixel, but for the keyed one, which plainly differs."""

from collections import defaultdict

import numpy as np
import pytest

from babygen_eval.tasks.procedural.suite.lookalikes.find_the_different import find_the_different
from tests.tasks.suite.drafts import crop, draft, offered, right_places, seed_count

SEEDS = range(seed_count(4))
PLAIN = 14  # Pixels that differ by 80 levels or more.


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", SEEDS)
def test_only_the_keyed_cell_differs(seed, difficulty):
    puzzle = draft(find_the_different, seed, difficulty)
    # From the first cell's size, since halves of pixels round either way.
    boxes = np.array([option.figure for option in offered(puzzle.key)]).round(2)
    corners, size = np.floor(boxes[:, :2]), np.ceil(boxes[0, 2:]) - np.floor(boxes[0, :2])
    cells = [crop(puzzle.picture, (corner, corner + size)) for corner in corners]
    alike = defaultdict(list)
    for place, cell in enumerate(cells):
        alike[cell.tobytes()].append(place)
    (odd,), (common, *_) = sorted(alike.values(), key=len)
    assert {odd} == right_places(puzzle.key)
    assert (np.abs(cells[odd].astype(int) - cells[common]).max(axis=2) >= 80).sum() >= PLAIN
