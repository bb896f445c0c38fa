"""Sets of coloured blocks that differ a little, built into figures or spread out on a tray."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import shapely
from numpy.random import Generator
from shapely import Geometry, Polygon

from babygen_eval.tasks.procedural.suite.kit.choices import near_misses
from babygen_eval.tasks.procedural.suite.kit.cutouts import centred, placed
from babygen_eval.tasks.procedural.surface import pick, sample

Piece = tuple[str, int]  # A block, and the number of its colour.
PieceSet = tuple[Piece, ...]
_Arrange = Callable[[Generator, PieceSet, tuple[float, float]], list[Geometry] | None]

# All run round the same way. None has a mirror image that differs from it.
_BLOCKS = {
    "square": Polygon([(0, 0), (1, 0), (1, 1), (0, 1)]),
    "bar": Polygon([(0, 0), (1.9, 0), (1.9, 0.7), (0, 0.7)]),
    "small triangle": Polygon([(0, 0), (1.4, 0), (0.7, 0.7)]),
    "large triangle": Polygon([(0, 0), (2.1, 0), (1.05, 1.05)]),
    "trapezium": Polygon([(0, 0), (2.2, 0), (1.5, 0.7), (0.7, 0.7)]),
    "diamond": Polygon([(0, 0), (1, 0), (1 + 0.5**0.5, 0.5**0.5), (0.5**0.5, 0.5**0.5)]),
}
_SPACE = 0.28  # Between blocks on a tray.
_LARGEST_UNIT = 48.0  # Pixels.
_TRIES = 8


class Layout(NamedTuple):
    built: list[Geometry]
    spread: list[Geometry]


def piece_sets(rng: Generator, count: int, pieces: int, colours: int) -> list[PieceSet]:
    """All have the same colours, so that only shapes tell them apart."""

    def altered(old: PieceSet) -> PieceSet:
        (block, colour), (second, other), *rest = sample(rng, old)
        if rng.random() < 0.3:
            return tuple(sorted([(block, other), (second, colour), *rest]))
        return tuple(sorted([(pick(rng, list(_BLOCKS)), colour), (second, other), *rest]))

    while True:
        blocks = sample(rng, 2 * list(_BLOCKS), pieces)
        first = tuple(sorted((block, number % colours) for number, block in enumerate(blocks)))
        if sets := near_misses(rng, first, altered, count):
            return sets


def arranged(rng: Generator, sets: list[PieceSet], room: tuple[float, float]) -> tuple[float, list[Layout]]:
    """The largest unit, in pixels, at which every set is found to fit in the room, and their layouts."""
    unit = _LARGEST_UNIT
    while True:
        size = room[0] / unit, room[1] / unit
        if (trays := _each(rng, _spread, sets, size)) and (figures := _each(rng, _built, sets, size)):
            return unit, list(map(Layout, figures, trays))
        unit *= 0.93


def _each(
    rng: Generator, arrange: _Arrange, sets: list[PieceSet], size: tuple[float, float]
) -> list[list[Geometry]] | None:
    found = []
    for pieces in sets:
        if not (blocks := next(filter(None, (arrange(rng, pieces, size) for _ in range(_TRIES))), None)):
            return None
        found.append(blocks)
    return found


def _built(rng: Generator, pieces: PieceSet, size: tuple[float, float]) -> list[Geometry] | None:
    """The blocks, in their order, laid side to side within `size` round the origin; None if that fails."""
    order = sorted(range(len(pieces)), key=lambda index: -round(_BLOCKS[pieces[index][0]].area, 2))
    laid = [placed(_BLOCKS[pieces[order[0]][0]], degrees=pick(rng, (0, 180)))]
    for index in order[1:]:
        block = _BLOCKS[pieces[index][0]]
        for _ in range(60):
            new = _set_against(rng, block, pick(rng, laid))
            left, top, right, bottom = shapely.total_bounds([*laid, new])
            fits = right - left < size[0] and bottom - top < size[1]
            if fits and shapely.area(shapely.intersection(new, laid, grid_size=2**-16)).max() < 1e-3:
                laid.append(new)
                break
        else:
            return None
    figure = shapely.get_parts(centred(shapely.GeometryCollection(laid), (0, 0)))
    return [figure[order.index(index)] for index in range(len(pieces))]


def _set_against(rng: Generator, block: Geometry, other: Geometry) -> Geometry:
    """A side of the block along a side of the other, flush at one end or in the middle."""
    (a, b), (c, d) = (
        pick(rng, list(pairwise(complex(*corner) for corner in each.exterior.coords))) for each in (block, other)
    )
    turn, share = (c - d) / abs(c - d) / ((b - a) / abs(b - a)), pick(rng, (0, 0.5, 0.5, 1))
    at = d + (c - d) * share - (a + (b - a) * share) * turn
    return placed(block, at=(at.real, at.imag), degrees=math.degrees(math.atan2(turn.imag, turn.real)))


def _spread(rng: Generator, pieces: PieceSet, size: tuple[float, float]) -> list[Geometry] | None:
    """The blocks, in their order, in rows within `size` round the origin; None if that fails."""
    blocks = [placed(_BLOCKS[name], degrees=pick(rng, (0, 180))) for name, _ in pieces]
    extents = shapely.bounds(blocks)
    widths, heights = (extents[:, 2:] - extents[:, :2]).T + _SPACE
    rows: list[list[int]] = [[]]
    for index in sample(rng, range(len(blocks))):
        if widths[[*rows[-1], index]].sum() > size[0]:
            rows.append([])
        rows[-1].append(index)
    spare, top = size[1] - sum(heights[row].max() for row in rows), -size[1] / 2
    if spare < 0:
        return None
    for row in rows:
        left, height, gap = -size[0] / 2, heights[row].max() + spare / len(rows), size[0] - widths[row].sum()
        for index in row:
            width = widths[index] + gap / len(row)
            blocks[index] = centred(blocks[index], (left + width / 2, top + height / 2))
            left += width
        top += height
    return blocks
