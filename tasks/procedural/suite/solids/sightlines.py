"""What the print of a solid gives away: which cubes show, and which other solids would look just the same."""

from collections.abc import Collection, Iterable
from functools import cache
from itertools import product

import numpy as np

from babygen_eval.tasks.procedural.suite.solids.voxels import FACES, Cube, Steps

Patch = int  # A set of the triangles that tile the print, a bit for each.
Look = tuple[Patch, Patch, Patch]  # Where sides, fronts and tops show. Outlines are left out: no proof needs them.


class Sight:
    """For solids within a box of `size` cubes."""

    def __init__(self, steps: Steps, size: Cube) -> None:
        across, deep, up = steps
        axes = np.array([(across, 0), (-deep, -deep), (0, up)])
        stride = 2 * (size[0] * across + size[1] * deep)  # Twice the print's width, so that no shift wraps round.
        cells = np.array(list(product(range(across + deep), range(up + deep))))
        middles = (cells[:, None] + np.array([(2, 1), (1, 2)]) / 3).reshape(-1, 2) - deep
        bits = (2 * (cells @ (1, stride))[:, None] + (0, 1)).ravel()
        patches = []
        for face in FACES @ axes:
            shares = (middles - face[0]) @ np.linalg.inv(face[[1, 3]] - face[0])
            patches.append(sum(1 << bit for bit in bits[((shares > 0) & (shares < 1)).all(axis=1)].tolist()))
        self.faces: dict[Cube, Look] = {}
        for x, y, z in product(*map(range, size)):
            inward = (size[1] - 1 - y) * deep
            shift = 2 * (x * across + inward + (z * up + inward) * stride)
            self.faces[x, y, z] = patches[0] << shift, patches[1] << shift, patches[2] << shift
        self.outlines = {cube: sum(faces) for cube, faces in self.faces.items()}

    def look(self, cubes: Iterable[Cube]) -> Look:
        sides = fronts = tops = 0
        for cube in sorted(cubes, reverse=True):
            (side, front, top), free = self.faces[cube], ~(sides | fronts | tops)
            sides, fronts, tops = sides | side & free, fronts | front & free, tops | top & free
        return sides, fronts, tops

    def shown(self, cubes: Collection[Cube], trials: Iterable[Cube] = ()) -> dict[Cube, Patch]:
        """What shows of each cube, and what would show of each of `trials` if it alone were added."""
        covered, found = 0, {}
        for cube in sorted({*cubes, *trials}, reverse=True):
            found[cube] = self.outlines[cube] & ~covered
            if cube in cubes:
                covered |= found[cube]
        return found

    def fullest(self, look: Look, within: Iterable[Cube], is_stacked: bool = False) -> set[Cube]:
        """Carve away the cubes that would spoil `look`. Every solid `within` that has that look is part of the rest."""
        left = sorted(within, reverse=True)
        while True:
            covered, kept = 0, set()
            for cube in left:
                side, front, top = self.faces[cube]
                if not (side & ~look[0] | front & ~look[1] | top & ~look[2]) & ~covered:
                    covered |= self.outlines[cube]
                    kept.add(cube)
            if is_stacked:
                kept = {(x, y, z) for x, y, z in kept if all((x, y, below) in kept for below in range(z))}
            if len(kept) == len(left):
                return kept
            left = sorted(kept, reverse=True)


@cache
def sight(steps: Steps, size: Cube) -> Sight:
    return Sight(steps, size)


def share(part: Patch, whole: Patch) -> float:
    return (part & whole).bit_count() / whole.bit_count()


def fits_within(inner: Patch, outer: Patch) -> bool:
    """Whether some shift puts one patch wholly inside the other."""
    inner >>= (inner & -inner).bit_length() - 1 & ~1  # By whole cells: a triangle cannot become its other half.
    return any(not inner << shift & ~outer for shift in range(0, outer.bit_length() - inner.bit_length() + 1, 2))
