"""Mazes on a grid: between walls, or along one letter."""

from collections.abc import Iterable
from itertools import product

from numpy.random import Generator

from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.path import Edge
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.surface import INK, WHITE, lighter, pick, sample
from babygen_eval.tasks.procedural.worksheets.figures import ICONS, draw_figure
from babygen_eval.tasks.procedural.worksheets.sheet import Sheet, paints

_Cell = tuple[int, int]  # Row and column.
_LEFT, _TOP, _SIDE = 72, 192, 576  # The square that the grid fills.
_LOOKALIKES = ("EFLT", "BPRD", "OCGQ", "MNWH", "VYXK")
_BRANCHING = 0.15  # How often digging goes on from an old cell; without it a maze has hardly any forks.


def walled_maze(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Find the way home")
    count = (5, 7, 9, 12, 16)[difficulty - 1]
    start, end, passages = _dig(rng, count, thick_walls=False)
    step = _SIDE / count
    doors = {frozenset(pair) for pair in (*passages, (start, (-1, start[1])), (end, (count, end[1])))}
    for row, column in product(range(count + 1), repeat=2):
        x, y = _LEFT + column * step, _TOP + row * step
        if column < count and frozenset({(row - 1, column), (row, column)}) not in doors:
            sheet.line([(x, y), (x + step, y)], INK, 4)
        if row < count and frozenset({(row, column - 1), (row, column)}) not in doors:
            sheet.line([(x, y), (x, y + step)], INK, 4)
    nodes = _nodes(product(range(count), range(count)), step)
    nodes |= {"start": Point(nodes[_name(start)].x, _TOP), "end": Point(nodes[_name(end)].x, _TOP + _SIDE)}
    edges = (*_edges(passages), Edge(a="start", b=_name(start), cost=0.5), Edge(a=_name(end), b="end", cost=0.5))
    start_zone, end_zone = _draw_ends(sheet, rng, nodes["start"].x, nodes["end"].x)
    key = PathKey(
        size=sheet.size,
        terrain="maze",
        reach=step / 2,
        start="start",
        end="end",
        start_zone=start_zone,
        end_zone=end_zone,
        nodes=nodes,
        edges=edges,
    )
    return Draft(sheet.picture(), key, "Draw a red line along the path from the car to the house. Do not cross a wall.")


def letter_maze(rng: Generator, difficulty: int) -> Draft:
    letter, *others = sample(rng, pick(rng, _LOOKALIKES))
    if difficulty < 3:
        others = sample(rng, [each for group in _LOOKALIKES if letter not in group for each in group], 4)
    sheet = Sheet(rng, f"Follow the letter {letter}")
    count = (6, 7, 9, 11, 13)[difficulty - 1]
    start, end, passages = _dig(rng, count, thick_walls=True)
    route = _route(passages, start, end)
    allowed = set(route)
    for a, b in passages:  # In digging order, so that dead ends stay attached.
        if a in allowed and rng.random() < 0.4 + 0.08 * difficulty:
            allowed.add(b)
    step = _SIDE / count
    for cell in product(range(count), range(count)):
        centre = _centre(cell, step)
        sheet.disc(centre, step * 0.46, lighter(sheet.theme, 0.75) if cell in (start, end) else WHITE, sheet.theme)
        sheet.text(letter if cell in allowed else pick(rng, others), centre, step * 0.48)
    start_zone, end_zone = _draw_ends(sheet, rng, _centre(start, step).x, _centre(end, step).x)
    key = PathKey(
        size=sheet.size,
        terrain="cells",
        reach=step / 2,
        start=_name(start),
        end=_name(end),
        start_zone=start_zone,
        end_zone=end_zone,
        nodes=_nodes(sorted(allowed), step),
        edges=_edges(pair for pair in passages if pair[1] in allowed),
    )
    prompt = (
        f"Draw a red line along the path of letters {letter} from the car to the house. "
        "Step up, down, left or right, never diagonally."
    )
    return Draft(sheet.picture(), key, prompt)


def _dig(rng: Generator, count: int, thick_walls: bool) -> tuple[_Cell, _Cell, list[tuple[_Cell, _Cell]]]:
    """A tree of passages with a winding route from the top row to the bottom one.

    With `thick_walls`, cells that the tree does not join never touch, not even at a corner, so no rule about
    diagonal steps changes which way is right.
    """
    while True:
        start = (0, int(rng.integers(count)))
        passages: list[tuple[_Cell, _Cell]] = []
        dug, active = {start}, [start]
        while active:
            here = pick(rng, active) if rng.random() < _BRANCHING else active[-1]
            free = [
                cell
                for cell in _beside(here)
                if min(cell) >= 0 and max(cell) < count and cell not in dug
                if not (thick_walls and _ahead(here, cell) & dug)
            ]
            if not free:
                active.remove(here)
                continue
            cell = pick(rng, free)
            passages.append((here, cell))
            dug.add(cell)
            active.append(cell)
        end = (count - 1, int(rng.integers(count)))
        if end in dug and 2 * count <= len(_route(passages, start, end)) <= 0.6 * count**2:
            return start, end, passages


def _beside(cell: _Cell) -> list[_Cell]:
    row, column = cell
    return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]


def _ahead(here: _Cell, cell: _Cell) -> set[_Cell]:
    """The five cells round `cell` that do not touch `here` along a side."""
    around = {(cell[0] + down, cell[1] + across) for down, across in product((-1, 0, 1), repeat=2)}
    return around - {here, *_beside(here)}


def _route(passages: list[tuple[_Cell, _Cell]], start: _Cell, end: _Cell) -> list[_Cell]:
    parents = {b: a for a, b in passages}
    route = [end]
    while route[-1] != start:
        route.append(parents[route[-1]])
    return route[::-1]


def _name(cell: _Cell) -> str:
    return f"r{cell[0] + 1}c{cell[1] + 1}"


def _centre(cell: _Cell, step: float) -> Point:
    return Point(_LEFT + (cell[1] + 0.5) * step, _TOP + (cell[0] + 0.5) * step)


def _nodes(cells: Iterable[_Cell], step: float) -> dict[str, Point]:
    return {_name(cell): _centre(cell, step) for cell in cells}


def _edges(passages: Iterable[tuple[_Cell, _Cell]]) -> tuple[Edge, ...]:
    return tuple(Edge(a=_name(a), b=_name(b), cost=1) for a, b in passages)


def _draw_ends(sheet: Sheet, rng: Generator, start_x: float, end_x: float) -> tuple[Box, Box]:
    first, second = paints(rng, 2)
    bottom = _TOP + _SIDE
    car = draw_figure(sheet, ICONS["car"], Point(start_x, _TOP - 60), 72, first)
    sheet.arrow(Point(start_x, _TOP - 29), Point(start_x, _TOP - 4))
    sheet.arrow(Point(end_x, bottom + 5), Point(end_x, bottom + 30))
    house = draw_figure(sheet, ICONS["house"], Point(end_x, bottom + 66), 64, second)
    return car._replace(bottom=_TOP), house._replace(top=bottom)
