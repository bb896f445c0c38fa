"""A journey by metro that has one best route."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from babygen_eval.tasks.io.pictures import Array

_TRIES = 120
_MORE_STOPS, _LONGER = 2, 1.17  # What the second best route must need at least.
_TEMPTING = 1.7  # Times the best route's length, within which there must be another.
_CLOSED = 1e6


class Track(NamedTuple):
    """From one station to the next, by their indices."""

    a: int
    b: int
    line: int
    points: Array


def find_journey(rng: Generator, tracks: list[Track], count: int, least_changes: int) -> tuple[int, int] | None:
    """Two of `count` stations on no common line, between which one route is clearly best in stops and in length."""
    between = {frozenset(track[:2]): index for index, track in enumerate(tracks)}
    if len(between) < len(tracks):
        return None
    # In whole pixels, so that equal routes are equal on every machine.
    lengths = np.array([np.hypot(*np.diff(track.points, axis=0).T).sum() for track in tracks]).round()
    stops, lines = np.ones(len(tracks)), [{each.line for each in tracks if at in each[:2]} for at in range(count)]
    ends = np.array([track[:2] for track in tracks], np.int32)
    graph = csr_array((np.arange(2 * len(tracks)) // 2 + 1.0, (ends.ravel(), ends[:, ::-1].ravel())), (count, count))
    order = graph.data.astype(int) - 1

    def without(closed: int, costs: Array, start: int, end: int) -> float:
        graph.data = np.where(order == closed, _CLOSED, costs[order])
        return float(dijkstra(graph, indices=start)[end])

    graph.data = lengths[order]
    totals, parents = dijkstra(graph, return_predecessors=True)
    for start, end in rng.integers(count, size=(_TRIES, 2)).tolist():
        stations = [end]
        while parents[start, stations[-1]] >= 0:
            stations.append(int(parents[start, stations[-1]]))
        route = [between[frozenset(pair)] for pair in pairwise(stations)]
        changes = sum(tracks[before].line != tracks[after].line for before, after in pairwise(route))
        if lines[start] & lines[end] or changes < least_changes or len(route) < 4 + least_changes:
            continue
        # Any other route leaves out one of this one's tracks.
        if all(without(closed, stops, start, end) >= len(route) + _MORE_STOPS for closed in route):
            second = min(without(closed, lengths, start, end) for closed in route)
            if _LONGER < second / totals[start, end] < _TEMPTING:
                return start, end
    return None
