"""Say which anchors the drawn lines join, without knowing which belong together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from babygen_eval.judges.links.anchors import BESIDE, DOT, FARTHEST_MEANT, Anchors
from babygen_eval.judges.links.chords import find_chords
from babygen_eval.judges.links.line_ink import find_line_ink
from babygen_eval.judges.links.tracing import trace_lines
from babygen_eval.judges.strokes import nearest, values_at
from babygen_eval.judges.vision.geometry import box_of
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box, Point

Pair = frozenset[str]

_FLOOD = 0.3  # Of the page. Joining everything to everything with a broad pen covers less.
# Lengths are in canvas pixels, of which the puzzle's longer side has 512.
SHORTEST_LINE = 14  # Barbs of arrowheads and specks are shorter.
_DETOUR = 3  # A line that is this many times as long as the straight way is a scribble, wherever it ends.
_CORNER = np.radians(55)  # A line that turns this much on an anchor is two lines that meet there.
_CORNER_ARM = 9  # The turn is measured this far before and after.


@dataclass(frozen=True, eq=False)
class Link:
    """A drawn line, with the anchors that each end may mean: one, or none, or two that it lies between."""

    points: Array
    ends: tuple[tuple[str, ...], tuple[str, ...]]

    @cached_property
    def box(self) -> Box:
        return box_of(self.points)

    @property
    def pairs(self) -> set[Pair]:
        """The pairs that it may join; none if an end is loose."""
        return {frozenset((a, b)) for a in self.ends[0] for b in self.ends[1]}


@dataclass(frozen=True, eq=False)
class Reading:
    links: list[Link]
    ink: Mask  # Of all that may be lines, off the anchors.
    unread: Mask  # The part of it that no line accounts for.


def read_links(anchors: Anchors, seen: Observation) -> Reading | None:
    """None for a page that is covered in ink."""
    if seen.ink[seen.canvas.inside].mean() > _FLOOD:
        return None
    ink = find_line_ink(seen, anchors)
    chords, band = find_chords(anchors, ink)
    links = [Link(line, ((anchors.names[a],), (anchors.names[b],))) for a, b, line in chords]
    drawn = ink.mask & ~ink.anchored
    rest = drawn & ~band
    lines = trace_lines(ink) if np.count_nonzero(rest) >= SHORTEST_LINE else []
    if lines is None:
        return None
    traced = []
    for part in (part for line in lines for part in split(line, anchors, anchors.dots_on(line).tolist())):
        wanders = len(part) > _DETOUR * cv2.norm(part[0] - part[-1])
        ends = ((), ()) if wanders else (anchors.meant_by(part[::-1]), anchors.meant_by(part))
        if values_at(rest, part).sum() >= SHORTEST_LINE / 2 and not set(ends[0]) & set(ends[1]):
            traced.append(Link(part, ends))
    # A chord or a loose line that is only the beginning of a longer line is part of that line.
    joining = [line for line in traced if line.pairs]
    links += [line for line in traced if not line.pairs]
    links = [link for link in links if not any(_runs_along(link, line, drawn) for line in joining)] + joining
    hub = anchors.hub()
    return Reading(_with_branches(links, hub, anchors) if hub else links, drawn, _without(rest, lines))


def _runs_along(part: Link, line: Link, drawn: Mask) -> bool:
    if not line.box.grown(DOT).contains(Point(*part.points[len(part.points) // 2])):
        return False
    gaps, _ = nearest(part.points[values_at(drawn, part.points)], line.points)
    return bool((gaps <= DOT).all())


def _without(ink: Mask, lines: list[Array]) -> Mask:
    """The ink that is not part of these lines or of their arrowheads."""
    rest = ink.astype(np.uint8)
    cv2.polylines(rest, [line[::3].round().astype(np.int32) for line in lines], False, (0,), BESIDE + 3)
    return rest.view(bool)


def split(line: Array, anchors: Anchors, stops: Sequence[int] = ()) -> list[Array]:
    """Cut a line at the `stops` and where it turns sharply on an anchor; drop rings and specks."""
    closed = is_closed(line)
    cuts = [*stops, *(index for index in _corners(line, closed) if _is_on_anchor(line, index, anchors))]
    if closed and cuts:
        line, cuts = np.roll(line, -cuts[0], axis=0), [(cut - cuts[0]) % len(line) for cut in cuts]
    parts = [line[start : stop + 1] for start, stop in pairwise(sorted({0, *cuts, len(line) - 1}))]
    return [part for part in parts if cv2.norm(part[0] - part[-1]) >= SHORTEST_LINE]


def is_closed(line: Array) -> bool:
    return len(line) > 4 * _CORNER_ARM and cv2.norm(line[0] - line[-1]) <= 3


def _corners(line: Array, closed: bool) -> list[int]:
    course = line[:, 0] + 1j * line[:, 1]
    turns = np.abs(np.angle((np.roll(course, -_CORNER_ARM) - course) * np.conj(course - np.roll(course, _CORNER_ARM))))
    if not closed:
        turns[:_CORNER_ARM] = turns[-_CORNER_ARM:] = 0
    corners = []
    while turns[index := int(turns.argmax())] > _CORNER:
        corners.append(index)
        turns[np.arange(index - _CORNER_ARM, index + _CORNER_ARM + 1) % len(turns)] = 0
    return corners


def _is_on_anchor(line: Array, corner: int, anchors: Anchors) -> bool:
    """Whether a corner is on an anchor, or both of its arms point at one."""
    gap = anchors.gaps(line[corner][None]).min(initial=np.inf)
    if not BESIDE < gap < FARTHEST_MEANT + _CORNER_ARM:
        return bool(gap <= BESIDE)
    arms = line[: corner - _CORNER_ARM + 1], line[: corner + _CORNER_ARM - 1 : -1]
    meant = set(anchors.meant_by(arms[0])) if min(map(len, arms)) > _CORNER_ARM else set()
    return bool(meant and meant & set(anchors.meant_by(arms[1])))


def _with_branches(links: list[Link], hub: str, anchors: Anchors) -> list[Link]:
    """A line that branches off a line from the hub is joined to the hub as well."""
    tree = [link for link in links if any(hub in end for end in link.ends)]
    rest = [link for link in links if link not in tree]
    forks: list[Array] = []
    for trunk in tree:  # It grows as branches are found.
        for link in list(rest):
            gaps, _ = nearest(link.points, trunk.points)
            reach = np.full(len(gaps), 2 * DOT)
            reach[[0, -1]] = [2 * DOT if end else BESIDE for end in link.ends]  # A loose end may stop short.
            touching = link.points[gaps <= reach]
            if len(touching) and anchors.gaps(touching).min(axis=1).max() > BESIDE:
                rest.remove(link)
                forks.append(touching)
                reached = [end for end in link.ends if end] or [()]
                tree += [replace(link, ends=((hub,), end)) for end in reached]

    def only_feeds_others(link: Link) -> bool:
        return not link.pairs and any(nearest(link.points[[0, -1]], fork)[0].min() <= BESIDE for fork in forks)

    return [link for link in tree if not only_feeds_others(link)] + rest
