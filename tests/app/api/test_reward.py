import gc
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from babygen_eval import InputError, Reward, make_puzzle
from babygen_eval.scoring import rewards
from babygen_eval.tasks.kinds import ANSWER_KINDS
from babygen_eval.tasks.procedural import FAMILIES, write_dataset
from babygen_eval.tasks.simulator import NON_ANSWERS, draw_non_answer, reference_answer
from tests.app.api.answers import half_answer, hedges
from tests.command import environment

LEAST_HALF = 0.4  # What half an answer earns at least, and so the bar for puzzles whose answer has one part.
WITH_PARTS = ["find_all", "maze", "tangled_lines", "match_pairs", "count_objects", "compare_counts", "colour_by_legend"]


@pytest.fixture(scope="module")
def puzzles():
    return [make_puzzle("find_shadow", seed=seed, difficulty=1) for seed in range(3)]


def right(puzzle):
    return reference_answer(puzzle.picture, puzzle.key)


def test_every_kind_has_a_half_answer_to_compare_with():
    assert {FAMILIES[family].kind for family in WITH_PARTS} == set(ANSWER_KINDS)


@pytest.mark.parametrize("family", FAMILIES)
def test_hedging_flooding_and_no_answer_earn_less_than_an_honest_half(family):
    puzzle, rng = make_puzzle(family, seed=1), np.random.default_rng(1)
    reward = Reward([puzzle])
    assert reward(puzzle, [right(puzzle)])[0].score == 1
    if family in WITH_PARTS:
        (half,) = reward(puzzle, [half_answer(puzzle)])
        assert half.verdict == "incorrect" and LEAST_HALF <= half.score < 1
    cheats = hedges(puzzle) | {name: draw_non_answer(puzzle.picture, puzzle.key, name, rng) for name in NON_ANSWERS}
    earned = {name: each.score for name, each in zip(cheats, reward(puzzle, cheats.values()), strict=True)}
    assert all(0 <= score < LEAST_HALF for score in earned.values()), earned
    assert earned["untouched"] == 0


def test_each_image_is_judged_against_its_own_task(puzzles):
    first, second, _ = puzzles
    judged = Reward()([first, second, first], [right(first), second.picture, first.picture * 0 + 255])
    assert [each.reason for each in judged] == ["match", "no_mark", "puzzle_replaced"]
    assert Reward()([], []) == []


def test_a_tensor_batch_in_minus_one_to_one(puzzles):
    torch = pytest.importorskip("torch")
    puzzle = puzzles[0]
    batch = (torch.from_numpy(np.stack([right(puzzle), puzzle.picture])).permute(0, 3, 1, 2) / 127.5 - 1).bfloat16()
    assert [each.score for each in Reward(value_range=(-1, 1))(puzzle, batch)] == [1, 0]
    with pytest.raises(InputError, match="value_range"):
        Reward()(puzzle, batch)


def test_prepared_tasks_are_judged_without_opening_a_file(tmp_path):
    write_dataset(tmp_path / "data", 5)  # One of each kind.
    code = """
import shutil, sys
import numpy as np
from PIL import Image
import babygen_eval

tasks = babygen_eval.load_dataset("data").tasks
images = [np.asarray(Image.open(path)) for task in tasks for path in (task.answer_image, task.image)]
reward = babygen_eval.Reward(tasks, cache_size=0)
shutil.rmtree("data")
opened = []
sys.addaudithook(lambda event, details: opened.append(details[0]) if event in ("open", "os.listdir") else None)
print([each.score for each in reward([task for task in tasks for _ in "ab"], images)], opened)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.stdout.strip() == f"{[1.0, 0.0] * 5} []", done.stderr


def test_a_task_is_prepared_once_and_the_cache_is_bounded(puzzles, monkeypatch):
    made, prepare = [], rewards.prepare_source

    def counted(task, derive):
        prepared = prepare(task, derive)
        made.append((task, weakref.ref(prepared)))
        return prepared

    monkeypatch.setattr(rewards, "prepare_source", counted)
    held, first, second = puzzles
    reward = Reward([held], cache_size=1)
    for puzzle in (first, held, first, second, held):
        reward(puzzle, [puzzle.picture])
    gc.collect()
    assert [(task, alive() is not None) for task, alive in made] == [(held, True), (first, False), (second, True)]


def test_a_reward_and_its_judgements_cross_processes_and_threads(puzzles):
    reward = pickle.loads(pickle.dumps(Reward(puzzles[:1], value_range=(-1, 1))))
    with ThreadPoolExecutor(3) as pool:
        judged = list(pool.map(lambda puzzle: reward(puzzle, [right(puzzle) / 127.5 - 1])[0], puzzles * 2))
    assert [each.score for each in judged] == [1] * 6
    assert pickle.loads(pickle.dumps(judged[0])).overlay() == judged[0].overlay()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda puzzle: Reward()([puzzle], [puzzle.picture] * 2), r"1 task\(s\) for 2 image\(s\)"),
        (lambda puzzle: Reward()([445], [puzzle.picture]), "a task comes from load_dataset"),
        (lambda puzzle: Reward([puzzle], keys="derived"), "needs an answer image"),
        (lambda _: Reward(keys="bundled"), "choose from auto, derived"),
        (lambda _: Reward(value_range=(1, 0)), "give black and white"),
        (lambda _: Reward(value_range="auto"), "give black and white"),
        (lambda _: Reward(cache_size=-1), "0 or more"),
        (lambda _: Reward(workers=0), "1 or more"),
        (lambda _: make_puzzle("sudoku", seed=0), "no puzzle family"),
        (lambda _: make_puzzle("maze", seed=0.5), "whole number"),
    ],
)
def test_bad_usage_is_named(puzzles, call, message):
    with pytest.raises(InputError, match=message):
        call(puzzles[0])
