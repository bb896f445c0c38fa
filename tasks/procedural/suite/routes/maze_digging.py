"""Digging a maze that has several entrances, of which one leads to the exit."""

import math
from itertools import combinations
from typing import NamedTuple

from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.routes.maze_floors import Floor, Gate
from babygen_eval.tasks.procedural.surface import pick, sample

_BRANCHING = 0.12  # How often digging goes on from an old room; without it a maze has hardly any forks.
# In widths of the maze:
_ROUTE = (1.9, 4.5)
_OWN_WAY = 0.7  # From an entrance to where its way meets another's.
_GATES_APART, _EXIT_APART = 0.3, 0.5
_TRIES = 60  # Sets of entrances for each tree.


class Maze(NamedTuple):
    passages: list[tuple[int, int]]  # Pairs of rooms.
    entrances: list[Gate]
    right: int
    exit: Gate


def dig(rng: Generator, floor: Floor, entrances: int) -> Maze:
    """Every entrance first has a long way out. Only then is one chosen, and the others are walled off far inside."""
    across = math.sqrt(len(floor.centres))
    neighbours: list[list[int]] = [[] for _ in floor.centres]
    for a, b in (wall.rooms for wall in floor.walls):
        neighbours[a].append(b)
        neighbours[b].append(a)
    while True:
        way_out = pick(rng, floor.gates)
        parents = _tree(rng, neighbours, way_out.room)
        ways = [(gate, way_back(parents, gate.room)) for gate in floor.gates]
        ways = [
            (gate, way)
            for gate, way in ways
            if _ROUTE[0] < len(way) / across < _ROUTE[1] and math.dist(gate.mouth, way_out.mouth) > _EXIT_APART * across
        ]
        for _ in range(_TRIES if len(ways) >= entrances else 0):
            chosen = sample(rng, ways, entrances)
            gates = [gate for gate, _ in chosen]
            if any(math.dist(a.mouth, b.mouth) < _GATES_APART * across for a, b in combinations(gates, 2)):
                continue
            own = [_own_rooms(way, [other for _, other in chosen]) for _, way in chosen]
            if min(map(len, own)) >= _OWN_WAY * across:
                right = int(rng.integers(entrances))
                closed = [pick(rng, rooms[-3:]) for index, rooms in enumerate(own) if index != right]
                return Maze([pair for pair in parents.items() if pair[0] not in closed], gates, right, way_out)


def way_back(parents: dict[int, int], room: int) -> list[int]:
    way = [room]
    while way[-1] in parents:
        way.append(parents[way[-1]])
    return way


def _own_rooms(way: list[int], ways: list[list[int]]) -> list[int]:
    shared = {room for other in ways if other is not way for room in other}
    return [room for room in way if room not in shared]


def _tree(rng: Generator, neighbours: list[list[int]], root: int) -> dict[int, int]:
    """Each room's neighbour on the way to the root."""
    parents: dict[int, int] = {}
    active = [root]
    while active:
        here = pick(rng, active) if rng.random() < _BRANCHING else active[-1]
        if free := [room for room in neighbours[here] if room not in parents and room != root]:
            active.append(pick(rng, free))
            parents[active[-1]] = here
        else:
            active.remove(here)
    return parents
