"""Ink as lines: exact thinning, a graph of the centre lines, and arithmetic on polylines.

A polyline here is an (n, 2) float32 array of x and y.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box

# The eight neighbours, clockwise from north. Neighbour i is bit i of a pixel's code.
_AROUND = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
_NEIGHBOURS = np.array([code.bit_count() for code in range(256)], np.uint8)  # How many each code has.
_BLOCK = 1 << 17  # Distances computed at a time, so that they stay in the cache.


@dataclass(frozen=True, eq=False)
class Branch:
    """A centre line from node `a` to node `b`. A ring with no junction has one node at both ends."""

    a: int
    b: int
    points: Array

    @cached_property
    def length(self) -> float:
        return length(self.points)

    def leaving(self, node: int) -> "Branch":
        """This branch, running away from one of its nodes."""
        return self if node == self.a else Branch(self.b, self.a, self.points[::-1])


@dataclass(frozen=True, eq=False)
class StrokeGraph:
    """Centre lines that meet at numbered nodes: junctions and free ends."""

    branches: tuple[Branch, ...]

    @cached_property
    def meeting(self) -> dict[int, list[Branch]]:
        """The branches at each node; one that returns to its node is there twice."""
        found = defaultdict(list)
        for branch in self.branches:
            found[branch.a].append(branch)
            found[branch.b].append(branch)
        return dict(found)

    @property
    def ends(self) -> list[int]:
        return [node for node, branches in self.meeting.items() if len(branches) == 1]

    def place(self, node: int) -> Array:
        point: Array = self.meeting[node][0].leaving(node).points[0]
        return point

    def pieces(self) -> list["StrokeGraph"]:
        """The connected parts, longest first."""
        owner: dict[int, int] = {}
        for node in self.meeting:
            if node not in owner:
                owner.update(dict.fromkeys(self.walks(node), node))
        parts = defaultdict(list)
        for branch in self.branches:
            parts[owner[branch.a]].append(branch)
        ordered = sorted(parts.values(), key=lambda part: -sum(branch.length for branch in part))
        return [StrokeGraph(tuple(part)) for part in ordered]

    def pruned(self, shortest: float) -> "StrokeGraph":
        """Without the spurs, such as barbs and blots leave, that run less than `shortest` from a junction."""

        def is_spur(branch: Branch) -> bool:
            fewer, more = sorted((len(self.meeting[branch.a]), len(self.meeting[branch.b])))
            return fewer == 1 and more > 2 and branch.length < shortest

        return StrokeGraph(tuple(branch for branch in self.branches if not is_spur(branch)))

    def fused(self) -> "StrokeGraph":
        """With one branch wherever pruning has left two that only meet each other."""
        meeting = {node: list(branches) for node, branches in self.meeting.items()}
        for node in self.meeting:
            if len(meeting[node]) == 2 and meeting[node][0] is not meeting[node][1]:
                old = meeting.pop(node)
                back, on = (branch.leaving(node) for branch in old)
                new = Branch(back.b, on.b, np.concatenate([back.points[::-1], on.points[1:]]))
                for far in {back.b, on.b}:
                    meeting[far] = [new if branch in old else branch for branch in meeting[far]]
        return StrokeGraph(tuple(dict.fromkeys(branch for branches in meeting.values() for branch in branches)))

    def walks(self, origin: int) -> dict[int, tuple[float, Branch | None]]:
        """For each node within reach of `origin`, nearest first: how far it is, and the last branch on the way."""
        found: dict[int, tuple[float, Branch | None]] = {}
        frontier: list[tuple[float, int, int, Branch | None]] = [(0, 0, origin, None)]
        pushed = 0
        while frontier:
            distance, _, node, last = heapq.heappop(frontier)
            if node not in found:
                found[node] = distance, last
                for branch in self.meeting[node]:
                    pushed += 1
                    beyond = branch.a + branch.b - node
                    heapq.heappush(frontier, (distance + branch.length, pushed, beyond, branch))
        return found

    def shortest_walk(self, origin: int, goal: int) -> list[Branch]:
        """The branches from `origin` to `goal`, in order but as they are stored; empty when none lead there."""
        walks, walk = self.walks(origin), []
        while goal in walks and (last := walks[goal][1]):
            walk.append(last)
            goal = last.a + last.b - goal
        return walk[::-1]


def thin(mask: Mask) -> Mask:
    """Centre lines one pixel wide, with the mask's topology (Guo and Hall, CACM 32(3), 1989, algorithm A1)."""
    skeleton = np.zeros(mask.shape, bool)
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
    if not width:
        return skeleton
    part = np.s_[y : y + height, x : x + width]
    padded = np.pad(mask[part], 1)
    alive, steps = padded.ravel(), _steps(width + 2)
    places = np.flatnonzero(alive)
    codes = np.zeros(alive.size, np.uint8)
    codes[places] = _codes(alive, places, steps)
    turn = idle = 0
    while idle < 2:
        doomed = _removable()[turn % 2].take(codes.take(places))
        gone, places = places[doomed], places[~doomed]
        turn, idle = turn + 1, 0 if len(gone) else idle + 1
        alive[gone] = False
        for bit, step in enumerate(steps if len(gone) else ()):
            codes[gone - step] &= 255 ^ (1 << bit)
    skeleton[part] = padded[1:-1, 1:-1]
    return skeleton


def count_nodes(skeleton: Mask) -> int:
    """About how many ends and junctions a thinned mask has, which is what its graph costs."""
    padded = np.pad(skeleton, 1)
    codes = _codes(padded.ravel(), np.flatnonzero(padded), _steps(padded.shape[1]))
    return int(np.count_nonzero(_NEIGHBOURS.take(codes) != 2))


def stroke_graph(skeleton: Mask) -> StrokeGraph:
    """The graph of a thinned mask. Touching junction pixels are one node; a lone pixel is a branch of no length."""
    padded = np.pad(skeleton, 1)
    alive, stride = padded.ravel(), padded.shape[1]
    places, steps = np.flatnonzero(alive), _steps(stride)
    forks = places[_NEIGHBOURS.take(_codes(alive, places, steps)) > 2]
    node_at, centres = _junctions(forks.tolist(), steps, stride)
    alive[forks] = False
    tips = np.zeros(alive.size, bool)
    tips[places] = _NEIGHBOURS.take(_codes(alive, places, steps)) < 2
    contours, nesting = cv2.findContours(padded.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    branches, free = [], len(centres)
    for index, contour in enumerate(contours):
        if nesting[0, index, 3] >= 0:
            continue  # The inside of a ring.
        points = contour[:, 0]
        at = points[:, 1] * stride + points[:, 0]
        turns = np.flatnonzero(tips[at])  # The outline of an open line runs there and back.
        if not len(turns):
            branches.append(Branch(free, free, np.vstack([points, points[:1]]).astype(np.float32) - 1))
            free += 1
            continue
        first, last = int(at[turns[0]]), int(at[turns[-1]])
        before = [node_at[first + step] for step in steps if first + step in node_at]
        after = [node_at[last + step] for step in steps if last + step in node_at] if first != last else before[1:]
        joined = [*(centres[node] for node in before[:1]), points[turns[0] : turns[-1] + 1]]
        joined += [centres[node] for node in after[:1]]
        a, b = before[0] if before else free, after[0] if after else free + 1
        branches.append(Branch(a, b, np.concatenate(joined, dtype=np.float32) - 1))
        free += 2
    return StrokeGraph(tuple(branches))


def values_at(picture: Array, points: Array) -> Array:
    """The picture's values at the pixels nearest to points of shape (..., 2)."""
    xs = np.rint(points[..., 0]).astype(np.intp)
    ys = np.rint(points[..., 1]).astype(np.intp)
    height, width = picture.shape[:2]  # `clip` takes several times as long on a few points.
    values: Array = picture[np.minimum(np.maximum(ys, 0), height - 1), np.minimum(np.maximum(xs, 0), width - 1)]
    return values


def nearest(points: Array, others: Array) -> tuple[Array, Array]:
    """For each point, the distance to the nearest of `others` (not empty), and its index."""
    # Half pixels keep every product on a canvas exact in float32, so that no machine breaks a tie differently.
    ours, theirs = np.rint(points * 2), np.rint(others * 2)
    left, right = np.ones((len(ours), 3), np.float32), np.empty((3, len(theirs)), np.float32)
    left[:, :2], right[:2], right[2] = ours, -2 * theirs.T, theirs[:, 0] ** 2 + theirs[:, 1] ** 2
    index, rows = np.zeros(len(points), np.intp), max(_BLOCK // len(others), 1)
    for row in range(0, len(points), rows):
        index[row : row + rows] = (left[row : row + rows] @ right).argmin(axis=1)
    return np.hypot(*(points - others.take(index, axis=0)).T), index


def within(points: Array, box: Box) -> Mask:
    xs, ys = points.T
    return np.asarray((xs >= box.left) & (xs <= box.right) & (ys >= box.top) & (ys <= box.bottom))


def runs(flags: Mask) -> list[list[int]]:
    """For each run of true flags, its first index and the one after its last."""
    padded = np.concatenate([[False], flags, [False]])
    return list(np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist())


def distances_along(points: Array) -> Array:
    """How far each point of a polyline is from the first, along the line."""
    return np.concatenate([[0], np.hypot(*(points[1:] - points[:-1]).T).cumsum()])


def length(points: Array) -> float:
    return float(np.hypot(*(points[1:] - points[:-1]).T).sum())


def resample(points: Array, step: float) -> Array:
    """Evenly spaced points on a polyline, at most `step` apart, with both its ends."""
    along = distances_along(points)
    wanted = np.linspace(0, along[-1], int(along[-1] / step) + 2)
    return np.stack([np.interp(wanted, along, points[:, axis]) for axis in (0, 1)], axis=1).astype(np.float32)


def normals(points: Array) -> Array:
    """Unit vectors across an evenly spaced polyline, each taken over the two points before and after."""
    padded = np.pad(points, ((2, 2), (0, 0)), mode="edge")
    along = padded[4:] - padded[:-4]
    across: Array = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-6)[:, None]
    return across


def simplify(points: Array, within: float = 1.0) -> Array:
    """Fewer points that stay `within` this distance of a polyline."""
    return cv2.approxPolyDP(np.ascontiguousarray(points, np.float32), within, False).reshape(-1, 2)


def _steps(stride: int) -> list[int]:
    return [down * stride + across for across, down in _AROUND]


def _codes(alive: Mask, places: Array, steps: list[int]) -> Array:
    codes = np.zeros(len(places), np.uint8)
    for bit, step in enumerate(steps):
        codes += alive.view(np.uint8).take(places + step) * np.uint8(1 << bit)
    return codes


@cache
def _removable() -> tuple[Mask, Mask]:
    """By neighbourhood code, whether a pixel goes in the first and in the second half of a round."""
    n, ne, e, se, s, sw, w, nw = ((np.arange(256) >> bit & 1).astype(bool) for bit in range(8))
    groups = np.sum([~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)], axis=0)
    pairs = np.minimum(
        np.sum([nw | n, ne | e, se | s, sw | w], axis=0), np.sum([n | ne, e | se, s | sw, w | nw], axis=0)
    )
    simple = (groups == 1) & (pairs >= 2) & (pairs <= 3)
    return simple & ~((s | sw | ~nw) & w), simple & ~((n | ne | ~se) & e)


def _junctions(forks: list[int], steps: list[int], stride: int) -> tuple[dict[int, int], list[Array]]:
    """The node of each fork pixel, and each node's centre as a polyline of one point."""
    left, node_at, centres = set(forks), dict[int, int](), list[Array]()
    for fork in forks:
        if fork in left:
            left.remove(fork)
            group = [fork]
            for place in group:
                touching = [place + step for step in steps if place + step in left]
                left.difference_update(touching)
                group += touching
            node_at.update(dict.fromkeys(group, len(centres)))
            total = sum(place % stride for place in group), sum(place // stride for place in group)
            centres.append(np.array([total], np.float32) / len(group))
    return node_at, centres
