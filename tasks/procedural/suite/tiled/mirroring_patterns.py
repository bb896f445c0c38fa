"""One half of a symmetric grid of colours is printed, and the options offer the other."""

from itertools import combinations

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point, outline
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import moved, multiple_choice, near_misses
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.tiled.mosaics import STAR, draw_cells, draw_question_mark
from babygen_eval.tasks.procedural.suite.tiled.tilings import Tiling
from babygen_eval.tasks.procedural.surface import WHITE, Colour, cells, lighter, pick

_Half = tuple[int, ...]  # What each cell holds, in reading order: one of these, or the number of a paint.
_ABSENT, _BLANK, _STARRED = -3, -2, -1

_FORMS = ("rectangle", "rectangle", "valley", "bow", "wing")
_GRIDS = ((4, 4), (5, 6), (6, 8), (7, 8), (8, 9))  # Rows and columns of a half, by difficulty.
_PAINTS = (2, 3, 4, 4, 5)
_COLOURED = (0.4, 0.4, 0.42, 0.55, 0.68)  # The share of its cells.
_CHANGES = (2, 2, 2, 1, 1)  # Exchanges between an option and the one most like it.
_OPTIONS = 4
_MARGIN, _OPTION_MARGIN = 14, 8  # Pixels by which the mirror line overshoots.
_TITLES = ("Mirror, mirror", "Find the other half", "Symmetry", "Complete the reflection")
_SETTINGS = (
    "The dashed line is a mirror, and the colours are reflected too.",
    "The finished picture is symmetric about the dashed line, in shape and in colour.",
    "Folded along the dashed line, every cell of this grid should land on a cell just like it.",
    "Only one half of a grid is filled in. The other half is its mirror image across the dashed line.",
)
_TARGETS = (
    "the option that shows the {} half",
    "the option that belongs on the {} of the line",
    "the correct {} half among the options",
)


def mirroring_patterns(rng: Generator, difficulty: int) -> Draft:
    style, form, side = random_style(rng), pick(rng, _FORMS), pick(rng, ("right", "right", "right", "left"))
    present = _outline(rng, form, *_GRIDS[difficulty - 1])[:, :: 1 if side == "right" else -1]
    halves = None
    while not halves:
        halves = _halves(rng, present, difficulty)
    grids = [np.reshape(half, present.shape) for half in halves]
    right, (rows, columns) = int(rng.integers(_OPTIONS)), present.shape

    squat = pick(rng, (1, 1, 0.85))
    cell = min(int(rng.integers(260, 330)) // columns, 44)
    width, height, gap = cell * columns, round(cell * squat) * rows, pick(rng, (0, 0, 9))
    question = Panel(style, (2 * (width + gap) + 6, height + 2 * _MARGIN))
    boxes = [Box(left, _MARGIN, left + width, _MARGIN + height) for left in (3, 3 + width + 2 * gap)]
    given, hole = boxes if side == "right" else boxes[::-1]
    _draw_half(question, hole, np.where(present, _BLANK, _ABSENT), lighter(style.ink, 0.75), style.edge)
    _draw_half(question, given, grids[right][:, ::-1], style.ink, style.edge)
    draw_question_mark(rng, question, hole.centre, height)
    _draw_mirror(question, question.box.centre.x, 2.5)

    small = min(max(140 // columns, 18), 30)
    size = small * columns + 2 * _OPTION_MARGIN, round(small * squat) * rows + 2 * _OPTION_MARGIN
    options, box = [Panel(style, size) for _ in grids], Box(0, 0, *size).grown(-_OPTION_MARGIN)
    for option, grid in zip(options, grids, strict=True):
        _draw_half(option, box, grid, style.ink, 1)
        _draw_mirror(option, box.left - gap / 2 if side == "right" else box.right + gap / 2, 1.5)
    page, key, placed, panels = multiple_choice(rng, question, options, [right], _TITLES, hole)
    assert placed
    landmarks = {
        "form": form,
        "grid": (rows, columns),
        "mirror": placed.centre.x,
        "options": [moved(box, panel) for panel in panels],
        "palette": [*style.paints, style.ink],
    }
    prompt = ask_for_rings(rng, _SETTINGS, [target.format(side) for target in _TARGETS])
    return Draft(page.picture(), key, prompt, landmarks)


def _outline(rng: Generator, form: str, rows: int, columns: int) -> Array:
    """Which cells a right half has."""
    row, column = np.indices((rows, columns))
    from_side, from_end = np.minimum(column, columns - 1 - column), np.minimum(row, rows - 1 - row)
    match form:
        case "valley":
            present = row >= np.minimum(from_side, rows - 3)
        case "bow":
            present = (from_side < columns // 3 + (columns > 7)) | (from_end >= (rows - 1) // 3 + (rows == 6))
        case "wing":
            from_corner = columns - 1 - column if rng.random() < 0.5 else column
            present = from_end + from_corner >= (rows - 1) // 2
        case _:
            present = row >= 0
    return np.asarray(present[:: pick(rng, (1, 1, -1))])


def _halves(rng: Generator, present: Array, difficulty: int) -> list[_Half] | None:
    """Halves that hold the same cells in different places, so that counting colours tells nothing."""
    spots = np.argwhere(present)
    contents = np.full(len(spots), _BLANK)
    coloured = round(len(spots) * _COLOURED[difficulty - 1])
    contents[:coloured] = np.arange(coloured) % _PAINTS[difficulty - 1]
    if difficulty > 2 and rng.random() < 0.3:
        contents[-2:] = _STARRED
    first = np.full(present.shape, _ABSENT)
    first[present] = rng.permutation(contents)
    can_flip = np.array_equal(present, present[:, ::-1])

    def altered(half: _Half) -> _Half | None:
        grid = np.reshape(half, present.shape)
        if can_flip and rng.random() < 0.1:  # One is then the other copied, where it should be mirrored.
            return tuple(grid[:, ::-1].ravel().tolist())
        for _ in range(_CHANGES[difficulty - 1]):
            spot = spots[rng.integers(len(spots))]
            near = np.abs(spots - spot).sum(axis=1) <= 2
            if not (others := spots[near & (grid[present] != grid[tuple(spot)])].tolist()):
                return None
            one, other = tuple(spot), tuple(pick(rng, others))
            grid[one], grid[other] = grid[other], grid[one]
        return tuple(grid.ravel().tolist())

    found = near_misses(rng, tuple(first.ravel().tolist()), altered, _OPTIONS)
    least = 2 * _CHANGES[difficulty - 1]
    return found if found and all(np.not_equal(*pair).sum() >= least for pair in combinations(found, 2)) else None


def _draw_half(panel: Panel, box: Box, grid: Array, edge: Colour, width: float) -> None:
    shown = [(cell, held) for cell, held in zip(cells(box, *grid.shape), grid.flat, strict=True) if held != _ABSENT]
    fills = [panel.style.paints[held] if held >= 0 else WHITE for _, held in shown]
    draw_cells(panel, Tiling(tuple(outline(cell) for cell, _ in shown)), fills, edge, width)
    for cell, held in shown:
        if held == _STARRED:
            panel.polygon(STAR * cell.height * 0.85 + cell.centre, panel.style.ink)


def _draw_mirror(panel: Panel, x: float, width: float) -> None:
    panel.dashes(Point(x, 1), Point(x, panel.box.bottom - 1), panel.style.accent, width, 2.3 * width)
