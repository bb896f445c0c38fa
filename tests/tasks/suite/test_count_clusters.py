"""The answers are counted from the pixels: strewn figures by matching the legend, and bunches by their eyes."""

from itertools import pairwise, product

import cv2
import numpy as np
import pytest
from scipy import ndimage

from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.suite.counting.count_clusters import count_clusters
from tests.tasks.suite.drafts import crop, draft, seed_count
from tests.tasks.suite.likeness import Look, apart_from

SEEDS = range(seed_count(2))
CROWD = (7, 5)  # A seed and a difficulty with the one variant that the first seeds lack.
TRINKET = 400  # Pixels: anything smaller is no figure.
FINER = 3  # Eyes are sought in a picture enlarged this much.
TILTS = np.arange(-26, 27, 2)
SAME, PLAIN = 25, 80  # Pixels that differ.


def cut_outs(piece, side):
    """Each figure on white, with its centre of area in the middle."""
    ground = np.median(piece[[0, -1]].reshape(-1, 3), axis=0)
    labels, _ = ndimage.label(ndimage.binary_fill_holes(apart_from(piece, ground, 30)), np.ones((3, 3)))
    for number, window in enumerate(ndimage.find_objects(labels), 1):
        if (inside := labels[window] == number).sum() > TRINKET:
            inside &= apart_from(piece[window], ground, 3)  # The ground shows through gaps.
            shift = (side - 1) / 2 - np.array(ndimage.center_of_mass(inside))[::-1]
            figure = np.where(inside[..., None], piece[window], np.uint8(255))
            yield cv2.warpAffine(figure, np.column_stack([np.eye(2), shift]), (side, side), borderValue=(255,) * 3)


def thumbnail(picture):
    return cv2.resize(picture, (24, 24), interpolation=cv2.INTER_AREA).ravel().astype(np.float32)


def count_kinds(picture, field, examples):
    side = round(examples[0].size * 1.3)
    turns, poses = [cv2.getRotationMatrix2D([(side - 1) / 2] * 2, float(tilt), 1) for tilt in TILTS], []
    for box in examples:
        (example,) = cut_outs(crop(picture, box), side)
        faces = (example, cv2.flip(example, 1))
        poses.append(
            [cv2.warpAffine(each, turn, (side, side), borderValue=(255,) * 3) for each in faces for turn in turns]
        )
    thumbnails, counts = np.array([[thumbnail(pose) for pose in each] for each in poses]), [0] * len(examples)
    for figure in cut_outs(crop(picture, field.grown(-4)), side):
        distances = np.abs(thumbnails - thumbnail(figure)).sum(axis=2).reshape(len(examples), 2, -1)
        nearest = distances.argmin(axis=2) + np.array([0, len(TILTS)])  # The best tilt, facing each way.
        look = Look(figure)
        misfits = [min(look.unlike(Look(each[n])) for n in best) for each, best in zip(poses, nearest, strict=True)]
        assert not [misfit for misfit in misfits if SAME < misfit < PLAIN]
        assert sum(misfit <= SAME for misfit in misfits) <= 1
        counts = [count + (misfit <= SAME) for count, misfit in zip(counts, misfits, strict=True)]
    return counts


def pupils(piece):
    """Dark discs with white all round them: their centres as complex numbers, and their radii."""
    fine = cv2.resize(piece, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_CUBIC)
    lightness = cv2.cvtColor(fine, cv2.COLOR_RGB2GRAY)
    _, _, stats, centres = cv2.connectedComponentsWithStats((lightness < 105).view(np.uint8), connectivity=4)
    compass = np.exp(2j * np.pi * np.arange(16) / 16)
    for (*_, width, height, area), (x, y) in zip(stats[1:], centres[1:], strict=True):
        radius = (width + height) / 4
        if radius >= 1.6 * FINER and abs(width - height) < 0.6 * radius and area > 2.4 * radius**2:
            rays = complex(x, y) + compass * np.linspace(1.1, 1.8, 6)[:, None] * radius
            whiteness = ndimage.map_coordinates(lightness, [rays.imag, rays.real], order=0).max(axis=0)
            if whiteness.min() > 150 and np.median(whiteness) > 225:
                yield complex(x, y), radius


def count_faces(piece):
    """Every pupil has one of its size beside it, and the two make a face."""
    found, faces = sorted(pupils(piece), key=lambda pupil: pupil[0].real), 0
    while found:
        centre, radius = found.pop(0)
        beside = [each for each in found if abs(np.angle(each[0] - centre)) < 0.5 and abs(each[1] / radius - 1) < 0.25]
        partner = min(beside, key=lambda each: abs(each[0] - centre))
        assert abs(partner[0] - centre) < 10 * radius
        found.remove(partner)
        faces += 1
    return faces


def sign_between(picture, left, right):
    """+1 for a plus, whose ink is as tall as it is wide, and -1 for a minus."""
    gap = crop(picture, Box(left.right + 10, left.top, right.left - 10, left.bottom))
    _, _, width, height = cv2.boundingRect((gap.max(axis=2) < 135).view(np.uint8))
    return 1 if height > 0.7 * width else -1


def solve(picture, prompt, blanks, landmarks):
    if "field" in landmarks:
        return count_kinds(picture, landmarks["field"], landmarks["examples"])
    counts = [count_faces(crop(picture, box)) for box in landmarks["bunches"]]
    if "<" in prompt:
        return ["=><"[np.sign(left - right)] for left, right in zip(counts[::2], counts[1::2], strict=True)]
    if len(blanks) == 1:
        return counts
    signs = [sign_between(picture, left, right) for left, right in pairwise(blanks[:-1])]
    return [*counts, np.dot(counts, [1, *signs])]


@pytest.mark.parametrize(("seed", "difficulty"), sorted({*product(SEEDS, range(1, 6)), CROWD}))
def test_the_keyed_answers_can_be_counted_in_the_picture(seed, difficulty):
    picture, key, prompt, landmarks = draft(count_clusters, seed, difficulty)
    answers = solve(picture, prompt, [blank.box for blank in key.blanks], landmarks)
    assert list(map(str, answers)) == [blank.answer for blank in key.blanks]
