"""Where cartoons lie when there are many: apart in a field, or overlapping in a bunch."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.suite.cartoons.cartoon import Cartoon

_SPREADING_ROUNDS = 60
_FACE_MARGIN = 5  # Pixels round a face that stay in view.
_LEAST_SEEN = 0.62  # Of each figure in a bunch.
_STEP = 6  # Pixels by which a figure is moved out of a bunch until it is seen well enough.
_MOST_STEPS = 200  # Enough to leave any bunch.


def spread(rng: Generator, box: Box, discs: int, radius: float) -> list[Point] | None:
    """Centres of discs that lie apart in the box, in no rows and no order; None if they did not fit."""
    low, high = np.array(box[:2]) + radius, np.array(box[2:]) - radius
    centres, apart = rng.uniform(low, high, (discs, 2)), ~np.eye(discs, dtype=bool)
    for _ in range(_SPREADING_ROUNDS):
        offsets = centres[:, None] - centres
        distances = np.linalg.norm(offsets, axis=2) + 1e-6
        if discs < 2 or distances[apart].min() > 2 * radius:
            return [Point(*each) for each in np.rint(centres).tolist()]
        pushes = np.maximum(2.15 * radius - distances, 0) / distances
        centres = np.clip(centres + 0.6 * (offsets * pushes[..., None]).sum(axis=1), low, high)
    return None


def bunch(rng: Generator, cartoons: Sequence[Cartoon], flatness: float) -> list[Cartoon]:
    """The cartoons huddled together from back to front, with every face and most of every body in view.

    The bunch is about `flatness` times as wide as it is high.
    """
    placed, covered, middles = list[Cartoon](), shapely.Polygon(), list[Array]()
    for cartoon in cartoons:  # Each goes behind the others, so it cannot hide them.
        features = np.vstack([shape.points for part in cartoon.parts if part.is_face for shape in part.shapes])
        face = shapely.LineString(features).convex_hull
        body = cartoon.body | face
        angles = rng.uniform(0, math.tau) + np.arange(7) * math.tau / 7
        ways = np.column_stack([np.cos(angles) * flatness, np.sin(angles)]) * _STEP / flatness
        start = np.mean(middles, axis=0) if middles else np.zeros(2)
        shapely.prepare(covered)
        offsets = (start + np.arange(_MOST_STEPS)[:, None, None] * ways).reshape(-1, 2)
        for probe in features[:: len(features) // 6]:  # A quick way to rule out most of them.
            offsets = offsets[~shapely.contains_xy(covered, offsets + probe)]
        offset = next(
            offset
            for offset in offsets
            if not shapely.dwithin(covered, _shifted(face, offset), _FACE_MARGIN)
            and (covered & _shifted(body, offset)).area < (1 - _LEAST_SEEN) * body.area
        )
        placed.append(cartoon.shifted(offset))
        middles.append(offset)
        covered |= _shifted(body, offset)
    return placed[::-1]


def _shifted(area: shapely.Geometry, offset: Array) -> shapely.Geometry:
    return shapely.transform(area, lambda points: points + offset)
