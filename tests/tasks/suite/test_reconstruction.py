"""Try every shape in the silhouette, and take every figure apart, from the pixels."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from babygen_eval.tasks.procedural.suite.paper.reconstruction import reconstruction
from tests.tasks.suite.drafts import crop, draft, seed_count

SEEDS = seed_count(1)
ON_EDGE = 2.5  # Pixels.
COARSE = 4  # Pixels to one of the first search's.


def outline_and_area(puzzle, anchor):
    """Of a small shape once it is enlarged: points along its printed line, as complex numbers round its middle."""
    scale, grey = puzzle.landmarks["enlargement"], crop(puzzle.picture, anchor.figure.grown(4)).max(axis=2)
    ink = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC) < 150
    parts, _ = ndimage.label(ndimage.binary_fill_holes(ink) & ~ink)
    area = (parts == parts[parts > 0][0]).sum() + ink.sum() / 2  # The first part is the outermost.
    ink = np.argwhere(ink) @ (1j, 1)
    spots = ink[np.random.default_rng(0).permutation(len(ink))[:300]]
    points = np.array([ink[abs(ink - spot) < 4].mean() for spot in spots])
    return points - points.mean(), area


def best_place(points, depth):
    """The largest share of the outline that lies on the silhouette's while none sticks out; and all good places."""

    def scores(laid):
        found = depth[
            laid.imag.round().astype(int).clip(0, len(depth) - 1),
            laid.real.round().astype(int).clip(0, depth.shape[1] - 1),
        ]
        return (1 - (found / 6) ** 2).clip(0).mean(axis=-1) - (-found - 1.5).clip(0).mean(axis=-1), found

    small = depth[::COARSE, ::COARSE]
    field, starts = ((1 - (small / 9) ** 2).clip(0) - (-small - 4).clip(0, 12) / 3).astype(np.float32), []
    reach = int(abs(points).max() / COARSE) + 2
    for turn in np.exp(1j * np.radians(range(0, 360, 6))):
        cells, probe = (points * turn / COARSE).round() + reach * (1 + 1j), np.zeros((2 * reach + 1,) * 2, np.float32)
        np.add.at(probe, (cells.imag.astype(int), cells.real.astype(int)), 1)
        _, score, _, (x, y) = cv2.minMaxLoc(cv2.filter2D(field, -1, probe, borderType=cv2.BORDER_REPLICATE))
        starts.append((score, points * turn + complex(x, y) * COARSE))
    rng, results = np.random.default_rng(0), []
    for _, laid in sorted(starts, key=lambda start: -start[0])[:10]:
        for step in (3, 2, 1.5, 1, 1, 0.5, 0.5):
            x, y, turn = rng.normal(0, step, (3, 40, 1)) * (np.arange(40) > 0)[:, None]
            trials = (laid - laid.mean()) * np.exp(1j * turn / 60) + laid.mean() + x + 1j * y
            laid = trials[scores(trials)[0].argmax()]
        found = scores(laid)[1]
        results.append(((found < ON_EDGE).mean() * (found.min() > -ON_EDGE - 1), laid))
    return max(share for share, _ in results), np.concatenate([[], *(laid for share, laid in results if share > 0.5)])


def parts_of_the_silhouette(puzzle):
    whole, *shapes = puzzle.key.anchors
    pixels = crop(puzzle.picture, whole.figure.grown(8)).astype(int)
    contrast = np.abs(pixels - pixels[0, 0]).max(axis=2)
    inside = np.pad(contrast > 0.6 * np.median(contrast[contrast > 20]), 12)
    depth = np.where(inside, ndimage.distance_transform_edt(inside) - 1, -ndimage.distance_transform_edt(~inside))
    usable, areas = {}, []
    for anchor in shapes:
        points, area = outline_and_area(puzzle, anchor)
        share, laid = best_place(points, depth)
        if share > 0.5:  # The prompt's rule.
            usable[anchor.name] = laid
            areas.append(area)
    assert sum(areas) - min(areas) < inside.sum(), "one of them could be left out"
    laid = np.concatenate([*usable.values()])
    gaps, _ = KDTree(np.column_stack([laid.imag, laid.real])).query(np.argwhere(depth == 0))
    assert np.quantile(gaps, 0.97) < 9, "together they do not give the whole outline"
    return {(whole.name, name) for name in usable}


def blocks_in(puzzle, anchor):
    """For each block, its colour and three measures that turning it does not change."""
    pixels, blocks = crop(puzzle.picture, anchor.figure.grown(2)).astype(int), []
    for colour, paint in enumerate(puzzle.landmarks["paints"]):
        labels, count = ndimage.label(np.abs(pixels - paint).max(axis=2) < 22)
        for points in (np.argwhere(labels == label) for label in range(1, count + 1)):
            if len(points) > 30:
                blocks.append((100 * colour, len(points) ** 0.5 / 3, *np.linalg.eigvalsh(np.cov(points.T)) ** 0.5))
    return np.array(blocks)


def figures_and_their_sets(puzzle):
    blocks = {anchor.name: blocks_in(puzzle, anchor) for anchor in puzzle.key.anchors}
    pairs = set()
    for figure in filter(str.isdigit, blocks):
        for tray in filter(str.isalpha, blocks):
            gaps = np.linalg.norm(blocks[figure][:, None] - blocks[tray], axis=2)
            assert gaps.shape[0] == gaps.shape[1]
            if gaps[linear_sum_assignment(gaps**2)].max() < 1:
                pairs.add((figure, tray))
    return pairs


def solver_for(puzzle):
    return parts_of_the_silhouette if "enlargement" in puzzle.landmarks else figures_and_their_sets


@pytest.mark.parametrize("difficulty", range(1, 6))
def test_only_the_keyed_pieces_make_the_figure(difficulty):
    for seed in range(SEEDS):
        puzzle = draft(reconstruction, seed, difficulty)
        assert solver_for(puzzle)(puzzle) == {*puzzle.key.pairs}, seed


def test_every_variant_is_solved():
    assert len({solver_for(draft(reconstruction, seed, level)) for seed in range(SEEDS) for level in range(1, 6)}) == 2
