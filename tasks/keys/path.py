"""Keys of puzzles that are answered by tracing a route."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from babygen_eval.tasks.keys.base import BaseKey
from babygen_eval.tasks.keys.geometry import Geometric, Point, Polyline, Shape

MAX_ROUTES = 512  # Open grids have astronomically many equal routes; the 280 have a handful.

# maze: corridors between walls. cells: steps between allowed pictures or letters.
# line: one printed line in a tangle. metro: tracks between stations.
Terrain = Literal["maze", "cells", "line", "metro"]


class Edge(Geometric):
    """A way, walkable in both directions, from node `a` through the points `via` to node `b`."""

    a: str
    b: str
    via: Polyline = ()
    cost: NonNegativeFloat | None = None  # Steps or stops. Without it, the length in pixels.


class Step(NamedTuple):
    """An edge, by its index, walked from its `a` to its `b` if `forward`."""

    edge: int
    origin: str
    goal: str
    forward: bool


@dataclass(frozen=True)
class Route:
    nodes: tuple[str, ...]
    points: Polyline
    cost: float


class PathKey(BaseKey):
    LENGTHS = ("reach",)

    kind: Literal["path"] = "path"
    terrain: Terrain
    reach: PositiveFloat  # How far from an edge's centre line a stroke is still on it: half a corridor or cell.
    start: str
    end: str
    start_zone: Shape | None = None  # The figure, arrow or name at that end; a stroke may run on into it.
    end_zone: Shape | None = None
    given: Polyline = ()  # A printed beginning of the route, which need not be drawn again.
    shortest: bool = True  # Only the cheapest routes are valid. Else any is that passes no node twice.
    slack: float = Field(default=0, ge=0)  # The share by which a route may exceed the cheapest, and count as one.
    nodes: dict[str, Point]
    edges: tuple[Edge, ...]

    def points(self, edge: Edge) -> Polyline:
        return (self.nodes[edge.a], *edge.via, self.nodes[edge.b])

    def cost(self, edge: Edge) -> float:
        return sum(math.dist(*pair) for pair in pairwise(self.points(edge))) if edge.cost is None else edge.cost

    def routes(self) -> list[Route]:
        """The cheapest routes, within `slack`, cheapest first; at most `MAX_ROUTES`. All of them are valid."""
        steps, costs = self._steps(), [self.cost(edge) for edge in self.edges]
        remaining = _search(steps, costs, self.end)
        budget = self._budget(remaining[self.start].cost)
        found: list[Route] = []
        unfinished = [Route((self.start,), (self.nodes[self.start],), 0)]
        while unfinished and len(found) < MAX_ROUTES:
            route = unfinished.pop()
            if route.nodes[-1] == self.end:
                found.append(route)
                continue
            for step in steps[route.nodes[-1]]:
                cost = route.cost + costs[step.edge]
                if step.goal not in route.nodes and cost + remaining[step.goal].cost <= budget:
                    points = self.points(self.edges[step.edge])[:: 1 if step.forward else -1]
                    unfinished.append(Route((*route.nodes, step.goal), route.points + points[1:], cost))
        return sorted(found, key=lambda route: route.cost)

    def has_loops(self) -> bool:
        """Whether any two nodes are joined by more than one way."""
        joined = {name: {name} for name in self.nodes}
        for edge in self.edges:
            smaller, larger = sorted((joined[edge.a], joined[edge.b]), key=len)
            if smaller is larger:
                return True
            larger |= smaller
            joined.update(dict.fromkeys(smaller, larger))
        return False

    def best_route(self, penalties: Sequence[float]) -> list[Step]:
        """The valid route whose edges have the least sum of `penalties`, however many routes there are."""
        steps = self._steps()
        if not self.shortest:
            return _walk(_search(steps, penalties, self.start), self.end)
        costs = [self.cost(edge) for edge in self.edges]
        before, after = (_search(steps, costs, node) for node in (self.start, self.end))
        budget = self._budget(before[self.end].cost)
        affordable = {
            node: [step for step in steps[node] if reached.cost + costs[step.edge] + after[step.goal].cost <= budget]
            for node, reached in before.items()
        }
        route = _walk(_search(affordable, penalties, self.start), self.end)
        # Detours that each fit within the slack may not do so together.
        return route if sum(costs[step.edge] for step in route) <= budget else _walk(before, self.end)

    def _budget(self, cheapest: float) -> float:
        return cheapest * (1 + self.slack) + 1e-6

    def _steps(self) -> dict[str, list[Step]]:
        steps = defaultdict(list)
        for index, edge in enumerate(self.edges):
            steps[edge.a].append(Step(index, edge.a, edge.b, forward=True))
            steps[edge.b].append(Step(index, edge.b, edge.a, forward=False))
        return steps

    @model_validator(mode="after")
    def _has_a_route(self) -> Self:
        named = {self.start, self.end, *(name for edge in self.edges for name in (edge.a, edge.b))}
        if unknown := named - self.nodes.keys():
            raise ValueError(f"there is no node {min(unknown)!r}")
        if self.start == self.end or self.end not in _search(self._steps(), [0] * len(self.edges), self.start):
            raise ValueError("no route leads from the start to the end")
        return self


class _Reached(NamedTuple):
    cost: float
    by: Step | None


def _search(steps: dict[str, list[Step]], costs: Sequence[float], origin: str) -> dict[str, _Reached]:
    """The cheapest way to each node that can be reached (Dijkstra's algorithm). `costs` are by edge."""
    reached: dict[str, _Reached] = {origin: _Reached(0, None)}
    frontier = sorted((costs[step.edge], step) for step in steps[origin])
    while frontier:
        cost, last = heapq.heappop(frontier)
        if last.goal not in reached:
            reached[last.goal] = _Reached(cost, last)
            for step in steps[last.goal]:
                heapq.heappush(frontier, (cost + costs[step.edge], step))
    return reached


def _walk(reached: dict[str, _Reached], node: str) -> list[Step]:
    walk = []
    while step := reached[node].by:
        walk.append(step)
        node = step.origin
    return walk[::-1]
