"""Mazes are solved from their pixels: one entrance or one chain of cells leads to the end, by one way only."""

import re
import string

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.graph import route_through_array
from skimage.measure import euler_number

from babygen_eval.tasks.procedural.suite.routes.dense_maze import dense_maze
from tests.tasks.suite.drafts import draft, seed_count
from tests.tasks.suite.print_reading import apart, around, read

SEEDS = seed_count(3)
COMPASS = {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_keyed_route_is_the_only_one(seed, difficulty):
    picture, key, prompt, landmarks = draft(dense_maze, seed, difficulty)
    solve = between_walls if "gates" in landmarks else over_cells
    (keyed,) = key.routes()
    assert not key.has_loops()
    assert apart(solve(picture, prompt, landmarks), keyed.points) < (key.reach if "gates" in landmarks else 1)


def between_walls(picture, prompt, landmarks):
    printed = cv2.absdiff(picture, np.full_like(picture, landmarks["paper"])).max(axis=2) > 25
    within = cv2.fillPoly(np.zeros(printed.shape, np.uint8), [np.rint(landmarks["rim"]).astype(np.int32)], 1)
    floor = (cv2.dilate(within, np.ones((3, 3))) > 0) & ~printed
    parts = ndimage.label(floor, np.ones((3, 3)))[0]
    gates = landmarks["gates"]
    (way_out,) = (gate for gate in gates if points_outwards(printed, gate))
    entrances = [gate for gate in gates if gate is not way_out]
    assert len(entrances) > 1
    assert all(floor[pixel(gate[0])] for gate in gates)

    corridors = parts == parts[pixel(way_out[0])]
    (right,) = (gate for gate in entrances if corridors[pixel(gate[0])])
    assert euler_number(corridors) == 1  # No island, so there is no second way round anything.
    assert named_entrance(picture, prompt, entrances, landmarks["rim"].mean(axis=0)) in (right, None)

    clearance = cv2.distanceTransform((~printed).astype(np.uint8), cv2.DIST_L2, 5)
    costs = np.where(corridors & (clearance > 4), 1 / np.maximum(clearance, 1) ** 2, -1)
    return np.array(route_through_array(costs, pixel(right[0]), pixel(way_out[0]))[0])[:, ::-1]


def pixel(point):
    return round(point[1]), round(point[0])


def points_outwards(printed, gate):
    """An arrow's tip is narrower than its shaft."""
    mouth, arrow, _ = np.array(gate)
    outward = (arrow - mouth) / np.hypot(*(arrow - mouth))
    across = np.outer(np.arange(-7, 8), outward[::-1] * (-1, 1))
    inner, outer = (sum(printed[pixel(each)] for each in arrow + step * outward + across) for step in (-11, 11))
    assert abs(inner - outer) > 1
    return outer < inner


def named_entrance(picture, prompt, entrances, middle):
    if label := re.search(r"entrance ([A-C1-3])\b", prompt):
        (gate,) = (gate for gate in entrances if read(around(picture, gate[2], 12), "ABC123") == label[1])
        return gate
    if place := re.search(r"entrance at the ((?:top|bottom|left|right| )+)\b", prompt):
        wanted = complex(*np.sum([COMPASS[word] for word in place[1].split()], axis=0))
        (gate,) = (gate for gate in entrances if abs(np.angle(complex(*(gate[0] - middle)) / wanted)) < np.pi / 4)
        return gate
    return None


def over_cells(picture, prompt, landmarks):
    pitch, cells = landmarks["pitch"], landmarks["cells"]
    patches = {cell: around(picture, cell, 0.3 * pitch) for cell in cells}
    rim = 0.41 * pitch * np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7)])
    grounds = np.median([[picture[pixel(point)] for point in cell + rim] for cell in cells], axis=1)
    shaded = np.abs(grounds - np.median(grounds, axis=0)).max(axis=1) > 18
    start, end = sorted((cell for cell, is_shaded in zip(cells, shaded, strict=True) if is_shaded), key=lambda c: c.y)
    kinds = {patch.tobytes(): patch for patch in patches.values()}
    if sign := re.search(r"the (?:letter|digit) (\w)", prompt):
        alphabet = string.digits if sign[1].isdigit() else string.ascii_uppercase
        alphabet += string.ascii_lowercase * ("or small" in prompt)
        fitting = {name for name, patch in kinds.items() if read(patch, alphabet).upper() == sign[1]}
    else:
        fitting = {like_the_shaded(kinds, patches[start], patches[end])}
        fitting |= {patches[start].tobytes(), patches[end].tobytes()}
    allowed = {cell for cell in cells if patches[cell].tobytes() in fitting}
    (route,) = routes([start], end, allowed - {start}, pitch)
    return route


def like_the_shaded(kinds, start, end):
    """The picture that both shaded cells show, by its outlines."""
    assert np.array_equal(start, end)
    outlines = {name: patch.max(axis=2) < 110 for name, patch in kinds.items() if name != start.tobytes()}
    differences = {name: np.count_nonzero(each ^ (start.max(axis=2) < 110)) for name, each in outlines.items()}
    best, second, *_ = sorted(differences, key=differences.get)
    assert differences[second] > 2 * differences[best]
    return best


def routes(route, end, free, pitch):
    if route[-1] == end:
        yield route
        return
    x, y = route[-1]
    for cell in free & {(x + pitch, y), (x - pitch, y), (x, y + pitch), (x, y - pitch)}:
        yield from routes([*route, cell], end, free - {cell}, pitch)
