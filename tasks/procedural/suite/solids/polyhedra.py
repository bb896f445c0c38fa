"""Boxes that can be folded from card: their faces, the ways to turn them over, and their nets."""

import cmath
import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.surface import pick

Face = tuple[int, ...]  # Its vertices, anticlockwise from outside.
Edge = tuple[int, int]
# For each place, the face that a turn of the box brings there, and which of its corners comes to the place's first.
Pose = tuple[tuple[int, int], ...]


class Prism:
    """Square walls between two regular ends, with edges of length 1. x runs to the right, y away and z up."""

    def __init__(self, walls: int) -> None:
        self.walls = walls
        # A cube has a wall toward the viewer; a triangular prism has an edge there.
        angles = 2 * np.pi * (np.arange(walls) + 0.5 * (walls == 4)) / walls - np.pi / 2
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * np.sin(np.pi / walls))
        self.vertices = np.array([(x, y, z) for z in (0, 1) for x, y in ring])
        self.faces: list[Face] = [(n, (n + 1) % walls, (n + 1) % walls + walls, n + walls) for n in range(walls)]
        self.faces += [tuple(range(walls, 2 * walls)), tuple(range(walls))[::-1]]
        self._left_of = {
            edge: (index, n) for index, face in enumerate(self.faces) for n, edge in enumerate(_edges(face))
        }
        squares = [index for index, face in enumerate(self.faces) if len(face) == 4]
        poses = (self._pose(*start) for start in product(squares, range(4)))
        self.poses = [pose for pose in poses if pose]

    def net(self, rng: Generator, walls_in_a_row: bool) -> list[Array]:
        """Each face's corners as complex numbers, laid flat with the outside up. Any net can result."""
        flat = {0: _regular(0, 1, 4)}
        while len(flat) < len(self.faces):
            hinges = [
                (index, n, *self._left_of[end, start])
                for index in flat
                for n, (start, end) in enumerate(_edges(self.faces[index]))
                if self._left_of[end, start][0] not in flat
            ]
            if walls_in_a_row:
                hinges = [hinge for hinge in hinges if hinge[2] < self.walls] or hinges
            index, n, other, m = pick(rng, hinges)
            start, end = np.roll(flat[index], -n)[:2]
            flat[other] = np.roll(_regular(end, start, len(self.faces[other])), m)
        return [flat[index] for index in range(len(self.faces))]

    def tabs(self, net: Sequence[Array]) -> list[Array]:
        """A glue tab for each edge that was cut."""
        found = []
        for (start, end), (index, n) in self._left_of.items():
            other, m = self._left_of[end, start]
            a, b = np.roll(net[index], -n)[:2]
            if start < end and abs(net[other][m] - b) + abs(np.roll(net[other], -m)[1] - a) > 0.1:
                found.append(a + (b - a) * np.array([0, 0.18 - 0.15j, 0.82 - 0.15j, 1]))
        return found

    def _pose(self, face: int, corner: int) -> Pose | None:
        """The turn that brings this corner of this face to the first of the first, if the box has one."""
        found, reached = {0: (face, corner)}, [0]
        for place in reached:
            face, corner = found[place]
            arriving = _edges(self.faces[face])
            if len(arriving) != len(self.faces[place]):
                return None
            for n, edge in enumerate(_edges(self.faces[place])):
                start, end = arriving[(corner + n) % len(arriving)]
                (beyond, m), (other, k) = self._left_of[edge[1], edge[0]], self._left_of[end, start]
                if beyond not in found:
                    found[beyond] = other, (k - m) % len(self.faces[other])
                    reached.append(beyond)
        return tuple(found[place] for place in range(len(self.faces)))


def _edges(face: Face) -> list[Edge]:
    return list(zip(face, face[1:] + face[:1], strict=True))


def _regular(first: complex, second: complex, sides: int) -> Array:
    steps = [(second - first) * cmath.exp(2j * math.pi * n / sides) for n in range(sides - 1)]
    return np.cumsum([first, *steps])


CUBE, TRIANGULAR_PRISM = Prism(4), Prism(3)
