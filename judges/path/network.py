"""A key's graph as rows of probes, and the valid routes through it."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.judgement import Figure, line
from babygen_eval.judges.path.terrain import CONTRAST, find_walls, inside_the_maze
from babygen_eval.judges.strokes import distances_along, length, nearest, simplify, within
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import bounds, outline

Size = tuple[float, float]  # So many reaches, and at least so many pixels: pens do not shrink with the puzzle.

STEP = 4.0  # Pixels between probes: well within the narrowest reach.
SPACING, _AWAY = 16, 3  # Pixels between the probes that lie away from all edges, and at least how many tolerances.
GUESSED = 1.25  # Times any allowance, where the key's own line was drawn by hand.

# Between walls or cells, a corner cut from centre to centre passes 1.41 reaches away and must fail.
# A printed line has no such neighbour, and a stroke may run beside it and round its corners.
_TOLERANCE = {"maze": (1.2, 6), "cells": (1.15, 0), "line": (1.4, 13), "metro": (1.4, 11)}


def in_pixels(size: Size, key: PathKey) -> float:
    return max(size[0] * key.reach, size[1])


class Route(NamedTuple):
    """The probes of one route, from start to end."""

    indices: Array  # Among the network's.
    points: Array
    along: Array  # The distance from the start, or from the end of a printed beginning.
    needed: Array  # The first and last such distance that the line must reach.
    figure: Figure


class Network:
    def __init__(self, key: PathKey, sheet: Sheet) -> None:
        self.key, self.sheet = key, sheet
        lines = [key.points(edge) for edge in key.edges]
        corners = np.array([point for each in lines for point in each])
        along, lasts = distances_along(corners), np.cumsum([len(each) for each in lines]) - 1
        begins, ends = along[np.append(0, lasts[:-1] + 1)], along[lasts]
        counts = ((ends - begins) / STEP).astype(int) + 2
        self._firsts = np.append(0, counts.cumsum())  # Each edge's first probe. It has one at both of its ends.
        edge = np.repeat(np.arange(len(lines)), counts)
        wanted = begins[edge] + (np.arange(len(edge)) - self._firsts[edge]) * ((ends - begins) / (counts - 1))[edge]
        self.points = np.stack([np.interp(wanted, along, axis) for axis in corners.T], axis=1).astype(np.float32)
        # A derived route was centred in its corridors, but on a printed line it runs where a hand drew it.
        guessed = key.derived and key.terrain in ("line", "metro")
        self.tolerance = in_pixels(_TOLERANCE[key.terrain], key) * (GUESSED if guessed else 1)
        lattice = np.mgrid[tuple(slice(0, side, SPACING) for side in sheet.canvas.shape[::-1])].reshape(2, -1).T
        self.field = lattice[nearest(lattice, self.points[::4])[0] > _AWAY * self.tolerance].astype(np.float32)
        self._only_route = None if key.has_loops() else self._route([0] * len(lines))  # It needs no search.

    def closest_route(self, drawn: Array) -> Route:
        """The valid route with the least left undrawn by a pen that passed these points."""
        if self._only_route:
            return self._only_route
        missed_by = nearest(self.points, drawn)[0] / self.tolerance
        closeness = missed_by.clip(0, 1) ** 4  # Only decides between ways that both seem drawn.
        return self._route(np.add.reduceat(STEP * (missed_by > 1) + closeness / 10, self._firsts[:-1]).tolist())

    def in_zones(self, points: Array, margin: float) -> Mask:
        """Which points lie in the figure at either end, or within `margin` of it."""
        inside = np.zeros(len(points), bool)
        for zone in filter(None, (self.key.start_zone, self.key.end_zone)):
            corners = outline(zone)
            for index in np.flatnonzero(within(points, bounds(zone).grown(margin))):
                inside[index] |= cv2.pointPolygonTest(corners, points[index].tolist(), True) >= -margin
        return inside

    @cached_property
    def walls(self) -> Mask:
        return find_walls(self.sheet.picture, self.points)

    @cached_property
    def maze(self) -> Mask:
        """All within the outer walls, for a derived key."""
        inside = inside_the_maze(self.walls, self.points, self.key.reach)
        return self.sheet.canvas.fill(self.sheet.canvas.frame) if inside is None else inside

    @cached_property
    def playing_field(self) -> Mask:
        """The print, and the spaces of up to four reaches in it; not the margins, where captions and frames go."""
        return ~grown(~grown(gradient(self.sheet.picture) > CONTRAST, 2 * self.key.reach), 2 * self.key.reach)

    def _route(self, penalties: list[float]) -> Route:
        key, steps = self.key, self.key.best_route(penalties)
        indices = np.concatenate(
            [np.arange(*self._firsts[step.edge : step.edge + 2])[:: 1 if step.forward else -1] for step in steps]
        )
        points = self.points[indices]
        along = distances_along(points)
        if key.given:
            given = outline(key.given)
            along -= along[min(nearest(given[-1:], points[along <= 2 * length(given)])[1][0], len(along) - 2)]
        needed = (along >= 0) & ~(self.in_zones(points, 0) & (key.terrain in ("maze", "line")))
        ends = (along[needed] if needed.any() else along)[[0, -1]]
        return Route(indices, points, along, ends, line("expected", simplify(points)))
