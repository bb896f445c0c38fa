"""Derive a key from an answer image: the print at the ends of its lines gives the anchors, and reading it the pairs."""

import math

import cv2
import numpy as np

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.links.anchors import BESIDE, DOT, LARGEST_DOT, Anchors
from babygen_eval.judges.links.line_ink import find_line_ink, find_print
from babygen_eval.judges.links.reading import is_closed, read_links, split
from babygen_eval.judges.links.tracing import trace_lines
from babygen_eval.judges.strokes import nearest, within
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import LinksKey
from babygen_eval.tasks.keys.geometry import Box, Point, enclosing
from babygen_eval.tasks.keys.links import Anchor

# Lengths are in canvas pixels, of which the puzzle's longer side has 512.
_EDGE = 36  # Colour levels across the edge of a printed thing. Squared paper stays below it.
_LARGEST_THING = 230  # Frames and banners are larger.
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * DOT - 1,) * 2)
_ROUND = 0.7  # Of its box. A disc fills a little more.
_FRAGMENTS = 4  # A faint dot falls apart into fragments this close together.
_BELONGS = 60  # The furthest that a figure stands from its dot.
_IN_LINE = 5  # Things in one row or column have their middles this well aligned.
_ALIKE = 1.6  # And they differ in size by less than this factor.
_CAPTION = 0.35  # Of the longest line. A shorter stroke that does not join two things is a remark.


def derive(answer: Observation, prompt: str) -> LinksKey:
    ink, things = find_line_ink(answer, Anchors([])), _printed_things(answer)
    lines = trace_lines(ink)
    if lines is None:
        raise UnusableAnswerError("it is covered in ink")
    outermost = _as_anchors(_outermost(things))
    parts = [part for line in lines for part in split(line, outermost)]
    longest = max(map(len, parts), default=0)
    # A drawing that holds both ends of a long line, such as a graph, is not what the line ends on.
    ends = [part[[0, -1]] for part in parts if len(part) > longest / 2]
    things = _outermost([thing for thing in things if not any(_holds_both(thing, *pair) for pair in ends)])
    seeds = _ends(parts, things, _CAPTION * longest)
    # Where lines end only on like dots, they also join those on their way. If that is more than a hub, it is a tour.
    alike = [dot for dot in things if _is_dot(dot) and all(_are_alike(dot, seed) for seed in seeds)]
    passed = [dot for dot in alike if any(_passes(line, dot) for line in lines)]
    seeds += passed
    unclaimed = [thing for thing in things if not any(_belong_together(thing, seed) for seed in seeds)]
    seeds += [thing for thing in unclaimed if any(_are_alike(thing, seed) and _in_line(thing, seed) for seed in seeds)]
    seeds = sorted(set(seeds), key=lambda seed: (round(seed.centre.y / LARGEST_DOT), seed.centre.x))
    figures = _figures(seeds, [] if len(passed) > 1 else things, parts)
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
    """The boxes of separate pieces of print."""
    inner, margin = answer.puzzle[answer.canvas.inside], answer.canvas.margin
    edges = (gradient(inner) > _EDGE) * np.uint8(255)
    boxes: list[Box] = []
    for box in _boxes(edges, margin):
        for other in [other for other in boxes if other.gap(box) <= _FRAGMENTS]:
            if (both := enclosing([box, other])).size <= LARGEST_DOT:
                boxes.remove(other)
                box = both
        boxes.append(box)
    # A disc of one colour is a thing even where it touches another, a frame, or the lines of a graph.
    plain = cv2.morphologyEx(
        cv2.subtract(find_print(answer)[answer.canvas.inside], edges), cv2.MORPH_OPEN, _DISC, borderValue=(0,)
    )
    boxes += [box.grown(2) for box in _boxes(plain, margin, _ROUND) if _is_square(box)]
    return [box for box in boxes if 2 * DOT - 1 <= box.size <= _LARGEST_THING]


def _outermost(things: list[Box]) -> list[Box]:
    kept: list[Box] = []
    for thing in sorted(things, key=lambda box: -box.width * box.height):
        if not any(other.contains(thing.centre) for other in kept):
            kept.append(thing)
    return kept


def _boxes(mask: Array, margin: int, least_filled: float = 0) -> list[Box]:
    return [
        Box(x + margin, y + margin, x + margin + width - 1, y + margin + height - 1)
        for x, y, width, height, size in cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
        if size >= least_filled * width * height
    ]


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
    # A dot from which a line runs on to the figure beside it belongs to that figure.
    passed = {min(pair, key=lambda box: box.size) for pair in pairs if _belong_together(*pair)}
    return [end for pair in pairs for end in pair if end not in passed]


def _passes(line: Array, dot: Box) -> bool:
    (gap,), (at,) = nearest(np.array([dot.centre]), line)
    return bool(gap <= dot.size / 2 and (is_closed(line) or BESIDE < at < len(line) - BESIDE))


def _figures(seeds: list[Box], things: list[Box], lines: list[Array]) -> dict[Box, Box | None]:
    """Each seed's figure: the box round it and the print that stands nearer to it than to any other seed.

    Print that would stretch the box over the lines, as a title does, is no part of it.
    """
    groups = {seed: [seed] for seed in seeds}
    for thing in things if seeds else ():
        seed = min(seeds, key=lambda seed: (seed.gap(thing), math.dist(seed.centre, thing.centre)))
        if thing not in groups and seed.gap(thing) <= (_BELONGS if thing.size > LARGEST_DOT else LARGEST_DOT):
            groups[seed].append(thing)
    figures: dict[Box, Box | None] = {}
    for seed, group in groups.items():
        nearest_first = sorted(group, key=seed.gap)
        whole = enclosing(nearest_first[:2])
        for thing in nearest_first[2:]:
            if _length_in(wider := enclosing([whole, thing]), lines) <= _length_in(whole, lines) + BESIDE:
                whole = wider
        if any(other != seed and whole.gap(other) == 0 for other in seeds):
            whole = seed
        figures[seed] = whole if whole.width else None
    return figures


def _length_in(box: Box, lines: list[Array]) -> int:
    return sum(int(within(line, box).sum()) for line in lines)


def _are_alike(a: Box, b: Box) -> bool:
    small, large = sorted((a.size, b.size))
    return large < _ALIKE * small and _is_dot(a) == _is_dot(b)


def _in_line(a: Box, b: Box) -> bool:
    """As an option that the answer leaves out is with one that it joins."""
    return min(abs(a.centre.x - b.centre.x), abs(a.centre.y - b.centre.y)) <= _IN_LINE and a.gap(b) > DOT


def _belong_together(a: Box, b: Box) -> bool:
    """Whether they are a dot and the figure beside it."""
    dot, figure = sorted((a, b), key=lambda box: box.size)
    return _is_dot(dot) and figure.size >= _ALIKE * dot.size > 0 and a.gap(b) <= min(figure.size, _BELONGS)


def _is_dot(box: Box) -> bool:
    return box.size <= LARGEST_DOT and _is_square(box)


def _is_square(box: Box) -> bool:
    return abs(box.width - box.height) <= 1 + box.size / 8


def _holds_both(box: Box, start: Array, end: Array) -> bool:
    return all(box.grown(2 * DOT).contains(Point(*each)) for each in (start, end))
