import numpy as np
import pytest

from babygen_eval.tasks.procedural.suite.solids.buildings import Site
from babygen_eval.tasks.procedural.suite.solids.count_blocks import count_blocks
from tests.tasks.suite.cube_reading import read_building
from tests.tasks.suite.drafts import draft, seed_count

SEEDS = seed_count(1)


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_one_building_agrees_with_the_pixels_and_has_the_keyed_count(seed, difficulty):
    picture, key, _, landmarks = draft(count_blocks, seed, difficulty)
    assert [blank.answer for blank in key.blanks] == [str(np.count_nonzero(read_building(picture, landmarks)))]


def test_a_building_that_could_hide_a_cube_is_not_plain():
    site = Site(2, 2, 3, (1, 1, 1))
    assert site.is_plain(np.array([[3, 2], [2, 1]]))
    assert not site.is_plain(np.array([[0, 2], [2, 2]]))
