"""The suite as a whole: its proportions, its answer images, and that a seed keeps its puzzle."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from babygen_eval.tasks.instructions import PENS, read_instruction
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.keys.fingerprint import matches
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.procedural import SUITE, WORKSHEETS, make_puzzle, write_dataset
from babygen_eval.tasks.procedural.families import suite_turns
from tests.command import babygen


def test_the_proportions_and_names_are_the_benchmarks(shared):
    real = Counter((task.type, task.subtype) for task in load_dataset(shared / "babyvision-gen").tasks)
    assert Counter((SUITE[name].type, SUITE[name].subtype) for name in suite_turns()) == real


@pytest.mark.parametrize("count", [21, 50, 100, 200])
def test_a_smaller_suite_has_every_subtype_and_nearly_those_proportions(count):
    taken = Counter(suite_turns()[:count])
    assert taken.keys() == SUITE.keys()
    assert all(abs(taken[name] - count * family.tasks / 280) < 1.5 for name, family in SUITE.items())


def test_a_family_and_a_seed_keep_their_puzzle():
    released = list(map(json.loads, Path(__file__).with_name("released.jsonl").read_text("utf-8").splitlines()))
    assert {then["family"] for then in released} == SUITE.keys()
    for then in released:
        now = make_puzzle(then["family"], then["seed"], then["difficulty"])
        assert (now.prompt, [*now.key.size]) == (then["prompt"], then["size"])
        assert matches(then["fingerprint"], now.picture), then["family"]


def assert_answers_are_in_the_prompts_pen(tasks):
    for task in tasks:
        puzzle, answer, pen = (
            load_picture(task.image),
            load_picture(task.answer_image),
            read_instruction(task.prompt).pen,
        )
        assert pen or task.kind in ("text", "region"), task.prompt
        if pen:
            drawn = answer[np.abs(answer.astype(int) - puzzle).max(axis=2) > 60]
            assert Counter(map(tuple, drawn[::7].tolist())).most_common(1)[0][0] == PENS[pen], task.image.name


def test_the_command_writes_the_suite_on_several_cores(tmp_path):
    done = babygen("data", "make", tmp_path / "suite", "--suite", "benchmark", "--count", 21, "--workers", 2)
    assert done.returncode == 0, done.stderr
    tasks = load_dataset(tmp_path / "suite").tasks
    assert [(task.id, task.subtype) for task in tasks] == list(enumerate((f.subtype for f in SUITE.values()), 100_001))
    assert_answers_are_in_the_prompts_pen(tasks)
    for task in tasks:  # Another process, with other hashes of strings, makes the same puzzle.
        puzzle = make_puzzle(task.row["family"], task.row["seed"], 3)
        assert (puzzle.key, puzzle.prompt) == (load_key(task.key_file), task.prompt)
        assert np.array_equal(puzzle.picture, load_picture(task.image))
    both = babygen("data", "make", tmp_path / "both", "--suite", "benchmark", "--family", "maze")
    assert both.returncode == 2 and "--family" in both.stderr and not (tmp_path / "both").exists()


def test_the_default_is_still_the_worksheets_and_their_answers_obey_the_prompt(tmp_path):
    assert_answers_are_in_the_prompts_pen(write_dataset(tmp_path, 13).tasks)
    recipe = {"format": 1, "count": 13, "seed": 0, "difficulty": 2, "families": list(WORKSHEETS)}
    assert json.loads((tmp_path / "recipe.json").read_text()) == recipe and len(WORKSHEETS) == 13
