"""Which option fills the gap, in a three-by-three matrix that follows rules, or in an analogy?"""

from itertools import permutations

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import moved, multiple_choice, near_misses
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.logic.logic_tiles import (
    CATEGORY,
    Look,
    Tile,
    badges,
    bars,
    dominoes,
    frames,
    groups,
    trios,
)
from babygen_eval.tasks.procedural.suite.logic.matrix_rules import category_table, number_table
from babygen_eval.tasks.procedural.surface import cells, lighter, pick, sample

# By difficulty.
_OPTIONS = ((4,), (4,), (4, 6, 6), (5, 6, 6), (6,))
_ATTRIBUTES = (2, 2, 3, 3, 4)
_CATEGORY_RULES = (
    ("rows", "columns"),
    ("rows", "columns", "latin"),
    ("rows", "columns", *4 * ["latin"]),
    *2 * [("latin",)],
)
_NUMBER_RULES = (("steps",), ("steps", "steps", "sum"), ("steps", "sum"), *2 * [("steps", "sum", "difference")])

_MIXED_RULES = 3  # The level, from 0, at which the numbers of one tile begin to follow different rules.
_ORDERS = list(permutations(range(3)))  # The first leaves all in place.
_MATRIX_SETTINGS = (
    "Every row of the grid follows the same rules.",
    "Work out how each part of the figures behaves across the rows.",
    "The figures in the grid are arranged by rules, and the last one is missing.",
)
_ANALOGY_SETTINGS = (
    "The second pair must change in the same way as the first.",
    "The first arrow shows how shapes and colours change places, and the second does the same.",
    "What happens to the figure in the first box also happens in the second.",
)
_TITLES = ("What is missing?", "Find the rule", "Logic puzzle", "Think it through")


def logic_patterns(rng: Generator, difficulty: int) -> Draft:
    style, level = random_style(rng), difficulty - 1
    count = pick(rng, _OPTIONS[level])
    right = int(rng.integers(count))
    if rng.random() < 0.2:
        look = trios(rng, style)
        options, shown = _analogy(rng, level, count, right)
        size, settings = _size(look, 132), _ANALOGY_SETTINGS
    else:
        look = pick(rng, (badges, groups, frames, dominoes, dominoes, bars))(rng, style, _ATTRIBUTES[level])
        options, shown = _matrix(rng, look, level, count, right)
        size, settings = (
            _size(look, int(rng.integers(92, 104)) + 12 * (look.name in ("badges", "groups"))),
            _MATRIX_SETTINGS,
        )
    tiles = [Panel(style, size) for _ in (*shown, *options)]
    for panel, tile in zip(tiles, (*shown, *options), strict=True):
        look.draw(panel, tile)
    question, boxes = _draw_question(rng, style, tiles[: len(shown)])
    page, key, where, panels = multiple_choice(rng, question, tiles[len(shown) :], [right], _TITLES, boxes[-1])
    prompt = ask_for_rings(
        rng,
        settings,
        (
            "the option that belongs at the question mark",
            "the figure that should replace the question mark",
            "the missing figure among the choices",
        ),
    )
    assert where
    landmarks = {"look": look.name, "cells": [moved(box, where) for box in boxes[:-1]], "options": panels}
    return Draft(page.picture(), key, prompt, {**landmarks, "ink": style.ink})


def _size(look: Look, side: int) -> tuple[int, int]:
    """Of a tile with the area of a square with that side; even, so that its middle is on a whole pixel."""
    return 2 * round(side * look.aspect**0.5 / 2), 2 * round(side / look.aspect**0.5 / 2)


def _matrix(rng: Generator, look: Look, level: int, count: int, right: int) -> tuple[list[Tile], list[Tile]]:
    """The options, and the eight tiles that are shown."""

    def altered(tile: Tile) -> Tile:
        index = int(rng.integers(len(tile)))
        values = look.attributes[index]
        value = pick(rng, values) if values == CATEGORY else tile[index] + pick(rng, (-2, -1, -1, 1, 1, 2))
        return (*tile[:index], value if value in values else tile[index], *tile[index + 1 :])

    while not (options := near_misses(rng, tuple(pick(rng, values) for values in look.attributes), altered, count)):
        pass
    while True:
        tables, rule = [], pick(rng, _NUMBER_RULES[level])
        for values, last in zip(look.attributes, options[right], strict=True):
            if values == CATEGORY:
                tables.append(category_table(rng, pick(rng, _CATEGORY_RULES[level]), last))
            elif (table := number_table(rng, rule, last, values[0], values[-1])) is not None:
                tables.append(table)
            if level >= _MIXED_RULES:
                rule = pick(rng, _NUMBER_RULES[level])
        tiles = [tuple(tile) for tile in np.reshape(tables, (-1, 9)).T.tolist()]
        if len(tables) == len(look.attributes) and tiles[-1] not in tiles[:-1]:  # Else copying a neighbour might do.
            return options, tiles[:-1]


def _analogy(rng: Generator, level: int, count: int, right: int) -> tuple[list[Tile], list[Tile]]:
    """The options, and the three tiles that are shown. Outlines and colours change places; at first, together."""

    def reordered(tile: Tile, shapes: tuple[int, ...], colours: tuple[int, ...]) -> Tile:
        return (*(tile[index] for index in shapes), *(tile[3 + index] for index in colours))

    def altered(tile: Tile) -> Tile:
        swap, still = pick(rng, ((1, 0, 2), (0, 2, 1), (2, 1, 0))), _ORDERS[0]
        return reordered(tile, *pick(rng, ((swap, swap), (swap, still), (still, swap))[: 3 if level else 1]))

    first: Tile = (3, 4, 5, 3, 4, 5)  # The example has the other three outlines and colours.
    while not (options := near_misses(rng, first, altered, count)):
        pass
    shapes = pick(rng, _ORDERS[3:5] if level == 4 else _ORDERS[1:])  # The fourth and fifth move all three.
    others = [order for order in _ORDERS[1:] if order != shapes]
    colours = pick(rng, ([shapes], [shapes, _ORDERS[0]], [shapes, _ORDERS[0], *others], others, others)[level])
    result = (*sample(rng, range(3)), *sample(rng, range(3)))
    return options, [reordered(result, shapes, colours), result, reordered(options[right], shapes, colours)]


def _draw_question(rng: Generator, style: Style, tiles: list[Panel]) -> tuple[Panel, list[Box]]:
    """With the box of each tile, and last of the gap."""
    (width, height), is_matrix = tiles[0].size, len(tiles) > 3
    gap, ruling = 2 * int(rng.integers(7, 11)), pick(rng, ("outline", "grid", "card"))
    rows, columns = (3, 3) if is_matrix else pick(rng, ((2, 2), (1, 4)))
    pitch = width + (gap + 24 * (width < 80) if is_matrix else 64), height + gap
    panel = Panel(style, (columns * pitch[0] + 8, rows * pitch[1] + 8))
    board = panel.box.grown(-4)
    places = cells(board, rows, columns)
    if not is_matrix:
        for pair in cells(board, rows, 2 // rows):
            panel.card(pair.grown(-3), None, lighter(style.ink, 0.3), 1.5, 10)
            x, y = pair.centre
            panel.arrow(Point(x - 20, y), Point(x + 20, y))
    elif ruling == "grid":
        for place in places:
            panel.card(place, None, lighter(style.ink, 0.4), 1.5, 0.1)
    else:  # Something must part the matrix from the options.
        panel.card(board.grown(2), lighter(style.accent, 0.88) if ruling == "card" else None, style.accent, 2, 10)
    boxes = [panel.paste(tile, place.centre) for tile, place in zip(tiles, places, strict=False)]
    panel.text("?", places[-1].centre, 64, pick(rng, (style.ink, style.accent)))
    return panel, [*boxes, Box(*places[-1].centre, *places[-1].centre).grown(width / 2, height / 2)]
