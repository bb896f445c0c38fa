"""The verdict on a drawn route. One rule serves the ink as it lies, and the ink that the reader has cleaned."""

from dataclasses import replace

import numpy as np

from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.path.alternatives import differs_only_at_the_ends, other_route
from babygen_eval.judges.path.drawing import LEAST_INK, read_drawing
from babygen_eval.judges.path.explanation import Finding, explain_breaks, explain_extras, to_judgement
from babygen_eval.judges.path.network import STEP, Network, in_pixels
from babygen_eval.judges.path.probes import MOST_HITS, Measures, Probes, compile_probes, measure
from babygen_eval.judges.path.route import Match
from babygen_eval.judges.path.strays import find_shortcut, find_strays
from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.probes.rule import ProbeRule, measure_one
from babygen_eval.judges.strokes import nearest, values_at
from babygen_eval.judges.vision.faint import retraced
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys import PathKey

_STRICT, _LENIENT = 0.92, 1.08  # Times every limit. A verdict that holds for both does not depend on the device.
_SPECKS = 100  # Pixels of ink that may be print, which restoring the page would put back.
_BRANCH_REACH = 3  # Tolerances: the next corridor or cell.
_BROADEST = (1.6, 13)  # A pen's radius. Beyond it, ink is a wash, not a line.
_SCRIBBLE = 3  # Times the route's length: more than a line drawn twice.
_CLUTTERED = 0.4  # With ink at this share of the other probes, specks or tinted print can pass for a line.
_LEAST_SEEN, _SURELY_SEEN = 0.4, 0.6  # Shares of the route that must show, however well print could hide the rest.
_BEST_WRONG = 0.9  # The score of a line that fails at the very end.
_UNSURE = 0.5  # The most that a line earns when it may be right.
_HEDGED = 0.2  # The most that a whole route earns with more besides.

_UNSEEN = ("no_mark", "incomplete", "unclear")  # More ink could mend these.
_NO_LINE = Finding("no_mark", "No line was drawn.")
_FLOODED = Finding("flooded", "Ink is spread over the puzzle instead of along one route.")
_HIDDEN = Finding("unclear", "The pen is too faint or too like the print to show whether the whole route is drawn.")


def decide(network: Network, measures: Measures) -> Judgement | None:
    """From the ink as it lies, if that is all one pen's and no limit is near."""
    match = Match(network, measures)
    if (finding := _find(match, True, _STRICT)).reason != "match":
        strict, finding = finding, _find(match, False, _LENIENT)
        unsure = finding.reason != "no_mark" and match.areas.sum() < _SPECKS
        if unsure or finding.reason != strict.reason or finding.reason in ("unclear", "flooded"):
            return None
    elif _has_loose_ink(match):
        return None
    other = np.flatnonzero(~match.in_pen)
    if match.areas[other].sum() > _SPECKS:  # It may be the pen's halo, or a watermark in the margin.
        apart = nearest(match.hits[other], match.hits[match.in_pen])[0] > 2 * STEP + measures.radius
        if match.areas[other[apart & values_at(network.playing_field, match.hits[other])]].sum() > _SPECKS:
            return None
    return to_judgement(match, finding)


def _has_loose_ink(match: Match) -> bool:
    """Scraps of the pen beside the route may be a branch that print has cut off, which only the reader can mend."""
    near = match.in_pen & ~match.on_line & ~match.on_route & (match.offsets < _BRANCH_REACH * match.tolerance)
    return bool(match.areas[near].sum() >= LEAST_INK)


PROBES = ProbeRule[PathKey, Network, Probes, Measures](
    lambda key, sheet: None if key.derived else compile_probes(key, sheet), measure, decide
)


def judge(key: PathKey, seen: Observation) -> Judgement:
    """From the pen's ink alone, mended where print of its colour hid it."""
    drawing = read_drawing(seen)
    penned = replace(seen, ink=drawing.ink if drawing else np.zeros_like(seen.ink))

    def read(key: PathKey, page: Observation = penned) -> tuple[Match, Finding]:
        aligned, (network, probes) = Aligned.of(page), compile_probes(key, seen.sheet)
        match = Match(network, measure_one(measure, aligned, probes))
        return match, _find(match, not drawing or drawing.printlike, 1) if aligned.is_listed else _FLOODED

    match, finding = read(key)
    if key.terrain == "line" and finding.reason in _UNSEEN and (whole := _with_retraced_print(penned)):
        match, finding = again if (again := read(key, whole))[1].reason == "match" else (match, finding)
    # A derived key knows one route, so a line that fails it is tried as a route of its own.
    if drawing and key.derived and finding.reason != "match" and (other := other_route(match, seen, drawing)):
        if not other.shortest:
            return max(to_judgement(match, finding), to_judgement(*read(other)), key=lambda each: each.score)
        if read(other)[1].reason == "match":
            sentence = "The line takes another route than the answer image, which may be equally short."
            finding = Finding("unclear", sentence, score=finding.score)
    return to_judgement(match, finding)


def _with_retraced_print(seen: Observation) -> Observation | None:
    """A pen that keeps within a printed line leaves little ink, but changes how that line looks."""
    if (lines := retraced(seen.sheet, seen.aligned, seen.visible)) is None:
        return None
    return replace(seen, ink=seen.ink | lines, change=np.maximum(seen.change, lines * np.uint8(STRONG_CHANGE + 1)))


def _find(match: Match, printlike: bool, leniency: float) -> Finding:
    """`leniency` scales every limit. The ink is `printlike` if it may be print that was moved, erased or tinted."""
    finding = _follow(match, printlike, leniency) if leniency * match.areas.sum() >= LEAST_INK else _NO_LINE
    unseen = finding.reason in ("no_mark", "incomplete") and printlike and match.is_heavier(leniency)
    return _HIDDEN._replace(score=finding.score) if unseen else finding


def _follow(match: Match, printlike: bool, leniency: float) -> Finding:
    """A match when one line runs the whole of a valid route, and nowhere else."""
    along, radius = match.route.along, match.measures.radius
    if radius > leniency * in_pixels(_BROADEST, match.key) or len(match.hits) == MOST_HITS:
        return _FLOODED
    if not match.is_solid and match.clutter > leniency * _CLUTTERED:
        return Finding("no_mark", "No line stands out from the page's other changes.")
    visible, undrawn = float(match.followed[along >= 0].mean()), match.breaks(leniency)
    breaks = [each for each in undrawn if not each.hidden or leniency * visible < _LEAST_SEEN]
    strays = find_strays(match, match.dash_gap or STEP * bool(breaks), leniency)  # A short line shows no dashes yet.
    stray_length = sum(match.areas[each].sum() for each in strays) / (2 * radius)
    if stray_length > leniency * _SCRIBBLE * max(along[-1], match.network.sheet.canvas.side):
        return _FLOODED
    if match.key.derived and differs_only_at_the_ends(match, breaks, strays):
        sentence = "The line differs from the answer's only at its ends, where either may run on."
        return Finding("unclear", sentence, score=_UNSURE)
    if breaks:
        unbroken = max(match.shares[breaks[0].first], 1 - match.shares[breaks[-1].last])
        return explain_breaks(match, breaks, strays, leniency)._replace(score=_BEST_WRONG * min(unbroken, visible))
    shortcut = None if strays else find_shortcut(match, leniency)
    if strays or shortcut is not None:
        return explain_extras(match, strays, shortcut)._replace(score=_HEDGED)
    # Ink on both sides vouches for a hidden stretch, but nothing does for one at an end.
    hidden_end = any(match.shares[first] == 0 or last == len(along) - 1 for first, last, _ in undrawn)
    if hidden_end or leniency * visible < _SURELY_SEEN or (printlike and match.clutter > leniency * _CLUTTERED):
        return _HIDDEN._replace(score=_UNSURE * visible)
    return Finding("match", "One line follows the route from start to end.", score=1)
