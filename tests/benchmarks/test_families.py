"""Every family of the suite, on one seed. `python -m benchmarks.families` tries many."""

import numpy as np
import pytest

from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.select import Option, SelectKey
from babygen_eval.tasks.procedural import SUITE, Recipe
from benchmarks.families import try_puzzle
from benchmarks.guessing import guesses


@pytest.mark.parametrize("family", SUITE)
def test_answers_are_judged_rightly_and_the_strict_reward_charges_only_for_tricks(family):
    trials = try_puzzle(Recipe(family, 1, 3), ("verdicts", "strict"))
    assert len({trial.column for trial in trials}) == 5 and [trial for trial in trials if not trial.passed] == []


def test_guessing_finds_an_answer_that_stands_out():
    page, boxes = (
        np.full((200, 400, 3), 255, np.uint8),
        [Box(10, 10, 60, 60), Box(110, 10, 160, 60), Box(210, 10, 300, 100)],
    )
    for left, top, right, bottom in boxes:
        page[top + 5 : bottom - 20, left + 5 : right - 5] = 0
    options = tuple(Option(name=str(n), figure=box, role="right" if n == 2 else "wrong") for n, box in enumerate(boxes))
    found = guesses(page, SelectKey(size=(400, 200), options=options))
    assert {way for way, share in found.items() if share == 1} >= {"last", "largest", "least like the others"}
    assert (found["chance"], found["first"], found["most like the others"]) == (pytest.approx(1 / 3), 0, 0)
