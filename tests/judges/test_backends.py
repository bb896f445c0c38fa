"""The same tests for every back end that this machine has."""

# ruff: noqa: F811

from functools import cache

import numpy as np
import pytest

from babygen_eval.judges.backends import open_backend
from babygen_eval.judges.dispatch import judge_observation
from babygen_eval.judges.vision.observation import Observation, observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import resize
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator import (
    LOOKS,
    STYLES,
    draw_mistake,
    draw_non_answer,
    mistakes_for,
    reference_answer,
    repaint,
    restyle,
)
from tests.devices import device  # noqa: F401

KINDS = "find_shadow", "maze", "match_pairs", "count_objects", "colour_by_legend"


@cache
def prepared(family):
    puzzle = make_puzzle(family, 1)
    return puzzle, Sheet(puzzle.picture)


def answer(family, look, seed=0):
    puzzle, sheet = prepared(family)
    return sheet, repaint(reference_answer(puzzle.picture, puzzle.key), np.random.default_rng(seed), look)


def assert_alike(seen, exact):
    assert seen.fit == pytest.approx(exact.fit, abs=1e-3)
    assert np.abs(seen.transform.grid(seen.canvas) - exact.transform.grid(seen.canvas)).max() < 0.1
    for name in ("aligned", "visible", "change", "ink"):
        ours, theirs = getattr(seen, name), getattr(exact, name)
        assert (ours.shape, ours.dtype, ours.flags.c_contiguous) == (theirs.shape, theirs.dtype, True)
        assert np.mean(np.abs(ours.astype(int) - theirs) > (0 if ours.dtype == bool else 3)) < 1e-4, name


def test_every_look_is_seen_as_opencv_sees_it_in_a_batch_of_different_puzzles_and_sizes(device):
    pairs = [answer(KINDS[index % 3], look, index) for index, look in enumerate((*LOOKS, None, None, None))]
    sheet, output = pairs[0]
    pairs += [(sheet, resize(output, *size)) for size in ((301, 255), (1537, 1601), (2050, 2047))]
    pairs.append((sheet, np.pad(output, ((0, 0), (700, 700), (0, 0)))))  # Bars so wide that every row looks dark.
    for pair, seen in zip(pairs, open_backend(device).observe(pairs), strict=True):
        assert seen.sheet is pair[0] and seen.output is pair[1]
        assert_alike(seen, observe(*pair))


def test_restyled_print_is_seen_as_opencv_sees_it(device):
    (puzzle, sheet), rng = prepared("find_shadow"), np.random.default_rng(0)
    pairs = [(sheet, restyle(reference_answer(puzzle.picture, puzzle.key), rng, style)) for style in STYLES]
    for pair, seen in zip(pairs, open_backend(device).observe(pairs), strict=True):
        assert_alike(seen, observe(*pair))


@pytest.mark.parametrize("family", KINDS)
def test_each_kind_is_judged_rightly(device, family):
    (puzzle, sheet), rng = prepared(family), np.random.default_rng(0)
    outputs = [
        reference_answer(puzzle.picture, puzzle.key),
        draw_mistake(puzzle.picture, puzzle.key, mistakes_for(puzzle.key)[0], rng),
        draw_non_answer(puzzle.picture, puzzle.key, "flood", rng),
        puzzle.picture,
    ]
    seen = open_backend(device).observe([(sheet, repaint(output, rng, "jpeg")) for output in outputs])
    verdicts = [judge_observation(sheet.canvas.place(puzzle.key), each).verdict for each in seen]
    assert verdicts == ["correct", "incorrect", "incorrect", "incorrect"]


def test_outputs_that_show_no_puzzle_or_have_odd_sizes_are_seen_exactly(device):
    (_, sheet), rng = prepared("find_shadow"), np.random.default_rng(0)
    outputs = [np.full((300, 400, 3), shade, np.uint8) for shade in (0, 255)]
    outputs += [rng.integers(0, 256, (*shape, 3), np.uint8) for shape in ((64, 64), (1, 1), (20, 3000))]
    pairs = [(sheet, output) for output in outputs]
    for pair, seen in zip(pairs, open_backend(device).observe(pairs), strict=True):
        assert (seen.transform, seen.fit) == ((exact := observe(*pair)).transform, exact.fit)


def test_a_fault_in_one_output_is_its_own_result(device, caplog):
    sheet, output = answer("find_shadow", "scale")
    pairs = [(sheet, output), (sheet, output[..., :2]), (sheet, output)]
    results = list(open_backend(device).observe(pairs))
    assert [isinstance(each, Observation) for each in results] == [True, False, True]
    assert isinstance(results[1], Exception)
    caplog.clear()


def test_an_empty_batch_is_no_fault(device):
    assert list(open_backend(device).observe([])) == []
