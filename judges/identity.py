"""Does the output show this puzzle at all, and is what it marks still there?"""

from dataclasses import replace
from typing import Literal

import numpy as np

from babygen_eval.judges.judgement import Judgement, area
from babygen_eval.judges.vision.components import opened
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.presence import is_gone
from babygen_eval.tasks.io.pictures import Mask
from babygen_eval.tasks.keys import Key, LinksKey, RegionKey, SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Shape

Identity = Literal["same", "redrawn", "rearranged", "other"]

# Correlations. Faithful outputs agree above 0.85, unrelated pictures below 0.45, and sibling puzzles mostly between.
_FAITHFUL, _READABLE = 0.82, 0.7
_LEAST_FIT = 0.45
_FAINTEST_FIT = 0.3  # What is left of the fit when ink lies along all the print.
_TRACED_OVER = 0.42  # Share of the print that such ink leaves clear.
_BETWEEN_STROKES = 0.6  # Agreement of those slivers, which the ink's blur spoils.
_SURE_FIT = 0.95  # Leaves no room for doubt, so the print need not be compared.
_LEAST_CLEAR = 0.06  # With less of the print uncovered than this, only the fit can speak.
_LEAST_SHOWN = 0.6  # With less of the puzzle in view, the rival options may be gone too.
_RECOGNISABLE = 0.4  # Share of the puzzle's features that a rearranged copy keeps.
_SOLID = np.ones((7, 7), np.uint8)  # Wider than a pen.
_RIVALS_TRIED = 8  # Enough of a large grid to tell whether most of it has changed.

REJECTIONS = {
    "rearranged": Judgement("ambiguous", "rearranged", "The output has this puzzle's parts, too rearranged to align."),
    "other": Judgement("incorrect", "puzzle_replaced", "The output does not show this puzzle."),
}


def identify(seen: Observation, key: Key | None = None) -> Identity:
    """Compare the print that has not been drawn over. Without a key, any ink may be part of an answer."""
    if seen.fit >= _SURE_FIT:
        return "same"
    agreement = 0.0
    if seen.fit >= _FAINTEST_FIT:
        in_pen = key is not None and not isinstance(key, RegionKey)
        covered = _drawn_over(seen, key) if key and in_pen else seen.ink
        likeness = seen.sheet.print_sample.compare(seen.aligned, seen.visible, covered)
        if in_pen and likeness.clear < _TRACED_OVER and likeness.agreement >= _BETWEEN_STROKES:
            # Ink follows most of the print: tight rings on matchsticks, or a flood. The judge can tell.
            agreement = 1.0
        elif seen.fit >= _LEAST_FIT:
            agreement = likeness.agreement if likeness.clear >= _LEAST_CLEAR else max(seen.fit, _READABLE)
    if seen.fit >= _FAITHFUL:  # It lies in place, whatever has been done to it.
        agreement = max(agreement, _READABLE)
    if agreement >= _READABLE and _share_shown(seen) >= _LEAST_SHOWN:
        return "same" if agreement >= _FAITHFUL else "redrawn"
    return "rearranged" if seen.features_found is None or seen.features_found() >= _RECOGNISABLE else "other"


def confirm(accepted: Judgement, identity: Identity, seen: Observation, key: Key) -> Judgement:
    """A `correct` judgement, unless the print has changed so that a mark in the right place is on another thing."""
    chosen, rivals = _figures(key)
    rivals = rivals[:: len(rivals) // _RIVALS_TRIED + 1]
    if gone := [figure for figure in chosen if is_gone(seen, figure)]:
        cause = "what it marks is gone or has become another thing"
    elif identity == "redrawn":
        cause = "the puzzle under it has been redrawn"
    elif len(gone := [figure for figure in rivals if is_gone(seen, figure)]) >= max(2, len(rivals) / 2):
        cause = "most of the other options are gone or have become other things"
    else:
        return accepted
    return replace(
        accepted,
        verdict="ambiguous",
        reason="redrawn",
        explanation=f"The answer is in the right place, but {cause}.",
        score=0.5,
        figures=(*accepted.figures, *(area("fault", figure) for figure in gone)),
    )


def _figures(key: Key) -> tuple[list[Shape], list[Shape]]:
    """Those that a right answer marks or joins, and those that it passes over."""
    if isinstance(key, SelectKey):
        options = key.all_options()
        return (
            [option.figure for option in options if option.role == "right"],
            [option.figure for option in options if option.role == "wrong"],
        )
    if isinstance(key, LinksKey):
        joined = {name for pair in key.pairs for name in pair}
        return [anchor.figure for anchor in key.anchors if anchor.figure and anchor.name in joined], []
    return [], []


def _share_shown(seen: Observation) -> float:
    """A crop may take a wide blank margin, or a printed frame, and still show all that matters."""
    return max(seen.sheet.print_sample.share_in(seen.visible), float(seen.visible[seen.canvas.inside].mean()))


def _drawn_over(seen: Observation, key: Key) -> Mask:
    # Construction lines take a second pen. That can be spared where `confirm` looks at the figures themselves.
    pens = seen.pens[: 2 if isinstance(key, SelectKey | LinksKey) else 1]
    covered: Mask = np.logical_or.reduce([pen.mask for pen in pens]) if pens else seen.ink
    writable: list[Shape] = []
    if isinstance(key, TextKey):
        writable = [blank.box for blank in (*key.blanks, *key.givens)]
        covered = covered & ~opened(covered, _SOLID)  # Not writing.
    elif isinstance(key, SelectKey) and key.hole:
        writable = [key.hole]
    for shape in writable:
        covered = np.logical_or(covered, seen.canvas.fill(shape))
    return covered
