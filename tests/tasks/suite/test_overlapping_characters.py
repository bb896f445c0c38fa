"""Fit every character to what shows of each colour, letting them hide under any other colour."""

import cv2
import numpy as np
import pytest
import shapely
from skimage.morphology import skeletonize

from babygen_eval.tasks.procedural.suite.characters.overlapping_characters import overlapping_characters
from tests.tasks.suite.drafts import crop, draft, seed_count

SEEDS = seed_count(1)
GRID = 80  # Pixels to a character's height, in a map that is twice as wide.
MOST_TILT = np.radians(35)
FITS, RAGGED, MISFITS = 0.035, 0.025, 0.025  # In heights: how far a stroke strays, at the worst places.


def distance_to(mask):
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 5)


def look_up(field, points):
    return field[points.imag.astype(int).clip(0, len(field) - 1), points.real.astype(int).clip(0, len(field) - 1)]


def templates(typeface, prompt):
    """For each character that the prompt allows, points along it and a map of the distance to it."""
    found = {}
    for character, lines in typeface.items():
        if ("digit" if character.isdigit() else "letter") not in prompt:
            continue
        points = shapely.get_coordinates(shapely.line_interpolate_point(lines, np.linspace(0, 1, 500), normalized=True))
        mask = np.zeros((2 * GRID, 2 * GRID), bool)
        mask[tuple(((points + 1) * GRID).astype(int).T[::-1])] = True
        found[character] = points[::10] @ (1, 1j), distance_to(mask) / GRID
    return found


def misfits(poses, template, shown, bare, height):
    """For each pose, how far the character strays over bare ground, or what shows strays from the character."""
    (points, gaps), (x, y, tilt, size, wide) = template, poses.T[..., None]
    turn, at = np.exp(1j * tilt) * size * height, (x + 1j * y) * height
    laid = (points.real * wide + 1j * points.imag) * turn + at
    back = (shown - at) / turn
    strays = np.hstack([look_up(bare, laid), look_up(gaps, (back.real / wide + 1j * back.imag + 1 + 1j) * GRID) - 0.02])
    return np.sort(strays.clip(0), axis=1)[:, -3:].mean(axis=1) + strays.clip(0).mean(axis=1)


def read(own, covered, height, glyphs):
    """Each character's least misfit, by a random search that narrows, and drops the hopeless."""
    rng, bare = np.random.default_rng(0), distance_to(covered) / height
    middle = np.argwhere(skeletonize(own[::2, ::2]) & (distance_to(~own)[::2, ::2] > 3)) @ (2j, 2)
    shown, centre = middle[rng.permutation(len(middle))[:50]], middle.mean() / height
    low, high = (-9, -9, -MOST_TILT, 0.85, 0.88), (9, 9, MOST_TILT, 1.12, 1.18)
    best = dict.fromkeys(glyphs, np.array([(centre.real, centre.imag, 0, 1, 1)]))
    costs, alive = {}, list(glyphs)
    for spread, kept in (
        (1, 36),
        (0.5, 14),
        (0.3, 8),
        (0.2, 6),
        (0.12, 5),
        (0.08, 4),
        (0.15, 3),
        (0.06, 3),
        (0.04, 2),
        (0.02, 2),
    ):
        for character in alive:
            steps = rng.normal(0, spread, (120, 5)) * (0.12, 0.12, 0.35, 0.12, 0.15)
            poses = np.vstack([best[character], np.resize(best[character], steps.shape) + steps]).clip(low, high)
            found = misfits(poses, glyphs[character], shown, bare, height)
            best[character], costs[character] = poses[found.argsort()[:4]], found.min()
        alive = sorted(alive, key=costs.get)[:kept]
    return costs


def colour_of(puzzle, blank):
    """Which of the palette frames the blank, or else stands at its left or above it."""
    box = blank.box
    x, y = box.centre
    for column, row in ((box.left - 4, y), (x - 58, y), (x, y - 66)):
        pixel = tuple(puzzle.picture[round(row), round(column)].tolist())
        if pixel in puzzle.landmarks["palette"]:
            return puzzle.landmarks["palette"].index(pixel)
    raise AssertionError("the blank has no colour")


@pytest.mark.parametrize("difficulty", range(1, 6))
def test_what_shows_fits_only_the_keyed_character(difficulty):
    for seed in range(SEEDS):
        puzzle = draft(overlapping_characters, seed, difficulty)
        stage, glyphs = (
            crop(puzzle.picture, puzzle.landmarks["stage"]),
            templates(puzzle.landmarks["typeface"], puzzle.prompt),
        )
        masks = [cv2.inRange(stage, np.subtract(each, 14), np.add(each, 14)) for each in puzzle.landmarks["palette"]]
        is_bubbly = max(cv2.connectedComponents(mask)[0] for mask in masks) > 30
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11) if is_bubbly else (5, 5))
        covered, *masks = (cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc) > 0 for mask in (np.max(masks, 0), *masks))
        for blank in puzzle.key.blanks:
            costs = read(masks[colour_of(puzzle, blank)], covered, puzzle.landmarks["height"], glyphs)
            first, second = sorted(costs, key=costs.get)[:2]
            assert first == blank.answer, (seed, blank.answer, first, costs[first])
            assert costs[first] < FITS + is_bubbly * RAGGED, (seed, is_bubbly, first, costs[first])
            assert costs[second] > max(costs[first] + 0.01, MISFITS), (
                seed,
                is_bubbly,
                first,
                second,
                costs[first],
                costs[second],
            )
