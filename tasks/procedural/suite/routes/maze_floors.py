"""The ground plans of walled mazes: rooms, and every wall that could stand between them."""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.surface import oval

_SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
_RIM_CLEARANCE = 0.46  # From a round rim to the middle of the nearest room that is worth keeping.
_SQUARELY = 0.85  # The cosine at which a corridor meets a round rim squarely enough for a gate.
_ROOM_LENGTH, _NARROWEST_DOOR = 1.2, 0.78  # Along a ring.


class Wall(NamedTuple):
    rooms: tuple[int, int]
    points: Array  # An odd number, so that one is the middle.


class Gate(NamedTuple):
    """Where the rim could be opened."""

    room: int
    mouth: Array
    outward: Array


class Floor(NamedTuple):
    """Lengths are in corridors, wall included, from the middle of the maze."""

    centres: Array
    walls: list[Wall]
    gates: list[Gate]
    rim: Array
    solids: list[Array]  # Polygons within the rim that belong to no room.
    fences: tuple[Array, ...] = ()  # Walls that are too short to be opened.
    hub: float = 0  # The radius of a closed middle.


def square_floor(columns: int, rows: int) -> Floor:
    half = np.array([columns, rows]) / 2
    places = list(product(range(columns), range(rows)))
    centres = np.array(places) + 0.5 - half
    gates = [
        Gate(room, centres[room] + np.array(side) / 2, np.array(side))
        for room, (x, y) in enumerate(places)
        for side in _SIDES
        if not (0 <= x + side[0] < columns and 0 <= y + side[1] < rows)
    ]
    return Floor(centres, _grid_walls(places, centres), gates, _rectangle(half), [])


def disc_floor(across: int, tilt: float) -> Floor:
    """A square grid, cut to a disc and turned by `tilt` radians."""
    radius, turn = across / 2, np.array([[math.cos(tilt), math.sin(tilt)], [-math.sin(tilt), math.cos(tilt)]])
    grid = {place: np.array(place) + 0.5 - radius for place in product(range(across), range(across))}
    kept = {place: centre for place, centre in grid.items() if math.hypot(*centre) < radius - _RIM_CLEARANCE}
    centres, gates = np.array(list(kept.values())), []
    for room, ((x, y), centre) in enumerate(kept.items()):
        for side in _SIDES:
            if (x + side[0], y + side[1]) not in kept and centre @ side > _SQUARELY * math.hypot(*centre):
                onward = math.sqrt(radius**2 - centre @ centre + (centre @ side) ** 2) - centre @ side
                gates.append(Gate(room, (centre + onward * np.array(side)) @ turn, np.array(side) @ turn))
    walls = [wall._replace(points=wall.points @ turn) for wall in _grid_walls(list(kept), centres)]
    solids = [(centre + _rectangle(np.array([0.5, 0.5]))) @ turn for place, centre in grid.items() if place not in kept]
    return Floor(centres @ turn, walls, gates, _circle(radius), solids)


def ring_floor(across: int, tilt: float) -> Floor:
    """Rings round a closed hub. All rooms are about as long as wide, so that a route's middle is well defined."""
    hub, radius = max(across // 9, 1) + 0.5, across // 2 + 0.5
    centres: list[Array] = []
    walls, fences, first, below = [], [], 0, np.empty(0)
    for inner in np.arange(hub, radius).tolist():
        count = round(2 * math.pi * (inner + 0.5) / _ROOM_LENGTH)
        spokes = np.sort((tilt * inner + np.arange(count) * 2 * math.pi / count) % (2 * math.pi))
        first = len(centres)
        centres += list(_rays(spokes + math.pi / count) * (inner + 0.5))
        for place, ray in enumerate(_rays(spokes)):
            walls.append(Wall((first + (place - 1) % count, first + place), np.outer(inner + np.arange(3) / 2, ray)))
        cuts = np.sort(np.append(spokes, below))
        for start, end in pairwise([*cuts, cuts[0] + 2 * math.pi]):
            arc = _rays(np.linspace(start, end, 5)) * inner
            if len(below) and (end - start) * inner > _NARROWEST_DOOR:
                inside, outside = (
                    int(np.searchsorted(each, start, "right") - 1) % len(each) for each in (below, spokes)
                )
                walls.append(Wall((first - len(below) + inside, first + outside), arc))
            else:
                fences.append(arc)
        below = spokes
    outwards = np.array(centres[first:]) / (radius - 0.5)
    gates = [Gate(room, outward * radius, outward) for room, outward in enumerate(outwards, first)]
    return Floor(np.array(centres), walls, gates, _circle(radius), [], tuple(fences), hub)


def _rays(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _grid_walls(places: list[tuple[int, int]], centres: Array) -> list[Wall]:
    rooms = {place: room for room, place in enumerate(places)}
    shapes = {(1, 0): np.array([(0.5, -0.5), (0.5, 0), (0.5, 0.5)])}
    shapes[0, 1] = shapes[1, 0][:, ::-1]
    return [
        Wall((room, rooms[x + right, y + down]), centres[room] + shape)
        for (x, y), room in rooms.items()
        for (right, down), shape in shapes.items()
        if (x + right, y + down) in rooms
    ]


def _rectangle(half: Array) -> Array:
    corners: Array = half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    return corners


def _circle(radius: float) -> Array:
    return np.vstack([oval(0, 0, radius, start=start, end=start + 120)[:-1] for start in (0, 120, 240)])
