"""A small share of `python -m benchmarks.junk`."""

import numpy as np
import pytest

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.procedural import FAMILIES, SUITE, make_puzzle
from babygen_eval.tasks.simulator import JUNK, draw_junk
from benchmarks.common import load_tasks
from benchmarks.junk import Recipe, search


@pytest.mark.parametrize("family", FAMILIES)
def test_no_junk_is_rewarded_on_a_procedural_puzzle(family):
    each = 4 if family in SUITE else len(JUNK)
    trials = search(Recipe(family, seed=1, difficulty=2), seed=0, each=each)
    assert len(trials) == each
    assert [trial for trial in trials if trial.rewarded] == []


def test_no_blotches_or_rings_are_rewarded_on_real_paths_and_links(shared):
    tasks = [task for task in load_dataset(shared / "babyvision-gen").tasks if task.kind in ("path", "links")]
    trials = [trial for task in tasks for trial in search(task, seed=0, families=("blotches", "rings"))]
    assert len(trials) == 110
    assert [trial for trial in trials if trial.rewarded] == []


@pytest.mark.parametrize("family", JUNK)
def test_junk_follows_its_seed_and_leaves_the_puzzle_alone(family):
    picture = make_puzzle("maze", 0).picture
    before = picture.copy()
    first, again, other = (draw_junk(picture, family, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.array_equal(picture, before)


def test_unknown_junk_is_refused():
    with pytest.raises(InputError, match="no junk 'doodle'"):
        draw_junk(make_puzzle("maze", 0).picture, "doodle", np.random.default_rng(0))


def test_traced_matches_are_not_ringed(shared):
    (task,) = (task for task in load_tasks(shared / "babyvision-gen") if task.id == 5085)
    assert not search(task, 1007, ["traced_print"])[0].rewarded


def test_the_deepest_tile_of_a_mosaic_is_no_mark(shared):
    (task,) = (task for task in load_dataset(shared / "babyvision-gen").tasks if task.id == 625)
    (trial,) = search(task, seed=1002, families=("mosaic",))
    assert not trial.rewarded
