"""Every rule that explains the worked row is tried on the question."""

from itertools import product

import numpy as np

from babygen_eval.tasks.procedural.suite.tiled.overlay_patterns import overlay_patterns
from tests.tasks.suite.drafts import right_places
from tests.tasks.suite.paint_maps import every_form, paint_map

FORMS = ("honeycomb", "rhombus", "squares", "diamond", "arrow", "triangles", "octagons", "tokens")
TRUTH_TABLES = np.array(list(product((0, 1), repeat=4))).reshape(16, 2, 2)
UNION_IN_WORDS = ("coloured in either stays coloured", "every coloured cell shows", "all the coloured cells of both")


def moves(cells):
    """Every way to turn or flip the figure onto itself, as an order of its cells."""
    points = cells @ (1, 1j)
    points -= points.mean()
    for turn, start in product(np.exp(2j * np.pi * np.arange(24) / 24), (points, points.conj())):
        distances = np.abs((start * turn)[:, None] - points)
        if distances.min(axis=1).max() < 1:
            yield distances.argmin(axis=1)


def read(puzzle):
    painted, cells = paint_map(puzzle.picture, puzzle.landmarks["palette"]) > 0, np.array(puzzle.landmarks["cells"])

    def figure(centre):
        x, y = (cells + centre).astype(int).T
        return painted[y, x].astype(int)

    rows = [[figure(centre) for centre in row] for row in puzzle.landmarks["rows"]]
    return cells, rows, [figure(centre) for centre in puzzle.landmarks["options"]]


def test_every_reading_of_the_rule_gives_the_keyed_option():
    for case, puzzle in every_form(overlay_patterns, FORMS):
        cells, (*worked, (first, second)), options = read(puzzle)
        if worked:
            [(a, b, result)] = worked
            answers = [
                table[first[one], second[other]]
                for one, other in product(moves(cells), repeat=2)
                for table in TRUTH_TABLES[(TRUTH_TABLES[:, a[one], b[other]] == result).all(axis=1)]
            ]
        else:
            assert any(words in puzzle.prompt for words in UNION_IN_WORDS), case
            answers = [first | second]
        assert len(answers) == 1, case
        assert {n for n, each in enumerate(options) if (each == answers[0]).all()} == right_places(puzzle.key), case

        # Neither a count of cells nor one figure alone settles it.
        assert len({option.sum() for option in options}) == 1, case
        for layer in (first, second):
            assert sum((option >= layer & answers[0]).all() for option in options) > 1, case
