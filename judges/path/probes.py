"""Measure the ink at probes along every edge and beside them. Nothing here knows the start, the end or the costs.

Each pixel belongs to its nearest probe, so an edge is cut into thin cross-sections. Where that pixel is part of a
wall, it belongs to the probe's twin. A probe reports where the middle of a stroke is nearest to it, and farthest.
"""

from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.path.drawing import PEN_LIKE
from babygen_eval.judges.path.network import Network
from babygen_eval.judges.probes.arrays import Arrays, Batch
from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.strokes import normals
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys import PathKey

MOST_HITS = 1536  # Several times what the longest route leaves. This bounds the work.
_ACROSS = np.linspace(-0.5, 0.5, 7)[:, None]  # Reaches at which a cross-section's colours are taken.
_APART = 3  # Pixels by which a probe's farthest hit must exceed its nearest, to be another. In a wall, one.
_FAINT = 20  # Colour levels toward the pen's: more than compression leaves.
_SHARP = 2.5  # Radius from which a stroke keeps its colour through blur, and so shows on all but like print.
_SHADE = 48  # Colour levels that count as one, when the commonest colour is sought.
_PLACES = 2**16  # More than the pixels in a list of ink.


class Probes(NamedTuple):
    owners: Batch  # A map: twice the number of the nearest probe, and one more in a wall.
    xs: Batch  # (n, 7) across each probe, which is itself in the middle. The network's come first.
    ys: Batch


class Measures(NamedTuple):
    hits: Batch  # (n, 2) x and y of the places where the middle of a stroke meets a probe. For each of them:
    areas: Batch  # The pixels of ink that it stands for; none where it only fills the list up.
    pieces: Batch
    stems: Batch  # The length of upright strokes in that ink, from how its strength varies along rows.
    is_far: Batch  # Whether it is the farthest at its probe, and the hit before it the nearest.
    in_wall: Batch
    bold: Batch  # Whether the stroke has its usual width there.
    in_pen: Batch  # Whether it has the pen's colour.
    hidden: Batch  # For each probe: whether a stroke may lie there faintly, or on print of its own colour,
    weights: Batch  # and (n, 2, 3) how far its cross-section is from white, in the puzzle and in the output.
    pen: Batch  # The commonest colour of the strokes.
    radius: Batch  # Half their usual width.


def compile_probes(key: PathKey, sheet: Sheet) -> tuple[Network, Probes]:
    network, (height, width) = Network(key, sheet), sheet.canvas.shape
    points, last = np.vstack([network.points, network.field]), (width - 1, height - 1)
    seeds = np.zeros(((height + 1) // 2, (width + 1) // 2), np.int16)  # Half the size is exact enough.
    seeds[*(points.clip(0, last) // 2).astype(int).T[::-1]] = np.arange(len(points)) + 1
    bare = (seeds == 0).view(np.uint8)
    _, labels = cv2.distanceTransformWithLabels(bare, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    owners = cv2.resize((2 * seeds[seeds > 0] - 2).take(labels - 1), (width, height), interpolation=cv2.INTER_NEAREST)
    owners += key.terrain == "maze" and grown(network.walls, 1)
    across = (points[:, None] + normals(points)[:, None] * (_ACROSS * key.reach)).round().clip(0, last)
    return network, Probes(owners, *across.astype(np.int16).transpose(2, 0, 1))


def measure(arrays: Arrays, aligned: Aligned, probes: Probes) -> Measures:
    xp, count = arrays.xp, 2 * probes.xs.shape[1]
    xs, ys, real, pieces = (each[:, ::2] for each in aligned.ink)  # Every second pixel is enough.
    radius, middle, bold = _middles(arrays, aligned.inked, xs, ys)
    owners = xp.where(real, arrays.ints(arrays.at(probes.owners, xs, ys)), count)
    across, down = arrays.ints(probes.xs), arrays.ints(probes.ys)
    probe = (owners // 2).clip(0, count // 2 - 1)
    squares = (xs - arrays.pick(across[..., 3], probe)) ** 2 + (ys - arrays.pick(down[..., 3], probe)) ** 2
    ranks = arrays.ints(xp.sqrt(arrays.floats(squares) + 0.5)) * _PLACES + arrays.arange(xs.shape[1])
    groups = xp.where(middle, owners, count)
    near, far = arrays.minima(groups, count, ranks), arrays.maxima(groups, count, ranks)
    twice = far // _PLACES - near // _PLACES >= xp.where(arrays.arange(count) % 2 > 0, 1, _APART)
    is_far, hit, is_hit = arrays.listed(xp.stack([far >= 0, twice], axis=2), MOST_HITS)
    places = xp.where(is_hit, xp.where(is_far > 0, arrays.pick(far, hit), arrays.pick(near, hit)) % _PLACES, 0)
    change, beside = (arrays.ints(arrays.at(aligned.change, each, ys)) for each in (xs, (xs - 1).clip(min=0)))
    weight = xp.where(arrays.pick(twice, hit), 1, 2) * is_hit  # Two hits share their probe's ink.
    areas = arrays.pick(arrays.sums(owners, count), hit) * weight
    stems = arrays.floats(arrays.pick(arrays.sums(owners, count, abs(change - beside)), hit) * weight)
    stems = stems / (2 * arrays.pick(arrays.maxima(owners, count, change), hit).clip(min=1))
    xs, ys, pieces, bold = (arrays.pick(each, places) * is_hit for each in (xs, ys, pieces, bold))

    pen = _commonest(arrays, arrays.at(aligned.picture, xs, ys), is_hit * arrays.at(aligned.change, xs, ys))
    before, now = (_unlike(arrays, arrays.at(each, xs, ys), pen[:, None]) for each in (aligned.puzzle, aligned.picture))
    in_pen = (now < PEN_LIKE) | (4 * now < 3 * before)

    colours = [arrays.at(each, across, down) for each in (aligned.puzzle, aligned.picture)]
    before, now = (_unlike(arrays, each, pen[:, None, None]) for each in colours)
    faint = (arrays.at(aligned.change, across, down) > _FAINT) & (now < before - _FAINT)
    alike = xp.where(radius > _SHARP, STRONG_CHANGE, PEN_LIKE)[:, None, None]
    hidden = (faint | (xp.maximum(before, now) < alike)).any(axis=2)
    weights = xp.stack([(255 - each).sum(axis=2, dtype=xp.int16) for each in colours], axis=2)
    hits, areas, pieces = (xp.asarray(each, dtype=xp.int16) for each in (xp.stack([xs, ys], axis=2), areas, pieces))
    return Measures(hits, areas, pieces, stems, is_far > 0, hit % 2 > 0, bold, in_pen, hidden, weights, pen, radius)


def _middles(arrays: Arrays, inked: Batch, xs: Batch, ys: Batch) -> tuple[Batch, Batch, Batch]:
    """The pen's radius; which pixels lie in the middle of a stroke of any width; and which in one of its own."""
    solid = ~arrays.dilate(~arrays.dilate(inked, 3), 3)  # A crayon leaves pinholes.
    rim = solid & arrays.dilate(~solid, 3)
    radius = arrays.floats(arrays.count(solid)) / arrays.floats(arrays.count(rim)).clip(min=1)
    inner, (height, width) = arrays.ints(0.75 * radius)[:, None, None], inked.shape[1:]
    steps = arrays.arange(4)[:, None]  # To either side within the radius, and just beyond it.
    steps = (steps % 2 * 2 - 1) * (inner + steps // 2 * 2)
    level = arrays.at(solid, (xs[:, None] + steps).clip(0, width - 1), ys[:, None])
    upright = arrays.at(solid, xs[:, None], (ys[:, None] + steps).clip(0, height - 1))
    aside = [(each[:, 3] & ~each[:, 0]) | (each[:, 2] & ~each[:, 1]) for each in (level, upright)]
    both = level & upright
    return radius, ~(aside[0] | aside[1]), both[:, 0] & both[:, 1]


def _commonest(arrays: Arrays, colours: Batch, weights: Batch) -> Batch:
    """The colour with the greatest weight among those of the weightiest shade."""
    levels, weights = arrays.ints(colours) // _SHADE, arrays.ints(weights)
    shades = (levels[..., 0] * 6 + levels[..., 1]) * 6 + levels[..., 2]
    chosen = (shades == arrays.xp.argmax(arrays.sums(shades, 6**3, weights**2), axis=1)[:, None]) * weights
    return (chosen[..., None] * colours).sum(axis=1) // chosen.sum(axis=1)[:, None].clip(min=1)


def _unlike(arrays: Arrays, colours: Batch, pen: Batch) -> Batch:
    """The largest difference in any channel."""
    xp, pen = arrays.xp, arrays.xp.asarray(pen, dtype=arrays.xp.int16)
    red, green, blue = (abs(colours[..., channel] - pen[..., channel]) for channel in range(3))
    return xp.maximum(xp.maximum(red, green), blue)
