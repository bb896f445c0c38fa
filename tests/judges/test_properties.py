from functools import cache

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import decode_picture, encode_picture, fit
from babygen_eval.tasks.keys.geometry import bounds
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import Pen, draw_mistake, mistakes_for, reference_answer
from tests.judges.checks import judge_observation

SEEDS = st.integers(0, 2)
SELECT_FAMILIES = [name for name, family in WORKSHEETS.items() if family.kind == "select"]


@cache
def prepared(family, seed):
    puzzle = make_puzzle(family, seed)
    return puzzle, Sheet(puzzle.picture)


def verdict(family, seed, output):
    puzzle, sheet = prepared(family, seed)
    return judge_observation(sheet.canvas.place(puzzle.key), observe(sheet, output)).verdict


def mistaken(puzzle, which):
    names = mistakes_for(puzzle.key)
    return draw_mistake(puzzle.picture, puzzle.key, names[which % len(names)], np.random.default_rng(which), Pen())


@settings(max_examples=80)
@given(
    family=st.sampled_from(list(WORKSHEETS)),
    seed=SEEDS,
    mistake=st.none() | st.integers(0, 9),
    padding=st.tuples(*[st.integers(0, 150)] * 4),
    shade=st.sampled_from([0, 255]),
    side=st.integers(700, 1600),
    tint=st.tuples(*[st.floats(0.88, 1)] * 3),
    quality=st.integers(55, 100),
)
def test_padding_scaling_tint_and_compression_change_no_verdict(
    family, seed, mistake, padding, shade, side, tint, quality
):
    puzzle, _ = prepared(family, seed)
    drawn = reference_answer(puzzle.picture, puzzle.key) if mistake is None else mistaken(puzzle, mistake)
    padded = cv2.copyMakeBorder(drawn, *padding, cv2.BORDER_CONSTANT, value=(shade,) * 3)
    output = decode_picture(encode_picture(cv2.transform(fit(padded, side), np.diag(tint)), ".jpg", quality))
    assert verdict(family, seed, output) == ("correct" if mistake is None else "incorrect")


@settings(max_examples=60)
@given(
    st.sampled_from(SELECT_FAMILIES), SEEDS, st.none() | st.integers(0, 9), st.integers(0, 999), st.floats(0.4, 0.75)
)
def test_a_mark_on_a_wrong_option_never_makes_an_answer_correct(family, seed, mistake, which, size):
    puzzle, _ = prepared(family, seed)
    drawn = reference_answer(puzzle.picture, puzzle.key) if mistake is None else mistaken(puzzle, mistake)
    wrong = [bounds(option.figure) for option in puzzle.key.all_options() if option.role == "wrong"]
    box = wrong[which % len(wrong)]
    ellipse = box.centre, (2 * size * box.width, 2 * size * box.height), 0
    assert verdict(family, seed, cv2.ellipse(drawn.copy(), ellipse, (230, 20, 20), 4, cv2.LINE_AA)) != "correct"
