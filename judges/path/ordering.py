"""Put the centre lines of a drawn route in order, from one end to the other."""

from itertools import combinations

import numpy as np

from babygen_eval.judges.strokes import Branch, StrokeGraph, length
from babygen_eval.tasks.io.pictures import Array

_STRAIGHT = 0.3  # A turn of 45 degrees.
_SPECK = 20  # Pixels of centre line: a letter, or a crumb of repainted print.
_ALIKE = 0.6  # The least ratio of an arrowhead's two barbs.
_LONG_GAP = 0.3  # Of the usual piece's length: large dashes and arrows have large gaps.
_TRIED = 16  # Gaps for each node, the shortest of all. This bounds the work on a page of specks.
_HEADING = 14  # Pixels over which a direction is taken: more than thinning bends a line at a crossing.


def bridged(graph: StrokeGraph, longest: float) -> StrokeGraph:
    """With gaps of up to `longest` closed, the shortest first: between two pieces, or two ends that face each other."""
    pieces = graph.pieces()
    if len(pieces) < 2:
        return graph
    owner = {node: index for index, piece in enumerate(pieces) for node in piece.meeting}
    nodes = list(owner)
    places = np.array([graph.place(node) for node in nodes])
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    lengths = [sum(branch.length for branch in piece.branches) for piece in pieces]
    pairs = np.argwhere(np.triu(apart <= np.clip(_LONG_GAP * np.median(lengths), longest, 2 * longest), 1))
    pairs = pairs[np.argsort(apart[pairs[:, 0], pairs[:, 1]], kind="stable")[: _TRIED * len(nodes)]].tolist()
    speck = _SPECK if lengths[0] > np.maximum(lengths, _SPECK).sum() / 3 else 0  # A dotted line is nothing but specks.
    merged, free, bridges = np.arange(len(pieces)), set(graph.ends), []
    for facing_only in (True, False):  # Dashes first, so that a loop closes before its neighbours are joined to it.
        for a, b in pairs:
            bridge = Branch(nodes[a], nodes[b], places[[a, b]])
            ours, theirs = merged[owner[bridge.a]], merged[owner[bridge.b]]
            if facing_only:
                wanted = {bridge.a, bridge.b} <= free and apart[a, b] <= longest and _continues(graph, bridge)
            else:
                wanted = ours != theirs and min(lengths[owner[bridge.a]], lengths[owner[bridge.b]]) >= speck
            if wanted:
                merged[merged == theirs] = ours
                free -= {bridge.a, bridge.b}
                bridges.append(bridge)
    return StrokeGraph((*graph.branches, *bridges))


def _continues(graph: StrokeGraph, bridge: Branch) -> bool:
    """Whether a bridge between two free ends carries straight on from both."""
    return all(
        _turn([bridge.leaving(bridge.a + bridge.b - node)], graph.meeting[node][0].leaving(node)) < _STRAIGHT
        for node in (bridge.a, bridge.b)
    )


def without_arrowheads(graph: StrokeGraph, longest: float) -> StrokeGraph:
    """Without each pair of free branches, alike in length, that leave one fork."""
    free, barbs = set(graph.ends), set()
    for branches in graph.meeting.values():
        spurs = [branch for branch in branches if branch.length < longest and free & {branch.a, branch.b}]
        lengths = sorted(spur.length for spur in spurs)
        if len(branches) > len(spurs) == 2 and lengths[0] > _ALIKE * lengths[1]:
            barbs.update(spurs)
    return StrokeGraph(tuple(branch for branch in graph.branches if branch not in barbs))


def farthest_ends(graph: StrokeGraph, free_only: bool) -> tuple[int, int]:
    """The two nodes of a connected graph with the longest way between them."""
    candidates = set(graph.ends if free_only and len(graph.ends) > 1 else graph.meeting)

    def farthest(origin: int) -> int:
        return [node for node in graph.walks(origin) if node in candidates][-1]

    first = farthest(graph.branches[0].a)
    return first, farthest(first)


def direct_line(graph: StrokeGraph, start: int, end: int) -> Array:
    node, parts = start, [graph.place(start)[None]]
    for branch in graph.shortest_walk(start, end):
        parts.append(branch.leaving(node).points)
        node = branch.a + branch.b - node
    return np.vstack(parts)


def whole_line(graph: StrokeGraph, start: int, end: int) -> Array:
    """A walk over every loop, straight on at crossings: an Euler trail (Hierholzer's method)."""
    graph = _without_dead_ends(graph, (start, end))
    unused = StrokeGraph((*graph.branches, *_walked_twice(graph, start, end))).meeting
    stack: list[Branch] = []
    trail: list[Branch] = []
    node = start
    while unused[node] or stack:
        if unused[node]:
            branch = min(unused[node], key=lambda each: _turn(stack, _onward(each, node, stack)))
            unused[branch.a].remove(branch)
            unused[branch.b].remove(branch)
            stack.append(_onward(branch, node, stack))
            node = stack[-1].b
        else:
            trail.append(stack.pop())
            node = trail[-1].a
    return np.vstack([branch.points for branch in reversed(trail)])


def _without_dead_ends(graph: StrokeGraph, kept: tuple[int, int]) -> StrokeGraph:
    while dead := set(graph.ends).difference(kept):
        graph = StrokeGraph(tuple(branch for branch in graph.branches if not dead & {branch.a, branch.b}))
    return graph


def _walked_twice(graph: StrokeGraph, start: int, end: int) -> list[Branch]:
    """Where two passes ran together. Such a stretch has a fork at each end, so pair the forks, nearest first."""
    odd = [node for node, branches in graph.meeting.items() if len(branches) % 2 != (node in (start, end))]
    walks = {node: graph.walks(node) for node in odd}
    left, doubled = set(odd), []
    for a, b in sorted(combinations(odd, 2), key=lambda pair: walks[pair[0]][pair[1]][0]):
        if a in left and b in left:
            left -= {a, b}
            doubled += graph.shortest_walk(a, b)
    return [branch for branch in dict.fromkeys(doubled) if doubled.count(branch) % 2]


def _onward(branch: Branch, node: int, walked: list[Branch]) -> Branch:
    """The branch as it leaves `node`; a loop, in the direction that turns less."""
    if branch.a != branch.b:
        return branch.leaving(node)
    return min(branch, Branch(node, node, branch.points[::-1]), key=lambda each: _turn(walked, each))


def _turn(walked: list[Branch], onward: Branch) -> float:
    """0 for straight on, 2 for straight back."""
    if not walked:
        return 0
    behind = np.vstack([branch.points for branch in walked[-2:]])[-_HEADING - len(walked[-1].points[:_HEADING]) :]
    ahead = onward.points[:_HEADING]
    came, goes = behind[-1] - behind[0], ahead[-1] - ahead[0]
    return 1 - float(came @ goes) / max(length(behind[[0, -1]]) * length(ahead[[0, -1]]), 1e-6)
