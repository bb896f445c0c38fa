"""Measure each piece of ink's outline and colour, and how much of each option's print is still there."""

from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.probes.arrays import Arrays, Batch, column_sums
from babygen_eval.judges.probes.batch import MOST_PIECES, Aligned
from babygen_eval.judges.select.layout import Layout
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array

MOST_OPTIONS = 1000  # A larger grid is left to the reader.
PROFILES = 80  # Pieces whose outlines are measured: more than the largest grid has cells to mark.
DIRECTIONS = 24  # Round each piece. A ring's area comes out about 1% short.
ROW = 1024  # A pixel is passed on as the one number y * ROW + x.

_TILE = 4  # Pixels a side of the squares that each belong to their nearest option.
_SEVERAL = (0.7, 1.4)  # Times an option's short and long side: a piece that may be the rings round several is larger.
_ONE_RING = 40  # Pixels across. Nobody rings a dot tightly.
_MIDDLE = 0.4  # Of a piece's box: the part that one ring leaves empty, and rings that touch do not.
_COLOUR_STRIDE = 3

_EDGE = (20, 70)  # Colour levels. An option is known by its edges of half its strongest contrast, within these limits.
_FADED, _PLAIN = 0.3, 40  # An edge is kept if it has this share of its contrast, or this many colour levels.
_EDGE_PROBES, _EACH = 1500, (24, 96)  # In all, and the limits for one option.
# Steps from a probe: a printed line that has drifted by two pixels still crosses one of these arms.
_ARMS = np.array([(0, 0), (1, 0), (2, 0), (-1, 0), (-2, 0), (0, 1), (0, 2), (0, -1), (0, -2)])


class Probes(NamedTuple):
    nearest: Batch  # (rows, columns) of tiles: the option that each is nearest to.
    several: Batch  # (2,) the short and long side from which a piece that is not hollow is cut up between the options.
    options: Batch  # (options,) only to say how many there are.
    xs: Batch  # (n, 9): a small cross on an edge of an option's print,
    ys: Batch
    channels: Batch  # (n,) the colour channel in which that edge is strongest,
    contrasts: Batch  # how strong it must still be,
    owners: Batch  # and the option, counted from 1.


class Measures(NamedTuple):
    """Whole numbers as float32, which is half as much to fetch."""

    cuts: Batch  # How many of the first pieces were cut out of larger ones.
    inner: Batch  # (PROFILES, DIRECTIONS) the pixel nearest to the middle of each piece's box,
    outer: Batch  # and the furthest; negative where there is none.
    pixels: Batch  # (PROFILES + 1, 3) with 0, 1 and 2 of the upper and left sides bare. The last row is all other ink.
    colours: Batch  # (PROFILES, 7) weighted sums of the output's RGB, of the puzzle's, and of 1.
    edges: Batch  # (options, 2, 2) probes that are clear or inked, and among each, kept or faded.


def compile_probes(layout: Layout, sheet: Sheet) -> Probes:
    owners = np.zeros(sheet.canvas.shape, np.uint16)
    for number, target in enumerate(layout.targets, 1):
        cv2.fillConvexPoly(owners, target.parts[0].round().astype(np.int32), (number,))
    sides = np.sort([(target.figure.width, target.figure.height) for target in layout.targets])
    usual = np.sort(sides, axis=0)[len(sides) // 2]
    several = np.array((ROW, ROW) if layout.sticks else np.maximum(usual * _SEVERAL, (0, _ONE_RING)), np.float32)
    return Probes(_nearest_options(layout, sheet), several, np.ones(len(sides), bool), *_edge_probes(owners, sheet))


def measure(arrays: Arrays, aligned: Aligned, probes: Probes) -> Measures:
    xp, (xs, ys, _, _) = arrays.xp, aligned.ink
    points = xp.stack([xs, ys], axis=1)
    pieces, cuts = _cut_between_options(arrays, aligned, points, probes)
    offsets, _ = _from_middles(arrays, points, pieces, PROFILES + 1)
    across, down = offsets[:, 0], offsets[:, 1]
    turns = arrays.ints(xp.arctan2(down, across) * (DIRECTIONS / 2 / np.pi) + 1.5 * DIRECTIONS) % DIRECTIONS
    sectors, count = pieces * DIRECTIONS + turns, PROFILES * DIRECTIONS
    # The distance comes first in one number with the pixel, so that the extreme brings its pixel along.
    ranked = arrays.ints((across * across + down * down) * 500) * ROW**2 + ys * ROW + xs
    inner, outer = arrays.minima(sectors, count, ranked), arrays.maxima(sectors, count, ranked)
    left, above = arrays.at(aligned.inked, (xs - 1).clip(min=0), ys), arrays.at(aligned.inked, xs, (ys - 1).clip(min=0))
    pixels = arrays.sums(xp.where(aligned.ink.real, pieces * 3 + ~left + ~above, count), 3 * (PROFILES + 1))
    return Measures(
        cuts,
        arrays.floats(inner % ROW**2).reshape(-1, PROFILES, DIRECTIONS),
        arrays.floats(xp.where(outer < 0, -1, outer % ROW**2)).reshape(-1, PROFILES, DIRECTIONS),
        arrays.floats(pixels).reshape(-1, PROFILES + 1, 3),
        _colours(arrays, aligned, pieces),
        _edges(arrays, aligned, probes),
    )


def _cut_between_options(arrays: Arrays, aligned: Aligned, points: Batch, probes: Probes) -> tuple[Batch, Batch]:
    """Rings that touch are one piece. Give each of its pixels to the nearest option, and number the pieces afresh."""
    xp, (xs, ys, real, pieces) = arrays.xp, aligned.ink
    offsets, sides = _from_middles(arrays, points, pieces, MOST_PIECES + 1)
    large = (xp.amin(sides, axis=1) > probes.several[:, :1]) & (xp.amax(sides, axis=1) > probes.several[:, 1:])
    central = large & (xp.amax(abs(offsets), axis=1) < _MIDDLE)
    cut = real & (arrays.pick(arrays.sums(pieces, MOST_PIECES + 1, central), pieces) > 0)
    groups = xp.where(cut, arrays.at(probes.nearest, xs // _TILE, ys // _TILE), MOST_OPTIONS + pieces)
    numbers = xp.cumsum(arrays.sums(groups, MOST_OPTIONS + MOST_PIECES + 1) > 0, axis=1)
    return xp.where(real, arrays.pick(numbers - 1, groups), PROFILES).clip(max=PROFILES), numbers[:, MOST_OPTIONS - 1]


def _from_middles(arrays: Arrays, points: Batch, pieces: Batch, count: int) -> tuple[Batch, Batch]:
    """For (batch, 2, n) points: where each lies in its piece's box, from -1 to 1, and the sides of that box."""
    slots = pieces[:, None] * 2 + arrays.arange(2)[:, None]
    low, high = arrays.minima(slots, 2 * count, points), arrays.maxima(slots, 2 * count, points)
    sides = arrays.pick(arrays.floats(high - low + 1), slots)
    return arrays.floats(2 * points - arrays.pick(low + high, slots)) / sides, sides


def _colours(arrays: Arrays, aligned: Aligned, pieces: Batch) -> Batch:
    """A stroke's blurred edge changes the print less than its core, and counts for less."""
    xs, ys, pieces = (each[:, ::_COLOUR_STRIDE] for each in (aligned.ink.xs, aligned.ink.ys, pieces))
    change = arrays.ints(arrays.at(aligned.change, xs, ys))[..., None]
    shown, beneath = arrays.at(aligned.picture, xs, ys), arrays.at(aligned.puzzle, xs, ys)
    values = arrays.xp.concatenate([shown, beneath, change > 0], axis=2) * (change * change)
    return arrays.floats(column_sums(arrays, pieces, PROFILES, values))


def _edges(arrays: Arrays, aligned: Aligned, probes: Probes) -> Batch:
    xp, (batch, _, width, _), options = arrays.xp, aligned.picture.shape, probes.options.shape[1]
    places = probes.ys.swapaxes(1, 2) * width + probes.xs.swapaxes(1, 2)
    levels = arrays.pick(aligned.picture.reshape(batch, -1), places * 3 + probes.channels[:, None])
    faded = xp.amax(levels, axis=1) - xp.amin(levels, axis=1) < probes.contrasts
    inked = arrays.pick(aligned.inked.reshape(batch, -1), places).any(axis=1)
    counts = arrays.sums(probes.owners * 4 + inked * 2 + faded, 4 * (options + 1))
    return arrays.floats(counts).reshape(batch, -1, 2, 2)[:, 1:]


def _nearest_options(layout: Layout, sheet: Sheet) -> Array:
    tiles = -(-(sheet.canvas.side + 2 * sheet.canvas.margin) // _TILE)
    xs, ys = (np.array([target.figure.centre for target in layout.targets]) // _TILE).astype(int).clip(0, tiles - 1).T
    bare = np.ones((tiles, tiles), np.uint8)
    bare[ys, xs] = 0
    _, labels = cv2.distanceTransformWithLabels(bare, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(labels - 1, np.int64)


def _edge_probes(owners: Array, sheet: Sheet) -> tuple[Array, Array, Array, Array, Array]:
    """Spread evenly over the edges within each option. `owners` is a map of the options' numbers."""
    inside = sheet.canvas.inside
    contrast = gradient(sheet.picture[inside], 2)
    places = np.flatnonzero((contrast > _EDGE[0]) & (owners[inside] > 0))
    numbers, contrast = owners[inside].ravel()[places], contrast.ravel()[places]
    strongest = np.zeros(int(owners.max()) + 1, np.uint8)
    np.maximum.at(strongest, numbers, contrast)
    strong = contrast >= (strongest // 2).clip(*_EDGE)[numbers]
    places, numbers = places[strong], numbers[strong]
    order = np.argsort(numbers, kind="stable")
    counts = np.bincount(numbers, minlength=len(strongest))
    each = int(np.clip(_EDGE_PROBES // len(counts), *_EACH))
    spread = (np.cumsum(counts) - counts)[:, None] + counts[:, None] * np.arange(each) // each
    chosen = order[np.unique(spread[counts > 0])]
    ys, xs = np.add(np.divmod(places[chosen], sheet.canvas.inner[0]), sheet.canvas.margin)
    xs, ys = xs + _ARMS[:, :1], ys + _ARMS[:, 1:]
    ranges = np.ptp(sheet.picture.reshape(-1, 3).take(ys * owners.shape[1] + xs, axis=0), axis=0).T.copy()
    contrasts = (_FADED * ranges.max(axis=0)).clip(max=_PLAIN).astype(np.uint8)
    return xs.T, ys.T, ranges.argmax(axis=0), contrasts, numbers[chosen].astype(np.int64)
