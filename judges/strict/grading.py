"""Turn the measures of a judged output into the parts of the strict score."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from babygen_eval.judges.evidence import Judged
from babygen_eval.judges.strict.damage import Damage, Laid, Print
from babygen_eval.judges.strict.pen import share_in_pen
from babygen_eval.judges.strict.zone import answer_zone
from babygen_eval.judges.vision.colour import difference_from, median_colour
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.ink import WEAK_CHANGE
from babygen_eval.judges.vision.observation import Registration
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.instructions import read_instruction
from babygen_eval.tasks.io.pictures import Array, Picture
from babygen_eval.tasks.keys import Key, RegionKey, SelectKey, TextKey

_BLURRED_EDGE = 4  # Pixels round a mark in which printed edges cannot be told from its own.
_FAULT = 0.6  # What one plain fault leaves of its part.
# What is left of the print's part at some values of each measure. Each falls quickly to one fault where
# resampling can no longer explain it, and then slowly, so that less damage always pays.
_PRINT_LEFT: dict[str, dict[float, float]] = {
    "lost": {0.02: 1, 0.6: 0.2, 1: 0},
    "lost_of_option": {0.2: 1, 0.4: _FAULT},
    "lost_in_patch": {60: 1, 160: _FAULT},
    "added": {0.002: 1, 0.3: 0.2, 1: 0},
    "added_in_patch": {15: 1, 40: _FAULT},
    "blur": {0.9: 1, 1.15: _FAULT, 5: 0.2},
}
_PEN_LEFT = {0.2: _FAULT, 0.6: 1}  # By the share of the marks in the pen that was asked for.


class Grade(NamedTuple):
    """Each from 0 to 1."""

    score: float
    answer_score: float  # The judge's own.
    print_score: float  # How intact the page is, apart from the answer.
    mark_score: float  # How well the answer's colour and form follow the prompt.


class Grader:
    """For one puzzle, with its key in canvas pixels."""

    def __init__(self, sheet: Sheet, key: Key, prompt: str) -> None:
        self._sheet, self._key, self._asked = sheet, key, read_instruction(prompt)

    @cached_property
    def _print(self) -> Print:
        return Print(self._sheet, self._key)

    @cached_property
    def _paper(self) -> Array:
        return median_colour(self._sheet.picture[self._sheet.paper])

    def grade(self, judged: Judged, output: Picture) -> Grade:
        """A correct answer scores from 0.5 to 1, and any other less than 0.5, so that no tidiness outweighs truth."""
        said, evidence = judged.judgement, judged.evidence
        if evidence is None or evidence.transform is None:
            return Grade(0, said.score, 0, 0)
        # The judges' own view will not do: it has been cleaned of whatever was done to the whole page.
        aligned, visible, change = Registration(self._sheet, output).laid_by(evidence.transform)
        rings = self._asked.rings and isinstance(self._key, SelectKey)
        changed = change > WEAK_CHANGE
        zone = answer_zone(self._key, said.figures, evidence.canvas, changed, hollow=rings and said.ringed == 1)
        ink = changed & zone
        marks = ink & (difference_from(aligned, self._paper) > WEAK_CHANGE)  # The rest is print that was rubbed out.
        covered = zone if isinstance(self._key, TextKey | RegionKey) else grown(marks, _BLURRED_EDGE)
        intact = _intact(self._print.damage(Laid(output, evidence.transform, aligned, visible), zone, covered))
        obedient = float(ink.any()) * (_FAULT + (1 - _FAULT) * said.ringed if rings else 1)
        if self._asked.pen:
            obedient *= _left(share_in_pen(self._sheet, aligned, marks, self._asked.pen), _PEN_LEFT)
        score = said.score * (1 + intact * obedient) / (2 if said.verdict == "correct" else 4)
        return Grade(score, said.score, intact, obedient)


def _intact(damage: Damage) -> float:
    left = {name: _left(value, _PRINT_LEFT[name]) for name, value in damage._asdict().items()}
    erased = left["lost"] * min(left["lost_of_option"], left["lost_in_patch"])
    return erased * left["added"] * left["added_in_patch"] * left["blur"]


def _left(value: float, curve: dict[float, float]) -> float:
    return float(np.interp(value, list(curve), list(curve.values())))
