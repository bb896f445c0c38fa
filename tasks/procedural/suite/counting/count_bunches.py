"""Counting characters that overlap: one crowd, the terms of a sum, or two bunches to compare."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import TextKey
from babygen_eval.tasks.keys.geometry import Point, enclosing
from babygen_eval.tasks.keys.text import Blank
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.cartoons.cartoon import ANIMALS, make_cartoon
from babygen_eval.tasks.procedural.suite.cartoons.plump import FRUIT, PLUMP, alive
from babygen_eval.tasks.procedural.suite.cartoons.shapes import Sketch
from babygen_eval.tasks.procedural.suite.counting.heaps import bunch
from babygen_eval.tasks.procedural.suite.kit.page import Page, Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, random_style
from babygen_eval.tasks.procedural.surface import WHITE, cells, pick, sample, square

_BLANK, _SIGN, _GAP = 58, 44, 28  # Pixels.
_TILT = 22  # Degrees.
_LEAST_EYE, _LEAST_WIDTH = 14, 500  # Pixels across an eye, and across a page.
_CROWDS = ((3, 6), (5, 9), (8, 14), (12, 18), (16, 23))  # The fewest and most, by difficulty.
_TERMS = ((1, 4), (2, 6), (3, 9), (5, 11), (7, 13))
_CROWD_PROMPTS = (
    "How many characters are in this crowd? Write the number in the blank in {}.",
    "Count all the figures in the heap, even the partly hidden ones, and write the total in {} in the blank.",
    "Some of these friends stand behind others. How many are there altogether? Write it in the blank in {}.",
)
_SUM_PROMPTS = (
    "Count the faces in each bunch. In {}, write the number below it, and the result in the last blank.",
    "Write in {} how many characters each group has in the blank under it, and complete the calculation.",
    "How many faces does each cluster have? Fill in the blank beneath it, then work out the last blank. Write in {}.",
)
_COMPARING_PROMPTS = (
    "In each row, count the faces on the left and on the right. Write <, > or = in the blank between them in {}.",
    "Compare how many characters the two bunches of each row have, and write <, > or = between them in {}.",
    "Which side of each row has more faces? Write the sign <, > or = in {} in the middle.",
)


def count_crowd(rng: Generator, difficulty: int) -> Draft:
    style, count = random_style(rng), int(rng.integers(*_CROWDS[difficulty - 1], endpoint=True))
    species, in_outline = sample(rng, ANIMALS, pick(rng, (1, 1, 3))), rng.random() < 0.6
    size = min(620 / math.sqrt(count), 210)
    panel = _bunch(rng, style, [pick(rng, species)(rng) for _ in range(count)], size, rng.uniform(1.1, 1.5), in_outline)
    width, height = max(panel.size[0] + _GAP, _LEAST_WIDTH), panel.size[1] + _BLANK + _GAP
    page, above = (
        Page(rng, style, (width, height), ("How many?", "Count the crowd", "Who is hiding?")),
        rng.random() < 0.5,
    )
    body = page.body
    place = page.paste(panel, Point(body.centre.x, body.centre.y + (_BLANK + _GAP) / (2 if above else -2)))
    spot = Point(pick(rng, (body.centre.x, body.right - _BLANK)), body.top + 36 if above else body.bottom - 36)
    blank = _draw_blank(page, "total", spot, count, pick(rng, (6, _BLANK / 2)))
    key = TextKey(size=page.size, alphabet="digits", blanks=(blank,))
    return Draft(page.picture(), key, _worded(rng, _CROWD_PROMPTS), {"bunches": [place]})


def reckon_bunches(rng: Generator, difficulty: int) -> Draft:
    style, signs = random_style(rng), pick(rng, ("+", "-", "-", "++", "+-")[: 3 if difficulty < 3 else 5])
    (fewest, most), result = _TERMS[difficulty - 1], 0
    while result < 1:
        counts = rng.integers(fewest, most + 1, len(signs) + 1) - 2 * (len(signs) - 1)
        result = int(counts @ [1, *(1 if sign == "+" else -1 for sign in signs)])
    size, flatness = (124 - 7 * difficulty, 1.0) if len(signs) == 1 else (100 - 3 * difficulty, 0.6)
    in_outline, corner = rng.random() < 0.6, pick(rng, (6, _BLANK / 2, _BLANK / 2))
    panels = [_bunch(rng, style, _plump(rng, count), size, flatness, in_outline) for count in counts]
    widths = [max(panel.size[0] + _GAP, _LEAST_WIDTH // len(panels) - 10) for panel in panels]
    tail, height = max(0, _BLANK + _SIGN + 48 - widths[-1] // 2), max(panel.size[1] for panel in panels) + 16
    page = Page(
        rng, style, (sum(widths) + tail, height + _BLANK + 24), ("Count and solve", "Picture sums", "Count the faces")
    )
    middles = (page.body.left + np.cumsum(widths) - np.array(widths) / 2).tolist()
    places = [
        page.paste(panel, Point(x, page.body.top + height - 8 - panel.size[1] / 2))
        for panel, x in zip(panels, middles, strict=True)
    ]
    xs, y = [*middles, middles[-1] + _BLANK + _SIGN + 10], page.body.top + height + 10 + _BLANK / 2
    names = [*(f"bunch {index + 1}" for index in range(len(counts))), "result"]
    blanks = [
        _draw_blank(page, name, Point(x, y), answer, corner)
        for name, x, answer in zip(names, xs, [*counts, result], strict=True)
    ]
    for sign, left, right in zip(f"{signs}=", xs, xs[1:], strict=False):
        _draw_sign(page, sign, Point((left + right) / 2, y))
    key = TextKey(size=page.size, alphabet="digits", blanks=tuple(blanks))
    return Draft(page.picture(), key, _worded(rng, _SUM_PROMPTS), {"bunches": places})


def compare_bunches(rng: Generator, difficulty: int) -> Draft:
    style, (fewest, most), rows = random_style(rng), _TERMS[difficulty - 1], 2 if difficulty > 3 else pick(rng, (2, 3))
    in_outline, corner, signs, panels = rng.random() < 0.6, pick(rng, (6, _BLANK / 2)), [], []
    for _ in range(rows):
        signs.append(pick(rng, "<>="))
        low = int(rng.integers(fewest + 1, most))
        high = low + pick(rng, (1, 1, 2))
        left, right = {"<": (low, high), ">": (high, low), "=": (pick(rng, (low, high)),) * 2}[signs[-1]]
        sketches = _plump(rng, left + right)
        for side in (sketches[:left], sketches[left:]):
            # The size of the figures varies, so that the larger bunch need not have more of them.
            size = (96 - 3 * difficulty) * rng.uniform(0.88, 1.12)
            panels.append(_bunch(rng, style, side, size, 1.6, in_outline))
    width, height = (max(panel.size[axis] for panel in panels) + 16 for axis in (0, 1))
    page = Page(
        rng,
        style,
        (max(2 * width + _BLANK + _GAP, _LEAST_WIDTH), rows * height),
        ("More or fewer?", "Count and compare"),
    )
    blanks, places = [], []
    for row, cell in enumerate(cells(page.body, rows, 1)):
        for panel, x in zip(panels[2 * row :], (cell.left + width / 2, cell.right - width / 2), strict=False):
            places.append(page.paste(panel, Point(x, cell.centre.y)))
        blanks.append(_draw_blank(page, f"row {row + 1}", cell.centre, signs[row], corner))
        if row:
            page.dashes(Point(cell.left, cell.top), Point(cell.right, cell.top), style.accent, 1.5)
    key = TextKey(size=page.size, alphabet="signs", blanks=tuple(blanks))
    return Draft(page.picture(), key, _worded(rng, _COMPARING_PROMPTS), {"bunches": places})


def _plump(rng: Generator, count: int) -> list[Sketch]:
    species = pick(rng, (FRUIT, [pick(rng, PLUMP)], sample(rng, PLUMP, 3)))
    return [alive(rng, pick(rng, species)) for _ in range(count)]


def _bunch(
    rng: Generator, style: Style, sketches: Sequence[Sketch], size: float, flatness: float, in_outline: bool
) -> Panel:
    cartoons = []
    for sketch in sketches:
        cartoon = make_cartoon(rng, style, sketch, size)
        eye = next(part for part in cartoon.parts if part.is_face).shapes[0]
        scale = max(rng.uniform(0.92, 1.15), _LEAST_EYE / np.ptp(eye.points[:, 0]))
        cartoons.append(cartoon.turned(rng.uniform(-_TILT, _TILT), scale))
    cartoons = bunch(rng, cartoons, flatness)
    box = enclosing(cartoon.box for cartoon in cartoons).grown(2)
    panel = Panel(style, (math.ceil(box.width), math.ceil(box.height)))
    for cartoon in cartoons:
        (cartoon.in_outline(style.ink) if in_outline else cartoon).draw(panel, Point(-box.left, -box.top))
    return panel


def _draw_blank(page: Page, name: str, centre: Point, answer: int | str, corner: float) -> Blank:
    box = square(centre, _BLANK)
    page.card(box.grown(corner / 10), WHITE, page.style.ink, 1.8, corner * 1.1)
    return Blank(name=name, box=box.grown(-corner / 10), answer=str(answer))


def _draw_sign(page: Page, sign: str, centre: Point) -> None:
    x, y = centre
    for height in (y - 5, y + 5) if sign == "=" else (y,):
        page.line([(x - 10, height), (x + 10, height)], page.style.ink, 3.5)
    if sign == "+":
        page.line([(x, y - 10), (x, y + 10)], page.style.ink, 3.5)


def _worded(rng: Generator, prompts: Sequence[str]) -> str:
    return pick(rng, prompts).format(pick(rng, ("red", "black")))
