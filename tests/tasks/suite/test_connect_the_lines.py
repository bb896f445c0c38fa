"""Every line of a tangle is followed in the pixels, straight on at each crossing."""

import re

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import milp
from scipy.spatial import KDTree
from skimage.graph import MCP_Geometric
from skimage.morphology import skeletonize

from babygen_eval.tasks.procedural.suite.routes.connect_the_lines import connect_the_lines
from tests.tasks.suite.drafts import crop, draft, seed_count
from tests.tasks.suite.print_reading import apart, around, read

SEEDS = seed_count(1)
ORDINALS = ("first", "second", "third", "fourth", "fifth")
SHORTEST, SCRAP = 5, 25  # Pixels of a piece whose heading can be told, and of one that may be paper between ropes.
EIGHT = np.ones((3, 3), np.uint8)


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_asked_line_runs_as_keyed(seed, difficulty):
    picture, key, prompt, landmarks = draft(connect_the_lines, seed, difficulty)
    tips = np.array([*(tip for _, tip in landmarks["starts"]), *landmarks["ends"]])
    lines = follow(pieces_between_crossings(picture, tips, landmarks), tips, off_the_print(picture, landmarks))
    (keyed,) = key.routes()
    assert apart(lines[asked(picture, prompt, landmarks["starts"])], keyed.points) < key.reach


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_lines_that_come_close_cross_at_a_good_angle(seed, difficulty):
    _, key, _, landmarks = draft(connect_the_lines, seed, difficulty)
    steps = []
    for line in (np.array(key.points(edge)) @ (1, 1j) for edge in key.edges):
        along = np.append(0, np.abs(np.diff(line)).cumsum())
        steps.append(np.interp(np.arange(0, along[-1], 2), along, line))
    points, headings = np.concatenate(steps), np.concatenate([np.gradient(line) for line in steps])
    a, b = (
        KDTree(np.column_stack([points.real, points.imag])).query_pairs(landmarks["width"] + 7, output_type="ndarray").T
    )
    assert np.abs(np.sin(np.angle(headings[a] / headings[b])))[b - a > 15].min() > np.sin(np.radians(20))


def pieces_between_crossings(picture, tips, landmarks):
    """Their centre lines, as complex numbers."""
    width, (x, y), field = landmarks["width"], tips[0].astype(int), np.zeros(picture.shape[:2], bool)
    crop(field, landmarks["field"])[:] = True
    colour = picture[y, x].astype(int)
    if width > 6:  # A rope's outline cuts the core of the one beneath.
        cores = ndimage.label(ndimage.binary_opening(cv2.inRange(picture, colour - 25, colour + 25) & field))[0]
        depths = cv2.distanceTransform((cores > 0).view(np.uint8), cv2.DIST_L2, 5)
        centres = skeletonize((cores > 0) & ~np.isin(cores, cores[depths > width / 2]))
    else:
        unlike = (
            cv2.absdiff(picture, np.full_like(picture, each)).sum(axis=2) for each in (colour, landmarks["paper"])
        )
        centres = skeletonize(np.less(*unlike) & field)
    forks = centres & (cv2.filter2D(centres.view(np.uint8), -1, EIGHT) > 3)
    if width <= 6:
        centres &= cv2.distanceTransform((~forks).view(np.uint8), cv2.DIST_L2, 5) > width + 2
    labels, pieces = ndimage.label(centres, EIGHT)[0], []
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        walks, end = MCP_Geometric(np.where(labels[rows, columns] == number, 1.0, -1)), None
        for _ in "there", "back":
            distances = walks.find_costs([end or np.argwhere(labels[rows, columns] == number)[0]])[0]
            end = np.unravel_index(np.nan_to_num(distances, posinf=-1).argmax(), distances.shape)
        piece = np.add(walks.traceback(end), (rows.start + 0.5, columns.start + 0.5)) @ (1j, 1)
        piece = piece[4:-4] if width > 6 else piece  # A core's skeleton bends into the corners of its cut.
        pieces += [piece] * (len(piece) >= SHORTEST)
    return pieces


def off_the_print(picture, landmarks):
    """How far each pixel is from the middle of a line, roughly."""
    printed = (cv2.absdiff(picture, np.full_like(picture, landmarks["paper"])).max(axis=2) > 45).view(np.uint8)
    if landmarks["width"] > 6:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(landmarks["width"] - 1) | 1,) * 2)
        printed = cv2.erode(cv2.morphologyEx(printed, cv2.MORPH_CLOSE, disc), EIGHT, iterations=2)
    return cv2.distanceTransform(1 - printed, cv2.DIST_L2, 5)


def follow(pieces, tips, bare):
    """From each start, straight on over every crossing. That must use up all the pieces, and come to different ends."""
    ways = [way for piece in pieces for way in (piece, piece[::-1])]
    loose = np.abs(np.array([way[-1] for way in ways]) - (tips @ (1, 1j))[:, None]).argmin(axis=1)
    partners, lines, unused = pair_up(ways, loose, bare), [], set(range(len(pieces)))
    starts, ends = np.split(loose, 2)
    for start in starts:
        taken = [start ^ 1]
        while taken[-1] not in ends:
            taken.append(partners[taken[-1]] ^ 1)
        unused -= {way // 2 for way in taken}
        lines.append(np.concatenate([ways[way] for way in taken]).view(float).reshape(-1, 2))
    assert all(len(pieces[each]) < SCRAP for each in unused)
    return lines


def pair_up(ways, loose, bare):
    """The matching of the ways' last points that is straightest, shortest and most within the print."""
    stops, headings = np.array([way[-1] for way in ways]), np.array([way[-1] - way[-min(len(way), 9)] for way in ways])
    a, b = np.triu_indices(len(ways), 1)
    a, b = (each[np.abs(stops[a] - stops[b]) < 110] for each in (a, b))
    jumps, t = stops[b] - stops[a] + 1e-9, np.linspace(0, 1, 16)[:, None]
    leaving, arriving = np.angle(jumps / headings[a]), np.angle(-headings[b] / jumps)
    second, third = (stops[end] + np.abs(jumps / headings[end]) / 3 * headings[end] for end in (a, b))
    links = (1 - t) ** 3 * stops[a] + 3 * t * (1 - t) * ((1 - t) * second + t * third) + t**3 * stops[b]
    costs = (leaving - arriving) ** 2 + 0.5 * (leaving + arriving) ** 2 + np.abs(jumps) / 40
    costs += 2 * ndimage.map_coordinates(bare, (links.imag - 0.5, links.real - 0.5), order=0).mean(axis=0)
    pairs, costs = np.column_stack([a, b])[costs < 8], costs[costs < 8]
    # A scrap may be left out by pairing its own two ends.
    scraps = [(way, way + 1) for way in range(0, len(ways), 2) if len(ways[way]) < SCRAP]
    pairs, costs = np.array([*pairs, *scraps]), np.append(costs, [2.5] * len(scraps))
    inner = np.arange(len(ways))[:, None]
    needed = ~np.isin(inner[:, 0], loose) * 1
    uses = (pairs[:, 0] == inner) * 1 + (pairs[:, 1] == inner)
    chosen = pairs[milp(costs, integrality=1, constraints=[(uses, needed, needed)]).x > 0.5]
    return dict([*chosen.tolist(), *chosen[:, ::-1].tolist()])


def asked(picture, prompt, starts):
    if label := re.search(r"the (?:letter|number) (\w)", prompt):
        (place,) = (
            place
            for place, (box, _) in enumerate(starts)
            if read(around(picture, box.centre, 15), "ABCDE12345") == label[1]
        )
        return place
    ordinal, side = re.search(r"\((\w+) from the (left|top)\)", prompt).groups()
    return sorted(range(len(starts)), key=lambda place: starts[place][1][side == "top"])[ORDINALS.index(ordinal)]
