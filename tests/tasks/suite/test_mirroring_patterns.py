"""The page is reflected in the mirror line, and compared with each option cell by cell."""

import numpy as np

from babygen_eval.tasks.procedural.suite.tiled.mirroring_patterns import mirroring_patterns
from tests.tasks.suite.drafts import right_places
from tests.tasks.suite.paint_maps import every_form, paint_map


def grid(paints, box, rows, columns):
    ys = np.linspace(box.top, box.bottom, 2 * rows + 1)[1::2].astype(int)
    xs = np.linspace(box.left, box.right, 2 * columns + 1)[1::2].astype(int)
    return paints[np.ix_(ys, xs)]


def test_only_the_keyed_half_is_the_reflection():
    for case, puzzle in every_form(mirroring_patterns, ("rectangle", "valley", "bow", "wing")):
        marks, hole = puzzle.landmarks, puzzle.key.hole
        paints, mirror = paint_map(puzzle.picture, marks["palette"]), round(marks["mirror"])
        reflected = paints.take(2 * mirror - 1 - np.arange(paints.shape[1]), axis=1, mode="clip")
        wanted = grid(reflected, hole, *marks["grid"])
        options = [grid(paints, box, *marks["grid"]) for box in marks["options"]]
        assert {n for n, option in enumerate(options) if (option == wanted).all()} == right_places(puzzle.key), case
        assert ("right" if hole.centre.x > mirror else "left") in puzzle.prompt, case
        assert len({tuple(sorted(option.flat)) for option in options}) == 1, case  # Counting colours tells nothing.
