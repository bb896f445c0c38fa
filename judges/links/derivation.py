"""Derive a key from an answer image: the print at the ends of its lines gives the anchors, and reading it the pairs."""

import math

import cv2
import numpy as np

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.links.anchors import BESIDE, DOT, LARGEST_DOT, Anchors
from babygen_eval.judges.links.line_ink import find_line_ink, find_print
from babygen_eval.judges.links.reading import is_closed, read_links, split
from babygen_eval.judges.links.tracing import trace_lines
from babygen_eval.judges.strokes import nearest
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys import LinksKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.links import Anchor
from babygen_eval.tasks.pictures import Array

# Lengths are in canvas pixels, of which the puzzle's longer side has 512.
_EDGE = 36  # Colour levels across the edge of a printed thing. Squared paper stays below it.
_LARGEST_THING = 230  # Frames and banners are larger.
_FRAGMENTS = 4  # A faint dot falls apart into fragments this close together.
_BELONGS = 60  # The furthest that a figure stands from its dot.
_IN_LINE = 5  # Things in one row or column have their middles this well aligned.
_ALIKE = 1.6  # And they differ in size by less than this factor.
_CAPTION = 0.35  # Of the longest line. A shorter stroke that does not join two things is a remark.


def derive(answer: Observation, prompt: str) -> LinksKey:
    ink, things = find_line_ink(answer, Anchors([])), _printed_things(answer)
    dots = [thing for thing in things if _is_dot(thing)]
    lines = trace_lines(ink, np.reshape([dot.centre for dot in dots], (-1, 2)))
    if lines is None:
        raise UnusableAnswerError("it is covered in ink")
    parts = [part for line in lines for part in split(line, _as_anchors(things))]
    longest = max(map(len, parts), default=0)
    # A drawing that holds both ends of a long line, such as a graph, is not what the line ends on.
    things = [
        thing
        for thing in things
        if not any(len(part) > longest / 2 and _holds(thing, part[0]) and _holds(thing, part[-1]) for part in parts)
    ]
    tour = [dot for line in lines for dot in _toured(line, dots)]
    seeds = _ends(parts, things, _CAPTION * longest) + tour
    seeds += [thing for thing in things if any(_are_siblings(thing, seed) for seed in seeds)]
    seeds = sorted(set(seeds), key=lambda seed: (round(seed.centre.y / LARGEST_DOT), seed.centre.x))
    figures = _figures(seeds, [] if tour else things)
    anchors = [Anchor(name=f"#{n}", point=seed.centre, figure=figures[seed]) for n, seed in enumerate(seeds, 1)]
    reading = read_links(Anchors(anchors), answer) if anchors else None
    order = [anchor.name for anchor in anchors]
    joined = [(link.ends[0][0], link.ends[1][0]) for link in reading.links if link.pairs] if reading else []
    if not joined:
        raise UnusableAnswerError("it shows no line that joins two things" if answer.ink.any() else "it shows no mark")
    return LinksKey(
        size=answer.sheet.size,
        derived=True,
        note="The anchors are numbered in reading order.",
        anchors=tuple(anchors),
        pairs=tuple(dict.fromkeys((min(pair, key=order.index), max(pair, key=order.index)) for pair in joined)),
    )


def _printed_things(answer: Observation) -> list[Box]:
    """The boxes of separate pieces of print, leaving out those inside another."""
    inner, margin = answer.puzzle[answer.canvas.inside], answer.canvas.margin
    gradient = cv2.morphologyEx(inner, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    edges = cv2.bitwise_not(cv2.inRange(gradient, (0, 0, 0), (_EDGE,) * 3))
    boxes: list[Box] = []
    for box in _boxes(edges, margin):
        for other in [other for other in boxes if _gap(other, box) <= _FRAGMENTS]:
            if _size(both := _around([box, other])) <= LARGEST_DOT:
                boxes.remove(other)
                box = both
        boxes.append(box)
    # A solid dot is a thing even where it touches a frame, or the lines of a graph.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * DOT + 1,) * 2)
    solid = cv2.morphologyEx(find_print(answer)[answer.canvas.inside], cv2.MORPH_OPEN, disc, borderValue=(0,))
    boxes += [box for box in _boxes(solid, margin) if _is_dot(box)]
    things: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.width * box.height):
        if 2 * DOT - 1 <= _size(box) <= _LARGEST_THING and not any(_holds(each, box.centre, 0) for each in things):
            things.append(box)
    return things


def _boxes(mask: Array, margin: int) -> list[Box]:
    stats = cv2.connectedComponentsWithStats(mask)[2][1:, :4] + (margin, margin, -1, -1)
    return [Box(x, y, x + width, y + height) for x, y, width, height in stats.tolist()]


def _as_anchors(things: list[Box]) -> Anchors:
    return Anchors([Anchor(name=str(n), point=thing.centre, figure=thing) for n, thing in enumerate(things)])


def _ends(parts: list[Array], things: list[Box], shortest: float) -> list[Box]:
    """What the lines end on: printed things, or else bare places."""
    anchors = _as_anchors(things)
    places: list[Box] = []

    def bare(point: Array) -> Box:
        x, y = point.round().tolist()
        places.append(Box(x, y, x, y))
        return next(place for place in places if math.dist(place.centre, (x, y)) <= BESIDE)

    pairs = []
    for part in parts:
        meant = [anchors.meant_by(way) for way in (part[::-1], part)]
        if all(meant) or len(part) >= shortest:
            a, b = (things[int(hit[0])] if hit else bare(end) for hit, end in zip(meant, part[[0, -1]], strict=True))
            if a != b:
                pairs.append((a, b))
    # Beside lines that end on printed things, one that ends on none is an underline or a redrawn rule.
    pairs = [pair for pair in pairs if pair[0] in things or pair[1] in things] or (pairs if len(pairs) > 1 else [])
    return [end for pair in pairs for end in pair]


def _toured(line: Array, dots: list[Box]) -> list[Box]:
    """The dots that a line visits, if it is a tour: it closes or runs from dot to dot, through several."""
    if not is_closed(line) and not all(any(_holds(dot, end) for dot in dots) for end in line[[0, -1]]):
        return []
    visited = [dot for dot in dots if nearest(np.array([dot.centre]), line)[0][0] <= _size(dot) / 2]
    return visited if len(visited) > 3 else []  # Two lines from one hub visit three.


def _figures(seeds: list[Box], things: list[Box]) -> dict[Box, Box | None]:
    """Each seed's figure: the box round it and the print that stands nearer to it than to any other seed."""
    groups = {seed: [seed] for seed in seeds}
    for thing in things if seeds else ():
        seed = min(seeds, key=lambda seed: (_gap(seed, thing), math.dist(seed.centre, thing.centre)))
        if thing not in groups and _gap(seed, thing) <= (_BELONGS if _size(thing) > LARGEST_DOT else LARGEST_DOT):
            groups[seed].append(thing)
    figures: dict[Box, Box | None] = {}
    for seed, group in groups.items():
        whole = _around(group)
        if any(other != seed and _gap(whole, other) == 0 for other in seeds):
            whole = seed
        figures[seed] = whole if whole.width else None
    return figures


def _are_siblings(a: Box, b: Box) -> bool:
    """Alike and in line, as an option that the answer leaves out is with one that it joins."""
    small, large = sorted((_size(a), _size(b)))
    in_line = min(abs(a.centre.x - b.centre.x), abs(a.centre.y - b.centre.y)) <= _IN_LINE
    return large < _ALIKE * small and in_line and _is_dot(a) == _is_dot(b) and _gap(a, b) > large / 4


def _is_dot(box: Box) -> bool:
    return _size(box) <= LARGEST_DOT and abs(box.width - box.height) <= 1 + _size(box) / 8


def _size(box: Box) -> float:
    return max(box.width, box.height)


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _holds(box: Box, point: Array | Point, margin: float = 2 * DOT) -> bool:
    return bool(
        box.left - margin <= point[0] <= box.right + margin and box.top - margin <= point[1] <= box.bottom + margin
    )


def _gap(a: Box, b: Box) -> float:
    return math.hypot(max(a.left - b.right, b.left - a.right, 0), max(a.top - b.bottom, b.top - a.bottom, 0))
