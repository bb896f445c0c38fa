"""Say and show what was found. No verdict depends on anything here."""

from typing import NamedTuple

import numpy as np

from babygen_eval.judges.judgement import Figure, Judgement, Reason, Verdict, area, line, spot
from babygen_eval.judges.path.network import STEP
from babygen_eval.judges.path.route import Break, Match
from babygen_eval.judges.strokes import nearest, runs, simplify
from babygen_eval.judges.vision.geometry import box_of
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Point

_MOST_LINES, _MOST_STRAYS = 6, 3  # Enough evidence to show what happened.
_IN_A_WALL = 0.75  # Reaches from the middle of every corridor. A line that clips a wall stays nearer.
_VERDICTS: dict[Reason, Verdict] = {"match": "correct", "unclear": "ambiguous"}


class Finding(NamedTuple):
    reason: Reason
    sentence: str
    figures: tuple[Figure, ...] = ()
    score: float = 0


def to_judgement(match: Match, finding: Finding) -> Judgement:
    """Short of a match, the score falls with the ink that is off the route."""
    reason, sentence, faults, score = finding
    if 0 < score < 1:
        score *= (match.areas[match.on_route].sum() / match.areas.sum()) ** 2
    stretches = sorted(runs(match.followed), key=lambda run: run[0] - run[1])[:_MOST_LINES]
    read = [line("read", simplify(match.passed[a:b], STEP / 2)) for a, b in stretches if b - a > 1]
    figures = (*read, match.route.figure, *faults)
    return Judgement(_VERDICTS.get(reason, "incorrect"), reason, sentence, round(float(score), 3), figures)


def explain_extras(match: Match, strays: list[Array], shortcut: Array | None) -> Finding:
    whole = "The route is drawn as far as it can be seen" if match.breaks(1) else "The whole route is drawn"
    if shortcut is None:
        return Finding("extra_marks", f"{whole}, but so is a stroke that leaves it.", _outlines(match, strays))
    reason: Reason = "crosses_wall" if match.key.terrain == "maze" else "extra_marks"
    return Finding(reason, f"{whole}, but so is a shortcut across it.", _spot(shortcut, "shortcut"))


def explain_breaks(match: Match, breaks: list[Break], strays: list[Array], leniency: float) -> Finding:
    gap, reach = max(breaks, key=lambda each: each.last - each.first), match.key.reach
    begins, ends = match.shares[[gap.first, gap.last]].round(2)
    before, after = match.passed.take([gap.first - 1, gap.last + 1], axis=0, mode="clip")
    place, drawn = before if begins else after, np.concatenate([np.flatnonzero(match.on_line), *strays])
    if len(walled := match.hits[drawn[(match.in_wall & match.in_pen)[drawn]]]):
        depths = nearest(walled, match.network.points)[0].clip(0, reach)
        if (deep := (depths >= leniency * _IN_A_WALL * reach) & ~match.network.in_zones(walled, reach)).any():
            crossing = walled[deep][(np.hypot(*(walled - place).T) - 2 * depths)[deep].argmin()]
            return Finding("crosses_wall", "The line crosses a wall.", _spot(crossing, "wall"))
    if not match.followed.any():
        return Finding("wrong_route" if strays else "no_mark", "No line follows the route.", _outlines(match, strays))
    # Two sides of a break that are near each other, with ink halfway, are joined by a stroke that cuts across.
    halfway = max(np.hypot(*(match.hits - (before + after) / 2).T).min(), np.hypot(*(after - before)) / 8)
    cuts_across = begins and ends < 1 and halfway < leniency * (match.tolerance + match.dash_gap) / 2
    if match.key.derived and not match.key.given and not begins:  # An answer image does not say which end is the start.
        begins, ends = 1 - ends, 1
    where = f"from {begins:.0%} to {ends:.0%} of the way" if begins < ends else f"{begins:.0%} of the way along"
    if strays or cuts_across:
        return Finding("wrong_route", f"The line is off the route {where}.", _spot(place, "leaves"))
    if begins and ends == 1:
        return Finding("incomplete", f"The line stops {min(begins, 0.99):.0%} of the way along.", _spot(place, "stops"))
    return Finding("incomplete", f"The line is missing {where}.", _spot(place, "gap"))


def _spot(point: Array, text: str) -> tuple[Figure]:
    return (spot("fault", Point(*point.tolist()), text),)


def _outlines(match: Match, strays: list[Array]) -> tuple[Figure, ...]:
    return tuple(area("fault", box_of(match.hits[each]).grown(STEP), "off the route") for each in strays[:_MOST_STRAYS])
