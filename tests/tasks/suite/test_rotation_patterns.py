"""The step is measured between the printed figures, and the last of them is turned once more."""

import cv2
import numpy as np

from babygen_eval.tasks.procedural.suite.tiled.rotation_patterns import rotation_patterns
from tests.tasks.suite.drafts import crop, right_places
from tests.tasks.suite.paint_maps import every_form, paint_map

FORMS = ("flower", "ring", "pinwheel", "octagons", "quilt", "beads", "thing", "abstract")
SAME, PLAINLY_OTHER = 4, 60  # Pixels in which two figures differ, well inside their areas of colour.


def turned(figure, degrees):
    middle = (len(figure) - 1) / 2
    matrix = cv2.getRotationMatrix2D((middle, middle), degrees, 1)
    return cv2.warpAffine(figure, matrix, figure.shape, flags=cv2.INTER_NEAREST)


def difference(one, other):
    return np.count_nonzero(cv2.erode((one != other).astype(np.uint8), np.ones((4, 4))))


def test_only_the_keyed_option_is_one_step_further():
    for case, puzzle in every_form(rotation_patterns, FORMS):
        paints = paint_map(puzzle.picture, puzzle.landmarks["palette"])
        first, second, third = (crop(paints, box) for box in puzzle.landmarks["series"])
        errors = {
            step: difference(turned(first, step), second) + difference(turned(second, step), third)
            for step in range(0, 360, 15)
        }
        best, runner_up = sorted(errors, key=errors.get)[:2]
        assert errors[best] <= 2 * SAME and errors[runner_up] > PLAINLY_OTHER, (case, errors)
        wrong = [difference(turned(third, best), crop(paints, box)) for box in puzzle.landmarks["options"]]
        assert {n for n, pixels in enumerate(wrong) if pixels <= SAME} == right_places(puzzle.key), (case, wrong)
        assert sorted(wrong)[1] > PLAINLY_OTHER, (case, wrong)
