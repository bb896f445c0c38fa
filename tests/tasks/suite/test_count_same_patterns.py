"""The cells, matches and dots to be ringed, found in the picture."""

import cv2
import numpy as np
import pytest

from babygen_eval.tasks.keys.geometry import bounds, outline
from babygen_eval.tasks.procedural.suite.counting.count_same_patterns import count_same_patterns
from tests.tasks.suite.drafts import crop, draft, offered, right_places, seed_count

SEEDS = seed_count(3)


def dark_cells(puzzle):
    grey = cv2.cvtColor(puzzle.picture, cv2.COLOR_RGB2GRAY)
    insides = [crop(grey, option.figure.grown(-4)) for option in offered(puzzle.key)]
    assert all(inside.max() < 175 or inside.min() > 240 for inside in insides)
    for option, inside in zip(offered(puzzle.key), insides, strict=True):  # Each can be told from its neighbours.
        assert crop(grey, option.figure.grown(1, -4)).min() < inside.min() - 25
    return {place for place, inside in enumerate(insides) if inside.max() < 175}


def dots_on_the_line(puzzle):
    touched = set()
    for place, option in enumerate(offered(puzzle.key)):
        assert (crop(puzzle.picture, option.figure).max(axis=2) < 100).mean() > 0.05, "there is no dot"
        around = crop(puzzle.picture, option.figure.grown(16)).astype(int)
        rows, columns = np.nonzero(np.ptp(around, axis=2) > 60)
        gaps = np.hypot(rows - len(around) / 2, columns - len(around) / 2) - option.figure.width / 2
        assert not 2 < gaps.min(initial=99) < 12, "the line neither touches the dot nor clearly misses it"
        if gaps.min(initial=99) <= 2:
            touched.add(place)
    return touched


def matches(puzzle):
    """Every separate thing on the paper is a stick with a head, and is the figure of an option of its own."""
    body = crop(puzzle.picture, puzzle.landmarks["body"]).astype(int)
    count, labels = cv2.connectedComponents((np.abs(body - body[0, 0]).max(axis=2) > 45).astype(np.uint8))
    found = []
    for label in range(1, count):
        points = (np.argwhere(labels == label)[:, ::-1] + puzzle.landmarks["body"][:2]).astype(np.float32)
        centre, sides, _ = cv2.minAreaRect(points)
        assert max(sides) > 4 * min(sides)
        assert 0.1 < (body[labels == label][:, 0] < 165).mean() < 0.45
        (place,) = (
            place
            for place, option in enumerate(offered(puzzle.key))
            if cv2.pointPolygonTest(outline(option.figure), centre, False) > 0
        )
        assert bounds(offered(puzzle.key)[place].figure).size < 1.4 * max(sides)
        found.append(place)
    assert len(found) == len({*found})
    return {*found}


def solver_for(prompt):
    return matches if "match" in prompt else dots_on_the_line if " dot" in prompt else dark_cells


@pytest.mark.parametrize("difficulty", range(1, 6))
def test_exactly_the_keyed_things_are_in_the_picture(difficulty):
    for seed in range(SEEDS):
        puzzle = draft(count_same_patterns, seed, difficulty)
        assert solver_for(puzzle.prompt)(puzzle) == right_places(puzzle.key), seed


def test_every_variant_is_solved():
    prompts = [draft(count_same_patterns, seed, level).prompt for seed in range(SEEDS) for level in range(1, 6)]
    assert len({*map(solver_for, prompts)}) == 3
