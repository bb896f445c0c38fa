"""Figures made of polygonal cells, and the lattices that they are cut from."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point

RISE = math.sqrt(3) / 2  # Of an equilateral triangle with sides of 1.
_SAME = 1e-4  # Points nearer than this are one.
_TURNS = range(0, 360, 15)  # Degrees: every turn that can bring one of these figures onto itself.


@dataclass(frozen=True, eq=False)
class Tiling:
    cells: tuple[Array, ...]  # The corners of each.

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def centres(self) -> Array:
        return np.array([cell.mean(axis=0) for cell in self.cells])

    @cached_property
    def areas(self) -> Array:
        return np.array([shapely.Polygon(cell).area for cell in self.cells])

    @cached_property
    def box(self) -> Box:
        corners = np.vstack(self.cells)
        return Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    @cached_property
    def neighbours(self) -> list[list[int]]:
        """For each cell, those that share a side with it."""
        owners = [index for index, cell in enumerate(self.cells) for _ in cell]
        middles = np.vstack([(cell + np.roll(cell, 1, axis=0)) / 2 for cell in self.cells])
        found: list[list[int]] = [[] for _ in self.cells]
        for one, other in sorted(KDTree(middles).query_pairs(_SAME)):
            found[owners[one]].append(owners[other])
            found[owners[other]].append(owners[one])
        return [sorted(set(each)) for each in found]

    def symmetries(self, mirrors: bool) -> list[Array]:
        """Where each cell goes in every turn, and mirroring if asked, that keeps the figure. Staying put is first."""
        centres = self.centres - self.centres.mean(axis=0)
        tree, hands = KDTree(centres), (1, -1) if mirrors else (1,)
        moves = (tree.query(centres * (hand, 1) @ turning(turn)) for hand, turn in product(hands, _TURNS))
        return [places for distances, places in moves if distances.max() < _SAME]

    def shape(self) -> shapely.Geometry:
        """All the cells as one."""
        polygons = [shapely.Polygon(cell) for cell in self.cells]
        return shapely.union_all(shapely.buffer(polygons, _SAME, join_style="mitre")).simplify(10 * _SAME)

    def room(self, margin: int) -> tuple[int, int]:
        """The size of a panel that holds it."""
        width, height = (math.ceil(side - _SAME) + 2 * margin for side in (self.box.width, self.box.height))
        return width, height

    def only(self, indices: Iterable[int]) -> "Tiling":
        return Tiling(tuple(self.cells[index] for index in indices))

    def where(self, kept: Array) -> "Tiling":
        return self.only(np.flatnonzero(kept))

    def turned(self, degrees: float) -> "Tiling":
        matrix = turning(degrees)
        return Tiling(tuple(cell @ matrix for cell in self.cells))

    def scaled(self, across: float, down: float | None = None) -> "Tiling":
        return Tiling(tuple(cell * (across, down or across) for cell in self.cells))

    def moved(self, by: Point) -> "Tiling":
        step = np.array(by)
        return Tiling(tuple(cell + step for cell in self.cells))

    def centred(self, on: tuple[float, float] = (0, 0)) -> "Tiling":
        return self.moved(Point(on[0] - self.box.centre.x, on[1] - self.box.centre.y))

    def fitted(self, size: float) -> "Tiling":
        """With that longer side, about the origin."""
        return self.scaled(size / self.box.size).centred()


class Lattice(NamedTuple):
    """A motif of cells that covers the plane when it is repeated by two steps."""

    motif: tuple[Array, ...]
    across: tuple[float, float] = (1, 0)
    down: tuple[float, float] = (0, 1)

    def grid(self, rows: int, columns: int) -> Tiling:
        """In reading order, about the origin."""
        return self._repeated(range(rows), range(columns)).centred()

    def around(self, reach: int) -> Tiling:
        """That many repeats each way from the origin."""
        return self._repeated(range(-reach, reach + 1), range(-reach, reach + 1))

    def _repeated(self, rows: range, columns: range) -> Tiling:
        steps = np.array(list(product(rows, columns))) @ np.array([self.down, self.across], float)
        return Tiling(tuple(cell + step for step in steps for cell in self.motif))


def turning(degrees: float) -> Array:
    """`points @ turning(degrees)` turns them clockwise on the page."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([(cos, sin), (-sin, cos)])


def regular(sides: int, radius: float, start: float = 0) -> Array:
    """A regular polygon about the origin, with a corner at `start` degrees."""
    angles = np.radians(start + np.arange(sides) * 360 / sides)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def corners(*coordinates: float) -> Array:
    """Points from x, y, x, y and so on."""
    return np.array(coordinates, float).reshape(-1, 2)


_SQUARE, _HEXAGON = regular(4, math.sqrt(0.5), 45), regular(6, 0.5 / RISE, 30)
_OCTAGON = regular(8, 0.5 / math.cos(math.pi / 8), 22.5)
_SLANT = (0.5, RISE)

SQUARES = Lattice((_SQUARE,))
HEXAGONS = Lattice((_HEXAGON,), down=_SLANT)
TRIANGLES = Lattice((corners(0, 0, 1, 0, *_SLANT), corners(1, 0, 1.5, RISE, *_SLANT)), down=_SLANT)
OCTAGONS = Lattice((_OCTAGON, regular(4, 1 - math.sqrt(0.5)) + 0.5))
CHEVRONS = Lattice((corners(0, 0, 0.5, 0.45, 1, 0, 1, 0.9, 0.5, 1.35, 0, 0.9),), down=(0, 0.9))
QUARTERS = Lattice(tuple(np.vstack([(0, 0), _SQUARE[side - 1], _SQUARE[side]]) for side in range(4)))
RHOMBI = Lattice(tuple(np.vstack([(0, 0), _HEXAGON[[n - 1, n, n + 1]]]) for n in (0, 2, 4)), down=_SLANT)
_POINT = corners(0.5, 0, 0.75, RISE / 2, 0.25, RISE / 2)  # Of a six-pointed star.
STARS = Lattice((regular(6, 0.5), _POINT, -_POINT), down=_SLANT)
HERRINGBONE = Lattice((corners(0, 0, 2, 0, 2, 1, 0, 1), corners(0, 1, 1, 1, 1, 3, 0, 3)), (1, 1), (-2, 2))
BRICKS = Lattice((corners(0, 0, 2, 0, 2, 1, 0, 1),), (2, 0), (1, 1))


def hexagon_of(lattice: Lattice, radius: int) -> Tiling:
    """The cells of a slanted lattice that lie within `radius` steps of the origin."""
    plane = lattice.around(radius + 1)
    return plane.where((plane.centres @ regular(6, 1, 30).T).max(axis=1) < radius * RISE + _SAME)


def octagon_square(side: int) -> Tiling:
    """Octagons, with the small squares that lie between four of them."""
    plane = OCTAGONS.grid(side, side)
    return plane.where((plane.centres - plane.centres[0]).max(axis=1) < side - 1 + _SAME).centred()
