"""What the puzzle's own print says about where a line may run: walls, obstacles, markers and cells."""

import cv2
import numpy as np

from babygen_eval.judges.strokes import distances_along, length, nearest, normals, runs, values_at
from babygen_eval.judges.vision.components import grown
from babygen_eval.tasks.io.pictures import Array, Mask

CONTRAST = 40  # Colour levels between the ground and anything printed on it, pale walls included.
_GRID_CONTRASTS = (CONTRAST, 60, 90)  # Colour levels that the lines between a floor's tiles may reach.
_BOLD = 100  # Colour levels at which the finest line is a wall.
_ONE_FLOOR = 0.8  # The share of a route that lies on one connected floor, although markers stand on it.
_ASIDE = 0.6  # Reaches: nearer to a corridor's middle than any wall.
_LONG_WALL = 3  # Reaches. A hole or a marker fits in one cell.
_WIDEST = 100  # Pixels from a line to the walls of its corridor.
_WALLED = 0.2  # The least share of a maze's route that has a wall on each side.
_NARROW = 15  # The percentile of widths that is a corridor's or a wall's own. Side openings make the rest wider.
_RUN_ON = 5  # Reaches that a line may run on outside a maze.
_RIM = 3  # Pixels of a marker that blend with the floor.
_NARROWEST_CELL, _WIDEST_CELL = 16, 180  # Pixels.
_PICTURE = 0.6  # Reaches from the middle of a cell to the edge of its picture.
_SAME_PICTURE = 0.75  # Correlation of two printings of one letter or picture.
_AROUND = np.array([(0, 0), *((x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y)])


def find_walls(puzzle: Array, route: Array) -> Mask:
    """All that differs from the floor under a route, except pale lines that are fine or cut that floor into tiles."""
    colour, blurred = np.median(values_at(puzzle, route), axis=0), cv2.blur(puzzle, (3, 3))
    plain = cv2.inRange(puzzle, colour - _BOLD, colour + _BOLD)
    for contrast in (*_GRID_CONTRASTS, CONTRAST):
        floor = cv2.min(plain, cv2.inRange(blurred, colour - contrast, colour + contrast))
        parts = np.bincount(values_at(cv2.connectedComponents(floor, connectivity=4)[1], route), minlength=2)[1:]
        if parts.max() >= _ONE_FLOOR * parts.sum():
            break
    return np.logical_not(floor)


def inside_the_maze(walls: Mask, route: Array, reach: float) -> Mask | None:
    """The convex hull of the long walls beside the middle of a route. An open field has none."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(walls.view(np.uint8))
    middle = np.zeros(walls.shape, np.uint8)
    cv2.polylines(middle, [route[len(route) // 4 : -len(route) // 4].round().astype(np.int32)], False, 1)
    passed = np.zeros(len(stats), bool)
    passed[labels[grown(middle.view(bool), _LONG_WALL * reach / 2) & walls].astype(int)] = True
    body = cv2.findNonZero((passed & (stats[:, 2:4].max(axis=1) > _LONG_WALL * reach))[labels].view(np.uint8))
    return None if body is None else cv2.fillConvexPoly(np.zeros_like(middle), cv2.convexHull(body), 1).view(bool)


def crosses_a_wall(walls: Mask, line: Array, ways: Array, reach: float) -> bool:
    """Whether a dense line passes through or along a wall, away from the known `ways`.

    Clipping a corner is no crossing.
    """
    for first, after in runs(values_at(walls, line)):
        at_an_end = first == 0 or after == len(line)  # A figure there may fill its cell.
        if nearest(line[first:after], ways)[0].max() < (1 if at_an_end else _ASIDE) * reach:
            continue
        if length(line[first:after]) > _LONG_WALL * reach:
            return True
        sides = line[[max(first - 1, 0), min(after, len(line) - 1)]]
        left, top = np.maximum(sides.min(axis=0) - _ASIDE * reach, 0).astype(int)
        right, bottom = (sides.max(axis=0) + _ASIDE * reach + 1).astype(int)
        floors = cv2.connectedComponents((~walls[top:bottom, left:right]).view(np.uint8), connectivity=4)[1]
        deep = values_at(walls, line[first:after, None] + _AROUND * _ASIDE * reach / 2).all(axis=1)
        if deep.any() or np.ptp(values_at(floors, sides - (left, top))):
            return True
    return False


def survey_corridors(walls: Mask, route: Array) -> tuple[Array, float] | None:
    """A drawn route moved to the middle of its corridors and cut off at the mouths, and the maze's reach."""
    across = normals(route)[:, None] * np.arange(_WIDEST)[:, None]
    sides = np.stack([values_at(walls, route[:, None] + sign * across) for sign in (1, -1)])
    free = sides.argmax(axis=2)
    walled = (free > 0).all(axis=0)
    if walled.mean() < _WALLED:
        return None
    corridor = float(np.percentile(free.sum(axis=0)[walled] - 1, _NARROW))
    beyond = (~sides & (np.arange(_WIDEST) > free[..., None])).argmax(axis=2)
    thicknesses = (beyond - free)[(beyond > 0) & walled]
    wall = min(float(np.percentile(thicknesses, _NARROW)), corridor) if len(thicknesses) else 0
    reach = max((corridor + wall) / 2, 3)
    if (maze := inside_the_maze(walls, route, reach)) is None:
        return None
    inside = values_at(maze, route)
    most = min(_RUN_ON * reach / length(route), 1 / 4) * len(route)
    before, after = (cut if cut < most else 0 for cut in (inside.argmax(), inside[::-1].argmax()))
    route = route[before : len(route) - after]
    return _centred(walls, route, corridor), reach


def _centred(walls: Mask, route: Array, corridor: float) -> Array:
    clearance = np.minimum(cv2.distanceTransform((~walls).view(np.uint8), cv2.DIST_L2, 5), corridor / 2)
    centred = route.copy()
    for _ in range(round(corridor / 2)):  # Uphill, a pixel at a time.
        centred += _AROUND[values_at(clearance, centred[:, None] + _AROUND).argmax(axis=1)]
    # Corners would climb into rooms, and the ends off their markers.
    along = distances_along(route)
    freedom = (np.minimum(along, along[-1] - along) / corridor).clip(0, 1)[:, None]
    return np.asarray(route + freedom * cv2.blur(centred - route, (1, round(corridor / 2) + 1)), np.float32)


def into_a_marker(puzzle: Array, walls: Mask, route: Array, reach: float) -> Array:
    """The route carried on to the middle of the dot or figure at its end, where a line stops or is lost."""
    heading = route[-1] - route[-min(len(route), 5)]
    ahead = route[-1] + np.arange(max(reach, 3 * _RIM))[:, None] * heading / max(float(np.hypot(*heading)), 1)
    within = ahead[min(values_at(walls, ahead).argmax() + _RIM, len(ahead) - 1)]
    x, y = np.clip(within.round(), 0, np.subtract(walls.shape[::-1], 1)).astype(int).tolist()
    alike = (CONTRAST,) * 3
    if walls[y, x]:
        for picture in (walls * np.uint8(255), puzzle.copy()):  # A marker that touches a wall has its own colour.
            box = cv2.floodFill(picture, None, (x, y), 0, alike, alike, cv2.FLOODFILL_FIXED_RANGE)[3]
            if max(box[2:]) < _LONG_WALL * reach:
                return np.vstack([route, np.add(box[:2], np.divide(box[2:], 2))], dtype=np.float32)
    return route


def same_pictures(puzzle: Array, points: Array, route: Array, reach: float) -> bool:
    """Whether the cells under those of `points` that are farthest from the route look like cells on it."""
    grey, half = cv2.GaussianBlur(puzzle.min(axis=2), (0, 0), 1), round(_PICTURE * reach)
    on_route = cv2.polylines(np.zeros_like(grey), [route.round().astype(np.int32)], False, 1, round(reach))
    offsets = nearest(points, route)[0]
    points = points[offsets > offsets.max() - reach / 2]
    for point in points[np.linspace(0, len(points) - 1, 5).astype(int)].tolist():
        likeness = cv2.matchTemplate(grey, cv2.getRectSubPix(grey, (2 * half + 1,) * 2, point), cv2.TM_CCOEFF_NORMED)
        if likeness[on_route[half:-half, half:-half] > 0].max() < _SAME_PICTURE:
            return False
    return True


def pitch(puzzle: Array) -> float:
    """The distance between the rows and columns of a grid, or 0: the least shift that lays it on itself."""
    # Every edge weighs alike, so that the pale lines of a grid count for more than a few bold figures on it.
    edges = cv2.morphologyEx(puzzle.min(axis=2), cv2.MORPH_GRADIENT, np.ones((3, 3))).clip(0, CONTRAST)
    pitches = []
    for axis in (0, 1):
        profile = edges.mean(axis=axis)
        widest = min(len(profile) // 3, _WIDEST_CELL)
        profile -= cv2.blur(profile[None], (widest + 1, 1))[0]
        likeness = np.correlate(profile, profile, "full")[len(profile) - 1 :][: widest + 2]
        peaks = [
            shift
            for shift in range(_NARROWEST_CELL, len(likeness) - 1)
            if likeness[shift] > max(likeness[shift - 1], likeness[shift + 1], 0.25 * likeness[0])
        ]
        if peaks:
            pitches.append(next(shift for shift in peaks if likeness[shift] > 0.9 * likeness[peaks].max()))
    return float(min(pitches, default=0))
