"""Follow every point of the sheet through the printed folds, and see whether the scissors took it."""

from itertools import pairwise, product

import cv2
import numpy as np
import pytest

from babygen_eval.tasks.procedural.suite.paper.paper_folding import paper_folding
from tests.tasks.suite.drafts import crop, draft, right_places, seed_count

SEEDS = seed_count(1)


def near(pixels, colour, levels):
    return np.abs(pixels.astype(int) - colour).max(axis=2) < levels


def paper_in(puzzle, box):
    """Nearer to the paper's colour than to the ground's."""
    pixels, colour = crop(puzzle.picture, box), puzzle.landmarks["colour"]
    ground = puzzle.picture[round(box.top) - 3, round(box.left) - 3].astype(int)
    contrast = np.abs(ground - colour).max()
    return near(pixels, colour, contrast / 2)


def whole(paper):
    """With the holes, creases and arrows filled in: folded paper is convex."""
    solid = cv2.morphologyEx(paper.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return cv2.fillConvexPoly(np.zeros_like(solid), cv2.convexHull(cv2.findNonZero(solid)), 1) > 0


def crease(puzzle, before, after):
    """The unit normal, toward the side that moves, and the offset of the straight line that the dashes lie on."""
    paper, left = whole(paper_in(puzzle, before)), whole(paper_in(puzzle, after))
    dashes = near(crop(puzzle.picture, before), puzzle.landmarks["ink"], 70) & paper
    ink, sheet, kept = (np.argwhere(mask) + 0.5 - len(paper) / 2 for mask in (dashes, paper, left))
    lines = []
    for angle in np.radians(range(0, 360, 15)):
        normal = np.array([np.sin(angle), np.cos(angle)])
        offsets = (kept @ normal).max() + np.arange(-1, 40, 0.5)  # A cut may have taken the paper along the crease.
        support = (np.abs((ink @ normal)[:, None] - offsets) < 1.1).sum(axis=0)
        on_line = np.abs(ink @ normal - offsets[support.argmax()]) < 1.1
        if on_line.any() and (sheet @ normal > offsets[support.argmax()]).mean() > 0.3:  # Else it is the arrow.
            lines.append((support.max(), normal, (ink[on_line] @ normal).mean()))
    return max(lines, key=lambda line: line[0])[1:]


def opened(puzzle):
    steps = puzzle.landmarks["steps"]
    sheet, cut = whole(paper_in(puzzle, steps[0])), paper_in(puzzle, steps[-1])
    points = np.array(list(product(range(len(sheet)), repeat=2))) + 0.5 - len(sheet) / 2
    for before, after in pairwise(steps):
        normal, offset = crease(puzzle, before, after)
        points -= 2 * (points @ normal - offset).clip(0)[:, None] * normal
    rows, columns = (points + len(sheet) / 2).astype(int).clip(0, len(sheet) - 1).T
    return sheet & cut[rows, columns].reshape(sheet.shape)


def widest_difference(a, b):
    return 2 * cv2.distanceTransform(np.pad(a ^ b, 1).astype(np.uint8), cv2.DIST_L2, 5).max() - 1


@pytest.mark.parametrize("difficulty", range(1, 6))
def test_only_the_keyed_option_is_the_opened_sheet(difficulty):
    for seed in range(SEEDS):
        puzzle = draft(paper_folding, seed, difficulty)
        expected = opened(puzzle)
        faults = [widest_difference(expected, paper_in(puzzle, box)) for box in puzzle.landmarks["sheets"]]
        assert {place for place, fault in enumerate(faults) if fault < 4} == right_places(puzzle.key), (seed, faults)
        assert sorted(faults)[1] > 6.5, (seed, faults)
