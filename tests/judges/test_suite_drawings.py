"""The simulator's drawings on the suite, each of which needs one rule to be judged rightly."""

import zlib

import numpy as np
import pytest

from babygen_eval.judges.select import derive
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.scoring.answers import prepare_puzzle
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator import answer_image, draw_answer, draw_mistake, repaint

# The family, its seed, and which of the right answers that `benchmarks.families` draws.
DRAWINGS = {
    "a border cropped off a sparse puzzle": ("count_same_patterns", 3122, 1),
    "rings that outweigh the print, on a padded page": ("count_same_patterns", 3065, 0),
    "a small ring round its number": ("count_same_patterns", 3124, 0),
    "slanted boxes that overlap": ("count_same_patterns", 3165, 1),
    "two digits that close a ring among discs": ("count_same_patterns", 3029, 1),
    "green within blue ropes, which probes must leave to the reader": ("connect_the_lines", 3118, 1),
    "thick ellipses on matches, which are no boxes": ("count_same_patterns", 3025, 1),
    "large black rings along the rules, among small ones": ("count_same_patterns", 3169, 0),
    "a black ring on the rules that is not quite whole": ("count_same_patterns", 1013, 1),
    "a highlight that fills a card": ("views_3d", 1006, 0),
    "a bold S that nearly closes": ("overlapping_characters", 3023, 0),
    "a letter with a patchy outline": ("overlapping_characters", 3111, 1),
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_right_answer_is_correct(name):
    family, seed, number = DRAWINGS[name]
    puzzle, rng = make_puzzle(family, seed, 3), np.random.default_rng([seed, zlib.crc32(family.encode())])
    *_, page = (repaint(draw_answer(puzzle.picture, puzzle.key, rng), rng) for _ in range(number + 1))
    assert prepare_puzzle(puzzle.picture, puzzle.key).judge_picture(page)[1].verdict == "correct"


def test_a_derived_key_has_each_match_once_where_their_rings_touch():
    puzzle = make_puzzle("count_same_patterns", 3014, 3)
    answer = observe(Sheet(puzzle.picture), answer_image(puzzle.picture, puzzle.key, puzzle.prompt))
    assert len(derive(answer, puzzle.prompt).options) == len(puzzle.key.options)


def test_a_second_ring_like_the_first_is_not_taken_for_print():
    puzzle, rng = make_puzzle("find_the_different", 67, 3), np.random.default_rng([67, 7])
    page = repaint(draw_mistake(puzzle.picture, puzzle.key, "hedged", rng), rng)
    assert prepare_puzzle(puzzle.picture, puzzle.key).judge_picture(page)[1].verdict != "correct"
