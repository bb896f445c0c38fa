"""Follow each drawn line from end to end, through crossings, forks and small breaks.

The eye continues a line the way it was going. So the clean pieces between junctions are joined in order of how
smoothly one runs into another, and what is left over at a fork shares the trunk that it runs into.
"""

import cmath

import numpy as np

from babygen_eval.judges.links.line_ink import VISIBLE, LineInk
from babygen_eval.judges.links.pieces import End, Piece, as_points, find_pieces, last_end
from babygen_eval.judges.strokes import resample, values_at
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box

# Lengths are in canvas pixels, and bends in radians.
_MOST_PIECES = 160  # Twice what joining eight things to eight others crosswise leaves; more is a scribble.
_MOST_LINES = 30  # The longest are followed to their ends. What the others leave unread is still a doubt.
_MOST_MERGES = 4  # Lines that one end may run into in turn, as those of a fan do near its hub.
_LONGEST_JOIN = 150  # Lines that cross at a narrow angle run together for about this far.
BREAK = 12  # The widest gap of bare paper in one line.
_BREAK_BEND = 0.7  # A line is only continued over a gap if it goes nearly straight on.
_ON_A_JOIN = 2.5  # The furthest that a piece strays from a join and is still part of it.
_ROUNDS = (0.2, 0.5, 1.2)  # The surest joins are made first, since they steady the others' directions.
_SAMPLES = np.linspace(0, 1, 32)


def trace_lines(ink: LineInk) -> list[Array] | None:
    """Polylines with a point to each pixel, or None for a scribble. A closed line ends where it starts."""
    if (found := find_pieces(ink.mask, _MOST_PIECES)) is None:
        return None
    pieces, width = found
    for most in _ROUNDS if pieces else ():
        pieces = _join_smoothest(pieces, ink, most)
    longest = sorted(pieces, key=lambda piece: -len(piece.points))[:_MOST_LINES]
    pieces = [piece for piece in pieces if piece in longest]
    lines = []
    for piece in pieces:
        points, others = piece.points, [other for other in pieces if other is not piece]
        for free in piece.free[::-1]:  # An end that was left inside a junction is carried on.
            points = (points if free else _carried_on(points, others, ink, width))[::-1]
        lines.append(resample(points, 1))
    return [line for line in lines if values_at(ink.mask, line).mean() >= VISIBLE]


def _join_smoothest(pieces: list[Piece], ink: LineInk, most: float) -> list[Piece]:
    """End 2i is the first of piece i, and end 2i + 1 its last."""
    partner: dict[int, int] = {}
    ends = [end for piece in pieces for end in piece.ends]
    used: set[int] = set()
    for first, second in _joins(ends, ink, most):
        if first not in partner and second not in partner and not {first // 2, second // 2} & used:
            between = _pieces_between(ends, first, second)
            if not any(2 * index in partner or 2 * index + 1 in partner for index in between):
                partner[first], partner[second] = second, first
                used |= between
    if not partner:
        return pieces
    joined = []
    for start in sorted(range(2 * len(pieces)), key=partner.__contains__):  # Loops have no loose end, and come last.
        run, end = [], start
        while end >= 0 and end // 2 not in used:
            used.add(end // 2)
            run.append(pieces[end // 2].reversed() if end % 2 else pieces[end // 2])
            end = partner.get(end ^ 1, -1)
        if run and end >= 0:
            points = np.concatenate([*(piece.points for piece in run), run[0].points[:1]])
            joined.append(Piece(resample(points, 1), (True, True)))
        elif len(run) > 1:
            points = np.concatenate([piece.points for piece in run])
            joined.append(Piece(resample(points, 1), (run[0].free[0], run[-1].free[1])))
        else:
            joined += run
    return joined


def _pieces_between(ends: list[End], first: int, second: int) -> set[int]:
    """The pieces that lie along a join, and that it takes the place of."""
    start, chord = ends[first].place, ends[second].place - ends[first].place
    if abs(chord) < BREAK:
        return set()
    on_the_way = [
        0 < (at := (end.place - start) / chord).real < 1 and abs(at.imag * chord) <= _ON_A_JOIN for end in ends
    ]
    return {index for index in range(len(ends) // 2) if on_the_way[2 * index] and on_the_way[2 * index + 1]}


def _joins(ends: list[End], ink: LineInk, most: float) -> list[tuple[int, int]]:
    """Pairs of ends that one stroke could run between, smoothest first."""
    places = np.array([end.place for end in ends])
    headings = np.array([end.heading for end in ends])
    doubt, free = np.array([1 / max(end.support, 4) for end in ends]), np.array([end.free for end in ends])
    first, second = np.nonzero(np.arange(len(ends))[:, None] < np.arange(len(ends)))
    chord = places[second] - places[first]
    # Ends that nearly touch have no chord worth the name, so it is taken from a little way back along each.
    steadied = chord + 3 * (headings[first] - headings[second]) + 1e-6
    leaving, arriving = np.angle(headings[first] / steadied), np.angle(-headings[second] / steadied)
    # On an arc the two angles cancel; a sidestep onto a neighbouring line adds them.
    bend = np.abs(leaving + arriving) + 0.8 * np.abs(leaving - arriving)
    cost = bend + doubt[first] + doubt[second] + np.abs(chord) / (4 * _LONGEST_JOIN)
    elbow = free[first] & free[second] & (np.abs(chord) <= BREAK)  # Two strokes that nearly meet, at any angle.
    cost[elbow] = np.minimum(cost[elbow], _ROUNDS[-1])
    near = np.flatnonzero((cost < most + 0.1) & (np.abs(chord) < _LONGEST_JOIN) & (np.abs(chord) > 0))
    near = near[np.argsort(cost[near].round(4), kind="stable")]
    if not len(near):
        return []
    t = _SAMPLES
    bulge = (leaving - arriving)[near, None] / 2 * t * (1 - t)
    ways = places[first[near], None] + chord[near, None] * (t + 1j * bulge)
    bare = (~values_at(ink.passable, as_points(ways))).mean(axis=1) * np.abs(chord[near])
    near = near[bare <= np.where((bend < _BREAK_BEND) | elbow, BREAK, 2)[near]]
    return list(zip(first[near].tolist(), second[near].tolist(), strict=True))


def _carried_on(points: Array, others: list[Piece], ink: LineInk, width: float) -> Array:
    """Go straight on while there is ink, and along any other line that this one merges into before an anchor."""
    for _ in range(_MOST_MERGES):
        end = last_end(points)
        ray = as_points(end.place + np.arange(_LONGEST_JOIN) * end.heading)
        on_ink = values_at(ink.mask, ray)
        on_ink[: round(width)] = True
        ray = ray[: max(int(np.argmin(np.append(on_ink, False))), 1)]
        tip, within = Box(*ray[-1].tolist() * 2), 1.5 * width + 2
        near = (other for other in others if other.box.gap(tip) <= within)
        merges = [(*merge, other) for other in near if (merge := _merge(ray[-1], end, other.points, within))]
        if not merges or values_at(ink.anchored, ray).any():
            return np.concatenate([points, ray])
        _, rest, taken = min(merges, key=lambda merge: merge[0])
        others = [line for line in others if line is not taken]
        points = resample(np.concatenate([points, rest]), 1)
    return points


def _merge(tip: Array, end: End, line: Array, within: float) -> tuple[float, Array] | None:
    """The turn from the tip onto a line that runs its way, and the rest of that line."""
    gaps = np.abs(line.view(np.complex64)[:, 0] - complex(*tip))
    if gaps[at := int(gaps.argmin())] > within:
        return None
    ways = [part for part in (line[at:], line[at::-1]) if len(part) >= BREAK / 2]
    turns = [(abs(cmath.phase(complex(*(way[:BREAK][-1] - way[0])) / end.heading)), way) for way in ways]
    return min((each for each in turns if each[0] < _ROUNDS[-1]), key=lambda each: each[0], default=None)
