"""Cubes stacked on a board, in such a way that the print leaves no doubt about any of them."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.solids.sightlines import Sight, share, sight
from babygen_eval.tasks.procedural.suite.solids.voxels import Camera, Cube, Steps, is_one_piece
from babygen_eval.tasks.procedural.surface import Colour, lighter

_TOP_SHOWN = 0.49  # The least share of a stack's top that shows.
_TRIES = 12  # For each cube.


@dataclass(frozen=True)
class Site:
    """A board, how high it may be built on, and how it is seen. A building on it is its heights, indexed [x, y]."""

    width: int
    depth: int
    tallest: int
    steps: Steps

    @property
    def sight(self) -> Sight:
        # With headroom, since a taller stack further forward might pass for one of ours.
        return sight(self.steps, (self.width, self.depth, self.tallest + max(self.width, self.depth)))

    def build(self, rng: Generator, count: int, upward: float) -> Array:
        """A plain building of `count` cubes. `upward` is how much likelier a cube goes on a stack than beside one."""
        while True:
            heights = np.zeros((self.width, self.depth), int)
            heights[rng.integers(self.width - 1), rng.integers(self.depth // 2)] = 1
            for _ in range(_TRIES * count):
                built = np.zeros((self.width + 2, self.depth + 2), int)
                built[1:-1, 1:-1] = heights > 0
                beside = built[2:, 1:-1] + built[:-2, 1:-1] + built[1:-1, 2:] + built[1:-1, :-2]
                # Cells with one neighbour are favoured, which makes wings and not a lump.
                odds = np.where(heights > 0, upward * (heights < self.tallest), (beside > 0) + 2 * (beside == 1))
                cell = np.searchsorted(odds.cumsum(), rng.random() * odds.sum(), side="right")
                heights.flat[cell] += 1
                if not self._shows_tops(heights):
                    heights.flat[cell] -= 1
                if heights.sum() == count:
                    break
            if heights.sum() == count and self.is_plain(heights):
                return heights

    def is_plain(self, heights: Array) -> bool:
        """Whether it is in one piece, easy to read, and unlike every other building on this board in print."""
        cubes, sight = stacked(heights), self.sight
        if not (self._shows_tops(heights) and is_one_piece(cubes)):
            return False
        look = sight.look(cubes)
        tops = [(x, y, z) for x, y, z in cubes if z == heights[x, y] - 1]
        return sight.fullest(look, sight.faces, is_stacked=True) == cubes and all(
            sight.look(sight.fullest(look, cubes - {top}, is_stacked=True)) != look for top in tops
        )

    def board(self, rim: float) -> Array:
        right, front = self.width + rim, self.depth + rim
        return np.array([(-rim, -rim, 0), (right, -rim, 0), (right, front, 0), (-rim, front, 0)])

    def draw_board(self, panel: Panel, camera: Camera, rim: float, fill: Colour, is_ruled: bool) -> None:
        line = lighter(panel.style.ink, 0.5)
        panel.polygon(camera(self.board(rim)), fill, line, 1)
        for x in range(self.width + 1) if is_ruled else ():
            panel.line(camera(np.array([(x, 0, 0), (x, self.depth, 0)])), line, 1)
        for y in range(self.depth + 1) if is_ruled else ():
            panel.line(camera(np.array([(0, y, 0), (self.width, y, 0)])), line, 1)

    def _shows_tops(self, heights: Array) -> bool:
        """The top of every stack shows, and so would that of a cube on any bare square."""
        rows, sight = heights.tolist(), self.sight
        tops = [(x, y, max(rows[x][y] - 1, 0)) for x, y in product(range(self.width), range(self.depth))]
        shown = sight.shown(stacked(heights), tops)
        return all(share(shown[top], sight.faces[top][2]) > _TOP_SHOWN for top in tops)


def stacked(heights: Array) -> set[Cube]:
    return {(x, y, z) for x, row in enumerate(heights.tolist()) for y, height in enumerate(row) for z in range(height)}
