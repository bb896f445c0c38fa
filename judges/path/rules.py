"""The verdict on a drawn route."""

from dataclasses import replace

import numpy as np

from babygen_eval.judges.judgement import Figure, Judgement, Verdict, area, line, spot
from babygen_eval.judges.path.alternatives import differs_only_at_the_ends, other_route
from babygen_eval.judges.path.drawing import Drawing, read_drawing
from babygen_eval.judges.path.probes import STEP, Probes, in_pixels, measure
from babygen_eval.judges.path.route import Break, Match
from babygen_eval.judges.path.strays import find_shortcut, find_strays
from babygen_eval.judges.path.terrain import is_heavier
from babygen_eval.judges.path.walls import wall_crossings
from babygen_eval.judges.strokes import length, nearest, resample, simplify
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Box, Point, outline
from babygen_eval.tasks.pictures import Array

_BROADEST = (1.6, 13)  # A pen's radius. Beyond it, ink is a wash, not a line.
_MOST_TIPS = 8000  # A line over thirty times the page's side, which no route needs. It also bounds the work.
_SCRIBBLE = 3  # Times the route's length: more than a line drawn twice.
_CLUTTERED = 0.4  # With ink at this share of the other probes, specks or tinted print can pass for a line.
_LEAST_SEEN = 0.6  # The share of the route that must be visibly drawn, however well print could hide the rest.
_SHORT_STRETCH = 40  # Pixels. A label or an arrow hides no more.
_BEST_WRONG = 0.9  # The score of a line that fails at the very end.
_UNSURE = 0.5  # The most that a line earns when it may be right.
_HEDGED = 0.2  # The most that a whole route earns with more besides.
_UNSEEN = ("no_mark", "incomplete")
_MOST_FIGURES = 36  # Enough evidence to show what happened.


def judge(key: PathKey, seen: Observation) -> Judgement:
    """Correct when one line runs the whole of a valid route, and nowhere else."""
    drawing = read_drawing(seen)
    judgement = _judge_drawing(key, seen, drawing)
    unseen = drawing is None or (drawing.printlike and judgement.reason in _UNSEEN and judgement.score < _HEDGED)
    if (
        unseen
        and key.terrain == "line"
        and is_heavier(seen, resample(outline(key.routes()[0].points), STEP), key.reach)
    ):
        sentence = "The route seems to be drawn over, but in the print's own colour, which hides where the pen went."
        return replace(judgement, verdict="ambiguous", reason="unclear", explanation=sentence, score=_HEDGED)
    return judgement


def _judge_drawing(key: PathKey, seen: Observation, drawing: Drawing | None) -> Judgement:
    if drawing is None:
        return _without_a_line(key, "no_mark", "No line was drawn.")
    if drawing.radius > in_pixels(_BROADEST, key) or len(drawing.tips) > _MOST_TIPS:
        return _without_a_line(key, "flooded", "The puzzle is covered in ink.")
    match = _match(key, seen, drawing)
    judgement = _decide(match)
    if key.derived and judgement.verdict != "correct" and (other := other_route(match)):
        second = _decide(_match(other, seen, drawing))
        if second.verdict == "correct" and key.shortest:
            sentence = "The line takes another route than the answer image, which may be equally short."
            judgement = _judgement(match, "ambiguous", "unclear", sentence, judgement.score)
        elif not key.shortest and second.score > judgement.score:
            judgement = second
    return replace(judgement, figures=(*_centre_lines(drawing), *judgement.figures))


def _match(key: PathKey, seen: Observation, drawing: Drawing) -> Match:
    probes = Probes.of(key)
    return Match(key, seen, drawing, probes, measure(probes, drawing))


def _decide(match: Match) -> Judgement:
    if not match.is_solid and match.clutter > _CLUTTERED:
        return _judgement(match, "incorrect", "no_mark", "No line stands out from the other changes to the page.")
    strays = find_strays(match)
    if 2 * sum(map(len, strays)) > _SCRIBBLE * max(match.along[-1], match.seen.canvas.side):
        return _judgement(match, "incorrect", "flooded", "Ink is spread over the puzzle instead of along one route.")
    breaks = [each for each in match.breaks if not each.hidden]
    shortcut = None if breaks or strays else find_shortcut(match)
    faults = [_stray(points) for points in strays[:3]]
    if match.key.derived and shortcut is None and differs_only_at_the_ends(match, breaks, strays):
        sentence = "The line differs from that of the answer image only at its ends, where either may run on."
        return _judgement(match, "ambiguous", "unclear", sentence, _UNSURE, *faults)
    if breaks or match.followed[match.along >= 0].mean() < 1 - _LEAST_SEEN:
        return _broken(match, breaks or match.breaks, strays)
    whole = "The route is drawn as far as it can be seen" if match.breaks else "The whole route is drawn"
    if shortcut is not None:
        reason = "crosses_wall" if match.key.terrain == "maze" else "extra_marks"
        sentence = f"{whole}, but so is a shortcut across it."
        return _judgement(match, "incorrect", reason, sentence, _HEDGED, _spot(shortcut, "shortcut"))
    if strays:
        sentence = f"{whole}, but so is a stroke that leaves it."
        return _judgement(match, "incorrect", "extra_marks", sentence, _HEDGED, *faults)
    if _is_too_hidden(match) or (match.drawing.printlike and match.clutter > _CLUTTERED):
        sentence = "The pen has the colour of the print, which hides whether the whole route is drawn."
        return _judgement(match, "ambiguous", "unclear", sentence, _UNSURE * match.followed.mean())
    return _judgement(match, "correct", "match", "One line follows the route from start to end.", 1)


def _is_too_hidden(match: Match) -> bool:
    """Ink on both sides vouches for a hidden stretch, but nothing does for one at an end."""
    along = match.along
    # In a tangle or a grid, print lies all along the route, and would hide any gap.
    longest = _SHORT_STRETCH if match.key.terrain in ("line", "cells") else np.inf
    return bool(match.followed[along >= 0].mean() < _LEAST_SEEN) or any(
        along[first] < STEP or last == len(along) - 1 or along[last] - along[first] > longest
        for first, last, _ in match.breaks
    )


def _broken(match: Match, breaks: list[Break], strays: list[Array]) -> Judgement:
    shares = (match.along / match.along[-1]).clip(0)
    drawn = match.followed & ((shares < shares[breaks[0].first]) | (shares > shares[breaks[-1].last]))
    from_start = shares < shares[breaks[0].first]
    score = _BEST_WRONG * max((drawn & side & (shares > 0)).sum() for side in (from_start, ~from_start))
    score /= np.count_nonzero(shares)
    gap = max(breaks, key=lambda each: each.last - each.first) if not strays else breaks[0]
    begins, ends = shares[[gap.first, gap.last]].round(2)
    place = match.drawing.tips[match.passed_at[gap.first - 1 if begins else min(gap.last + 1, len(shares) - 1)]]
    if match.key.terrain == "maze" and (crossing := _wall_crossing(match, place)) is not None:
        sentence = "The line crosses a wall."
        return _judgement(match, "incorrect", "crosses_wall", sentence, score, _spot(crossing, "wall"))
    if not match.followed.any():
        reason, sentence = ("wrong_route", "The line never follows the route.") if strays else ("no_mark", _NO_LINE)
        return _judgement(match, "incorrect", reason, sentence, 0, *map(_stray, strays[:3]))
    if match.key.derived and not match.key.given and not begins:  # An answer image does not say which end is the start.
        begins, ends = 1 - ends, 1
    first, last = f"{begins:.0%}", f"{ends:.0%}"
    missing = f"from {first} to {last} of the way along" if first != last else f"{first} of the way along"
    if _goes_astray(match, gap, place, strays):
        sentence = f"The line goes another way than the route {missing}."
        return _judgement(match, "incorrect", "wrong_route", sentence, score, _spot(place, "leaves"))
    verb, where = ("stops", f"{first} of the way along") if begins and ends == 1 else ("is missing", missing)
    return _judgement(match, "incorrect", "incomplete", f"The line {verb} {where}.", score, _spot(place, verb))


_NO_LINE = "No line was drawn along the puzzle's ways."


def _goes_astray(match: Match, gap: Break, place: Array, strays: list[Array]) -> bool:
    """Whether the line carries on from `place`, where the route is lost, rather than ending there."""
    drawing, tolerance = match.drawing, match.probes.tolerance
    if match.goes_round(gap.first, gap.last + 1):
        ends = [drawing.graph.place(node) for node in drawing.graph.pruned(tolerance).ends]
        if not ends or nearest(place[None], np.array(ends))[0][0] > tolerance:  # Else it stops in a loop.
            return True
    return any(nearest(place[None], points)[0][0] < 3 * tolerance for points in strays)


def _wall_crossing(match: Match, place: Array) -> Array | None:
    """The crossing nearest to where the route is lost."""
    reach, lines = match.key.reach, _longest_lines(match.drawing)
    crossings = np.array([at for each in lines for at in wall_crossings(match.walls, each, match.probes.points, reach)])
    crossings = crossings[~match.in_zones(crossings, reach)] if len(crossings) else crossings
    return crossings[nearest(place[None], crossings)[1][0]] if len(crossings) else None


def _judgement(
    match: Match, verdict: Verdict, reason: str, sentence: str, score: float = 0, *faults: Figure
) -> Judgement:
    """Short of correct, the score falls with the ink that is off the route, and with changes elsewhere."""
    if verdict != "correct" and score:
        score *= float(match.on_route.mean()) ** 2 * (1 - match.clutter)
    return Judgement(verdict, reason, sentence, round(score, 3), (line("expected", simplify(match.route)), *faults))


def _without_a_line(key: PathKey, reason: str, sentence: str) -> Judgement:
    return Judgement("incorrect", reason, sentence, figures=(line("expected", key.routes()[0].points),))


def _longest_lines(drawing: Drawing) -> list[Array]:
    lines = sorted((branch.points for branch in drawing.graph.branches), key=len, reverse=True)
    return [points for points in lines[:_MOST_FIGURES] if length(points) > 2 * STEP]


def _centre_lines(drawing: Drawing) -> list[Figure]:
    return [line("read", simplify(points, STEP / 2)) for points in _longest_lines(drawing)]


def _spot(point: Array, text: str) -> Figure:
    return spot("fault", Point(*point.tolist()), text)


def _stray(points: Array) -> Figure:
    return area("fault", Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()).grown(STEP), "off the route")
