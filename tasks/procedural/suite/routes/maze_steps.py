"""Grids of lookalike letters or small pictures, in which one kind makes a path."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.path import Edge
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.page import Page, Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, random_style
from babygen_eval.tasks.procedural.suite.routes.mascots import ANIMALS, THINGS, draw_mascot
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, pick, sample, square

_Cell = tuple[int, int]  # Column and row.

_GRIDS = ((7, 8), (9, 11), (11, 14), (13, 16), (15, 18))
_ROUTE = (1.5, 2.6)  # Times the way round the grid's edge.
_ALLOWED = 0.47  # The share of the cells that show the asked kind, if that closes no loop.
_CAPITALS = ("BPRDE", "EFLTH", "OCGQD", "MNWHV", "VYXKW", "38069", "KXRHN")
_BOTH_CASES = ("bdpqBDPR", "mnuwhMNUWH", "aegqdAEGQD", "fthkFTHKE")
_TITLES = ("Step by step", "Find the path", "Stepping stones", "Follow the trail")
_REQUESTS = (
    "Draw a red line along the shortest path from the shaded {place} at the top to the one at the bottom, "
    "stepping only on {kind}.",
    "Find the route between the two shaded {place}s with arrows that uses nothing but {kind}, and trace it in red.",
    "Start on the shaded {place} by the upper arrow and finish on the shaded {place} by the lower one. "
    "With a red pen, draw the path that passes through {kind} alone.",
    "Only {kind} may be stepped on. Show in red the shortest route from one shaded {place} to the other.",
)
_RULES = (
    "Move up, down, left or right, never diagonally.",
    "Diagonal steps are not allowed.",
    "Each step goes to the next {place} in the same row or column.",
)


class _Signs(NamedTuple):
    allowed: list[str]  # Letters, or the names of mascots.
    forbidden: list[str]
    words: str
    colours: dict[str, Colour]  # Of the mascots.


def maze_of_steps(rng: Generator, difficulty: int) -> Draft:
    style = random_style(rng)
    signs = _letters(rng) if rng.random() < 0.6 else _pictures(rng, style)
    columns, rows = (count + int(rng.integers(-1, 2)) * (difficulty > 1) for count in _GRIDS[difficulty - 1])
    pitch = min(int(rng.integers(700, 790)) // rows, 76) // 2 * 2
    page = Page(rng, style, (columns * pitch, rows * pitch), _TITLES)
    # The figures at the ends take two opposite corners.
    corners = [(0, 0), (columns - 2, rows - 2)]
    taken = [(x + right, y + down) for x, y in corners for right, down in product((0, 1), repeat=2)]
    cells = [cell for cell in product(range(columns), range(rows)) if cell not in taken]
    start = pick(rng, ((2, 0), (2, 1), (0, 2), (1, 2)))
    end = pick(rng, [(columns - 1 - x, rows - 1 - y) for x, y in ((2, 0), (2, 1), (0, 2), (1, 2))])
    allowed = _with_false_trails(rng, cells, _route(rng, cells, start, end))
    is_mirrored = rng.random() < 0.35

    def centre(x: float, y: float) -> Point:
        across = columns - 0.5 - x if is_mirrored else x + 0.5
        return Point(page.body.left + across * pitch, page.body.top + (y + 0.5) * pitch)

    place = pick(rng, ("circle", "circle", "square", "space") if signs.colours else ("circle", "circle", "square"))
    tiles = {sign: _tile(style, signs, sign, place, pitch, WHITE) for sign in signs.allowed + signs.forbidden}
    for cell in cells:
        sign = pick(rng, signs.allowed if cell in allowed else signs.forbidden)
        shade = lighter(style.accent, 0.68)
        page.paste(
            _tile(style, signs, sign, place, pitch, shade) if cell in (start, end) else tiles[sign], centre(*cell)
        )
    figures = (signs.allowed[0], pick(rng, [name for name in THINGS if name not in tiles]))
    zones = [
        _draw_end(page, figure, signs, centre(x + 0.5, y + 0.5), centre(*cell), pitch, is_start=cell == start)
        for figure, (x, y), cell in zip(figures, corners, (start, end), strict=True)
    ]
    key = PathKey(
        size=page.size,
        terrain="cells",
        reach=pitch / 2,
        start=_name(start),
        end=_name(end),
        start_zone=zones[0],
        end_zone=zones[1],
        nodes={_name(cell): centre(*cell) for cell in sorted(allowed)},
        edges=tuple(
            Edge(a=_name(a), b=_name(b), cost=1) for a in sorted(allowed) for b in _beside(a)[:2] if b in allowed
        ),
    )
    # "Circle" and "square" would read as a request for a ring, or as a kind of picture.
    noun = pick(rng, ("cell", "spot", "field"))
    prompt = f"{pick(rng, _REQUESTS)} {pick(rng, _RULES)}".format(place=noun, kind=signs.words)
    return Draft(page.picture(), key, prompt, {"cells": [centre(*cell) for cell in cells], "pitch": pitch})


def _letters(rng: Generator) -> _Signs:
    if rng.random() < 0.55:
        sign, *others = sample(rng, pick(rng, _CAPITALS))
        return _Signs([sign], others, f"the {'digit' if sign.isdigit() else 'letter'} {sign}", {})
    group = pick(rng, _BOTH_CASES)
    letter = pick(rng, [each for each in group if each.isupper() and each.lower() in group])
    others = [each for each in group if each.upper() != letter]
    return _Signs([letter, letter.lower()], others, f"the letter {letter} (capital or small)", {})


def _pictures(rng: Generator, style: Style) -> _Signs:
    """Two others share the colour of the asked picture, so that colour alone does not show the path."""
    names = sample(rng, list(pick(rng, (ANIMALS, ANIMALS, THINGS))), 6)
    paints = [WHITE] * 4 if rng.random() < 0.25 else [lighter(paint, 0.4) for paint in style.paints]
    colours = dict(zip(names, [paints[0], paints[0], *paints[:4]], strict=True))
    return _Signs(names[:1], names[1:], f"the picture of the {names[0]}", colours)


def _route(rng: Generator, cells: list[_Cell], start: _Cell, end: _Cell) -> list[_Cell]:
    """A winding walk that never runs beside itself."""
    direct = abs(end[0] - start[0]) + abs(end[1] - start[1]) + 2
    while True:
        route, free = [start], set(cells) - {start}
        while route and end not in _beside(route[-1]):
            steps = [cell for cell in _beside(route[-1]) if cell in free and len(set(_beside(cell)) & set(route)) == 1]
            if not steps:
                route.pop()
                continue
            route.append(pick(rng, steps))
            free.remove(route[-1])
        if _ROUTE[0] < len(route) / direct < _ROUTE[1]:
            return [*route, end]


def _with_false_trails(rng: Generator, cells: list[_Cell], route: list[_Cell]) -> set[_Cell]:
    """The route, with dead ends and islands that open no second way."""
    groups = dict.fromkeys(route, route[0])
    for cell in sample(rng, cells):
        touched = [groups[other] for other in _beside(cell) if other in groups]
        if cell not in groups and len(set(touched)) == len(touched) and len(groups) < _ALLOWED * len(cells):
            groups = {other: cell if group in touched else group for other, group in groups.items()} | {cell: cell}
    return set(groups)


def _beside(cell: _Cell) -> list[_Cell]:
    x, y = cell
    return [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]


def _name(cell: _Cell) -> str:
    return f"r{cell[1] + 1}c{cell[0] + 1}"


def _tile(style: Style, signs: _Signs, sign: str, place: str, pitch: int, ground: Colour) -> Panel:
    tile, is_end = Panel(style, (pitch, pitch)), ground != WHITE
    edge, width = (style.accent, 2) if is_end else (lighter(style.ink, 0.4), 1)
    if place == "square":
        tile.card(tile.box.grown(-1.5), ground, edge, width, pitch / 10)
    elif place == "circle" or is_end:
        tile.card(tile.box.grown(-1), ground, edge, width, pitch / 2 - 1)
    if signs.colours:
        draw_mascot(tile, sign, tile.box.centre, pitch * (0.68 if place == "circle" else 0.76), signs.colours[sign])
    else:
        tile.text(sign, tile.box.centre, pitch * 0.54)
    return tile


def _draw_end(page: Page, figure: str, signs: _Signs, corner: Point, cell: Point, pitch: int, is_start: bool) -> Box:
    """A large figure in the middle of a free corner, and an arrow between it and the `cell` beside that corner."""
    offset = np.subtract(cell, corner)
    toward = np.trunc(offset / pitch)
    near, far = (Point(*(cell - toward * pitch * share)) for share in (0.53, 0.98))
    page.arrow(*((far, near) if is_start else (near, far)), width=pitch / 11)
    spot = Point(*(corner - toward * pitch * 0.27))
    if len(figure) == 1:
        page.text(figure, spot, 1.3 * pitch, page.style.accent)
    else:
        draw_mascot(page, figure, spot, 1.36 * pitch, signs.colours.get(figure, page.style.paints[5]))
    return square(corner, 2 * pitch)
