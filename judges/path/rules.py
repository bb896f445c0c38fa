"""The verdict on a drawn route."""

from dataclasses import replace

from babygen_eval.judges.judgement import Judgement, Verdict, line
from babygen_eval.judges.path.alternatives import differs_only_at_the_ends, other_route
from babygen_eval.judges.path.drawing import read_drawing
from babygen_eval.judges.path.explanation import Finding, centre_lines, explain_breaks, explain_extras
from babygen_eval.judges.path.probes import in_pixels
from babygen_eval.judges.path.route import Match
from babygen_eval.judges.path.strays import find_shortcut, find_strays
from babygen_eval.judges.path.terrain import is_heavier
from babygen_eval.judges.strokes import simplify
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys import PathKey

_BROADEST = (1.6, 13)  # A pen's radius. Beyond it, ink is a wash, not a line.
_MOST_TIPS = 8000  # A line of thirty times the page's side, which no route needs. This also bounds the work.
_SCRIBBLE = 3  # Times the route's length: more than a line drawn twice.
_CLUTTERED = 0.4  # With ink at this share of the other probes, specks or tinted print can pass for a line.
_LEAST_SEEN, _SURELY_SEEN = 0.4, 0.6  # Shares of the route that must show, however well print could hide the rest.
_BEST_WRONG = 0.9  # The score of a line that fails at the very end.
_UNSURE = 0.5  # The most that a line earns when it may be right.
_HEDGED = 0.2  # The most that a whole route earns with more besides.

_FLOODED = Finding("flooded", "Ink is spread over the puzzle instead of along one route.")
_HIDDEN = Finding("unclear", "The pen is too faint or too like the print to show whether the whole route is drawn.")


def judge(key: PathKey, seen: Observation) -> Judgement:
    """Correct when one line runs the whole of a valid route, and nowhere else."""
    drawing = read_drawing(seen)
    if drawing and drawing.radius <= in_pixels(_BROADEST, key) and len(drawing.tips) <= _MOST_TIPS:
        judgement = _with_other_routes(Match(key, seen, drawing))
        judgement = replace(judgement, figures=(*centre_lines(drawing), *judgement.figures))
    else:
        reason, sentence, _ = _FLOODED if drawing else Finding("no_mark", "No line was drawn.")
        judgement = Judgement("incorrect", reason, sentence, figures=(line("expected", key.routes()[0].points),))
    unseen = judgement.reason in ("no_mark", "incomplete") and (not drawing or drawing.printlike)
    if unseen and key.terrain == "line" and is_heavier(seen, key):
        return replace(judgement, verdict="ambiguous", reason=_HIDDEN.reason, explanation=_HIDDEN.sentence)
    return judgement


def _with_other_routes(match: Match) -> Judgement:
    """A derived key knows one route, so a line that fails it is tried as a route of its own."""
    judgement = _decide(match)
    if judgement.verdict == "correct" or not (match.key.derived and (other := other_route(match))):
        return judgement
    second = _decide(Match(other, match.seen, match.drawing))
    if not other.shortest:
        return max(judgement, second, key=lambda each: each.score)
    doubt = Finding("unclear", "The line takes another route than the answer image, which may be equally short.")
    return _judgement(match, "ambiguous", doubt, judgement.score) if second.verdict == "correct" else judgement


def _decide(match: Match) -> Judgement:
    if not match.is_solid and match.clutter > _CLUTTERED:
        return _judgement(match, "incorrect", Finding("no_mark", "No line stands out from the page's other changes."))
    strays = find_strays(match)
    if 2 * sum(map(len, strays)) > _SCRIBBLE * max(match.along[-1], match.seen.canvas.side):
        return _judgement(match, "incorrect", _FLOODED)
    visible = float(match.followed[match.along >= 0].mean())
    breaks = [each for each in match.breaks if not each.hidden or visible < _LEAST_SEEN]
    if match.key.derived and differs_only_at_the_ends(match, breaks, strays):
        doubt = Finding("unclear", "The line differs from the answer's only at its ends, where either may run on.")
        return _judgement(match, "ambiguous", doubt, _UNSURE)
    if breaks:
        unbroken = max(match.shares[breaks[0].first], 1 - match.shares[breaks[-1].last])
        score = _BEST_WRONG * min(unbroken, visible)
        return _judgement(match, "incorrect", explain_breaks(match, breaks, strays), score)
    shortcut = None if strays else find_shortcut(match)
    if strays or shortcut is not None:
        return _judgement(match, "incorrect", explain_extras(match, strays, shortcut), _HEDGED)
    # Ink on both sides vouches for a hidden stretch, but nothing does for one at an end.
    hidden_end = any(match.shares[first] == 0 or last == len(match.route) - 1 for first, last, _ in match.breaks)
    if hidden_end or visible < _SURELY_SEEN or (match.drawing.printlike and match.clutter > _CLUTTERED):
        return _judgement(match, "ambiguous", _HIDDEN, _UNSURE * visible)
    return _judgement(match, "correct", Finding("match", "One line follows the route from start to end."), 1)


def _judgement(match: Match, verdict: Verdict, finding: Finding, score: float = 0) -> Judgement:
    """Short of correct, the score falls with the ink that is off the route, and with changes elsewhere."""
    if verdict != "correct" and score:
        score *= match.on_route.mean() ** 2 * (1 - match.clutter)
    figures = (line("expected", simplify(match.route)), *finding.figures)
    return Judgement(verdict, finding.reason, finding.sentence, round(float(score), 3), figures)
