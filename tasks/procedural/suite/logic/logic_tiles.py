"""The figures of a logic puzzle. A tile is a tuple of attributes, and a look is a way to print them."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.kit.cutouts import centred, cutout, placed, print_shape, under_ink
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style
from babygen_eval.tasks.procedural.surface import WHITE, cells, lighter, pick, sample

Tile = tuple[int, ...]

CATEGORY = range(3)  # An attribute with these values has no order; any other is a number.
_HOLDERS = ("circle", "square", "cross", "triangle", "diamond", "star")
_EMBLEMS = ("circle", "square", "triangle", "star", "cross", "heart", "crescent", "arrow")
_PIPS = ((), (4,), (0, 8), (0, 4, 8), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))  # Cells of a 3 x 3 grid.
_SIZES = (0.62, 0.8, 1)


class Look(NamedTuple):
    name: str
    attributes: tuple[range, ...]
    draw: Callable[[Panel, Tile], None]
    aspect: float = 1  # Width over height.


def badges(rng: Generator, style: Style, count: int) -> Look:
    """A coloured shape with an emblem on it. `count` of its outline, colour, emblem and size vary."""
    holders, emblems = sample(rng, ("circle", "square", "pentagon", "triangle", "cross"), 3), sample(rng, _EMBLEMS, 3)
    varying = sample(rng, range(4), count)

    def draw(panel: Panel, tile: Tile) -> None:
        values = dict(zip(varying, tile, strict=True))
        holder, colour, emblem, size = (values.get(index, 2) for index in range(4))
        radius = (panel.box.width / 2 - 3) * _SIZES[size]
        paint = under_ink(style.paints[colour])
        print_shape(panel, placed(cutout(holders[holder]), radius, panel.box.centre), paint, style.ink, style.edge)
        print_shape(panel, placed(cutout(emblems[emblem]), 0.38 * radius, panel.box.centre), style.ink)

    return Look("badges", (CATEGORY,) * count, draw)


def groups(rng: Generator, style: Style, count: int) -> Look:
    """A few copies of a shape on a card. Their number varies, and `count` - 1 of shape, colour and the card's tint."""
    shapes, varying = sample(rng, _EMBLEMS, 3), [*sample(rng, range(2)), 2][: count - 1]
    tints = (WHITE, lighter(style.ink, 0.82), lighter(style.ink, 0.55))

    def draw(panel: Panel, tile: Tile) -> None:
        values = dict(zip(varying, tile[1:], strict=True))
        shape, colour, tint = (values.get(index, 0) for index in range(3))
        panel.card(panel.box.grown(-2), tints[tint], style.ink, 1.5, 8)
        spots = cells(panel.box.grown(-7), 3, 3)
        for spot in (spots[index] for index in _PIPS[tile[0]]):
            copy = centred(placed(cutout(shapes[shape]), 0.42 * spot.width), spot.centre)
            print_shape(panel, copy, style.paints[colour], style.ink, 1)

    return Look("groups", (range(1, 7), *(CATEGORY,) * (count - 1)), draw)


def frames(rng: Generator, style: Style, count: int) -> Look:
    """`count` frames, one inside another, in three colours."""
    shape = cutout(pick(rng, ("square", "square", "circle", "hexagon")))
    paints = [*map(under_ink, style.paints[:2]), pick(rng, (WHITE, under_ink(style.paints[2])))]

    def draw(panel: Panel, tile: Tile) -> None:
        scale = (panel.box.height / 2 - 3) / max(shape.bounds)
        for depth, colour in enumerate(tile):
            frame = placed(shape, scale * (1 - depth / (count + 0.2)), panel.box.centre)
            print_shape(panel, frame, paints[colour], style.ink, style.edge)

    return Look("frames", (CATEGORY,) * count, draw)


def dominoes(rng: Generator, style: Style, count: int) -> Look:
    """Pips on two halves; and if `count` is more than three, a colour too."""
    is_upright, tint = rng.random() < 0.6, rng.uniform(0.3, 0.55)

    def draw(panel: Panel, tile: Tile) -> None:
        stone = panel.box.grown(-2)
        panel.card(stone, lighter(style.paints[sum(tile[2:])], tint), style.ink, 2, 6)
        halves = cells(stone, *((2, 1) if is_upright else (1, 2)))
        panel.line([halves[1][:2], halves[0][2:]], style.ink, 2)
        for half, pips in zip(halves, tile, strict=False):
            spots = cells(half.grown(-5), 3, 3)
            for index in _PIPS[pips]:
                panel.disc(spots[index].centre, 0.095 * half.width, style.ink)

    return Look("dominoes", (range(7), range(7), *(CATEGORY,) * (count > 3)), draw, 0.52 if is_upright else 1.92)


def bars(rng: Generator, style: Style, count: int) -> Look:
    """Two or three towers of blocks."""
    towers, ground = min(count, 3), pick(rng, (WHITE, lighter(style.paints[3], 0.7)))
    paints = [under_ink(paint) for paint in pick(rng, (style.paints[:3], 3 * style.paints[:1]))]

    def draw(panel: Panel, tile: Tile) -> None:
        board = panel.box.grown(-2)
        panel.card(board, ground, style.ink, 1.5, 0.1)
        for column, height, paint in zip(cells(board, 1, towers), tile, paints, strict=False):
            for block in cells(column, 5, 1)[5 - height :]:
                panel.card(block, paint, style.ink, 1.5, 0.1)

    return Look("bars", (range(6),) * towers, draw)


def trios(rng: Generator, style: Style) -> Look:
    """A large shape, a small one on it, and a third below or above. A tile is their outlines, then their colours."""
    names, way = sample(rng, _HOLDERS), pick(rng, (1, -1))

    def draw(panel: Panel, tile: Tile) -> None:
        (x, y), height = panel.box.centre, panel.box.height
        places = ((0.31, -0.175), (0.112, -0.175), (0.155, 0.33))  # Radius, and distance below the middle.
        for (radius, below), shape, colour in zip(places, tile[:3], tile[3:], strict=True):
            figure = placed(cutout(names[shape]), radius * height, (x, y + way * below * height))
            print_shape(panel, figure, under_ink(style.paints[colour]), style.ink, 1.5)

    return Look("trios", (range(6),) * 6, draw, 0.7)
