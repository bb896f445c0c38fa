"""Puzzles about the gap in a repeating quilt."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import RegionKey, SelectKey
from babygen_eval.tasks.keys.geometry import Box, Point, outline
from babygen_eval.tasks.keys.region import Area
from babygen_eval.tasks.keys.select import Option
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.surface import INK, WHITE, Colour, cells, hex_colour, pick, sample, square
from babygen_eval.tasks.procedural.worksheets.sheet import SQUARE, Sheet, paints

_ROWS, _COLUMNS = 6, 8  # Room for two repeats each way, so whatever the gap hides is shown three more times.
_REPEATS = ((2, 2), (2, 2), (2, 3), (3, 3), (3, 4))  # Rows and columns of the motif, by difficulty.
_SAMPLES = 12  # Pattern cells along a tile: enough to tell which way its diagonal runs.


class _Tile(NamedTuple):
    """A square cut along a diagonal; plain when both halves have one colour."""

    upper: Colour
    lower: Colour
    rising: bool


_Patch = tuple[tuple[_Tile, ...], ...]


def pattern_completion(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Which piece is missing?")
    tiles = _tiles(rng, difficulty)
    hole, piece = _draw_quilt(sheet, rng, difficulty, tiles, 76, 2)
    count, changes = ((3, 3), (4, 2), (4, 2), (4, 1), (5, 1))[difficulty - 1]
    pieces = [piece]
    while len(pieces) < count:
        rows = [list(row) for row in pick(rng, pieces)]
        for row, column in sample(rng, list(product(range(2), repeat=2)), changes):
            rows[row][column] = pick(rng, [tile for tile in tiles if tile != piece[row][column]])
        if (changed := tuple(map(tuple, rows))) not in pieces:
            pieces.append(changed)
    options = []
    places = cells(sheet.body._replace(top=610), 1, count)
    for name, patch, cell in zip("ABCDE", sample(rng, pieces), places, strict=False):
        side, (x, y) = round(min(cell.width * 0.7, 130)), cell.centre
        figure = square(Point(x, y - 26), side)
        _draw_patch(sheet, patch, figure)
        label = sheet.badge(name, Point(x, figure.bottom + 38))
        options.append(Option(name=name, figure=figure, label=label, role="right" if patch == piece else "wrong"))
    key = SelectKey(size=sheet.size, options=tuple(options), hole=hole)
    return Draft(
        sheet.picture(), key, "Draw a red circle around the piece that fills the gap in the repeating pattern."
    )


def missing_piece(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Finish the pattern", SQUARE)
    hole, piece = _draw_quilt(sheet, rng, difficulty, _tiles(rng, difficulty), 84, 2 if difficulty < 4 else 3)
    steps = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    pattern = tuple(
        " ".join(
            hex_colour(tile.upper if y < (1 - x if tile.rising else x) else tile.lower) for tile in row for x in steps
        )
        for row in piece
        for y in steps
    )
    key = RegionKey(size=sheet.size, areas=(Area(name="gap", shape=hole, pattern=pattern),))
    return Draft(sheet.picture(), key, "Paint the white gap so that the repeating pattern is complete.")


def _tiles(rng: Generator, difficulty: int) -> list[_Tile]:
    colours = paints(rng, 4 if difficulty in (1, 5) else 3)
    plain = [_Tile(colour, colour, False) for colour in colours]
    cut = [_Tile(a, b, rising) for a, b, rising in product(colours, colours, (False, True)) if a != b]
    return plain if difficulty == 1 else plain + cut


def _draw_quilt(
    sheet: Sheet, rng: Generator, difficulty: int, tiles: list[_Tile], side: int, gap: int
) -> tuple[Box, _Patch]:
    """Draw the quilt with a gap of `gap` tiles each way; return the gap and what belongs in it."""
    height, width = _REPEATS[difficulty - 1]
    motif = sample(rng, tiles, height * width)  # All different, so that no shorter repeat fits as well.
    quilt = tuple(tuple(motif[r % height * width + c % width] for c in range(_COLUMNS)) for r in range(_ROWS))
    left, top = sheet.body.centre.x - side * _COLUMNS / 2, sheet.body.top + (56 if sheet.size == SQUARE else 8)
    _draw_patch(sheet, quilt, Box(left, top, left + side * _COLUMNS, top + side * _ROWS))
    row, column = int(rng.integers(1, _ROWS - gap)), int(rng.integers(1, _COLUMNS - gap))
    hole = Box(left + column * side, top + row * side, left + (column + gap) * side, top + (row + gap) * side)
    sheet.polygon(outline(hole.grown(-0.3)), WHITE)
    sheet.text("?", hole.centre, side * 0.8, (190, 195, 206), 700)
    return hole, tuple(line[column : column + gap] for line in quilt[row : row + gap])


def _draw_patch(sheet: Sheet, patch: _Patch, box: Box) -> None:
    for tile, cell in zip((t for row in patch for t in row), cells(box, len(patch), len(patch[0])), strict=True):
        corners: Array = outline(cell)
        sheet.polygon(corners, tile.lower)
        sheet.polygon(corners[[0, 1, 3 if tile.rising else 2]], tile.upper)
    sheet.polygon(outline(box), None, INK)
