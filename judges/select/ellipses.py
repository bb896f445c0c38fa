"""Find rings that touch, overlap, are broken or leave the picture, by fitting ellipses to the ink's inner edges.

Many guesses are refined at once. The best supported are then taken in turn, each only if it has ink of its own:
the space between four touching rings is round too, but all its edges are theirs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import cv2
import numpy as np

from babygen_eval.judges.vision.components import labelled
from babygen_eval.judges.vision.geometry import (
    Window,
    clipped,
    convex,
    half_length,
    pixel_box,
    window_around,
    window_of,
)
from babygen_eval.tasks.io.pictures import Array, Mask

_SAMPLES = 40
_MARGIN = 30  # Pixels round the ink, into which a broken ring may reach.
_MOST_GUESSES = 700  # Several for each cell of the largest grid; only scribbles have more.
_MOST_STRETCHES = 4000  # Of each length, from which guesses are made.
_SMALLEST_RADIUS = 2.5  # Pixels, to the inner edge.
_MOST_SLENDER = 12  # Length over width of a ring round a matchstick.
_PARALLEL = 0.9  # Cosine between the ink's edge and the ellipse. Crossing strokes fall below it.
_EDGE = 0.1  # Slope of the blurred mask at a stroke one pixel wide.
_DRAWN = 0.64  # Share of a ring that must be there, of the part where ink would show.
_SEEN = 0.33  # Share of the whole ring that must be there, however much of it could be hidden.
_OWN = 0.14  # Share that no better ring explains. A ring among eight touching ones keeps about twice this.
_CROWD = 4  # Among this many rings, one of an odd size is made of their leftovers unless it is plainly drawn.
_ODD_SIZE = 1.45  # Ratio to their usual length or radius.
_ROUND = 1.5  # Longest over shortest radius of a ring that is meant as a circle.
_ROOM = 0.35  # Of its radius, that stays clear inside a ring however its neighbours overlap it.
_PLAY = 0.24  # Of the radius: how far that clear space is off centre, and how much like rings differ in size.
_APART = 0.82  # Of the rings' spacing. The corner between four thick rings is inked round too, but lies at 0.71.
_ALL_ROUND = 0.92  # Share of a buried ring that is inked. Thick neighbours alone ink up to about 0.8.

_TURN = np.linspace(0, 2 * np.pi, _SAMPLES, endpoint=False)
_UNIT = np.stack((np.cos(_TURN), np.sin(_TURN)), axis=1).astype(np.float32)
_STEPS = np.linspace(-1, 1, 7, dtype=np.float32)
_NEARNESS = 1.1 - _STEPS[:, None, None] ** 2  # An edge counts for more the nearer it is.


@dataclass(frozen=True)
class _Trace:
    """For each of n ellipses, at each sample round it."""

    points: Array  # (2, n, samples): x, then y.
    normals: Array  # (2, n, samples), outward.
    perimeters: Array  # (n,)
    shares: Array  # (n, samples) of the perimeter.
    found: Array  # (n, samples) bool: an inner edge runs along the ellipse here.
    offsets: Array  # (n, samples) from the ellipse to that edge.


def fit_rings(points: Array, showing: Mask, width: float, hints: Sequence[Array]) -> list[Array]:
    """The centre lines of the rings that these pixels of ink draw.

    `showing` is where on the canvas ink would be seen, and `width` is the pen's.
    """
    rows, columns = window_around(points, _MARGIN)
    origin = np.array((columns.start, rows.start), np.int32)
    ink = np.zeros(showing[rows, columns].shape, bool)
    ink[points[:, 1] - rows.start, points[:, 0] - columns.start] = True
    soft = cv2.GaussianBlur(ink.astype(np.float32), (7, 7), 1.0)
    slopes = cv2.merge([cv2.Sobel(soft, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))])
    spaces = _spaces(ink)
    centres, axes = _guesses(ink, spaces, [hint - origin for hint in hints])
    for reach, least in ((0.25, 0.2), (0.2, 0.28), (0.15, 0.3)):
        if len(centres):
            centres, axes = _refine(centres, axes, _trace(slopes, centres, axes, reach), least)
    if not len(centres):
        return []
    trace = _trace(slopes, centres, axes, 0.12)
    stroke = trace.points + trace.normals * (_smoothed(trace) + width / 2)
    middles = np.stack(tuple(stroke), axis=2)
    inked = _look_up(ink, middles) | trace.found
    outer = _rise(slopes, stroke + trace.normals * width / 2, -trace.normals) > 0
    along = trace.found | (outer & inked)  # Ink that is there but not along the ring is another stroke crossing.
    absent = ~inked & _look_up(showing, middles + origin)
    drawn, crossed, lacking = ((trace.shares * each).sum(axis=1) for each in (along, inked & ~along, absent))
    complete = (drawn + crossed / 2) / np.maximum(drawn + crossed + lacking, _SEEN)
    worth = trace.perimeters * (drawn + (trace.shares * trace.found).sum(axis=1) - 4 * lacking)
    order = np.argsort(-worth, kind="stable")
    order = order[(drawn[order] >= _SEEN) & (complete[order] >= _DRAWN)]
    shares, needed = trace.shares * along, np.maximum(_OWN, 2 * (_DRAWN + 0.2 - complete))
    kept = _with_ink_of_their_own(order, middles, shares, needed, width, ink.shape)
    if len(kept) > _CROWD:
        sizes = np.column_stack((trace.perimeters, np.sqrt(np.abs(_determinants(axes))))) + width
        ratios = sizes / np.median(sizes[kept], axis=0)
        # Leftovers can close a small ring, but not a large one.
        odd = (ratios < 1 / _ODD_SIZE).any(axis=1) | ((ratios > _ODD_SIZE).any(axis=1) & (drawn < _ALL_ROUND))
        if odd[kept].any():
            order = order[np.argsort(odd[order], kind="stable")]
            kept = _with_ink_of_their_own(order, middles, shares, np.where(odd, _DRAWN, needed), width, ink.shape)
    rings = [middles[index] for index in kept]
    if len(kept) > _CROWD:
        rings += _buried(ink, spaces, middles[kept])
    return [convex(ring + origin) for ring in rings]


def _buried(ink: Mask, spaces: Array, rings: Array) -> list[Array]:
    """Rings like the others that have no edge of their own, because thick neighbours overlap them on every side.

    Ink runs the whole way round one. Round a place that its neighbours merely hem in, it has gaps at the corners.
    """
    centres = rings.mean(axis=1)
    spokes = np.linalg.norm(rings - centres[:, None], axis=2)
    if np.median(spokes.max(axis=1) / spokes.min(axis=1)) > _ROUND:
        return []
    radius = np.percentile(spokes.mean(axis=1), 75)
    shifts = np.stack(np.meshgrid(_STEPS, _STEPS), axis=2).reshape(-1, 1, 1, 2) * _PLAY * radius
    trials = (shifts + radius * (1 + _PLAY / 2 * _STEPS[:, None, None]) * _UNIT).reshape(-1, _SAMPLES, 2)
    spacing = np.median(np.sort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)[:, 1])
    found, (xs, ys) = [], trials.transpose(2, 0, 1).astype(np.float32, order="C")
    for space in spaces[(spaces[:, 2] > _ROOM * radius) & (spaces[:, 2] < radius), :2]:
        if np.hypot(*(centres - space).T).min() < radius:
            continue
        sampled = cv2.remap(ink.view(np.uint8), xs + np.float32(space[0]), ys + np.float32(space[1]), cv2.INTER_NEAREST)
        if (inked := sampled.sum(axis=1)).max() < _ALL_ROUND * _SAMPLES:
            continue
        ring = trials[inked == inked.max()].mean(axis=0) + space
        if np.hypot(*(centres - ring.mean(axis=0)).T).min() > _APART * spacing:
            found.append(ring)
            centres = np.vstack((centres, ring.mean(axis=0)))
    return found


def _with_ink_of_their_own(
    order: Array, middles: Array, shares: Array, needed: Array, width: float, shape: tuple[int, ...]
) -> list[int]:
    """Take the rings in order, then drop any that the later ones have made needless."""
    pixels = middles.round().astype(np.int32)
    xs, ys = pixels[..., 0].clip(0, shape[1] - 1), pixels[..., 1].clip(0, shape[0] - 1)
    claims: Array = np.zeros(shape, np.uint8)
    bands: dict[int, tuple[Window, Array]] = {}
    for index in order.tolist():
        if shares[index] @ (claims[ys[index], xs[index]] == 0) >= needed[index]:
            window, band = bands[index] = band_along(pixels[index], round(width) + 1, shape)
            claims[window] += band
    for index in reversed(list(bands)):
        if shares[index] @ (claims[ys[index], xs[index]] == 1) < _OWN:
            window, band = bands.pop(index)
            claims[window] -= band
    return list(bands)


def band_along(outline: Array, width: int, shape: tuple[int, ...]) -> tuple[Window, Array]:
    """A closed stroke through whole pixels, as a window of an array of this shape and a uint8 mask in that window."""
    box = clipped(pixel_box(outline).grown(width // 2 + 2), shape)
    band = np.zeros((int(box.height), int(box.width)), np.uint8)
    if band.size:
        cv2.polylines(band, [outline - np.array(box[:2], np.int32)], True, 1, width)
    return window_of(box), band


def _guesses(ink: Mask, spaces: Array, hints: Sequence[Array]) -> tuple[Array, Array]:
    """Centres (n, 2) and the matrices (n, 2, 2) that carry a unit circle to each ellipse."""
    # Where rings overlap, the neighbours' strokes narrow the space in each.
    wider = [spaces[spaces[:, 2] > 2 * _SMALLEST_RADIUS] * (1, 1, growth) for growth in (1.35, 1.75)]
    circles = np.concatenate((spaces, *wider, _arcs(ink)))
    guesses = (_round_hints(hints), _fit_to_strokes(ink), (circles[:, :2], circles[:, 2, None, None] * np.eye(2)))
    centres, axes = map(np.concatenate, zip(*guesses, strict=True))
    centres, axes = _distinct(centres.astype(np.float32), axes.astype(np.float32))
    return centres[:_MOST_GUESSES], axes[:_MOST_GUESSES]


def _round_hints(hints: Sequence[Array]) -> tuple[Array, Array]:
    centres, axes = [], []
    for hint in hints:
        corners = cv2.boxPoints(cv2.minAreaRect(hint.astype(np.float32)))
        along = half_length(corners)
        for length, breadth in ((0.8, 0.13), (1.0, 0.13), (1.0, 0.25), (1.2, 0.2), (1.15, 0.3), (1.35, 0.35)):
            centres.append(corners.mean(axis=0))
            axes.append(np.column_stack((along * length, along[::-1] * (-breadth, breadth))))
    return np.reshape(centres, (-1, 2)), np.reshape(axes, (-1, 2, 2))


def _spaces(ink: Mask) -> Array:
    """(x, y, radius) of the circles that fit between strokes, the largest first."""
    room = cv2.distanceTransform((~ink).view(np.uint8), cv2.DIST_L2, 5)
    peaks = (room >= cv2.dilate(room, np.ones((7, 7), np.uint8))) & (room >= _SMALLEST_RADIUS)
    peaks[[0, -1]] = peaks[:, [0, -1]] = False
    _, xs, ys, numbers = labelled(peaks)
    places = np.column_stack([np.bincount(numbers, each)[1:] / np.bincount(numbers)[1:] for each in (xs, ys)])
    radii = room[places[:, 1].astype(int), places[:, 0].astype(int)]
    spaces = np.column_stack((places, radii))[np.argsort(-radii, kind="stable")]
    return np.asarray(spaces[spaces[:, 2] >= _SMALLEST_RADIUS][: _MOST_GUESSES // 5])


def _arcs(ink: Mask) -> Array:
    """(x, y, radius) of the circles that stretches of the ink's edge follow, the longest stretches first."""
    contours = cv2.findContours(ink.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    lengths = np.array([len(each) for each in contours])
    edge, firsts = np.concatenate(contours).reshape(-1, 2), np.cumsum(lengths) - lengths
    stretches = []
    for step in (27, 9, 4):
        counts = np.where(lengths > 7 * step, -(-lengths // step), 0)
        owners = np.repeat(np.arange(len(lengths)), counts)[:_MOST_STRETCHES]
        starts = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        stretches.append(firsts[owners] + (starts + np.arange(7)[:, None]) * step % lengths[owners])
    xs, ys = edge.T.astype(float)[:, np.hstack(stretches)]  # (7, stretches) each.
    middle = xs.mean(axis=0), ys.mean(axis=0)
    xs, ys = xs - middle[0], ys - middle[1]
    # The least squares circle, by Cramer's rule.
    halves = (xs * xs + ys * ys) / 2
    xx, xy, yy, xh, yh = (each.sum(axis=0) for each in (xs * xs, xs * ys, ys * ys, xs * halves, ys * halves))
    xx, yy = xx + 1e-3, yy + 1e-3
    across, down = np.array((xh * yy - yh * xy, yh * xx - xh * xy)) / (xx * yy - xy * xy)
    distances = np.sqrt((xs - across) ** 2 + (ys - down) ** 2)
    radii, chords = distances.mean(axis=0), np.hypot(xs[0] - xs[-1], ys[0] - ys[-1])
    smooth = np.ptp(distances, axis=0) < 1.2 + 0.03 * radii
    circles = np.column_stack((across + middle[0], down + middle[1], radii))
    return np.asarray(circles[smooth & (radii < 1.3 * chords) & (radii > 2 * _SMALLEST_RADIUS)])


def _fit_to_strokes(ink: Mask) -> tuple[Array, Array]:
    """The ellipses through the few longest strokes, alone and in pairs: arcs of a ring that leaves the page."""
    contours = cv2.findContours(ink.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    longest = sorted((each[::4] for each in contours if len(each) > 80), key=len)[-4:]
    fits = [cv2.fitEllipseDirect(np.concatenate(pair)) for pair in combinations_with_replacement(longest, 2)]
    corners = np.reshape([cv2.boxPoints(fit) for fit in fits], (-1, 4, 2))
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    return corners.mean(axis=1), np.diff(corners[:, :3], axis=1).transpose(0, 2, 1) / 2


def _trace(slopes: Array, centres: Array, axes: Array, reach: float) -> _Trace:
    """Search across each ellipse, as far as `reach` of its radius, for an edge with ink on the outside."""
    spokes = (axes.reshape(-1, 2) @ _UNIT.T).reshape(-1, 2, _SAMPLES).transpose(1, 0, 2)
    tangents = np.roll(spokes, -_SAMPLES // 4, axis=2)
    lengths = np.sqrt(tangents[0] ** 2 + tangents[1] ** 2) + 1e-6
    normals = np.stack((tangents[1], -tangents[0])) * (np.sign(_determinants(axes))[:, None] / lengths)
    points = spokes + centres.T[..., None]
    steps = _STEPS[:, None, None] * np.clip(reach * lengths.min(axis=1), 10 * reach, 10)[:, None]
    strength = _rise(slopes, points[:, None] + normals[:, None] * steps, normals) ** 2 * _NEARNESS
    total, perimeters = strength.sum(axis=0), lengths.sum(axis=1)
    offsets = (strength * steps).sum(axis=0) / (total + 1e-9)
    shares = lengths / perimeters[:, None]
    return _Trace(points, normals, perimeters * (2 * np.pi / _SAMPLES), shares, total > 0, offsets)


def _rise(slopes: Array, places: Array, normals: Array) -> Array:
    """How steeply ink begins at (2, ..., samples) places in the normals' direction; 0 where no edge lies across."""
    xs, ys = places.astype(np.float32, copy=False).reshape(2, -1, _SAMPLES)
    across, down = (each.reshape(places.shape[1:]) for each in cv2.split(cv2.remap(slopes, xs, ys, cv2.INTER_LINEAR)))
    rise = across * normals[0] + down * normals[1]
    return np.asarray(rise * ((rise > _EDGE) & (rise * rise > _PARALLEL**2 * (across * across + down * down))))


def _determinants(axes: Array) -> Array:
    return np.asarray(axes[:, 0, 0] * axes[:, 1, 1] - axes[:, 0, 1] * axes[:, 1, 0])


def _refine(centres: Array, axes: Array, trace: _Trace, least: float) -> tuple[Array, Array]:
    """Move and stretch each ellipse towards its edges; drop those with less than `least` support."""
    backed = np.count_nonzero(trace.found, axis=1) >= least * _SAMPLES
    centres, axes = centres[backed], axes[backed]
    radii = np.sqrt(np.abs(_determinants(axes)))[:, None] + 1e-6
    (xs, ys), (nx, ny) = (trace.points[:, backed] - centres.T[..., None]) / radii, trace.normals[:, backed]
    terms = np.stack((nx, ny, nx * xs, nx * ys + ny * xs, ny * ys), axis=1)
    change = _solve(terms, trace.offsets[backed], trace.found[backed], 0.3).astype(np.float32)
    centres, axes = centres + change[:, :2], axes + change[:, [[2, 3], [3, 4]]] / radii[..., None] @ axes
    # The radii's product is the determinant, and their squares add up to those of the matrix.
    product, limit = np.abs(_determinants(axes)), 2 * _MOST_SLENDER
    kept = (product >= _SMALLEST_RADIUS**2) & ((axes**2).sum(axis=(1, 2)) < (limit + 1 / limit) * product)
    return _distinct(centres[kept], axes[kept])


def _distinct(centres: Array, axes: Array) -> tuple[Array, Array]:
    extents = np.linalg.norm(axes, axis=2)
    cells = np.column_stack((centres / 2.5, np.log(extents + 1e-3) * 8)).round().astype(np.int64)
    first = np.sort(np.unique(cells @ np.array((2**36, 2**20, 2**10, 1)), return_index=True)[1])
    return centres[first], axes[first]


def _smoothed(trace: _Trace) -> Array:
    """Offsets averaged along the ring, so that the outline follows a wobble but not a crossing stroke."""
    sums, counts = (sum(np.roll(each, by, axis=1) for by in (-1, 0, 1)) for each in (trace.offsets, trace.found * 1))
    return np.asarray(sums / np.maximum(counts, 1))


def _solve(terms: Array, targets: Array, weights: Array, damping: float) -> Array:
    weighted = terms * weights[:, None]
    normal = weighted @ terms.transpose(0, 2, 1).copy() + damping * np.eye(5)
    return np.linalg.solve(normal, weighted @ targets[..., None])[..., 0]


def _look_up(mask: Mask, places: Array) -> Mask:
    """The mask at (n, ..., 2) places; False outside."""
    flat = places.reshape(len(places), -1, 2).astype(np.float32)
    values = cv2.remap(mask.view(np.uint8), flat[..., 0], flat[..., 1], cv2.INTER_NEAREST)
    return values.reshape(places.shape[:-1]).view(bool)
