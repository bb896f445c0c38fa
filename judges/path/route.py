"""Compare what was measured with the valid route that it comes closest to, and find where that is not drawn."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.path.drawing import Drawing, could_hide
from babygen_eval.judges.path.probes import GUESSED, STEP, Coverage, Probes, in_pixels, measure
from babygen_eval.judges.path.terrain import playing_field
from babygen_eval.judges.path.walls import find_walls, inside_the_maze
from babygen_eval.judges.strokes import distances_along, length, nearest, normals, values_at
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import bounds, outline

_GAP = (1, 15)  # Bare paper that a line may skip.
_DASHES = 4  # Gaps that make a line a dashed one...
_UNEVEN = 1.6  # ...whose gaps may be this many times their median.
# How short of an end the line may stop. It must enter the last cell and come to the last station, but a maze's mouth
# and a line's tip are less sharply placed.
_SHORTFALL = {"maze": (1.5, 12), "cells": (1.15, 0), "line": (2.4, 18), "metro": (1.4, 11)}
_HIDDEN = 0.85  # Of a stretch, for it to be hidden: stations and crossings interrupt a track.
_SHORT_STRETCH = 40  # Pixels. A letter or a picture hides no more.
_SOLID = 0.05  # The share of the route that the gaps of a solid line add up to.


class Break(NamedTuple):
    """The route's probes `first` to `last` are not drawn."""

    first: int
    last: int
    hidden: bool = False  # Or they are, faintly or over print of the pen's own colour.


@dataclass(frozen=True, eq=False)
class Match:
    """A drawing laid against the closest valid route."""

    key: PathKey
    seen: Observation
    drawing: Drawing

    @cached_property
    def probes(self) -> Probes:
        return Probes.of(self.key)

    @cached_property
    def coverage(self) -> Coverage:
        return measure(self.probes, self.drawing)

    @cached_property
    def _indices(self) -> Array:
        missed_by, tolerance, limits = self.coverage.missed_by, self.probes.tolerance, self.probes.bounds
        bare = STEP * (missed_by > tolerance) + (self.coverage.gaps - in_pixels(_GAP, self.key)).clip(0)
        closeness = (missed_by / tolerance).clip(0, 1) ** 4  # Only decides between ways that both seem drawn.
        route = self.key.best_route(np.add.reduceat(bare + closeness / 10, limits[:-1]).tolist())
        return np.concatenate(
            [np.arange(*limits[step.edge : step.edge + 2])[:: 1 if step.forward else -1] for step in route]
        )

    @cached_property
    def route(self) -> Array:
        """Its probes, from start to end."""
        return np.asarray(self.probes.points[self._indices])

    @cached_property
    def along(self) -> Array:
        """For each of them, how far it is from the start, or from the end of a printed beginning."""
        along = distances_along(self.route)
        if self.key.given:
            given = outline(self.key.given)
            along -= along[min(nearest(given[-1:], self.route[along <= 2 * length(given)])[1][0], len(along) - 2)]
        return along

    @cached_property
    def shares(self) -> Array:
        """The same as shares of the way."""
        return np.asarray(self.along.clip(0) / max(self.along[-1], 1))

    @cached_property
    def passed_at(self) -> Array:
        return np.asarray(self.coverage.passed_at[self._indices])

    @cached_property
    def followed(self) -> Mask:
        return np.asarray(self.coverage.missed_by[self._indices] <= self.probes.tolerance)

    @cached_property
    def projection(self) -> tuple[Array, Array]:
        """For each of the drawing's tips, how far the route is, and its nearest probe."""
        return nearest(self.drawing.tips, self.route)

    @cached_property
    def on_route(self) -> Mask:
        """Which tips lie along the route."""
        return self.projection[0] <= self.probes.tolerance

    @cached_property
    def on_line(self) -> Mask:
        """Which tips lie in a piece of ink that follows the route somewhere."""
        return np.isin(self.drawing.pieces, self.drawing.pieces[self.passed_at[self.followed]])

    @cached_property
    def gaps(self) -> Array:
        """For each probe, the bare paper before the next."""
        gaps, parted = self.coverage.gaps[self._indices], self.coverage.parted[self._indices]
        # An unbroken line that runs beside the route seems to jump at its bends, by up to twice that distance.
        jump = in_pixels(_GAP, self.key) + 2 * np.median(self.coverage.missed_by[self._indices].clip(0, self.key.reach))
        return np.asarray(gaps * (self.followed & (parted | (gaps > jump))))

    @cached_property
    def dash_gap(self) -> float:
        """The longest gap that belongs to a line of dashes, dots or arrows; 0 for a solid line."""
        gaps = self.gaps[self.coverage.parted[self._indices] & self.followed]
        return _UNEVEN * float(np.median(gaps)) + STEP if len(gaps) >= _DASHES else 0

    @cached_property
    def walls(self) -> Mask:
        """Of a maze."""
        return find_walls(self.seen.puzzle, self.route)

    @cached_property
    def maze(self) -> Mask:
        inside = inside_the_maze(self.walls, self.route, self.key.reach)
        return self.seen.canvas.fill(self.seen.canvas.frame) if inside is None else inside

    @cached_property
    def playing_field(self) -> Mask:
        return playing_field(self.seen, self.key.reach)

    @cached_property
    def breaks(self) -> list[Break]:
        """In order from the start."""
        key, along = self.key, self.along
        lacking = ~self.followed | (self.gaps > max(in_pixels(_GAP, key), self.dash_gap))
        # At the ends it is the distance along the route that counts, so that a line may run beside it.
        shortfall = in_pixels(_SHORTFALL[key.terrain], key) * (GUESSED if key.derived and key.terrain != "maze" else 1)
        needed = (along >= 0) & ~(self.in_zones(self.route, 0) & (key.terrain in ("maze", "line")))
        first, last = along[needed][[0, -1]] if needed.any() else along[[0, -1]]
        abreast = along[self.projection[1][self.on_route]]
        begins, stops = abreast.min(initial=np.inf), abreast.max(initial=-np.inf)
        lacking[along < max(begins, first)] = begins > first + shortfall
        lacking[along > min(stops, last)] = stops < last - shortfall
        lacking &= along >= 0
        runs = np.flatnonzero(np.diff(lacking, prepend=False, append=False)).reshape(-1, 2).tolist()
        return [Break(first, after - 1, self._is_hidden(first, after)) for first, after in runs]

    @cached_property
    def from_line(self) -> tuple[Array, Array]:
        """Like `projection`, but from the line as it is drawn, wherever in its corridors that runs."""
        shifts = (self.drawing.tips[self.passed_at] - self.route) * (self.along >= 0)[:, None]
        for first, last, _ in self.breaks:
            shifts[first : last + 1] = 0
        return nearest(self.drawing.tips, self.route + cv2.blur(shifts, (1, 5)))

    @cached_property
    def clutter(self) -> float:
        """How often any change to the page passes the probes of other edges, or probes on both sides of the route."""
        tolerance, route = self.probes.tolerance, self.route[::2]
        passed, aside = grown(self.seen.ink, tolerance), normals(route) * 3 * tolerance
        shares = []
        for controls in (self.probes.points[::2], np.vstack([route + aside, route - aside])):
            on_the_page = ((controls > 0) & (controls < passed.shape[::-1])).all(axis=1)
            met = values_at(passed, controls[on_the_page & (nearest(controls, route)[0] > 2.5 * tolerance)])
            shares.append(met.sum() / max(len(met), len(route) / 2))  # A few stubs are no sample.
        return float(max(shares))

    @cached_property
    def is_solid(self) -> bool:
        """Whether the line is no chain of dashes, dots or specks."""
        return bool(self.gaps.sum() < _SOLID * self.along[-1])

    def in_zones(self, points: Array, margin: float) -> Mask:
        """Which points lie in the figure at either end, or within `margin` of it."""
        inside = np.zeros(len(points), bool)
        for zone in filter(None, (self.key.start_zone, self.key.end_zone)):
            box, corners = bounds(zone).grown(margin), outline(zone)
            for index in np.flatnonzero(((points >= box[:2]) & (points <= box[2:])).all(axis=1)):
                inside[index] |= cv2.pointPolygonTest(corners, points[index].tolist(), True) >= -margin
        return inside

    def goes_round(self, first: int, after: int) -> bool:
        """Whether one piece of ink passes the probes on either side of a stretch."""
        inside = first > 0 and after < len(self.route)
        return inside and not np.ptp(self.drawing.pieces[self.passed_at[[first - 1, after]]])

    def _is_hidden(self, first: int, after: int) -> bool:
        # In a tangle or a grid, print lies all along the route, and would hide any gap.
        too_long = self.key.terrain in ("line", "cells") and (after - first) * STEP > _SHORT_STRETCH
        if too_long or self.goes_round(first, after):
            return False
        across = normals(self.route)[first:after, None] * np.arange(-self.key.reach, self.key.reach)[:, None] / 2
        hidden = could_hide(self.seen, self.drawing.pen, self.route[first:after, None] + across)
        return bool(hidden.any(axis=1).mean() >= _HIDDEN)
