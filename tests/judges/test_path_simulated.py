"""The path judge against the simulator, on procedural puzzles and on the real ones."""

import numpy as np
import pytest

from babygen_eval.judges.path import derive, judge
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.keys.storage import bundled_key_file, load_key
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import (
    draw_answer,
    draw_mistake,
    draw_non_answer,
    mistakes_for,
    reference_answer,
    repaint,
)
from tests.judges.checks import assert_probes_decide_as_the_reader


@pytest.mark.parametrize("difficulty", [1, 5])
@pytest.mark.parametrize("family", [name for name, family in WORKSHEETS.items() if family.kind == "path"])
def test_procedural_puzzles_with_exact_and_derived_keys(family, difficulty):
    puzzle, rng = make_puzzle(family, 3, difficulty), np.random.default_rng(difficulty)
    picture, key, sheet = puzzle.picture, puzzle.key, Sheet(puzzle.picture)
    exact, derived = sheet.canvas.place(key), derive(observe(sheet, reference_answer(picture, key)), puzzle.prompt)
    assert derived.terrain == key.terrain
    right = observe(sheet, repaint(draw_answer(picture, key, rng), rng, "jpeg"))
    assert (judge(exact, right).verdict, judge(derived, right).verdict) == ("correct", "correct")
    wrong = {name: draw_mistake(picture, key, name, rng) for name in mistakes_for(key)}
    wrong |= {name: draw_non_answer(picture, key, name, rng) for name in ("untouched", "scribble", "everything_ringed")}
    for name, output in wrong.items():
        seen = observe(sheet, output)
        assert judge(exact, seen).verdict == "incorrect", name
        assert judge(derived, seen).verdict != "correct", name


@pytest.mark.parametrize("family", [name for name, family in WORKSHEETS.items() if family.kind == "path"])
def test_probes_decide_plain_answers_and_mistakes_as_the_reader_does(family):
    puzzle, rng = make_puzzle(family, 5, 3), np.random.default_rng(5)
    assert_probes_decide_as_the_reader(judge, puzzle, rng, score_within=0.05)


def test_every_bundled_route_is_accepted_whole_and_refused_short(shared):
    tasks = [task for task in load_dataset(shared / "babyvision-gen").tasks if task.kind == "path"]
    assert len(tasks) == 41
    for task in tasks:
        picture, key = load_picture(task.image), load_key(bundled_key_file(task.id))
        sheet, rng = Sheet(picture), np.random.default_rng(0)
        outputs = draw_answer(picture, key, rng), draw_mistake(picture, key, "stops_short", rng)
        verdicts = [judge(sheet.canvas.place(key), observe(sheet, output)).verdict for output in outputs]
        assert verdicts == ["correct", "incorrect"], task.id
