"""The same tests for every device that this machine has."""

# ruff: noqa: F811

from functools import cache

import numpy as np
import pytest

from babygen_eval.judges.backends import open_backend
from babygen_eval.scoring.answers import prepare_puzzle
from babygen_eval.scoring.batch import judge_batch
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

PROBED = "find_shadow", "maze", "colour_by_legend"


@cache
def prepared(family, seed=1):
    puzzle = make_puzzle(family, seed)
    return puzzle, prepare_puzzle(puzzle.picture, puzzle.key)


def answer(family, look, seed=0):
    puzzle, task = prepared(family)
    return task, repaint(reference_answer(puzzle.picture, puzzle.key), np.random.default_rng(seed), look)


def outcomes(judged):
    return [(each.judgement.verdict, each.judgement.reason) for each in judged]


def assert_alike(judged, exact):
    assert outcomes([judged]) == outcomes([exact])
    ours, theirs = judged.evidence, exact.evidence
    inked = theirs.ink_mask()
    assert np.count_nonzero(ours.ink_mask() != inked) <= 0.15 * np.count_nonzero(inked) + 50
    assert np.median(np.abs(ours.transform.grid(ours.canvas) - theirs.transform.grid(ours.canvas))[:, inked]) < 1


def test_a_batch_of_different_puzzles_looks_and_sizes_is_decided_on_the_device_as_on_the_cpu(device):
    if not (backend := open_backend(device)):
        pytest.skip("the CPU is what the others are compared with")
    pairs = [answer(PROBED[index % 3], look, index) for index, look in enumerate(LOOKS)]
    task, output = pairs[0]
    pairs += [(task, resize(output, *size)) for size in ((601, 455), (1537, 1601), (2050, 2047))]
    pairs.append((task, np.pad(output, ((0, 0), (300, 300), (0, 0)))))
    decided = backend.decide([(task.compiled, output) for task, output in pairs])
    assert sum(map(bool, decided)) >= len(pairs) - 1
    for judged, exact in zip(decided, judge_batch(pairs), strict=True):
        if judged:
            assert_alike(judged, exact)


def test_restyled_print_gets_the_same_verdict_as_on_the_cpu(device):
    (puzzle, task), rng = prepared("find_shadow"), np.random.default_rng(0)
    pairs = [(task, restyle(reference_answer(puzzle.picture, puzzle.key), rng, style)) for style in STYLES]
    assert outcomes(judge_batch(pairs, device)) == outcomes(judge_batch(pairs))


@pytest.mark.parametrize("family", [*PROBED, "match_pairs", "count_objects"])
def test_each_kind_is_judged_rightly(device, family):
    (puzzle, task), rng = prepared(family), np.random.default_rng(0)
    outputs = [
        reference_answer(puzzle.picture, puzzle.key),
        draw_mistake(puzzle.picture, puzzle.key, mistakes_for(puzzle.key)[0], rng),
        draw_non_answer(puzzle.picture, puzzle.key, "flood", rng),
        puzzle.picture,
    ]
    judged = judge_batch([(task, repaint(output, rng, "jpeg")) for output in outputs], device)
    assert [each.judgement.verdict for each in judged] == ["correct", "incorrect", "incorrect", "incorrect"]


def test_outputs_that_show_no_puzzle_or_have_odd_sizes_are_judged_exactly_as_on_the_cpu(device):
    (_, task), rng = prepared("find_shadow"), np.random.default_rng(0)
    outputs = [np.full((300, 400, 3), shade, np.uint8) for shade in (0, 255)]
    outputs += [rng.integers(0, 256, (*shape, 3), np.uint8) for shape in ((64, 64), (1, 1), (20, 3000))]
    pairs = [(task, output) for output in outputs]
    assert judge_batch(pairs, device) == judge_batch(pairs)


def test_a_fault_in_one_output_is_its_own_result(device, caplog):
    task, output = answer("find_shadow", "scale")
    judged = judge_batch([(task, output), (task, output[..., :2]), (task, output)], device)
    assert [reason for _, reason in outcomes(judged)] == ["match", "judge_failed", "match"]
    caplog.clear()


def test_an_empty_batch_is_no_fault(device):
    assert judge_batch([], device) == []
