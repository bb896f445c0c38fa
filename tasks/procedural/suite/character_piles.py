"""Characters laid over each other, so that what shows of each still rules out every other character."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Geometry, affinity

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.capitals import CHARACTERS, PENS, inked, skeleton
from babygen_eval.tasks.procedural.suite.cutouts import placed
from babygen_eval.tasks.procedural.surface import pick, sample

# Lengths are in heights of a character.
RADIUS = 0.86  # Of the circle that holds a pile.
_STEP = 0.025  # Between the points at which a stroke is looked at.
_APART = 0.075  # A point this far from a rival's strokes is no part of it.
_LEAST_EVIDENCE = 6  # Such points.
_MOST_CLEAR = 0.93  # Of any character but the top one: it must be part of the pile.
_LONGEST_HIDDEN = 0.2  # From any point of a stroke to one that shows.
_RIVAL_TILTS, _RIVAL_SHIFTS = (0, -12, 12, -24, 24), (0, -0.08, 0.08)
_LAYOUTS = 150  # Tried for one choice of characters.


class Crowding(NamedTuple):
    count: int
    tilt: float  # Degrees either way, at most.
    spread: float  # How far a character lies from the middle, at most.
    shown: tuple[float, float]  # Bounds on the share that shows of the most hidden character.
    width: float  # Of strokes.


class Laid(NamedTuple):
    character: str
    ink: Geometry
    matrix: Array  # With `at`, from the character's own coordinates to the pile's.
    at: Array


def pile(
    rng: Generator, alphabet: str, crowding: Crowding, has_serifs: bool, pens: tuple[str, ...] = PENS
) -> list[Laid]:
    """From the bottom up, round the origin."""
    while True:
        characters = sample(rng, alphabet, crowding.count)
        for _ in range(_LAYOUTS):
            start = rng.uniform(0, 2 * np.pi)
            bearings = start + 2 * np.pi * rng.permutation(crowding.count) / crowding.count
            laid = [
                _lay(rng, character, bearing, crowding, has_serifs, pick(rng, pens))
                for character, bearing in zip(characters, bearings, strict=True)
            ]
            if _is_fair(laid, crowding, has_serifs):
                return laid


def _lay(rng: Generator, character: str, bearing: float, crowding: Crowding, has_serifs: bool, pen: str) -> Laid:
    size, wide, tilt = rng.uniform(0.9, 1.06), rng.uniform(0.94, 1.12), rng.uniform(-1, 1) * crowding.tilt
    at = crowding.spread * rng.uniform(0.5, 1) * np.array([np.cos(bearing), 0.7 * np.sin(bearing)])
    ink = inked(affinity.scale(skeleton(character, has_serifs), wide, 1, origin=(0, 0)), pen, crowding.width)
    return Laid(character, placed(ink, size, (at[0], at[1]), tilt), size * np.diag([wide, 1]) @ _turn(tilt), at)


def _turn(degrees: float) -> Array:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([(cos, sin), (-sin, cos)])


@cache
def _points(character: str, has_serifs: bool) -> Array:
    lines = skeleton(character, has_serifs)
    return np.asarray(shapely.get_coordinates(shapely.line_interpolate_point(lines, np.arange(0, lines.length, _STEP))))


def _gaps(points: Array, others: Array) -> Array:
    """From each point to the nearest of the others."""
    return np.asarray(np.abs((points @ (1, 1j))[:, None] - others @ (1, 1j)).min(axis=1))


def _is_fair(laid: list[Laid], crowding: Crowding, has_serifs: bool) -> bool:
    if np.hypot(*shapely.get_coordinates([each.ink for each in laid]).T).max() > RADIUS:
        return False
    # A stroke of which only a sliver shows counts as hidden.
    covers = [each.ink.buffer(crowding.width / 6, 2) for each in laid]
    visible, shares = [], []
    for depth, each in enumerate(laid):
        points = _points(each.character, has_serifs)
        shows = np.ones(len(points), bool)
        for cover in covers[depth + 1 :]:
            shows &= ~shapely.contains_xy(cover, points @ each.matrix + each.at)
        if shows.mean() < crowding.shown[0] or _gaps(points, points[shows]).max() > _LONGEST_HIDDEN:
            return False
        visible.append(points[shows])
        shares.append(shows.mean())
    if min(shares) > crowding.shown[1] or max(shares[:-1]) > _MOST_CLEAR:
        return False
    covered = shapely.union_all(covers)
    return not any(_has_rival(each, shown, covered, has_serifs) for each, shown in zip(laid, visible, strict=True))


def _has_rival(laid: Laid, shown: Array, covered: Geometry, has_serifs: bool) -> bool:
    """Whether another character, about there, would explain all that shows and cross no bare ground."""
    for rival in CHARACTERS.replace(laid.character, ""):
        poses = _poses(rival, has_serifs)
        on_ink = shapely.contains_xy(covered, poses.reshape(-1, 2) @ laid.matrix + laid.at).reshape(len(poses), -1)
        for pose in poses[(~on_ink).sum(axis=1) < _LEAST_EVIDENCE]:
            if (_gaps(shown, pose) > _APART).sum() < _LEAST_EVIDENCE:
                return True
    return False


@cache
def _poses(character: str, has_serifs: bool) -> Array:
    points = _points(character, has_serifs)
    return np.array([points @ _turn(tilt) + (shift, 0) for tilt, shift in product(_RIVAL_TILTS, _RIVAL_SHIFTS)])
