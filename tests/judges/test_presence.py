"""What is marked must still be there."""

import cv2
import numpy as np
import pytest

from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.presence import is_gone
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import bounds
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import TAMPERINGS, reference_answer, repaint, tamper
from tests.judges.checks import judge_observation


def judged(puzzle, page):
    sheet, answer = Sheet(puzzle.picture), reference_answer(page, puzzle.key)
    return judge_observation(sheet.canvas.place(puzzle.key), observe(sheet, repaint(answer, np.random.default_rng(0))))


def pixels(shape, by=0):
    left, top, right, bottom = map(round, bounds(shape).grown(by))
    return np.s_[top:bottom, left:right]


@pytest.mark.parametrize("how", TAMPERINGS)
@pytest.mark.parametrize("family", ["odd_one_out", "find_shadow", "pattern_completion", "find_all"])
def test_a_ring_round_an_option_that_is_no_longer_there_is_not_correct(family, how):
    puzzle = make_puzzle(family, 4)
    assert judged(puzzle, puzzle.picture).verdict == "correct"
    assert judged(puzzle, tamper(puzzle.picture, puzzle.key, how, np.random.default_rng(0))).verdict != "correct"


def test_the_overlay_points_at_the_option_that_is_gone():
    puzzle = make_puzzle("find_shadow", 4)
    judgement = judged(puzzle, tamper(puzzle.picture, puzzle.key, "erased", np.random.default_rng(0)))
    (right,) = (option for option in Sheet(puzzle.picture).canvas.place(puzzle.key).options if option.role == "right")
    (fault,) = (figure for figure in judgement.figures if figure.layer == "fault")
    assert judgement.reason == "redrawn" and "is gone" in judgement.explanation
    assert bounds(fault.points) == pytest.approx(bounds(right.figure), abs=0.1)


def test_erasing_the_rivals_is_no_way_to_be_right():
    puzzle = make_puzzle("find_shadow", 4)
    page = puzzle.picture.copy()
    for option in puzzle.key.options:
        if option.role == "wrong":
            page[pixels(option.figure, 2)] = 255
    assert judged(puzzle, page).verdict != "correct"


def test_a_link_to_an_erased_figure_is_not_correct():
    puzzle = make_puzzle("match_pairs", 4)
    page = puzzle.picture.copy()
    page[pixels(puzzle.key.anchors[0].figure, 2)] = 255
    assert judged(puzzle, page).verdict != "correct"


def filled(part):
    return cv2.circle(part.copy(), (part.shape[1] // 2, part.shape[0] // 2), min(part.shape[:2]) // 2, (220, 0, 0), -1)


@pytest.mark.parametrize(
    ("change", "gone"),
    [
        (filled, False),
        (lambda part: part * 0.6 + np.array([255, 0, 0]) * 0.4, False),
        (lambda part: np.roll(part, (4, 5), axis=(0, 1)), False),
        (lambda part: cv2.GaussianBlur(part, (0, 0), 1.5), False),
        (lambda part: part[::-1], True),
        (lambda part: np.where(np.arange(len(part))[:, None, None] < len(part) / 2, part, 255), True),
    ],
    ids=["filled", "tinted", "moved", "blurred", "upside down", "half erased"],
)
def test_a_mark_or_slight_repainting_leaves_a_thing_there(change, gone):
    puzzle = make_puzzle("odd_one_out", 4)
    page, sheet = puzzle.picture.copy(), Sheet(puzzle.picture)
    part = pixels(puzzle.key.all_options()[1].figure, 6)
    page[part] = change(page[part].copy())
    assert is_gone(observe(sheet, page), sheet.canvas.place(puzzle.key).all_options()[1].figure) == gone


@pytest.mark.parametrize("family", WORKSHEETS)
def test_the_right_answer_on_another_puzzle_of_the_family_is_not_correct(family):
    for seed in (0, 3):
        assert judged(make_puzzle(family, seed), make_puzzle(family, seed + 50).picture).verdict != "correct"
