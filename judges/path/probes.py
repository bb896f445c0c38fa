"""Measure a drawing along every edge of a key's graph. Nothing here knows the start, the end or the costs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from babygen_eval.judges.path.drawing import Drawing
from babygen_eval.judges.strokes import distances_along, nearest
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import PathKey

Size = tuple[float, float]  # So many reaches, and at least so many pixels: pens do not shrink with the puzzle.

STEP = 3.0  # Pixels between probes: half of the narrowest reach.
GUESSED = 1.25  # Times any allowance, where the key's own line was drawn by hand.

# Between walls or cells, a corner cut from centre to centre passes 1.41 reaches away and must fail.
# A printed line has no such neighbour, and a stroke may run beside it and round its corners.
_TOLERANCE = {"maze": (1.2, 6), "cells": (1.15, 0), "line": (1.4, 13), "metro": (1.4, 11)}


def in_pixels(size: Size, key: PathKey) -> float:
    return max(size[0] * key.reach, size[1])


@dataclass(frozen=True, eq=False)
class Probes:
    """Points along all the edges, one edge after another, each with both of its ends."""

    points: Array
    bounds: Array  # Edge i has the probes from bounds[i] up to bounds[i + 1].
    tolerance: float  # How far the pen may be from a probe and still pass it.

    @classmethod
    def of(cls, key: PathKey) -> Self:
        lines = [key.points(edge) for edge in key.edges]
        corners = np.array([point for line in lines for point in line])
        along, lasts = distances_along(corners), np.cumsum([len(line) for line in lines]) - 1
        begins, ends = along[np.append(0, lasts[:-1] + 1)], along[lasts]
        counts = ((ends - begins) / STEP).astype(int) + 2
        bounds = np.append(0, counts.cumsum())
        edge = np.repeat(np.arange(len(lines)), counts)
        wanted = begins[edge] + (np.arange(bounds[-1]) - bounds[edge]) * ((ends - begins) / (counts - 1))[edge]
        points = np.stack([np.interp(wanted, along, corners[:, axis]) for axis in (0, 1)], axis=1)
        # A derived route was centred in its corridors, but on a printed line it runs where a hand drew it.
        guessed = key.derived and key.terrain in ("line", "metro")
        tolerance = in_pixels(_TOLERANCE[key.terrain], key) * (GUESSED if guessed else 1)
        return cls(points.astype(np.float32), bounds, tolerance)


@dataclass(frozen=True, eq=False)
class Coverage:
    """For each probe, how the drawing passes it."""

    missed_by: Array  # How far the pen stayed from it...
    passed_at: Array  # ...and the tip that came nearest.
    gaps: Array  # Bare paper between that tip and the next probe's.
    parted: Array  # Whether those two lie in different pieces of ink.


def measure(probes: Probes, drawing: Drawing) -> Coverage:
    missed_by, passed_at = nearest(probes.points, drawing.tips)
    onward = np.roll(passed_at, -1)
    onward[probes.bounds[1:] - 1] = passed_at[probes.bounds[1:] - 1]
    here, there = drawing.tips[passed_at], drawing.tips[onward]
    jumps, gaps = np.hypot(*(there - here).T) > 2 * STEP, np.zeros(len(here))
    gaps[jumps] = 2 * (nearest((here + there)[jumps] / 2, drawing.tips)[0] - drawing.radius).clip(0)
    return Coverage(missed_by, passed_at, gaps, drawing.pieces[passed_at] != drawing.pieces[onward])
