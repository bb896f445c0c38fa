"""Folding a sheet, cutting it and opening it out. The sheet reaches from -1 to 1 each way."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry, affinity

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.kit.cutouts import cutout, placed

SHEETS = {"square": shapely.box(-1, -1, 1, 1), "round": cutout("circle")}
_EXACT = 1e-6
_OVERCUT = 1.012  # So that no hair of paper is left along an edge or a crease.


class Fold(NamedTuple):
    """The paper beyond the crease, seen along `degrees`, is laid over the rest."""

    degrees: int
    offset: float  # Of the crease from the middle of the sheet.

    @property
    def normal(self) -> Array:
        return np.array([math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))])

    @property
    def crease(self) -> Geometry:
        return placed(shapely.LineString([(self.offset, -2), (self.offset, 2)]), degrees=self.degrees)

    @property
    def kept(self) -> Geometry:
        return placed(shapely.box(-2, -2, self.offset, 2), degrees=self.degrees)

    def mirrored(self, shape: Geometry) -> Geometry:
        matrix = np.eye(2) - 2 * np.outer(self.normal, self.normal)
        return affinity.affine_transform(shape, (*matrix.ravel(), *(2 * self.offset * self.normal)))


@dataclass(frozen=True)
class Folding:
    sheet: str
    folds: tuple[Fold, ...]

    @cached_property
    def stages(self) -> list[Geometry]:
        """The outline of the paper before each fold, and after the last."""
        stages = [SHEETS[self.sheet]]
        for fold in self.folds:
            stages.append(stages[-1] & fold.kept)
        return stages

    @cached_property
    def end(self) -> tuple[float, ...]:
        """The same for two that end in the same outline."""
        return tuple(round(float(each), 3) for each in self.stages[-1].centroid.coords[0])

    def depths(self, points: Array) -> Array:
        """How far each point lies inside each crease, and each edge of the sheet."""
        rim = 1 - (np.abs(points) if self.sheet == "square" else np.hypot(*points.T))
        return np.column_stack([*(fold.offset - points @ fold.normal for fold in self.folds), rim])

    def folded(self, points: Array) -> Array:
        """Where points of the open sheet come to lie."""
        for fold in self.folds:
            points = points - 2 * (points @ fold.normal - fold.offset).clip(0)[:, None] * fold.normal
        return points

    def holes(self, cuts: Geometry) -> list[Geometry]:
        """What the cuts take from each layer, on the open sheet."""
        holes = [cuts & affinity.scale(self.stages[-1], _OVERCUT, _OVERCUT, origin="centroid")]
        for fold in reversed(self.folds):
            holes += [fold.mirrored(hole) for hole in holes]
        return holes


@cache
def foldings(sheet: str, count: int) -> tuple[Folding, ...]:
    """Every way to fold in half `count` times; and for two folds of a square, to fold it in three."""
    if count == 0:
        return (Folding(sheet, ()),)
    folds = [Fold(degrees, 0) for degrees in range(0, 360, 45)]
    folds += [Fold(*each) for each in product(range(0, 360, 90), (-0.5, 0.5)) if sheet == "square"]
    found = [
        Folding(sheet, (*before.folds, fold))
        for before, fold in product(foldings(sheet, count - 1), folds)
        if before.stages[-1].hausdorff_distance(fold.mirrored(before.stages[-1])) < _EXACT
        # A strip an eighth as wide as the sheet has no room for a cut.
        and sum(each.degrees % 180 == fold.degrees % 180 for each in before.folds) < 2
    ]
    if (sheet, count) == ("square", 2):
        for degrees in range(0, 360, 90):
            seconds = (Fold(degrees, -1 / 3), Fold((degrees + 180) % 360, 1 / 3))
            found += [Folding(sheet, (Fold(degrees, 1 / 3), second)) for second in seconds]
    return tuple(found)
