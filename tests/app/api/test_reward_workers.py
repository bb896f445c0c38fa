import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pytest

from babygen_eval import InputError, Reward, make_puzzle
from babygen_eval.scoring.reward_workers import RewardWorkers
from babygen_eval.scoring.rewards import Rewarder, RewardSettings
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.procedural import Recipe, write_dataset
from babygen_eval.tasks.simulator import reference_answer
from tests.command import environment

RECIPE = {"family": "find_shadow", "seed": 3}


@pytest.fixture
def tasks(tmp_path):
    return write_dataset(tmp_path / "data", 2).tasks


def test_tasks_may_be_named_by_id_or_recipe(tasks, tmp_path):
    puzzle, reward = make_puzzle(**RECIPE), Reward(tasks)
    right, answers = reference_answer(puzzle.picture, puzzle.key), [load_picture(task.answer_image) for task in tasks]
    for named, images in (
        (["100001", 100002, RECIPE], [*answers, right]),
        (np.array([100001, 100002]), answers),
        (100002, answers[1:] * 2),
        (RECIPE | {"difficulty": np.int64(2)}, [right] * 3),
    ):
        assert [each.score for each in reward(named, images)] == [1] * len(images)
    twins = Reward([*tasks, *write_dataset(tmp_path / "other", 1, seed=1).tasks])
    with pytest.raises(InputError, match="2 tasks have the id 100001"):
        twins(100001, answers)


def test_workers_judge_as_one_process_does_and_end_when_closed(tasks):
    puzzle, before = make_puzzle(**RECIPE), set(multiprocessing.active_children())
    named = [puzzle, 100002, RECIPE, tasks[0], puzzle]
    images = [reference_answer(puzzle.picture, puzzle.key), load_picture(tasks[1].answer_image), *[puzzle.picture] * 3]
    alone = Reward(tasks, strict=True)(named, images)
    with Reward(tasks, strict=True, workers=2) as reward:
        workers = set(multiprocessing.active_children()) - before
        tasks[1].image.unlink()  # It is held.
        shared = reward(named, images)
    assert shared == alone and shared[0].overlay() == alone[0].overlay() and len(workers) == 2
    assert all(multiprocessing.connection.wait([worker.sentinel], 30) for worker in workers)
    with pytest.raises(InputError, match="closed"):
        reward(named, images)


def dies_on_none(rewarder, items):
    return os._exit(1) if any(image is None for _, image in items) else Rewarder.reward(rewarder, items)


def test_an_image_that_kills_its_worker_is_the_only_error():
    recipe, picture = Recipe(**RECIPE), make_puzzle(**RECIPE).picture
    workers = RewardWorkers(RewardSettings(), 1)
    rewarded = workers.reward([(recipe, picture), (recipe, None), (recipe, picture)], dies_on_none)
    workers.close()
    assert [each.judged.judgement.reason for each in rewarded] == ["no_mark", "judge_failed", "no_mark"]


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    (script := tmp_path / "train.py").write_text("import babygen_eval\nbabygen_eval.Reward(workers=2)")
    done = subprocess.run([sys.executable, script], env=environment(), capture_output=True, text=True, timeout=120)
    assert "InputError" in (last := done.stderr.splitlines()[-1]) and "__main__" in last
