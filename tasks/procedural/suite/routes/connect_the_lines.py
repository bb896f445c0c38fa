"""Connect the lines: trace one line of a tangle from its start to its end."""

import cv2
import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Box, Point, polyline
from babygen_eval.tasks.keys.path import Edge
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import darker, random_style
from babygen_eval.tasks.procedural.suite.routes.mascots import ANIMALS, THINGS, draw_mascot
from babygen_eval.tasks.procedural.suite.routes.tangling import GUTTER, tangle
from babygen_eval.tasks.procedural.surface import WHITE, lighter, pick, sample, square

_COUNTS = ((3,), (3, 3, 4), (3, 4, 4, 5), (4, 5), (5,))
_LENGTHS = (3600, 5800, 8100, 9800, 11000)  # Pixels, of all the lines together.
_LEAST_CROSSINGS = (3, 7, 12, 14, 16)  # Of the asked line with the others.
_CLEARANCE = 12  # Pixels of paper between lines that pass each other.
_REACH = 12
_FIGURE, _LABEL, _BESIDE = 84, 46, 13  # The sides of what stands at a line's end, and its distance from it.
_PIECE = 12  # Points of a rope that are drawn at a time, so that it passes over itself.
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_TITLES = ("Follow the line", "Tangled up", "Where does it lead?", "Untangle the lines", "What a muddle")
_REQUESTS = (
    "Trace in red the whole {line} that starts at {start}.",
    "Follow the {line} from {start} to its other end, and trace all of it with a red pen.",
    "One {line} begins at {start}. Trace it from end to end with a red line.",
    "Where does the {line} from {start} lead? Trace its whole path with a red line.",
)
_RULES = ("", "", "Go straight on at every crossing.", "It never turns off at a crossing.", "Include every loop.")


def connect_the_lines(rng: Generator, difficulty: int) -> Draft:
    style, count = random_style(rng), pick(rng, _COUNTS[difficulty - 1])
    is_rope, is_sideways = rng.random() < 0.45, rng.random() < 0.4
    width = rng.uniform(8, 11) if is_rope else rng.uniform(2.2, 5)
    starts = pick(rng, (sample(rng, list(ANIMALS), count),) * 2 + (list("ABCDE"[:count]), list("12345"[:count])))
    labels = list("12345" if starts[0] == "A" else "ABCDE")[:count]
    goals = pick(rng, (sample(rng, list(THINGS), count), labels))
    before, after = (_side(names[0]) + _BESIDE + GUTTER for names in (starts, goals))
    across, along = int(rng.integers(590, 660)), int(rng.integers(510, 550))
    body = across + 16, before + along + after
    page = Page(rng, style, body[::-1] if is_sideways else body, _TITLES)

    def placed(points: Array) -> Array:
        """From the field, which is crossed downwards, to the page."""
        return np.asarray(np.add(points, (8, before))[:, :: -1 if is_sideways else 1] + page.body[:2])

    # The pairs are settled first, so that no place of an end is likelier than another.
    lanes, leads_to = (np.arange(count) + 0.5) * across / count, rng.permutation(count).tolist()
    order, length = rng.permutation(count).tolist(), _LENGTHS[difficulty - 1] * (0.88 if is_rope else 1) / count
    ends = [(lanes[start], lanes[leads_to[start]]) for start in order]
    while True:  # The line that is laid last is asked for, since it crosses the others most.
        laid = tangle(rng, (across, along), ends, length, width + _CLEARANCE)
        crossings = shapely.LineString(laid[-1]) & shapely.MultiLineString(laid[:-1])
        if shapely.get_num_geometries(crossings) >= _LEAST_CROSSINGS[difficulty - 1]:
            break
    lines = dict(zip(order, map(placed, laid), strict=True))
    _draw_lines(rng, page, sample(rng, list(lines.values())), width, is_rope)
    zones, paints, label = {}, sample(rng, style.paints * 2), pick(rng, ("plain", "tile", "badge"))
    for names, y in ((starts, _side(starts[0]) / 2 - before), (goals, along + after - _side(goals[0]) / 2)):
        for name, centre in zip(names, polyline(placed(np.array([(x, y) for x in lanes]))), strict=True):
            is_label = len(name) == 1
            zones[name] = (
                _draw_label(page, name, centre, label)
                if is_label
                else draw_mascot(page, name, centre, _FIGURE, paints.pop())
            )
    nodes: dict[str, Point] = {}
    edges = []
    for start, name in enumerate(starts):
        first, *via, last = polyline(cv2.approxPolyDP(lines[start].astype(np.float32), 0.4, False))
        nodes |= {name: first, goals[leads_to[start]]: last}
        edges.append(Edge(a=name, b=goals[leads_to[start]], via=tuple(via)))
    asked = edges[order[-1]]
    key = PathKey(
        size=page.size,
        terrain="line",
        reach=_REACH,
        start=asked.a,
        end=asked.b,
        start_zone=zones[asked.a],
        end_zone=zones[asked.b],
        nodes=nodes,
        edges=tuple(edges),
    )
    noun = pick(rng, ("line", "rope", "cord") if is_rope else ("line", "line", "thread", "string"))
    request = pick(rng, _REQUESTS).format(line=noun, start=_in_words(starts, asked.a, is_sideways))
    landmarks = {
        "starts": [(zones[name], nodes[name]) for name in starts],
        "ends": [nodes[name] for name in goals],
        "field": Box(*placed(np.array([(-8, -GUTTER - 8), (across + 8, along + GUTTER + 8)])).ravel()),
        "width": width,
        "paper": style.paper,
    }
    return Draft(page.picture(), key, f"{request} {pick(rng, _RULES)}".strip(), landmarks)


def _side(name: str) -> int:
    return _LABEL if len(name) == 1 else _FIGURE


def _in_words(starts: list[str], name: str, is_sideways: bool) -> str:
    if len(name) == 1:
        return f"the {'number' if name.isdigit() else 'letter'} {name}"
    row, first = ("on the left", "top") if is_sideways else ("at the top", "left")
    return f"the {name} {row} ({_ORDINALS[starts.index(name)]} from the {first})"


def _draw_lines(rng: Generator, page: Page, lines: list[Array], width: float, is_rope: bool) -> None:
    """All alike, so that only following a line tells where it goes."""
    paint = page.style.paints[0]
    if is_rope:
        ink, pale = page.style.ink, lighter(paint, 0.3)
        edge, core = pick(rng, ((ink, WHITE), (ink, pale), (darker(paint, 0.45), pale)))
        for line in lines:
            for first in range(0, len(line) - 1, _PIECE):
                page.line(line[first : first + _PIECE + 1], edge, width)
                page.line(line[max(first - 2, 0) : first + _PIECE + 1], core, width - 4)
        return
    colour, has_knobs = pick(rng, (page.style.ink, page.style.accent, darker(paint, 0.35))), rng.random() < 0.4
    for line in lines:
        page.line(line, colour, width)
        for tip in line[[0, -1]] if has_knobs else ():
            page.disc(Point(*tip), width / 2 + 4, colour)


def _draw_label(page: Page, name: str, centre: Point, label: str) -> Box:
    box = square(centre, _LABEL)
    if label != "plain":
        fill, radius = (WHITE, 7) if label == "tile" else (lighter(page.style.accent, 0.8), _LABEL / 2)
        page.card(box, fill, page.style.accent, 2, radius)
    page.text(name, centre, 44 if label == "plain" else 30)
    return box
