"""Try a space of rules on what the tiles show: all that fit must agree on the keyed option."""

from itertools import permutations, product

import numpy as np
import pytest

from babygen_eval.tasks.procedural.suite.logic.logic_patterns import logic_patterns
from tests.tasks.suite import logic_readers
from tests.tasks.suite.drafts import crop, draft, right_places, seed_count

SEEDS = seed_count(4)

# A rule gives something that is the same for every line of three.
ANY_RULES = [
    lambda a, b, c: sorted((a, b, c)),
    lambda a, b, c: (a, b, c),
    lambda a, b, c: c,
]
NUMBER_RULES = [
    lambda a, b, c, x=x, y=y: c - x * a - y * b
    for x, y in (*product((0, 1), repeat=2), (1, -1), (-1, 1), (-1, -1), (-1, 2))
]
# A law is true of every line.
ANY_LAWS = [lambda a, b, c: c == a, lambda a, b, c: c == b]
NUMBER_LAWS = [
    lambda a, b, c: c == max(a, b),
    lambda a, b, c: c == min(a, b),
    lambda a, b, c: c == abs(a - b),
    lambda a, b, c: c == a * b,
    lambda a, b, c: 2 * c == a + b,
]


def predictions(shown, is_number):
    """Every last value with which the rows, or the columns, all follow one rule."""
    rules, laws = ANY_RULES + NUMBER_RULES * is_number, ANY_LAWS + NUMBER_LAWS * is_number
    found = set()
    for last in range(-20, 40):
        rows = np.reshape([*shown, last], (3, 3))
        for first, second, third in (rows.tolist(), rows.T.tolist()):
            if any(rule(*first) == rule(*second) == rule(*third) for rule in rules) or any(
                law(*first) and law(*second) and law(*third) for law in laws
            ):
                found.add(last)
    return found


def numbered(values):
    """Alike values get the same number."""
    return [next(n for n, other in enumerate(values) if np.linalg.norm(value - other) < 1) for value in values]


def fill_the_matrix(shown, options):
    places = set(range(len(options)))
    for values in zip(*shown, *options, strict=True):
        is_number = not isinstance(values[0], np.ndarray)
        values = values if is_number else numbered(values)
        (last,) = predictions(values[:8], is_number)
        places &= {place for place, value in enumerate(values[8:]) if value == last}
    return places


def complete_the_analogy(shown, options):
    """Of all ways to move the outlines, and the colours, one alone gives the example."""

    def orders(before, after):
        gaps = np.linalg.norm(np.array(after)[:, None] - np.array(before), axis=2)
        (best, order), (second, _) = sorted((gaps[range(3), each].sum(), each) for each in permutations(range(3)))[:2]
        assert second > best + 0.8
        return order

    first, second, third = shown
    return {
        place
        for place, option in enumerate(options)
        if all(orders(first[part], second[part]) == orders(third[part], option[part]) for part in np.s_[:3, 3:])
    }


@pytest.mark.parametrize("difficulty", range(1, 6))
def test_every_rule_that_fits_gives_the_keyed_option(difficulty):
    for seed in range(SEEDS):
        puzzle = draft(logic_patterns, seed, difficulty)
        read, ink = getattr(logic_readers, puzzle.landmarks["look"]), puzzle.landmarks["ink"]
        shown, options = (
            [read(crop(puzzle.picture, box), ink) for box in puzzle.landmarks[part]] for part in ("cells", "options")
        )
        solve = fill_the_matrix if len(shown) == 8 else complete_the_analogy
        assert solve(shown, options) == right_places(puzzle.key), seed


def test_every_look_is_solved():
    looks = {draft(logic_patterns, seed, level).landmarks["look"] for seed in range(SEEDS) for level in range(1, 6)}
    assert len(looks) == 6
