"""What the puzzle's own print says about where a line may run."""

import re

import cv2
import numpy as np

from babygen_eval.judges.strokes import length, nearest, normals, values_at
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys.path import Terrain
from babygen_eval.tasks.pictures import Array, Mask

_CONTRAST = 40  # Colour levels between the ground and anything printed on it, pale walls included.
_REACH = {"maze": 14.0, "cells": 15.0, "line": 8.0, "metro": 8.0}  # Pixels, where the print does not say.
_WIDEST = 80  # Pixels: the widest corridor or cell that is looked for.
_NARROWEST_CELL = 16
_ASIDE = 0.6  # Reaches: nearer to a corridor's middle than any wall.
_OPENING = 4  # Reaches: the widest space between two walls or lines of one puzzle.
_SAME_PICTURE = 0.75  # Correlation of two printings of one letter or picture.
_HEAVIER = 1.1  # Times the weight of the other printed lines. Repainting and blur change all lines alike.
_ALL_ALONG = 0.85  # Of the route: at crossings, other lines dilute the gain.
_RUN_ON = 5  # Reaches that a line may run on outside a maze.
_MAZE = r"\b(maze|walls?|labyrinth|exit)\b|迷宫"
_SHORTEST = r"\b(shortest|quickest|fastest|fewest|optimal|minim\w+|least)\b|最[短快少]"
_BY_PROMPT: tuple[tuple[Terrain, str], ...] = (
    ("metro", r"\b(station|metro|subway)\b|地铁|站"),
    ("cells", r"\bonly (pass|go|step|move|cross)|\b(path of|through the) (letters|numbers)\b"),
    ("maze", _MAZE),
    ("line", r"\b(trace|follow)\b"),
)


def terrain_of(prompt: str) -> Terrain:
    return next((terrain for terrain, words in _BY_PROMPT if re.search(words, prompt.casefold())), "maze")


def asks_for_any_route(prompt: str) -> bool:
    """Whether the prompt names a maze, and does not ask for the shortest way through it."""
    return bool(re.search(_MAZE, prompt.casefold()) and not re.search(_SHORTEST, prompt.casefold()))


def ring(radius: float) -> Array:
    """Offsets of a point and eight round it."""
    angles = np.arange(8) * np.pi / 4
    return np.vstack([(0, 0), radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)])


def near(mask: Mask, within: float) -> Mask:
    """The mask, grown by `within` pixels each way."""
    return cv2.dilate(mask.view(np.uint8), _square(2 * within)).view(bool)


def playing_field(seen: Observation, reach: float) -> Mask:
    """The print, and the corridors and spaces between it; not the margins, where captions and frames go."""
    edges = printed_edges(seen).view(np.uint8)
    return cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _square(_OPENING * reach)).view(bool)


def in_corridors(walls: Mask, points: Array, reach: float) -> Mask:
    """Which points lie on a maze's floor, with walls on two opposite sides."""
    rays = ring(1)[1:, None] * np.arange(1.5 * reach)[:, None]
    hit = values_at(walls, points[:, None, None] + rays).any(axis=2)
    return np.asarray((hit[:, :4] & hit[:, 4:]).any(axis=1) & ~values_at(walls, points))


def printed_edges(seen: Observation) -> Mask:
    contrast = cv2.morphologyEx(seen.puzzle, cv2.MORPH_GRADIENT, _square(3))
    return np.logical_not(cv2.inRange(contrast, np.zeros(3), np.full(3, float(_CONTRAST))))


def _square(side: float) -> Array:
    return np.ones((int(side) | 1,) * 2, np.uint8)


def is_heavier(seen: Observation, route: Array, reach: float) -> bool:
    """Whether a printed line has become heavier than the others all along, as under a pen of the print's colour."""
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (seen.puzzle, seen.aligned)]
    paper = np.float32(np.median(greys[0][seen.canvas.inside][::4, ::4]))
    printed, shown = (cv2.blur(np.abs(grey - paper), _square(2 * reach).shape) + 1 for grey in greys)
    elsewhere = (printed > np.quantile(values_at(printed, route), 0.1)) & seen.visible
    cv2.polylines(elsewhere.view(np.uint8), [route.round().astype(np.int32)], False, 0, round(4 * reach))
    gain = shown / printed
    usual = max(float(np.median(gain[elsewhere])), 1) if elsewhere.any() else np.inf
    return bool((values_at(gain, route) > _HEAVIER * usual).mean() > _ALL_ALONG)


def same_pictures(puzzle: Array, points: Array, route: Array, reach: float) -> bool:
    """Whether the cells under those of `points` that are farthest from the route look like cells on it."""
    grey, half = cv2.GaussianBlur(puzzle.min(axis=2), (0, 0), 1), round(_ASIDE * reach)
    on_route = cv2.polylines(np.zeros_like(grey), [route.round().astype(np.int32)], False, 1, round(reach))
    offsets = nearest(points, route)[0]
    points = points[offsets > offsets.max() - reach / 2]
    for point in points[np.linspace(0, len(points) - 1, 5).astype(int)].tolist():
        likeness = cv2.matchTemplate(grey, cv2.getRectSubPix(grey, (2 * half + 1,) * 2, point), cv2.TM_CCOEFF_NORMED)
        if likeness[on_route[half:-half, half:-half] > 0].max() < _SAME_PICTURE:
            return False
    return True


def find_walls(puzzle: Array, route: Array) -> Mask:
    """All that differs from the floor under a maze's route."""
    floor = np.median(values_at(puzzle, route), axis=0)
    return np.logical_not(cv2.inRange(puzzle, floor - _CONTRAST, floor + _CONTRAST))


def wall_crossings(walls: Mask, line: Array, route: Array, reach: float) -> list[Array]:
    """Where a dense line passes through a wall, away from the route. Clipping a corner leaves a way round."""
    in_wall, crossings = values_at(walls, line), []
    for first, after in np.flatnonzero(np.diff(in_wall, prepend=False, append=False)).reshape(-1, 2).tolist():
        if nearest(line[first:after], route)[0].max() < _ASIDE * reach or first == 0 or after == len(line):
            continue
        sides = line[[first - 1, after]]
        left, top = np.maximum(sides.min(axis=0) - _ASIDE * reach, 0).astype(int)
        right, bottom = (sides.max(axis=0) + _ASIDE * reach + 1).astype(int)
        floors = cv2.connectedComponents((~walls[top:bottom, left:right]).view(np.uint8))[1]
        if np.ptp(values_at(floors, sides - (left, top))):
            crossings.append(line[(first + after) // 2])
    return crossings


def survey(seen: Observation, terrain: Terrain, route: Array) -> tuple[Array, float]:
    """A drawn route moved to the middle of its corridors, and the reach of this puzzle."""
    if terrain == "maze":
        return _survey_maze(find_walls(seen.puzzle, route), route)
    (left, top), (right, bottom) = route.min(axis=0).astype(int), route.max(axis=0).astype(int)
    around = seen.puzzle[max(top - 20, 0) : bottom + 20, max(left - 20, 0) : right + 20]
    if terrain == "cells" and (pitch := _pitch(around) or _pitch(seen.puzzle[seen.canvas.inside])):
        return route, pitch / 2
    return route, _REACH[terrain]


def _survey_maze(walls: Mask, route: Array) -> tuple[Array, float]:
    across = normals(route)[:, None] * np.arange(_WIDEST)[:, None]
    sides = np.stack([values_at(walls, route[:, None] + sign * across) for sign in (1, -1)])
    free = sides.argmax(axis=2)
    walled = (free > 0).all(axis=0)
    if walled.mean() < 0.2:
        return route, _REACH["maze"]
    corridor = float(np.percentile(free.sum(axis=0)[walled] - 1, 15))  # Side openings make the rest look wider.
    beyond = (~sides & (np.arange(_WIDEST) > free[..., None])).argmax(axis=2)
    thicknesses = (beyond - free)[(beyond > 0) & walled]
    wall = min(float(np.percentile(thicknesses, 15)), corridor) if len(thicknesses) else 0
    reach = max((corridor + wall) / 2, 3)
    beside = route + np.array([1, -1])[:, None, None] * normals(route) * free[..., None]
    route = _inside_the_maze(walls, route, beside, reach)
    clearance = np.minimum(cv2.distanceTransform((~walls).view(np.uint8), cv2.DIST_L2, 5), corridor / 2)
    centred = route.copy()
    for _ in range(round(corridor / 2)):  # Uphill, a pixel at a time.
        best = values_at(clearance, centred[:, None] + ring(1)).argmax(axis=1)
        centred += ring(1)[best]
    return route + cv2.blur(centred - route, (1, round(reach))), reach  # Smoothly: corners would climb into rooms.


def _inside_the_maze(walls: Mask, route: Array, beside: Array, reach: float) -> Array:
    """The route without its run-ons to the figures outside. `beside` has the walls left and right of each point."""
    labels = cv2.connectedComponents(walls.view(np.uint8))[1]
    passed = np.unique(values_at(labels, beside[:, len(route) // 4 : -len(route) // 4]))
    body = cv2.findNonZero(np.isin(labels, passed[passed > 0]).view(np.uint8))
    if body is None:
        return route
    hull = cv2.convexHull(body)
    inside = np.flatnonzero([cv2.pointPolygonTest(hull, point, False) >= 0 for point in route.tolist()])
    most = _RUN_ON * reach / length(route) * len(route)
    if len(inside) < len(route) / 2:
        return route
    return route[inside[0] if inside[0] < most else 0 : inside[-1] + 1 if len(route) - inside[-1] < most else None]


def _pitch(puzzle: Array) -> float | None:
    """The distance between the rows and columns of a grid: the least shift that lays it on itself."""
    grey = puzzle.min(axis=2).astype(np.float32)
    pitches = []
    for axis in (0, 1):
        profile = grey.mean(axis=axis)
        if len(profile) <= 2 * _WIDEST:
            continue
        profile -= cv2.blur(profile[None], (_WIDEST + 1, 1))[0]
        likeness = np.correlate(profile, profile, "full")[len(profile) - 1 :][: _WIDEST + 2]
        peaks = [
            shift
            for shift in range(_NARROWEST_CELL, len(likeness) - 1)
            if likeness[shift] > max(likeness[shift - 1], likeness[shift + 1], 0.25 * likeness[0])
        ]
        if peaks:
            pitches.append(next(shift for shift in peaks if likeness[shift] > 0.75 * likeness[peaks].max()))
    return float(min(pitches)) if pitches else None
