"""Junk must not set off every search for a better fit. Work is counted, never timed."""

import numpy as np
import pytest

from babygen_eval.judges.vision import align
from babygen_eval.judges.vision.observation import Registration, observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.scoring.answers import prepare_puzzle
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator import draw_junk


@pytest.fixture
def searches(monkeypatch):
    called = []
    for name in ("unusual_starts", "match_features", "_on_lattice"):
        search = getattr(align, name)
        monkeypatch.setattr(align, name, lambda *each, search=search: called.append(search) or search(*each))
    return called


@pytest.mark.parametrize(("family", "junk"), [("maze", "boxes"), ("find_shadow", "mosaic")])
def test_a_buried_page_is_rejected_without_a_search(family, junk, searches):
    puzzle = make_puzzle(family, 1, 3)
    page = draw_junk(puzzle.picture, junk, np.random.default_rng(4))
    seen, judgement = prepare_puzzle(puzzle.picture, puzzle.key).judge_picture(page)
    assert seen.is_buried and seen.fit < 0.9
    assert (judgement.verdict, judgement.score, searches) == ("incorrect", 0, [])


def test_print_that_is_out_of_place_buries_nothing_and_is_searched_for(searches):
    picture = make_puzzle("missing_piece", 1, 3).picture
    height, width = picture.shape[:2]
    page = np.tile(np.rot90(picture, 2), (2, 2, 1))[: height * 3 // 2, : width * 3 // 2].copy()
    page[:height, :width] = picture
    sheet = Sheet(picture)
    assert not Registration(sheet, page).first.is_buried
    assert observe(sheet, page).fit > 0.9 and searches
