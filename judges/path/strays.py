"""Ink that does not belong to the route: side branches, overshoots, second lines and shortcuts."""

import cv2
import numpy as np

from babygen_eval.judges.path.drawing import LETTER, PEN_LIKE, is_a_row
from babygen_eval.judges.path.network import SPACING, STEP, in_pixels
from babygen_eval.judges.path.route import Match
from babygen_eval.judges.strokes import nearest, resample, values_at, within
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.geometry import box_of
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import bounds, outline

_BRANCH = 1.55  # Tolerances that a stroke may stray or spread: less than to the middle of the next cell or station.
_SECOND_LINE = 50  # Pixels: the least spread of a loose stroke, longer than a legend's sample.
_END_MARK = (1.5, 28)  # The radius of a ring, dot or arrowhead at either end.
_END_FIGURE = (2, 60)  # The same where a derived key does not know the figure that a stroke may run on into.
_HEADING = 4  # Probes over which the direction of an end is measured.
_LOPSIDED = 8  # Pixels by which the two sides of an end mark differ: twice the distance between probes.
_MOSTLY = 0.7  # The share of a stroke that decides where it lies, and of a circle that makes a ring.
_BLUR = 2  # Pixels between two passes of the pen that blur and wobble can fill.
_FAR_APART = 4  # Reaches along the route. Rounding the tip of a wall skips less; crossing it skips more.
_OFF_A_LINE = 0.75  # Tolerances. A stroke between two stretches of a tangle is never farther than halfway from both.
_STEMS = 0.5  # Pixels of upright strokes for each pixel along a word. A line that stays in so low a band has fewer.
_WORD_GAP = 28  # Pixels between the hits on a caption: a space, and a probe that meets no letter.
_MOST_STROKES = 40  # The largest are looked at. A caption has fewer.
_ALONG = np.linspace(0, 1, 16)[:, None, None]  # Where the print between two stubs is sampled.
_DRIFT = np.argwhere(np.ones((6, 6))) * 2 - 5  # Pixels by which repainted print strays.


def find_strays(match: Match, link: float, leniency: float) -> list[Array]:
    """The indices of the hits on each stroke that makes the answer wrong, largest first."""
    off = _unexcused(match, np.minimum(match.offsets, 2 * match.from_line) > leniency * match.tolerance)
    return [group for group in _groups(match, off, link) if _is_stray(match, group, link, leniency)]


def find_shortcut(match: Match, leniency: float) -> Array | None:
    """Where a stroke beside the line leaps from one stretch of the route to another."""
    offsets, radius = match.from_line, match.measures.radius
    beside = (offsets > leniency * (radius + _BLUR)) & (match.on_line | bool(match.dash_gap))
    if match.key.terrain == "line":  # A tangle's own crossings are leaps.
        beside &= match.offsets > leniency * _OFF_A_LINE * match.tolerance
    if not len(seeds := _unexcused(match, beside & (offsets < 2 * match.tolerance))):
        return None
    others, along, (xs, ys) = np.flatnonzero(offsets > radius), match.route.along[match.places], match.hits.T
    between = np.hypot(xs[seeds, None] - xs[others], ys[seeds, None] - ys[others])
    near, far_apart = (2 * STEP + match.dash_gap / 2) / leniency, leniency * _FAR_APART * match.key.reach
    distant = np.abs(along[seeds, None] - along[others]) > far_apart
    # Far from the line, probes are sparse: a gap is bridged if the stubs on either side are twice as long together.
    stubs = (offsets[seeds, None] + offsets[others]) / (2 * leniency)
    leaps = (distant & (between < np.maximum(near, stubs))).any(axis=1)
    if match.key.terrain == "maze":
        first, second = np.nonzero(distant & (between < far_apart) & (stubs > radius + _BLUR))
        leaps[first[_is_hidden_stroke(match, seeds[first], others[second], 2 * STEP / leniency)]] = True
    leaps |= match.is_far[seeds] & (np.abs(along[seeds] - along[seeds - 1]) > far_apart)  # Within one cross-section.
    groups = _groups(match, seeds[leaps], STEP)
    found = (each for each in groups if not _is_an_ornament(match, each, leniency, leaps=True))
    return next((match.hits[each[offsets[each].argmax()]] for each in found), None)


def _is_hidden_stroke(match: Match, first: Array, second: Array, gap: float) -> Mask:
    """Which pairs of hits are stubs that face each other across print of the pen's colour, and `gap` of other print."""
    starts, steps = match.hits[first], match.hits[second] - match.hits[first]
    colours = values_at(match.network.sheet.picture, starts + _ALONG * steps)
    shows = (abs(colours - match.measures.pen) > PEN_LIKE).any(axis=2).mean(axis=0)
    return np.asarray(shows * np.hypot(*steps.T) < gap)


def _unexcused(match: Match, chosen: Mask) -> Array:
    """The indices of those chosen hits that are not on a printed beginning, in an end's figure or repainted print."""
    key, points = match.key, match.hits[indices := np.flatnonzero(chosen)]
    if not len(indices):
        return indices
    excused = match.network.in_zones(points, 0 if key.terrain == "metro" else key.reach / 2)
    if key.given:
        excused |= nearest(points, resample(outline(key.given), STEP))[0] <= match.tolerance
    if (thin := ~(match.on_line & match.bold)[indices]).any():
        # Where the line itself looks no different from repainted print, nothing is excused.
        printed = _beside_its_colour(match, line := match.hits[match.on_route][::4]).sum() * 2 <= len(line)
        excused[thin] |= _beside_its_colour(match, points[thin]) & printed
    return np.asarray(indices[~excused])


def _beside_its_colour(match: Match, points: Array) -> Mask:
    alike = abs(values_at(match.network.sheet.picture, points[:, None] + _DRIFT) - match.measures.pen) <= STRONG_CHANGE
    return np.asarray((alike[..., 0] & alike[..., 1] & alike[..., 2]).any(axis=1))


def _groups(match: Match, indices: Array, link: float) -> list[Array]:
    """Hits at neighbouring probes or dashes hang together. Beside a solid line, a loose piece of ink stands alone."""
    if not len(indices):
        return []
    cells = (match.hits[indices] // STEP).astype(np.intp)
    page = np.zeros(cells.max(axis=0)[::-1] + 1, bool)
    page[cells[:, 1], cells[:, 0]] = True
    page = grown(page, (SPACING + link) / STEP / 2)
    labels = values_at(cv2.connectedComponents(page.view(np.uint8))[1], cells)
    labels = np.where(match.on_line[indices] | bool(link), -labels, match.pieces[indices])
    names, sizes = np.unique(labels, return_counts=True)
    return [indices[labels == name] for name in names[np.argsort(-sizes, kind="stable")[:_MOST_STROKES]]]


def _is_stray(match: Match, group: Array, link: float, leniency: float) -> bool:
    points, offsets, branch = match.hits[group], match.offsets[group], _BRANCH * match.tolerance
    size = float(np.hypot(*np.ptp(points, axis=0)))
    if match.on_line[group].any():
        strays = max(size, offsets.max(), match.from_line[group].max()) > leniency * branch
    else:  # A loose stroke may be a frame or a watermark.
        least = min(branch, _SECOND_LINE) if link and offsets.min() < branch + link else _SECOND_LINE
        strays = size > leniency * least and values_at(match.network.playing_field, points).mean() > _MOSTLY
    return bool(strays) and (not _is_an_ornament(match, group, leniency) or _follows_a_way(match, points))


def _follows_a_way(match: Match, points: Array) -> bool:
    network = match.network
    if match.key.derived and match.key.terrain == "maze":  # Such a key has no edges but the route's.
        return bool((values_at(network.maze, points) & ~values_at(network.walls, points)).all())
    return bool((nearest(points, network.points)[0] < match.tolerance / 2).mean() > _MOSTLY)


def _is_an_ornament(match: Match, group: Array, leniency: float, leaps: bool = False) -> bool:
    """Whether the hits lie in a word or at one end of the route, or ring the figure there.

    Ink that `leaps` to another stretch must have the shape of an end mark, and not only its place.
    """
    key, hits, route, points = match.key, match.hits, match.route.points, match.hits[group]
    row = within(hits, box_of(points).grown(2 * LETTER, STEP)) & (match.from_line > match.measures.radius)
    unbroken = np.diff(np.sort(hits[row, 0])).max(initial=0) < leniency * _WORD_GAP
    if unbroken and is_a_row(hits[row]) and leniency * match.stems[row].sum() > _STEMS * np.ptp(hits[row, 0]):
        return True
    unknown_figure = key.derived and key.terrain != "metro"
    if unknown_figure and key.terrain == "maze":
        unknown_figure = not values_at(match.network.maze, points).all()
    radius = leniency * in_pixels(_END_FIGURE if unknown_figure else _END_MARK, key)
    first = resample(outline(key.given), STEP) if key.given else route
    for tail, zone in ((first, key.start_zone), (route[::-1], key.end_zone)):
        near = np.hypot(*(points - tail[0]).T) < radius
        if leaps:
            near &= _has_a_twin(match, points, tail, leniency)
        if zone:
            around = (box := bounds(zone)).grown(box.size / 4 + match.tolerance)
            across, down = (hits[within(hits, around)] - box.centre).T
            ringed = len(np.unique(np.arctan2(down, across) // (np.pi / 6))) > _MOSTLY * 12
            near |= within(points, around if ringed else box.grown(0 if leaps else key.reach))
        if near.all():
            return True
    return False


def _has_a_twin(match: Match, points: Array, tail: Array, leniency: float) -> bool:
    """Whether other ink off the line mirrors these points: across it as a barb does, or through its end as a ring."""
    heading, spokes = tail[:_HEADING][-1] - tail[0], points - tail[0]
    across = heading[::-1] * (1, -1) / max(np.hypot(*heading), 1)
    mirrored = np.vstack([points - 2 * np.outer(spokes @ across, across), tail[0] - spokes]).astype(np.float32)
    others = match.hits[match.from_line > match.measures.radius + _BLUR]
    others = others[nearest(others, points)[0] > 2 * _LOPSIDED] if len(others) else others
    misses = nearest(mirrored, others)[0].reshape(2, -1).min(axis=0) if len(others) else np.inf
    return bool(np.median(misses) < leniency * _LOPSIDED)
