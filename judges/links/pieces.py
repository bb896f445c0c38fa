"""Cut ink into the clean stretches between its crossings and forks."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from babygen_eval.judges.strokes import count_nodes, distances_along, stroke_graph, thin
from babygen_eval.judges.vision.geometry import box_of
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box

_SPUR = 1.5  # Pen widths. Blots and corners leave side branches this short.
_SHORTEST = 6  # Pixels. A shorter stretch has no direction to speak of.
_LONGEST = 7000  # Pixels of centre line: a dozen lines right across the page are shorter.
_NODES = 4  # Ends and forks for each piece: a ragged stroke has spurs, which are pruned.
_HEADING = 22  # Pixels over which the direction at an end is measured.


@dataclass(frozen=True, eq=False)
class End:
    """Where a piece stops, which way it was going, and over how many pixels that was measured."""

    place: complex
    heading: complex  # Of length 1.
    support: float
    free: bool  # The ink stops here too.


@dataclass(frozen=True, eq=False)
class Piece:
    points: Array
    free: tuple[bool, bool]

    @cached_property
    def ends(self) -> tuple[End, End]:
        return last_end(self.points[::-1], self.free[0]), last_end(self.points, self.free[1])

    @cached_property
    def box(self) -> Box:
        return box_of(self.points)

    def reversed(self) -> "Piece":
        return Piece(self.points[::-1], self.free[::-1])


def last_end(points: Array, free: bool = True) -> End:
    """The end at a polyline's last point, from a straight line fitted to the stretch before it."""
    tail = np.ascontiguousarray(points[: -_HEADING - 1 : -1])
    across, down, x, y = cv2.fitLine(tail, cv2.DIST_L2, 0, 0.01, 0.01).ravel().tolist()
    heading, middle = complex(across, down), complex(x, y)
    along = ((complex(*tail[0]) - middle) / heading).real
    return End(middle + along * heading, heading if along >= 0 else -heading, 2 * abs(along), free)


def as_points(places: Array) -> Array:
    """Complex numbers as x and y, along a new last axis."""
    return places.astype(np.complex64)[..., None].view(np.float32)


def find_pieces(mask: Mask, most: int) -> tuple[list[Piece], float] | None:
    """The pieces, and the pen's width; None for more than `most`, or for too much line."""
    skeleton = thin(mask)
    if (drawn := int(np.count_nonzero(skeleton))) > _LONGEST or count_nodes(skeleton) > _NODES * most:
        return None
    width = cv2.countNonZero(mask.view(np.uint8)) / max(drawn, 1)
    graph = stroke_graph(skeleton).pruned(_SPUR * width + 2).fused()
    pieces = []
    for branch in graph.branches:
        closed = branch.a == branch.b and len(graph.meeting[branch.a]) == 2
        first, last = (closed or len(graph.meeting[node]) == 1 for node in (branch.a, branch.b))
        along, knot = distances_along(branch.points), width + 1  # Near a junction, the centre line is pulled aside.
        points = branch.points[(along >= (0 if first else knot)) & (along <= along[-1] - (0 if last else knot))]
        if len(points) >= _SHORTEST:
            pieces.append(Piece(points, (first, last)))
        if len(pieces) > most:
            return None
    return pieces, width
