"""Compare what was measured with the valid route that it comes closest to, and find where that is not drawn."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.path.network import GUESSED, STEP, Network, in_pixels
from babygen_eval.judges.path.probes import Measures
from babygen_eval.judges.probes.batch import MOST_PIECES
from babygen_eval.judges.strokes import nearest, normals, runs, within
from babygen_eval.tasks.io.pictures import Array

_GAP = (1, 15)  # Bare paper that a line may skip.
_DASHES = 4  # Gaps that make a line a dashed one...
_UNEVEN = 1.6  # ...whose gaps may be this many times their median.
# How short of an end the line may stop. It must enter the last cell and come to the last station, but a maze's mouth
# and a line's tip are less sharply placed.
_SHORTFALL = {"maze": (1.5, 12), "cells": (1.15, 0), "line": (2.4, 18), "metro": (1.4, 11)}
_HIDDEN = 0.85  # Of a stretch, for it to be hidden: stations and crossings interrupt a track.
_SHORT_STRETCH = 40  # Pixels. A letter or a picture hides no more.
_SOLID = 0.05  # The share of the route that the gaps of a solid line add up to.
_HEAVIER = 1.1  # Times the weight of the other printed lines. Repainting and blur change all lines alike.
_ALL_ALONG = 0.85  # Of the route: at crossings, other lines dilute the gain.


class Break(NamedTuple):
    """The route's probes `first` to `last` are not drawn."""

    first: int
    last: int
    hidden: bool  # Or they are, faintly or over print of the pen's own colour.


class Match:
    """One output's hits, laid against the closest valid route."""

    def __init__(self, network: Network, measures: Measures) -> None:
        self.network, self.key, self.tolerance, self.measures = network, network.key, network.tolerance, measures
        count = max(np.count_nonzero(measures.areas), 1)  # Without ink, there is one empty hit in a corner.
        self.hits = hits = measures.hits[:count].astype(np.float32)
        self.areas, self.pieces, self.stems, self.is_far = (each[:count] for each in measures[1:5])
        self.in_wall, self.bold, self.in_pen = (each[:count] for each in measures[5:8])
        self.route = route = network.closest_route(hits)
        self.shares = route.along.clip(0) / max(route.along[-1], 1)

        # For each probe of the route: how far the pen stayed from it, where it came nearest, and in which piece of ink.
        self.missed_by, passing = nearest(route.points, hits)
        self.passed, self._piece = hits[passing], self.pieces[passing]
        self.followed = self.missed_by <= self.tolerance
        # For each hit: how far the route is, its nearest probe there, and whether its piece of ink follows it anywhere.
        self.offsets, self.places = nearest(hits, route.points)
        self.on_route = self.offsets <= self.tolerance
        self.on_line = np.bincount(self._piece[self.followed], minlength=MOST_PIECES + 1)[self.pieces] > 0
        # And how far the line is, as it is drawn, wherever in its corridors that runs.
        shifts = cv2.blur((self.passed - route.points) * (self.followed & (route.along >= 0))[:, None], (1, 3))
        self.from_line = np.hypot(*(hits - (route.points + shifts)[self.places]).T)
        beside = (self.from_line > measures.radius + 1) & (self.offsets < 2 * self.tolerance)
        self.from_line[beside] = nearest(hits[beside], route.points + shifts)[0]

        self.gaps, between_pieces = self._gaps()
        self.is_solid = bool(self.gaps.sum() < _SOLID * route.along[-1])
        # The longest gap that belongs to a line of dashes, dots or arrows.
        self.dash_gap = _UNEVEN * float(np.median(between_pieces)) + STEP if len(between_pieces) >= _DASHES else 0

    def breaks(self, leniency: float) -> list[Break]:
        """In order from the start."""
        key, along, (first, last) = self.key, self.route.along, self.route.needed
        longest_gap = max(in_pixels(_GAP, key), self.dash_gap)
        lacking = (self.missed_by > leniency * self.tolerance) | (self.gaps > leniency * longest_gap)
        # At the ends it is the distance along the route that counts, so that a line may run beside it.
        shortfall = in_pixels(_SHORTFALL[key.terrain], key) * (GUESSED if key.derived and key.terrain != "maze" else 1)
        abreast = along[self.places[self.on_route]]
        begins, stops = abreast.min(initial=np.inf), abreast.max(initial=-np.inf)
        lacking[along < max(begins, first)] = begins > first + leniency * shortfall
        lacking[along > min(stops, last)] = stops < last - leniency * shortfall
        return [Break(a, b - 1, self._is_hidden(a, b, leniency)) for a, b in runs(lacking & (along >= 0))]

    def is_heavier(self, leniency: float) -> bool:
        """Whether a tangle's right line is heavier than the others all along, as under a pen like the print."""
        if self.key.terrain != "line":
            return False
        weights = self.measures.weights[: len(self.network.points) + len(self.network.field)]
        channels = (abs(weights - np.median(weights[-len(self.network.field) :, 0], axis=0)) + 1).T
        depths = np.median(channels[:, 0, self.route.indices], axis=1)  # Where the line hardly shows, gain is noise.
        return any(self._is_heavier_in(*each, leniency=leniency) for each in channels[depths > depths.max() / 2])

    def _is_heavier_in(self, printed: Array, shown: Array, *, leniency: float) -> bool:
        own = self.route.indices
        others = np.setdiff1d(np.flatnonzero(printed > np.median(printed[own]) / 2), own, assume_unique=True)
        usual = max(shown[others].sum() / printed[others].sum(), 1) if len(others) else np.inf
        gain = np.convolve(shown[own], np.ones(5)) / np.convolve(printed[own], np.ones(5))
        return bool((gain * leniency**-0.5 > _HEAVIER * usual).mean() > _ALL_ALONG * leniency)

    @cached_property
    def clutter(self) -> float:
        """How often ink passes the probes of other edges, or places on both sides of the route."""
        if self.on_route.all():
            return 0
        route, aside = self.route.points[::4], normals(self.route.points)[::4] * 3 * self.tolerance
        shares = []
        for controls in (self.network.points[::4], np.vstack([route + aside, route - aside])):
            clear = nearest(controls, route)[0] > 2.5 * self.tolerance
            controls = controls[clear & within(controls, self.network.sheet.canvas.frame)]
            met = nearest(controls, self.hits[~self.on_route])[0] < 1.2 * self.tolerance
            shares.append(met.sum() / max(len(met), len(route) / 2))  # A few stubs are no sample.
        return float(max(shares))

    def _gaps(self) -> tuple[Array, Array]:
        """For each probe, the bare paper before the next; and those gaps that lie between two pieces of ink."""
        passed, gaps = self.passed, np.zeros(len(self.passed))
        parted = np.append(self._piece[1:] != self._piece[:-1], False) & self.followed
        if len(jumps := np.flatnonzero((np.hypot(*(passed[1:] - passed[:-1]).T) > 2 * STEP) & self.followed[:-1])):
            halfway = nearest((passed[jumps] + passed[jumps + 1]) / 2, self.hits)[0]
            gaps[jumps] = 2 * (halfway - self.measures.radius - 1).clip(0)
            # An unbroken line that runs beside the route seems to jump at its bends, by up to twice that distance.
            gaps *= parted | (gaps > in_pixels(_GAP, self.key) + 2 * np.median(self.missed_by.clip(0, self.key.reach)))
        return gaps, gaps[parted]

    def _is_hidden(self, first: int, after: int, leniency: float) -> bool:
        # In a tangle or a grid, print lies all along the route, and would hide any gap.
        too_long = self.key.terrain in ("line", "cells") and (after - first) * STEP > leniency * _SHORT_STRETCH
        hidden = self.measures.hidden[self.route.indices[first:after]].mean() >= _HIDDEN / leniency
        goes_round = first > 0 and after < len(self._piece) and self._piece[first - 1] == self._piece[after]
        return bool(hidden and not too_long and not goes_round)
