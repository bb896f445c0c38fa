"""Ink that does not belong to the route: side branches, overshoots, second lines and shortcuts."""

import cv2
import numpy as np

from babygen_eval.judges.path.drawing import LETTER, beside_its_colour, is_writing
from babygen_eval.judges.path.probes import STEP, in_pixels
from babygen_eval.judges.path.route import Match
from babygen_eval.judges.strokes import nearest, resample, values_at
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box, bounds, outline

_BRANCH = 1.55  # Tolerances that a stroke may stray or spread: less than to the middle of the next cell or station.
_SECOND_LINE = 50  # Pixels: the least spread of a loose stroke, longer than a legend's sample.
_END_MARK = (1.5, 28)  # The radius of a ring, dot or arrowhead at either end.
_END_FIGURE = (2, 60)  # The same where a derived key does not know the figure that a stroke may run on into.
_MOSTLY = 0.7  # The share of a stroke that decides where it lies, and of a circle that makes a ring.
_BLUR = 1.5  # Pixels between two passes of the pen that blur and wobble can fill.
_FAR_APART = 4  # Reaches along the route. Rounding the tip of a wall skips less; crossing it skips more.


def find_strays(match: Match) -> list[Array]:
    """The tips of each stroke that makes the answer wrong, largest first."""
    off = _unexcused(match, ~match.on_route & (match.from_line[0] > match.probes.tolerance / 2))
    link = max(match.dash_gap + 2 * match.drawing.radius if match.dash_gap else 0, 2 * STEP)
    groups = sorted(_groups(match.drawing.tips, off, link), key=len, reverse=True)
    return [match.drawing.tips[group] for group in groups if _is_stray(match, group, link)]


def find_shortcut(match: Match) -> Array | None:
    """Where a stroke beside the line leaps from one stretch of the route to another."""
    key, tips, (offsets, places) = match.key, match.drawing.tips, match.from_line
    beside = (offsets > match.drawing.radius + _BLUR) & (match.on_line | bool(match.dash_gap))
    beside &= offsets < 2 * match.probes.tolerance  # Any farther, and it is a stray or a caption.
    if key.terrain == "line":  # A tangle's own crossings are leaps.
        beside &= ~match.on_route
    if not len(seeds := _unexcused(match, beside)):
        return None
    for group in _groups(tips, np.flatnonzero(nearest(tips, tips[seeds])[0] < STEP), 2 * STEP + match.dash_gap / 2):
        leaps = np.diff(np.sort(match.along[places[group]]))
        if leaps.max(initial=0) > _FAR_APART * key.reach and not _is_an_ornament(match, tips[group]):
            return np.asarray(tips[group[offsets[group].argmax()]])
    return None


def _unexcused(match: Match, chosen: Mask) -> Array:
    """The indices of those chosen tips that are not on a printed beginning, in an end's figure or repainted print."""
    key, tips, indices = match.key, match.drawing.tips, np.flatnonzero(chosen)
    if not len(indices):
        return indices
    excused = match.in_zones(tips[indices], 0 if key.terrain == "metro" else key.reach / 2) | _repainted(match)[indices]
    if key.given:
        excused |= nearest(tips[indices], resample(outline(key.given), STEP))[0] <= match.probes.tolerance
    return np.asarray(indices[~excused])


def _is_stray(match: Match, group: Array, link: float) -> bool:
    points, offsets, tolerance = match.drawing.tips[group], match.projection[0][group], match.probes.tolerance
    size = float(np.hypot(*np.ptp(points, axis=0)))
    if match.on_line[group].any():
        strays = max(size, offsets.max(), match.from_line[0][group].max()) > _BRANCH * tolerance
    else:  # A loose stroke may be a frame or a watermark.
        least = _SECOND_LINE if offsets.min() > tolerance + link else min(_BRANCH * tolerance, _SECOND_LINE)
        strays = size > least and values_at(match.playing_field, points).mean() > _MOSTLY
    return bool(strays) and (_follows_a_way(match, points) or not _is_an_ornament(match, points))


def _follows_a_way(match: Match, points: Array) -> bool:
    if match.key.derived and match.key.terrain == "maze":  # Such a key has no edges but the route's.
        return bool(values_at(match.maze & ~match.walls, points).all())
    return bool((nearest(points, match.probes.points)[0] < match.probes.tolerance / 2).mean() > _MOSTLY)


def _is_an_ornament(match: Match, points: Array) -> bool:
    return _is_in_a_word(match, points) or _marks_an_end(match, points)


def _is_in_a_word(match: Match, points: Array) -> bool:
    box, tips = Box(*points.min(axis=0), *points.max(axis=0)), match.drawing.tips
    row = box._replace(left=box.left - LETTER, right=box.right + LETTER)
    return is_writing(match.seen, match.drawing, tips[_within(tips, row)])


def _marks_an_end(match: Match, points: Array) -> bool:
    """Whether the points lie at one end of the route, or ring the figure there."""
    key, tips = match.key, match.drawing.tips
    unknown_figure = key.derived and key.terrain != "metro"
    if unknown_figure and key.terrain == "maze":
        unknown_figure = not values_at(match.maze, points).all()
    radius = in_pixels(_END_FIGURE if unknown_figure else _END_MARK, key)
    for end, zone in ((key.given[0] if key.given else match.route[0], key.start_zone), (match.route[-1], key.end_zone)):
        near = np.hypot(*(points - end).T) < radius
        if zone:
            box = bounds(zone)
            around = box.grown(max(box.width, box.height) / 4 + match.probes.tolerance)
            across, down = (tips[_within(tips, around)] - box.centre).T
            ringed = (np.histogram(np.arctan2(down, across), 24, (-np.pi, np.pi))[0] > 0).mean() > _MOSTLY
            near |= _within(points, around if ringed else box.grown(key.reach))
        if near.all():
            return True
    return False


def _within(points: Array, box: Box) -> Mask:
    return np.asarray(((points >= box[:2]) & (points <= box[2:])).all(axis=1))


def _repainted(match: Match) -> Mask:
    """Which tips are likelier print of the pen's colour, redrawn a little aside, than the pen's work."""
    drawing = match.drawing
    beside = values_at(beside_its_colour(drawing.pen), drawing.tips)
    if 2 * np.count_nonzero(beside & match.on_route) > np.count_nonzero(match.on_route):
        return np.zeros_like(beside)  # Where the line itself looks no different, nothing is excused.
    return np.asarray(beside & ~(match.on_line & (drawing.depths >= 0.75 * drawing.radius)))


def _groups(points: Array, indices: Array, link: float) -> list[Array]:
    """`indices`, split where their points are more than about `link` apart."""
    if not len(indices):
        return []
    cells = (points[indices] - points[indices].min(axis=0)).astype(np.intp)
    page = np.zeros(cells.max(axis=0)[::-1] + 1, np.uint8)
    page[cells[:, 1], cells[:, 0]] = 1
    labels = values_at(cv2.connectedComponents(cv2.dilate(page, np.ones((round(link),) * 2, np.uint8)))[1], cells)
    order = np.argsort(labels, kind="stable")
    return np.split(indices[order], np.flatnonzero(np.diff(labels[order])) + 1)
