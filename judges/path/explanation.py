"""Say and show what is wrong with a drawing. No verdict depends on anything here."""

from typing import NamedTuple

import numpy as np

from babygen_eval.judges.judgement import Figure, area, line, spot
from babygen_eval.judges.path.drawing import Drawing
from babygen_eval.judges.path.probes import STEP
from babygen_eval.judges.path.route import Break, Match
from babygen_eval.judges.path.walls import wall_crossings
from babygen_eval.judges.strokes import nearest, simplify
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point

_MOST_LINES, _MOST_STRAYS = 36, 3  # Enough evidence to show what happened.


class Finding(NamedTuple):
    reason: str
    sentence: str
    figures: tuple[Figure, ...] = ()


def centre_lines(drawing: Drawing) -> list[Figure]:
    return [line("read", simplify(points, STEP / 2)) for points in _longest_lines(drawing)]


def explain_extras(match: Match, strays: list[Array], shortcut: Array | None) -> Finding:
    whole = "The route is drawn as far as it can be seen" if match.breaks else "The whole route is drawn"
    if shortcut is None:
        return Finding("extra_marks", f"{whole}, but so is a stroke that leaves it.", _outlines(strays))
    reason = "crosses_wall" if match.key.terrain == "maze" else "extra_marks"
    return Finding(reason, f"{whole}, but so is a shortcut across it.", _spot(shortcut, "shortcut"))


def explain_breaks(match: Match, breaks: list[Break], strays: list[Array]) -> Finding:
    gap = max(breaks, key=lambda each: each.last - each.first)
    begins, ends = match.shares[[gap.first, gap.last]].round(2)
    place = match.drawing.tips[match.passed_at[gap.first - 1 if begins else min(gap.last + 1, len(match.route) - 1)]]
    if match.key.terrain == "maze" and (crossing := _wall_crossing(match, place)) is not None:
        return Finding("crosses_wall", "The line crosses a wall.", _spot(crossing, "wall"))
    if not match.followed.any():
        return Finding("wrong_route" if strays else "no_mark", "No line follows the route.", _outlines(strays))
    if match.key.derived and not match.key.given and not begins:  # An answer image does not say which end is the start.
        begins, ends = 1 - ends, 1
    where = f"from {begins:.0%} to {ends:.0%} of the way" if begins < ends else f"{begins:.0%} of the way along"
    if _goes_astray(match, gap, place, strays):
        return Finding("wrong_route", f"The line is off the route {where}.", _spot(place, "leaves"))
    if begins and ends == 1:
        return Finding("incomplete", f"The line stops {min(begins, 0.99):.0%} of the way along.", _spot(place, "stops"))
    return Finding("incomplete", f"The line is missing {where}.", _spot(place, "gap"))


def _goes_astray(match: Match, gap: Break, place: Array, strays: list[Array]) -> bool:
    """Whether the line carries on from `place`, where the route is lost, rather than ending there."""
    graph, tolerance = match.drawing.graph, match.probes.tolerance
    if match.goes_round(gap.first, gap.last + 1):  # It may still stop in a loop.
        return all(np.hypot(*(graph.place(end) - place)) > tolerance for end in graph.pruned(tolerance).ends)
    return any(nearest(place[None], points)[0][0] < 3 * tolerance for points in strays)


def _wall_crossing(match: Match, place: Array) -> Array | None:
    """The crossing nearest to where the route is lost."""
    reach, lines = match.key.reach, _longest_lines(match.drawing)
    lines = lines if match.projection[0].max() > reach / 2 else []
    crossings = np.array([at for each in lines for at in wall_crossings(match.walls, each, match.probes.points, reach)])
    crossings = crossings[~match.in_zones(crossings, reach)] if len(crossings) else crossings
    return crossings[nearest(place[None], crossings)[1][0]] if len(crossings) else None


def _longest_lines(drawing: Drawing) -> list[Array]:
    lines = sorted((branch.points for branch in drawing.graph.branches), key=len, reverse=True)
    return [points for points in lines[:_MOST_LINES] if len(points) > 2 * STEP]


def _spot(point: Array, text: str) -> tuple[Figure]:
    return (spot("fault", Point(*point.tolist()), text),)


def _outlines(strays: list[Array]) -> tuple[Figure, ...]:
    boxes = (Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()) for points in strays[:_MOST_STRAYS])
    return tuple(area("fault", box.grown(STEP), "off the route") for box in boxes)
