"""Designs to be coloured by number, which either repeat or are the same on the left and the right."""

import math
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.tiled import tilings
from babygen_eval.tasks.procedural.suite.tiled.mosaics import BEAD, as_tokens
from babygen_eval.tasks.procedural.suite.tiled.tilings import Lattice, Tiling, corners, regular, turning
from babygen_eval.tasks.procedural.surface import OVERSAMPLING, oval, pick

SEAM, GROUND = 254, 255  # The numbers of lines, and of what lies behind the design.

# Each with the turns, in degrees, at which it is printed.
_LATTICES = (
    (tilings.TRIANGLES, (0, 0, 90)),
    (tilings.TRIANGLES, (0,)),
    (tilings.HEXAGONS, (0, 90)),
    (tilings.SQUARES, (0, 45)),
    (tilings.HERRINGBONE, (-45, 45, 0)),
    (tilings.RHOMBI, (0, 90)),
    (tilings.QUARTERS, (0, 45)),
    (tilings.OCTAGONS, (0, 45)),
    (tilings.STARS, (0,)),
    (tilings.BRICKS, (0, 90)),
    (tilings.CHEVRONS, (0, 90)),
)
_CELL_AREAS = (1500, 1150, 850, 700, 560)  # Pixels, by difficulty.
_MOTIF_CELLS = ((3, 4), (4, 6), (4, 8), (8, 12), (9, 16))  # The fewest and the most, in one repeat.
_LONGEST_REPEAT = 210  # Pixels: short enough to be seen twice beside the window.
_SHIFT = 3  # Fractional bits of the coordinates that OpenCV is given.


class Design(NamedTuple):
    numbers: Array  # uint8, as fine as a canvas. Parts with one number take one colour.
    total: int  # How many numbers there are.
    stride: int = 0  # Moving every colour on by this many numbers slides the pattern along.


def tiles(rng: Generator, size: tuple[int, int], difficulty: int) -> Design:
    fewest, most = _MOTIF_CELLS[difficulty - 1]
    repeats: list[tuple[int, int]] = []
    while not repeats:
        lattice, turns = pick(rng, _LATTICES)
        scale = math.sqrt(_CELL_AREAS[difficulty - 1] * rng.uniform(0.9, 1.2) / Tiling(lattice.motif).areas.mean())
        across, down = (scale * math.hypot(*step) for step in (lattice.across, lattice.down))
        repeats = [
            (columns, rows)
            for columns, rows in product(range(2, 5), range(1, 4))
            if fewest <= columns * rows * len(lattice.motif) <= most
            and max(columns * across, rows * down) < _LONGEST_REPEAT
        ]
    columns, rows = pick(rng, repeats)
    # A repeat of one row steps sideways from row to row, or it would make plain stripes.
    stagger = int(rng.integers(rows == 1, columns))
    seam = pick(rng, (1, 1.5, 2.5))
    return _repeating(rng, size, lattice, turning(pick(rng, turns)) * scale, (columns, rows, stagger), seam)


def stripes(rng: Generator, size: tuple[int, int], difficulty: int) -> Design:
    """Zigzag, wavy, scalloped or straight bands."""
    width, length = (30, 24, 18, 15, 13)[difficulty - 1] * rng.uniform(1, 1.2), rng.uniform(70, 120)
    along = np.linspace(0, 1, 25)
    zigzag, wave, scallop = np.abs(2 * along - 1) * 0.4, np.cos(2 * np.pi * along) * 0.12, np.sin(np.pi * along) * 0.3
    sway = pick(rng, (zigzag, zigzag, wave, scallop, 0 * along))
    edge = np.column_stack([sway, along]) * length
    band = Lattice((np.vstack([edge, edge[::-1] + np.array([width, 0])]),), (width, 0), (0, length))
    turn = pick(rng, (0, 0, 90, 45, -45)) if sway.any() else pick(rng, (-60, -45, -30, 30, 45, 60))
    return _repeating(rng, size, band, turning(turn), ((4, 5, 6, 7, 9)[difficulty - 1], 1, 0), 0)


def rosette(rng: Generator, size: tuple[int, int], difficulty: int) -> Design:
    """Rings of petals, each lying on the next larger."""
    numbers, count = _blank(size), 0
    rings, seam = (3, 4, 5, 6, 7)[difficulty - 1], pick(rng, (1, 1.5, 2))
    petals, step = pick(rng, (8, 12) if difficulty < 4 else (12, 16)), (min(size) / 2 - 6) / (rings + 0.4)
    for ring in range(rings, 0, -1):
        tip, many = (ring + 0.4) * step, petals if ring > 2 else 8
        long, wide = min(step * rng.uniform(1, 1.4), tip / 2), tip * math.sin(math.pi / many) * rng.uniform(0.7, 0.85)
        along = np.linspace(-1, 1, 15)
        leaf = np.column_stack([1 - along**2, along])
        shape = pick(rng, (oval(0, 0, 1), np.vstack([leaf, -leaf]), corners(0, -1, 1, -0.1, 0, 1, -1, -0.1)))
        petal, between = shape * (wide, long) - (0, tip - long), ring % 2
        # Only a ring with a petal on the axis can alternate in colour and stay symmetric.
        shades = 1 if between or difficulty == 1 else 2
        _print(numbers, [regular(48, tip - long * 0.75)], [count + shades], seam)
        whorl = [petal @ turning((place + between / 2) * 360 / many) for place in range(many)]
        _print(numbers, whorl, [count + place % shades for place in range(many)], seam)
        count += shades + 1
    _print(numbers, [regular(48, step * 0.5)], [count], seam)
    return Design(_mirrored(numbers), count + 1)


def kaleidoscope(rng: Generator, size: tuple[int, int], difficulty: int) -> Design:
    """Tiles or beads whose colour depends on how far they are from the centre."""
    side = (8, 10, 12, 13, 15)[difficulty - 1]
    form = pick(rng, ("beads", "squares", "hexagons", "triangles"))
    if form in ("beads", "squares"):
        board = tilings.SQUARES.grid(side, side)
        x, y = np.abs(board.centres.T)
        distances = pick(rng, (np.maximum(x, y), x + y, np.hypot(x, y)))
        board = as_tokens(board, BEAD) if form == "beads" else board
    else:
        lattice, radius = (tilings.HEXAGONS, side // 2) if form == "hexagons" else (tilings.TRIANGLES, side // 3 + 1)
        board = tilings.hexagon_of(lattice, radius).turned(pick(rng, (0, 30)))
        distances = np.hypot(*board.centres.T)
    order = np.argsort(distances)
    ranks = np.empty(len(board), int)
    ranks[order] = np.cumsum(np.diff(distances[order], prepend=distances.min()) > 1e-6)
    numbers = _blank(size)
    _print(numbers, list(board.fitted(min(size) - 12).cells), ranks.tolist(), 0 if form == "beads" else 1.5)
    return Design(_mirrored(numbers), int(ranks.max()) + 1)


def _repeating(
    rng: Generator, size: tuple[int, int], lattice: Lattice, matrix: Array, repeat: tuple[int, int, int], seam: float
) -> Design:
    columns, rows, stagger = repeat
    steps, motif = np.array([lattice.across, lattice.down]) @ matrix, [cell @ matrix for cell in lattice.motif]
    reach = np.array(size) / 2 + np.abs(np.vstack(motif)).max(axis=0) + np.abs(steps).sum(axis=0)
    most = np.ceil(reach @ np.abs(np.linalg.inv(steps))).astype(int)
    addresses = np.mgrid[-most[0] : most[0] + 1, -most[1] : most[1] + 1].reshape(2, -1).T
    addresses = addresses[(np.abs(addresses @ steps) < reach).all(axis=1)]
    column, row = addresses.T
    firsts = ((column + stagger * (row // rows)) % columns * rows + row % rows) * len(motif)
    origins, numbers = (addresses + rng.random(2)) @ steps, _blank(size)
    parts = [cell + origin for origin in origins for cell in motif]
    _print(numbers, parts, (firsts[:, None] + np.arange(len(motif))).ravel().tolist(), seam)
    return Design(numbers, columns * rows * len(motif), rows * len(motif))


def _blank(size: tuple[int, int]) -> Array:
    return np.full((size[1] * OVERSAMPLING, size[0] * OVERSAMPLING), GROUND, np.uint8)


def _print(numbers: Array, parts: list[Array], values: list[int], seam: float) -> None:
    """`parts` are in pixels from the centre."""
    centre = np.array(numbers.shape[::-1]) / 2 - 0.5
    fixed = [np.rint((part * OVERSAMPLING + centre) * 2**_SHIFT).astype(np.int32) for part in parts]
    for part, value in zip(fixed, values, strict=True):
        cv2.fillPoly(numbers, [part], (value,), cv2.LINE_8, _SHIFT)
    if seam:
        cv2.polylines(numbers, fixed, True, (SEAM,), round(seam * OVERSAMPLING), cv2.LINE_8, _SHIFT)


def _mirrored(numbers: Array) -> Array:
    left = numbers[:, : numbers.shape[1] // 2]
    return np.hstack([left, left[:, ::-1]])
