"""Metro map: trace the shortest route between two named stations."""

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Box, Point, polyline
from babygen_eval.tasks.keys.path import Edge
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.routes.metro_names import invent_names, print_name
from babygen_eval.tasks.procedural.suite.routes.metro_plan import RADII, Station, plan_metro
from babygen_eval.tasks.procedural.surface import WHITE, Colour, cells, lighter, pick, sample

# Places to a side of the lattice, pixels between them, lines, and the fewest changes of line on the way.
_LEVELS = ((9, 66, 3, 1), (11, 60, 4, 1), (13, 55, 5, 1), (14, 54, 6, 1), (14, 54, 7, 2))
# None is dark, so that the pen shows on all of them.
_TRACK_COLOURS = (
    (244, 104, 84), (250, 160, 40), (244, 212, 44), (104, 192, 72), (48, 202, 196), (72, 148, 240), (178, 116, 226),
    (250, 150, 200),
)  # fmt: skip
_JITTER = 8
_WATER, _GREY = (204, 230, 248), (128, 130, 136)
_LEGEND = 40  # Pixels.
_REACH = 0.3  # Of the lattice's pitch.
_TITLES = ("Metro map", "City underground", "Subway lines", "Rapid transit", "Metro network")
_REQUESTS = (
    "Trace the shortest route from station '{}' to station '{}' with a black line.",
    "Draw a black line along the tracks to show the shortest path from station {} to {}.",
    "A passenger takes the metro from {} to {} with as few stops as possible. Trace the route in black.",
    "Find station '{}' and station '{}', and trace in black the shortest route between them.",
    "Show with a black line the shortest route by metro from {} station to {} station.",
)
_RULES = (
    "",
    "",
    "Keep to the tracks.",
    "You may change wherever two lines meet.",
    "Change lines as often as you need.",
)


def metro_map(rng: Generator, difficulty: int) -> Draft:
    side, pitch, count, least_changes = _LEVELS[difficulty - 1]
    plan, has_legend = plan_metro(rng, side, pitch, count, least_changes), rng.random() < 0.7
    page = Page(rng, random_style(rng), (plan.size[0], plan.size[1] + _LEGEND * has_legend), _TITLES)
    top = page.body.top + _LEGEND * (has_legend and rng.random() < 0.3)
    field = page.body._replace(top=top, bottom=top + plan.size[1])
    colours = [_jittered(rng, colour) for colour in sample(rng, _TRACK_COLOURS, count)]
    mark = pick(rng, ("dot", "bar", "ring", "tick"))
    width = rng.uniform(6, 8) if mark == "tick" else rng.uniform(7, 11)
    numbers = pick(rng, ("1234567", "1234567", "ABCDEFG"))
    if rng.random() < 0.5:
        _draw_river(rng, page, field)
    if has_legend:
        strip = page.body._replace(bottom=top) if top > page.body.top else page.body._replace(top=field.bottom)
        _draw_legend(page, strip, colours, numbers)
    for track in plan.tracks:
        page.line(track.points + field[:2], colours[track.line], width)
    names, lettering = invent_names(rng, len(plan.stations)), lighter(page.style.ink, rng.uniform(0.05, 0.25))
    nodes, plates = {}, {}
    for name, station in zip(names, plan.stations, strict=True):
        nodes[name] = polyline(station.centre + field[:2])[0]
        _draw_station(page, station, nodes[name], colours[station.line], width, mark, numbers[station.line])
        box = Box(*np.add(station.plate.box, field[:2] * 2).tolist())
        plates[name] = print_name(page, name, station.plate._replace(box=box), lettering)
    edges = []
    for track in plan.tracks:
        via = polyline(cv2.approxPolyDP((track.points + field[:2]).astype(np.float32), 0.5, False))[1:-1]
        edges.append(Edge(a=names[track.a], b=names[track.b], via=via, cost=1))
    start, end = (names[station] for station in plan.journey)
    key = PathKey(
        size=page.size,
        terrain="metro",
        reach=_REACH * pitch,
        start=start,
        end=end,
        start_zone=plates[start],
        end_zone=plates[end],
        nodes=nodes,
        edges=tuple(edges),
    )
    prompt = f"{pick(rng, _REQUESTS).format(start, end)} {pick(rng, _RULES)}".strip()
    landmarks = {
        "field": field,
        "stations": sorted(nodes.values()),
        "names": sorted(plates.values()),
        "colours": colours,
    }
    return Draft(page.picture(), key, prompt, landmarks)


def _jittered(rng: Generator, colour: Colour) -> Colour:
    red, green, blue = np.clip(colour + rng.integers(-_JITTER, _JITTER + 1, 3), 0, 255).tolist()
    return red, green, blue


def _draw_river(rng: Generator, page: Page, field: Box) -> None:
    """Far paler and wider than a track."""
    along = np.linspace(0, 1, 60)
    middle = np.interp(along, (0, 1), rng.uniform(0.25, 0.75, 2)) + 0.08 * np.sin(
        along * rng.uniform(5, 9) + rng.uniform(0, 7)
    )
    half = rng.uniform(0.025, 0.04) * (1 + 0.25 * np.sin(along * 5 + rng.uniform(0, 7)))
    banks = np.vstack([np.column_stack([along, middle - half]), np.column_stack([along, middle + half])[::-1]])
    page.polygon(banks[:, :: pick(rng, (1, 1, -1))] * (field.width, field.height) + field[:2], _WATER)


def _draw_legend(page: Page, strip: Box, colours: list[Colour], numbers: str) -> None:
    for cell, colour, number in zip(cells(strip, 1, len(colours)), colours, numbers, strict=False):
        x, y = cell.centre
        page.line([(x - 36, y), (x - 16, y)], colour, 8)
        page.text(f"Line {number}", Point(x + 16, y), 14, _GREY)


def _draw_station(
    page: Page, station: Station, centre: Point, colour: Colour, width: float, mark: str, number: str
) -> None:
    radius, across = RADII[station.role], station.heading[::-1] * (-1, 1)
    if station.role == "terminus":
        page.disc(centre, radius, colour)
        page.text(number, centre, 16, WHITE)
    elif station.role == "interchange":
        page.disc(centre, radius, _GREY)
        page.disc(centre, radius - 3.5, WHITE)
    elif mark == "tick":
        page.line(centre + np.outer((-radius, radius), across), colour, 3.5)
    elif mark == "bar":
        page.line(centre + np.outer((-width / 2, width / 2), across), WHITE, 3.5)
    else:
        outer = radius if mark == "ring" else width / 2 + 1.2
        page.disc(centre, outer, colour)
        page.disc(centre, outer * 0.58, WHITE)
