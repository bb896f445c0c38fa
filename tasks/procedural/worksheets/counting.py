"""Puzzles that are answered by writing a count or a comparison."""

from itertools import product

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import TextKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.text import Blank
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.surface import INK, Colour, cells, lighter, pick, sample, square
from babygen_eval.tasks.procedural.worksheets.figures import ICONS, draw_figure
from babygen_eval.tasks.procedural.worksheets.sheet import LANDSCAPE, SQUARE, Sheet, paints

_BLANK = 72


def count_objects(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "How many of each?", SQUARE)
    kinds, most, rows, columns = ((2, 5, 3, 4), (3, 6, 4, 5), (3, 9, 5, 7), (4, 12, 6, 9), (4, 16, 7, 11))[
        difficulty - 1
    ]
    icons = list(zip(sample(rng, list(ICONS), kinds), paints(rng, kinds), strict=True))
    counts = rng.integers(max(1, most // 3), most + 1, kinds).tolist()
    field = sheet.body._replace(bottom=sheet.body.bottom - 130)
    things = [icon for icon, count in zip(icons, counts, strict=True) for _ in range(count)]
    _scatter(sheet, rng, field, rows, columns, things)
    blanks = []
    places = cells(sheet.body._replace(top=field.bottom + 20), 1, kinds)
    for (icon, colour), count, cell in zip(icons, counts, places, strict=True):
        x, y = cell.centre
        sheet.card(Box(x - 80, y - 46, x + 82, y + 46), lighter(sheet.theme, 0.85), None)
        draw_figure(sheet, ICONS[icon], Point(x - 42, y), 58, colour)
        blanks.append(_draw_blank(sheet, icon, Point(x + 36, y), str(count)))
    key = TextKey(size=sheet.size, alphabet="digits", blanks=tuple(blanks))
    return Draft(sheet.picture(), key, "Count each kind of picture in the big frame. Write the number in its box.")


def compare_counts(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "More, fewer or the same?")
    lines, rows, columns, gap = ((2, 2, 3, 3), (3, 2, 4, 3), (3, 3, 4, 2), (4, 3, 5, 2), (4, 3, 6, 1))[difficulty - 1]
    icons = zip(sample(rng, list(ICONS), lines), paints(rng, lines), strict=True)
    blanks = []
    for number, (icon, cell) in enumerate(zip(icons, cells(sheet.body, lines, 1), strict=True), 1):
        sign = pick(rng, "<>=")
        more = int(rng.integers(max(gap + 1, rows * columns // 2), rows * columns))
        fewer = more - int(rng.integers(1, gap + 1))
        left, right = {"<": (fewer, more), ">": (more, fewer), "=": (more, more)}[sign]
        row, middle = cell.grown(-8), cell.centre.x
        _scatter(sheet, rng, row._replace(right=middle - 56), rows, columns, [icon] * left)
        _scatter(sheet, rng, row._replace(left=middle + 56), rows, columns, [icon] * right)
        blanks.append(_draw_blank(sheet, f"row {number}", cell.centre, sign))
    key = TextKey(size=sheet.size, alphabet="signs", blanks=tuple(blanks))
    return Draft(sheet.picture(), key, "Compare the number of pictures on the two sides. Write <, > or = in each box.")


def count_cubes(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "How many cubes?", LANDSCAPE)
    depth, width, tallest = ((2, 2, 2), (2, 3, 2), (3, 3, 3), (3, 4, 3), (4, 4, 4))[difficulty - 1]
    # Stacks never rise toward the viewer, so the top of each one shows and none can hide.
    heights = rng.integers(0, tallest + 1, (depth, width))
    heights[0, 0], heights[-1, -1] = tallest, 1
    heights = np.sort(np.sort(heights, axis=0), axis=1)[::-1, ::-1]
    edge = min(440 / (tallest + (depth + width) / 2), 100)
    axes = np.array([(-0.87, 0.5), (0.87, 0.5), (0, -1)]) * edge
    origin = np.array([340, sheet.body.centre.y]) - np.array([depth, width, tallest]) @ axes / 2
    (colour,) = paints(rng, 1)
    faces = (
        (np.array([(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]), lighter(colour, 0.65)),
        (np.array([(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)]), lighter(colour, 0.3)),
        (np.array([(0, 1, 0), (1, 1, 0), (1, 1, 1), (0, 1, 1)]), colour),
    )
    for cube in product(range(depth), range(width), range(tallest)):
        if cube[2] < heights[cube[:2]]:
            for corners, shade in faces:
                sheet.polygon(origin + (corners + cube) @ axes, shade, INK)
    blank = _draw_blank(sheet, "cubes", Point(750, sheet.body.centre.y - 20), str(heights.sum()))
    sheet.text("cubes", Point(750, blank.box.bottom + 34), 26)
    key = TextKey(size=sheet.size, alphabet="digits", blanks=(blank,))
    return Draft(sheet.picture(), key, "The cubes are stacked and none floats. Write in the box how many there are.")


def _scatter(sheet: Sheet, rng: Generator, box: Box, rows: int, columns: int, things: list[tuple[str, Colour]]) -> None:
    """Frame `box` and strew it with icons that never overlap."""
    sheet.card(box, lighter(sheet.theme, 0.93), lighter(sheet.theme, 0.4))
    for (icon, colour), cell in zip(things, sample(rng, cells(box.grown(-8), rows, columns)), strict=False):
        side = 0.74 * min(cell.width, cell.height)
        dx, dy = rng.uniform(-0.22, 0.22, 2) * (cell.width - side, cell.height - side)
        draw_figure(sheet, ICONS[icon], Point(cell.centre.x + dx, cell.centre.y + dy), side, colour)


def _draw_blank(sheet: Sheet, name: str, centre: Point, answer: str) -> Blank:
    box = square(centre, _BLANK)
    sheet.card(box, radius=8)
    return Blank(name=name, box=box, answer=answer)
