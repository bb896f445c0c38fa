"""What one connected piece of ink looks like: a loop, paint, a tick, a cross, an arrow or a line."""

import math

import cv2
import numpy as np

from babygen_eval.judges.select.mark import BOXY
from babygen_eval.judges.strokes import resample, values_at
from babygen_eval.judges.vision.components import Component, split
from babygen_eval.judges.vision.geometry import area_of, box_of, centre_of, convex, distance_to, plumpness, sides_of
from babygen_eval.tasks.io.pictures import Array, Mask

Arm = tuple[Array, Array]  # The ends of a straight stroke.

ARM_WOBBLE = 0.07  # Of a tick's or cross's size: how far its strokes stray from straight.
NOTCH = 0.1  # Of its size: the depth of a bay between two arms.
SMALLEST_MARK = 6  # Pixels across. Less cannot be told from a speck.
_PLUMP = 0.66  # Between a triangle, which construction lines and arrowheads make, and a lopsided ellipse.
_SQUARE = 0.93  # Share of the rectangle round it that a box with rounded corners fills.
_WOBBLE = 0.24  # Of the radius: how far a wobbly or doubled stroke strays inside its own hull.
_ROUND = 1.15  # Length over width of one ring. Two that nearly coincide are longer.
_NUMBERED = 64  # Pixels across. In a larger ring, a number does not touch the stroke, but a second ring may.
_WHOLE = 0.95  # Of its hull, that a closed ring takes in.
_CLOSED = 0.8  # Of the turn. Three sides of a box make 0.75; rings more open than this are found by fitting.
_SECTORS = 24
_SLIVER = 7  # Pixels within the edge of a hole that is more than a flaw in the stroke.
_CHAINED = 0.3  # Second hole over the first, from which these are slender rings in a row.
_MOST_GAPS = 4  # Holes in a doubled ring. More are a chain of slender rings, as round a figure made of sticks.
_SOLID = 0.72  # Of its hull, that a disc fills although a letter shows through it.
_CONVEX = 0.85  # Of its hull, that a shape fills if it has no bay.
_CORE = 0.8  # Of a disc's radius: the depth inside it that a line, or the neck between two discs, does not reach.
_STAR = 7  # Span of a star, in radii of its body. Anything longer has lines attached.
_WIDER = 1.25  # A disc's radius over the width of those lines, and that of a circle just outside it over its own.
_SPOKES = 0.4  # Share of that circle which they cross.
_LETTER_AREA = 150  # Pixels within a letter that shows through paint.
_CORNER = 0.03  # Of a box's shorter side: how far a rounded corner or a wobble strays. An ellipse strays 0.15.
_FLATTEST_TICK = 2.5  # Width over height. A bold word is flatter.
_SHOWN = 0.6  # Of a broken box. Two sides make half.
_ALONG_ARMS = 0.9  # Of a tick's, cross's or box's ink, that lies on its straight strokes.


def as_loop(patch: Component) -> Array | None:
    """The stroke's centre line, if the patch is one hollow ring or box with nothing attached."""
    if min(patch.mask.shape) < SMALLEST_MARK or plumpness(hull := patch.hull) < _PLUMP:
        return None
    centre = centre_of(hull)
    if patch.mask[round(centre[1]) - patch.top, round(centre[0]) - patch.left]:
        return None
    points = patch.points[:: patch.area // 400 + 1]
    xs, ys = ((points - centre) @ _unit_frame(hull)).T
    if (xs * xs + ys * ys).min() < 0.3**2:
        return None
    sectors = (np.arctan2(ys, xs) * (_SECTORS / 2 / np.pi) + _SECTORS).astype(int) % _SECTORS
    if np.count_nonzero(np.bincount(sectors)) < _CLOSED * _SECTORS + 1:
        return None
    short = sides_of(hull)[0]
    strays = depths(hull, points) > patch.width + max(_WOBBLE * short / 2, 1.5)
    holes = sorted((area for area in map(area_of, patch.contours) if area > _SLIVER), reverse=True)[1:]
    if (gaps := len(holes)) > 1 and holes[1] > _CHAINED * holes[0]:
        return None
    if strays.mean() > 0.03 or gaps > _MOST_GAPS or (gaps > 2 and patch.size < 12 * patch.width):
        return None  # Two small rings that nearly coincide leave a crescent on either side.
    if any(_is_a_second_ring(contour, centre) for contour in patch.contours):
        return None
    return centre_line(hull, patch.width, short)


def as_numbered_ring(patch: Component) -> Array | None:
    """The same for a small closed circle, whatever is written in it."""
    (short, long), outer = sides_of(patch.hull), max(map(area_of, patch.contours))
    if long > min(_ROUND * short, _NUMBERED) or plumpness(patch.hull) > BOXY:
        return None
    is_closed = patch.area < _CONVEX * outer and outer > _WHOLE * area_of(patch.hull)
    return centre_line(patch.hull, patch.width, short) if is_closed else None


def centre_line(hull: Array, width: float, short: float) -> Array:
    """Of a ring with this outer edge, stroke and short side."""
    outward = hull - centre_of(hull)
    return convex(hull - outward * (min(width / 2, short / 6) / np.hypot(*outward.T))[:, None])


def _is_a_second_ring(contour: Array, centre: Array) -> bool:
    """A round hole off to one side, as where a ring on a label touches one on a figure. A doubled turn leaves slits."""
    if area_of(contour) < SMALLEST_MARK**2 or distance_to(hull := convex(contour), centre) < 0:
        return False
    short, long = sides_of(hull)
    return short > SMALLEST_MARK and long < 2.5 * short and area_of(contour) > _CONVEX * area_of(hull)


def only_hole(patch: Component) -> Array | None:
    """The inner edge of a stroke that closes round one area, of any shape, and goes nowhere else."""
    holes = _holes(patch)
    return holes[0] if len(holes) == 1 and cv2.arcLength(holes[0], True) > _CLOSED * patch.length else None


def enclosed_loops(patch: Component) -> list[Array]:
    """The plump, convex spaces that the patch closes in: boxes and odd rings that touch other ink."""
    hulls = [hull for hole in _holes(patch) if area_of(hole) > _CONVEX * area_of(hull := convex(hole))]
    return [hull for hull in hulls if plumpness(hull) > _PLUMP]


def _holes(patch: Component) -> list[Array]:
    return sorted((each for each in patch.contours if area_of(each) > _LETTER_AREA), key=area_of)[:-1]


def closed_boxes(patch: Component) -> list[Array]:
    """The spaces that the patch closes in with four straight sides, as boxes that share a side do."""
    return [convex(hole) for hole in _holes(patch) if plumpness(hole) > _SQUARE]


def as_box(points: Array, ink: Mask, showing: Mask, width: float) -> Array | None:
    """The upright box round these pieces of a stroke, if `ink` lacks only sides or gaps that could not show."""
    low, high = points.min(axis=0) + width / 2, points.max(axis=0) - width / 2
    slack = width + _CORNER * (high - low).min()
    inward = np.minimum(points - low, high - points).min(axis=1)
    if (high - low).min() < 4 * slack or (inward < slack).mean() < _ALONG_ARMS:
        return None
    corners = convex(np.array([low, (high[0], low[1]), high, (low[0], high[1])]))
    sides = resample(np.vstack([corners, corners[:1]]), 3)
    across = np.sign(sides - (low + high) / 2) * slack * np.linspace(-1, 1, 9)[:, None, None]
    inked = values_at(ink, sides + across).any(axis=0)
    needed = values_at(showing, sides) & values_at(showing, sides + across[-1])  # The page may cut a side off.
    return corners if inked.mean() > _SHOWN and (inked | ~needed).mean() > _ALONG_ARMS else None


def is_solid(patch: Component) -> bool:
    """Whether it is one convex area of paint, through which a letter may show."""
    outer, hull = max(map(area_of, patch.contours)), area_of(patch.hull)
    return patch.area > _SOLID * hull and outer > _CONVEX * hull


def as_fills(patch: Component) -> list[Array]:
    """One area of paint; or the discs and stars in it, where they touch each other or a line."""
    short, long = sides_of(patch.hull)
    if short < SMALLEST_MARK - 1 or (is_line(patch) and short < 2 * SMALLEST_MARK):
        return []
    filled = np.pad(patch.mask, 1).view(np.uint8)
    flaws = [each for each in patch.contours if area_of(each) < min(patch.area, _LETTER_AREA)]
    cv2.drawContours(filled, flaws, -1, (1,), -1, offset=(1 - patch.left, 1 - patch.top))
    depth = cv2.distanceTransform(filled, cv2.DIST_L2, 5)
    radius = float(depth.max())
    cores = split(depth > _CORE * radius, origin=(patch.left - 1, patch.top - 1))
    compact = radius > SMALLEST_MARK / 2 + 0.5 and all(core.size < 1.2 * radius + 1 for core in cores)
    if compact and long > 3 * radius:
        centres, corner = [core.points.mean(axis=0) for core in cores], (patch.left - 1, patch.top - 1)
        if long > _STAR * radius:  # Where lines meet, ink is as deep as in a small disc, but spreads all round.
            spread = (values_at(filled, circle(each - corner, _WIDER * radius)).mean() for each in centres)
            centres = [each for each, share in zip(centres, spread, strict=True) if share < _SPOKES]
        return [circle(each, radius) for each in centres if long < _STAR * radius or radius > _WIDER * patch.width]
    return [patch.hull] if compact or is_solid(patch) or radius > 2 * SMALLEST_MARK else []


def is_tick(patch: Component) -> bool:
    arms = tick_arms(patch.points.astype(np.float32), patch.width, patch.size)
    is_flat = patch.box.width > _FLATTEST_TICK * patch.box.height
    return arms is not None and not is_flat and _notches(patch.hull, patch.points) == 1 and _lies_along(patch, *arms)


def tick_arms(points: Array, width: float, size: float) -> tuple[Arm, Arm] | None:
    """Two strokes that meet at the bottom, the right one rising higher, if the extreme points are placed like that."""
    if size <= SMALLEST_MARK or width >= 0.22 * size + 2:
        return None
    xs, ys = points.T
    left, corner, right = points[(xs + 0.2 * ys).argmin()], points[ys.argmax()], points[(xs - ys).argmax()]
    short_arm, long_arm = math.dist(left, corner), math.dist(right, corner)
    rises = corner[1] - left[1] > 0.15 * short_arm + width / 2 and right[1] < left[1] + width / 2
    if rises and left[0] < corner[0] < right[0] and 0.2 * long_arm < short_arm < 1.1 * long_arm:
        return (left, corner), (corner, right)
    return None


def is_cross(patch: Component) -> bool:
    if patch.size <= max(2 * SMALLEST_MARK, 4.5 * patch.width) or _notches(patch.hull, patch.points) != 4:
        return False
    points = patch.points.astype(np.float32)
    xs, ys = ((points - points.min(axis=0)) / patch.mask.shape[::-1]).T
    falling, rising = xs + ys, xs - ys
    arms = (points[falling.argmin()], points[falling.argmax()]), (points[rising.argmin()], points[rising.argmax()])
    return _lies_along(patch, *arms)


def is_line(patch: Component) -> bool:
    short, long = sides_of(patch.hull)
    return short < 1.5 * patch.width + 0.08 * long and long > 2.5 * short


def as_arrow(patch: Component) -> tuple[Array, Array] | None:
    """Tail and tip of a straight shaft with one head, whose barbs stand out on both sides."""
    hull = patch.hull
    if patch.size < 2.5 * SMALLEST_MARK:
        return None
    spans = np.hypot(hull[:, :1] - hull[:, 0], hull[:, 1:] - hull[:, 1])
    first, second = hull[list(np.unravel_index(spans.argmax(), spans.shape))]
    for tail, tip in ((first, second), (second, first)):
        length = float(spans.max())
        dx, dy = (tip - tail) / length
        along, aside = np.array([[dx, dy], [-dy, dx]]) @ (patch.points - tail).T
        left, right = aside.argmin(), aside.argmax()
        barbs, spread, span = (along[left], along[right]), min(-aside[left], aside[right]), aside[right] - aside[left]
        level = min(barbs) > max(0.45 * length, length - 2.8 * spread) and max(barbs) - min(barbs) < 1.5 * spread
        if not level or spread <= max(2, span / 3):
            continue
        shaft, point = aside[along < 0.4 * length], aside[along > length - max(0.03 * length, 1.5)]
        if np.ptp(shaft) < min(span / 1.8 - 1, 0.3 * length) and np.ptp(point) < 0.6 * span:
            return tail, tip
    return None


def circle(centre: Array, radius: float) -> Array:
    turn = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    return convex(centre + radius * np.stack((np.cos(turn), np.sin(turn)), axis=1))


def _notches(hull: Array, points: Array) -> int:
    """How many sides of the points' hull span a deep bay."""
    spans, size = np.concatenate((hull[1:], hull[:1])) - hull, box_of(hull).size + 1
    middles = (hull + spans / 2)[np.hypot(*spans.T) > 0.25 * size]
    gaps = np.hypot(points[:, 0] - middles[:, :1], points[:, 1] - middles[:, 1:])
    return int(np.count_nonzero(gaps.min(axis=1) > NOTCH * size))


def _unit_frame(hull: Array) -> Array:
    """The matrix that makes an ellipse with the hull's moments a unit circle."""
    moments = cv2.moments(hull)
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / area_of(hull)
    variances, axes = np.linalg.eigh(spread)
    return np.asarray(axes / (2 * np.sqrt(np.maximum(variances, 0.25))))


def depths(hull: Array, points: Array) -> Array:
    """How far each point lies inside a convex polygon."""
    corners, places = (np.ascontiguousarray(each, np.float32).view(np.complex64) for each in (hull, points))
    edges = np.concatenate((corners[1:], corners[:1])) - corners
    return np.asarray(np.abs(((places.T - corners) * (np.abs(edges) / edges)).imag).min(axis=0))


def along_arm(points: Array, arm: Arm) -> tuple[Array, Array]:
    """How far along the arm each point lies, from 0 to 1, and how far from it."""
    offsets, step = points - arm[0], arm[1] - arm[0]
    shares = (offsets @ step / max(step @ step, 1)).clip(0, 1)
    return shares, np.hypot(*(offsets - shares[:, None] * step).T)


def _lies_along(patch: Component, *arms: Arm) -> bool:
    near = np.zeros(patch.area, bool)
    for arm in arms:
        shares, gaps = along_arm(patch.points, arm)
        on_arm = gaps < patch.width + ARM_WOBBLE * patch.size
        if not np.bincount((shares[on_arm] * 3.999).astype(int), minlength=4).all():
            return False
        near |= on_arm
    return bool(near.mean() > _ALONG_ARMS)
