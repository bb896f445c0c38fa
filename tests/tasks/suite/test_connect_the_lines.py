"""Every line of a tangle is followed in the pixels, straight on at each crossing."""

import os
import re

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from babygen_eval.tasks.procedural.suite.connect_the_lines import connect_the_lines
from tests.tasks.suite.drafts import draft
from tests.tasks.suite.print_reading import apart, around, read

SEEDS = int(os.environ.get("BABYGEN_SEEDS", 1))
ORDINALS = ("first", "second", "third", "fourth", "fifth")
STRIDE = 3  # Of the points of an arc, which are two pixels apart.

# Arcs that set off nearly straight ahead, and bend no more sharply than a circle of 22 pixels.
TURNS, BENDS = (each.reshape(-1, 1) for each in np.meshgrid(np.linspace(-0.2, 0.2, 9), np.linspace(-0.09, 0.09, 13)))
HEADINGS = np.exp(1j * (TURNS + BENDS * np.arange(13)))
ARCS = 2 * HEADINGS.cumsum(axis=1)


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_asked_line_runs_as_keyed(seed, difficulty):
    picture, key, prompt, landmarks = draft(connect_the_lines, seed, difficulty)
    depth = depth_in_lines(picture, landmarks["paper"], landmarks["width"])
    ends = np.array([complex(*end) for end in landmarks["ends"]])
    lines = [follow(depth, complex(*box.centre), complex(*tip), ends) for box, tip in landmarks["starts"]]
    assert len({tuple(line[-1]) for line in lines}) == len(ends)

    # No print is left over that could be another way.
    points = np.vstack(lines)
    (left, top), (right, bottom) = points.min(axis=0).astype(int), points.max(axis=0).astype(int)
    printed = np.argwhere(depth[top:bottom, left:right] > 0)[::5, ::-1] + (left, top)
    assert KDTree(points).query(printed)[0].max() < landmarks["width"] + 8

    (keyed,) = key.routes()
    assert apart(lines[asked(picture, prompt, landmarks["starts"])], keyed.points) < key.reach / 2 + 1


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


def depth_in_lines(picture, paper, width):
    """Highest along the middle of a line, and no higher at a crossing. A rope's core counts as the rope."""
    printed = (cv2.absdiff(picture, np.full_like(picture, paper)).max(axis=2) > 45).astype(np.uint8)
    if width > 6:
        printed = cv2.morphologyEx(printed, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)))
    inside, outside = (cv2.distanceTransform(mask, cv2.DIST_L2, 5) for mask in (printed, 1 - printed))
    return np.minimum(inside, width / 2 + 0.5) - outside


def follow(depth, figure, tip, ends):
    line, heading = [tip], (tip - figure) / abs(tip - figure)
    while np.abs(ends - line[-1]).min() > 20:
        arcs = line[-1] + heading * ARCS
        xs, ys = (np.float32(part - 0.5) for part in (arcs.real, arcs.imag))
        fits = cv2.remap(depth, xs, ys, cv2.INTER_LINEAR).mean(axis=1)
        best = np.argmax(fits - 2 * np.abs(TURNS[:, 0]))
        assert fits[best] > 0, "the line is lost"
        assert len(line) < 2000
        line.append(arcs[best, STRIDE - 1])
        heading *= HEADINGS[best, STRIDE]
    line.append(ends[np.abs(ends - line[-1]).argmin()])
    return np.column_stack([np.real(line), np.imag(line)])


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
