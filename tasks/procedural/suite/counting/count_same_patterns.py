"""Ring every one of many: the dark cells of a pixel figure, the matches of a figure, or the dots on a line."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.keys.geometry import polyline
from babygen_eval.tasks.keys.select import Option, OptionGrid
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.counting.match_figures import match_figure
from babygen_eval.tasks.procedural.suite.counting.pixel_figures import pixel_figure
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import Style, darker, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.surface import WHITE, cells, lighter, oval, pick, square

Dot = tuple[int, int]  # Column and row.

# By difficulty.
_GRID_SIDES = ((7,), (8,), (9, 9, 10), (10, 11), (12, 13))
_MATCHES = ((7, 12), (11, 18), (16, 32), (28, 38), (36, 48))
_DOT_SIDES = (4, 5, 5, 6, 7)
_DOTS_PASSED = ((6, 9), (9, 13), (12, 18), (17, 24), (23, 32))

_HEADINGS = ((1, 0), (0, 1), (1, 1), (1, -1))
_SLANTED_HEADINGS = ((2, 1), (2, -1), (1, 2), (1, -2))  # These pass between dots, which tempt.
_COOL_PAINTS = ("blue", "green", "purple")  # A red ring shows on them.
_WOODS = ((240, 200, 104), (226, 184, 124), (248, 212, 84))
_RULE = 1.3  # Pixels: a hairline, as in the real puzzles. A heavy rule hides a black ring.
_JOINT = 0.11  # The gap at either end of a match, as a share of its place.
_TITLES = ("Count them all", "Don't miss one", "Look and count")


def count_same_patterns(rng: Generator, difficulty: int) -> Draft:
    return pick(rng, (_cells, _cells, _cells, _matches, _matches, _dots))(rng, random_style(rng), difficulty)


def _cells(rng: Generator, style: Style, difficulty: int) -> Draft:
    side = pick(rng, _GRID_SIDES[difficulty - 1])
    dark = pixel_figure(rng, side, specks=2 * difficulty - 3 if difficulty > 1 else 0)
    span, margin = int(rng.integers(480, 640)) // side * side, int(rng.integers(8, 30))
    page = Page(rng, style, (span + 2 * margin, span + 2 * margin), _TITLES)
    board, grey = page.body.grown(-margin), int(rng.integers(88, 140))
    hue = np.array(style.named_paints[pick(rng, _COOL_PAINTS)]) * pick(rng, (0, 0.7))
    red, green, blue = np.rint(grey + hue - hue.mean()).astype(int).tolist()  # Light enough for the rules to show.
    fill, boxes = (red, green, blue), cells(board, side, side)
    rule = darker(fill, rng.uniform(0.55, 0.85))
    for box, is_dark in zip(boxes, dark.ravel(), strict=True):
        page.card(box, fill if is_dark else WHITE, None, radius=0)
    for offset in range(0, span + 1, span // side):
        page.line([(board.left + offset, board.top), (board.left + offset, board.bottom)], rule, _RULE)
        page.line([(board.left, board.top + offset), (board.right, board.top + offset)], rule, _RULE)
    right = tuple((row + 1, column + 1) for row, column in np.argwhere(dark).tolist())
    grid = OptionGrid(rows=side, columns=side, first=boxes[0], last=boxes[-1], right=right)
    prompt = ask_for_rings(
        rng,
        ("Some squares of the grid are dark.", "The dark squares make a picture.", "Count the dark squares.", ""),
        ("each dark square, one at a time", "each shaded cell on its own", "each dark square separately"),
    )
    return Draft(page.picture(), SelectKey(size=page.size, grid=grid), prompt)


def _matches(rng: Generator, style: Style, difficulty: int) -> Draft:
    sticks = np.array(match_figure(rng, *_MATCHES[difficulty - 1]))
    sticks -= complex(sticks.real.min(), sticks.imag.min())
    width, height, margin = sticks.real.max(), sticks.imag.max(), int(rng.integers(44, 60))
    length = min(rng.uniform(520, 640) / max(width, height), 170)
    body = round(max(width * length, 260)) + 2 * margin, round(max(height * length, 200)) + 2 * margin
    page = Page(rng, style, body, _TITLES)
    sticks = (sticks - complex(width, height) / 2) * length + complex(*page.body.centre)
    wood, half = pick(rng, _WOODS), min(length * rng.uniform(0.034, 0.04), 6)
    head = pick(rng, (*(style.named_paints[name] for name in _COOL_PAINTS), (84, 62, 48)))
    options = []
    for number, (a, b) in enumerate(sticks.tolist(), 1):
        along, reach = (b - a) / length, length * (0.5 - _JOINT)
        frame, centre = np.array([(along.real, along.imag), (-along.imag, along.real)]), (a + b) / 2
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        shaft, bulb, whole = (
            points @ frame + (centre.real, centre.imag)
            for points in (
                corners * (reach - half, half) - (half, 0),
                oval(reach - 2.2 * half, 0, 2.2 * half, 1.5 * half),
                corners * (length / 2, 1.5 * half),  # From joint to joint.
            )
        )
        page.polygon(shaft, wood, darker(wood, 0.25), 1)
        page.polygon(bulb, head)
        options.append(Option(name=f"match {number}", figure=polyline(whole), role="right"))
    prompt = ask_for_rings(
        rng,
        ("The figure is made of matches.", "Count the matchsticks.", "Matches are laid out on the page.", ""),
        ("each match, one at a time", "each matchstick on its own", "each match separately"),
    )
    landmarks = {"body": page.body}
    return Draft(page.picture(), SelectKey(size=page.size, options=tuple(options)), prompt, landmarks)


def _dots(rng: Generator, style: Style, difficulty: int) -> Draft:
    side = _DOT_SIDES[difficulty - 1]
    route = _route(rng, side, difficulty)
    span, margin = int(rng.integers(500, 640)), int(rng.integers(4, 16))
    page = Page(rng, style, (span + 2 * margin, span + 2 * margin), _TITLES)
    centres = [box.centre for box in cells(page.body.grown(-margin), side, side)]
    name, radius = pick(rng, _COOL_PAINTS), rng.uniform(7, 9.5)
    line = [centres[row * side + column] for column, row in route]
    colour, width, is_on_top = lighter(style.named_paints[name], 0.1), rng.uniform(3.5, 5), rng.random() < 0.5
    page.line(line, colour, width)
    for centre in centres:
        page.disc(centre, radius, style.ink)
    if is_on_top:
        page.line(line, colour, width)
    right = tuple(sorted({(row + 1, column + 1) for column, row in route}))
    first, last = (square(centres[index], 2 * radius) for index in (0, -1))
    grid = OptionGrid(rows=side, columns=side, first=first, last=last, right=right)
    prompt = ask_for_rings(
        rng,
        (f"A {name} line runs across the dots.", f"Follow the {name} line.", f"Look at the {name} line."),
        (
            "each dot that it touches, one at a time",
            "each dot that lies on it, counting those at its ends",
            "each dot that it starts at, passes through or ends at",
        ),
    )
    return Draft(page.picture(), SelectKey(size=page.size, grid=grid), prompt)


def _route(rng: Generator, side: int, difficulty: int) -> list[Dot]:
    """Every dot on a line of straight runs, in order. It may cross itself, but never doubles back."""
    headings = _HEADINGS + _SLANTED_HEADINGS * (difficulty > 3)
    fewest, most = _DOTS_PASSED[difficulty - 1]
    while True:
        route, goal = [(int(rng.integers(side)), int(rng.integers(side)))], int(rng.integers(fewest, most + 1))
        for _ in range(20 * goal):
            (x, y), (across, down), way = route[-1], pick(rng, headings), pick(rng, (1, -1))
            run = [(x + way * across * n, y + way * down * n) for n in range(1, int(rng.integers(2, side + 1)))]
            walked = [{*step} for step in pairwise(route)]
            is_new = run[-1] not in route and all({*step} not in walked for step in pairwise([(x, y), *run]))
            if is_new and 0 <= min(run[-1]) <= max(run[-1]) < side and len({*route, *run}) <= most:
                route += run
            if len({*route}) >= goal:
                return route
