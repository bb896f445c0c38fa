"""Compare what each blank was read to hold with what the key wants there."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from babygen_eval.judges.judgement import Figure, Judgement, Reason, area
from babygen_eval.judges.text.reading import Reading, fold, read_blanks, read_cells
from babygen_eval.judges.text.writing import Writing
from babygen_eval.judges.vision.components import tile_shares
from babygen_eval.judges.vision.geometry import window_of
from babygen_eval.judges.vision.ink import WEAK_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys.text import Blank, TextKey

_FLOODED = 0.5  # Share of the puzzle under new ink. Ticking off or colouring the things counted covers less.
_TILES, _CLUTTERED = 8, 0.7  # Tiles a side, and the share of them with ink. Answers and working leave more clean.
_PARTIAL = 0.75  # The most that an answer can earn without being correct.
_MAX_LISTED = 9  # Blanks that an explanation spells out.

_State = Literal["right", "unsure", "empty", "wrong", "hedged", "illegible"]
# A wrong blank costs a little, so that guessing pays no more than leaving it empty.
_CREDIT: dict[_State, float] = {"right": 1, "unsure": 0.25, "empty": 0, "wrong": -1 / 3, "hedged": -1, "illegible": -1}
_REASONS: dict[_State, Reason] = {  # The first that any blank has names the fault.
    "hedged": "extra_marks",
    "wrong": "wrong_text",
    "illegible": "illegible",
    "empty": "incomplete",
}


@dataclass(frozen=True)
class _Entry:
    blank: Blank
    writing: Writing | None
    reading: Reading | None

    @property
    def state(self) -> _State:
        if self.writing is None or self.reading is None:
            return "empty"
        answers = {fold(answer) for answer in (self.blank.answer, *self.blank.also)}
        if self.writing.beside:  # Perhaps it is not meant as an answer.
            return "unsure" if self.reading.sure and answers & self.reading.possible else "empty"
        if answers & self.reading.possible:
            return "right" if self.reading.sure and not self.writing.overwritten else "unsure"
        if any(answer in fold(self.reading.text) for answer in answers):
            return "hedged"
        return "illegible" if "?" in self.reading.text else "wrong"

    def asked_for(self, other: Blank) -> "_Entry":
        return replace(self, blank=self.blank.model_copy(update={"answer": other.answer, "also": other.also}))

    @property
    def shown(self) -> str:
        if self.reading is None or self.state == "empty":
            return "nothing"
        if self.reading.text == "?":
            return "a mark"
        return self.blank.answer if fold(self.blank.answer) == fold(self.reading.text) else self.reading.text


def judge(key: TextKey, seen: Observation) -> Judgement:
    """Correct when each blank holds the key's characters and no others."""
    expected = tuple(area("expected", blank.box, blank.answer) for blank in key.blanks)
    if seen.ink[seen.canvas.inside][::4, ::4].mean() > _FLOODED:
        fault = area("fault", seen.canvas.frame, "flooded")
        return Judgement("incorrect", "flooded", "Most of the puzzle is painted over.", figures=(*expected, fault))
    entries = _read(key, seen)
    entries = _reordered(entries, key.any_order) if len(entries) == len(key.blanks) else entries
    states = [entry.state for entry in entries]
    figures = (*expected, *(figure for entry in entries for figure in _figures(entry)))
    if set(states) == {"right"}:
        return _altered_given(key, seen, figures) or Judgement("correct", "match", _explain(entries), 1.0, figures)
    if set(states) == {"empty"}:
        return Judgement("incorrect", "no_mark", _explain(entries), 0.0, figures)
    credit = sum(_CREDIT[state] for state in states) + _CREDIT["illegible"] * (len(key.blanks) - len(states))
    score = round(_PARTIAL * max(credit, 0) / len(key.blanks), 4)
    for state, reason in _REASONS.items():
        if state in states:
            return Judgement("incorrect", reason, _explain(entries), score, figures)
    doubt = next(entry for entry in entries if entry.state == "unsure")
    where = "the blank" if len(entries) == 1 else f"blank {doubt.blank.name}"
    if doubt.writing and doubt.writing.beside:
        sentence = f"Wrote {doubt.shown} beside {where}, not in it; the answer is {doubt.blank.answer}."
    else:
        sentence = f"The writing in {where} is unclear (read as {doubt.shown}); the answer is {doubt.blank.answer}."
    return Judgement("ambiguous", "unclear", sentence, score, figures)


def _read(key: TextKey, seen: Observation) -> list[_Entry]:
    """Every blank; but on a page with ink all over it, none after the first that settles the verdict."""
    boxes, entries = [each.box for each in (*key.blanks, *key.givens)], []
    for blanks in [[blank] for blank in key.blanks] if _is_cluttered(seen) else [list(key.blanks)]:
        own = [blank.box for blank in blanks]
        found = read_blanks(seen, own, key.alphabet, [box for box in boxes if box not in own])
        entries += [_Entry(blank, *found.get(blank.box, (None, None))) for blank in blanks]
        if all(
            entries[-1].asked_for(other).state in ("wrong", "hedged", "illegible") for other in _peers(key, blanks[-1])
        ):
            break
    return entries


def _peers(key: TextKey, blank: Blank) -> list[Blank]:
    """The blanks whose answers this one may hold."""
    return [other for other in key.blanks if other is blank or {blank.name, other.name} <= set(key.any_order)]


def _is_cluttered(seen: Observation) -> bool:
    return bool((tile_shares(seen.ink[seen.canvas.inside], _TILES) > 0).mean() > _CLUTTERED)


def _altered_given(key: TextKey, seen: Observation, figures: tuple[Figure, ...]) -> Judgement | None:
    """Right blanks do not solve a puzzle whose printed characters were changed."""
    changed = seen.change > WEAK_CHANGE
    inked = [given for given in key.givens if changed[window_of(given.box.grown(-given.box.height / 5))].any()]
    readings = read_cells([seen.close_up(given.box, 1) for given in inked], key.alphabet)
    for given, reading in zip(inked, readings, strict=True):
        if fold(given.answer) not in reading.possible:
            figures = (*figures, area("fault", given.box, "changed"))
            if reading.sure:
                sentence = f"The blanks are right, but a printed {given.answer} was changed to {reading.text}."
                return Judgement("incorrect", "wrong_text", sentence, _PARTIAL / 2, figures)
            sentence = f"The blanks are right, but a printed {given.answer} can no longer be read."
            return Judgement("ambiguous", "redrawn", sentence, _PARTIAL / 2, figures)
    return None


def _reordered(entries: list[_Entry], names: tuple[str, ...]) -> list[_Entry]:
    """With the answers of the named blanks dealt out again, each to the blank that best holds it."""
    waiting = [entry for entry in entries if entry.blank.name in names]
    if not waiting:
        return entries
    offers = [[entry.asked_for(other.blank) for other in waiting] for entry in waiting]
    credit = np.array([[max(_CREDIT[offer.state], 0) for offer in row] for row in offers])
    credit = credit + np.eye(len(waiting)) / 100  # A tie keeps the order.
    if len(set(chosen := credit.argmax(axis=1))) < len(waiting):
        from scipy.optimize import linear_sum_assignment  # Importing it costs as much as thirty outputs.

        _, chosen = linear_sum_assignment(credit, maximize=True)
    dealt = {row[column].blank.name: row[column] for row, column in zip(offers, chosen, strict=True)}
    return [dealt.get(entry.blank.name, entry) for entry in entries]


def _figures(entry: _Entry) -> list[Figure]:
    figures = [] if entry.state in ("right", "empty") else [area("fault", entry.blank.box.grown(3), entry.state)]
    if entry.writing and entry.reading:
        figures.append(area("read", entry.writing.box, entry.reading.text))
    return figures


def _explain(entries: list[_Entry]) -> str:
    faults = [entry for entry in entries if entry.state not in ("right", "unsure")]
    if len(entries) > _MAX_LISTED:
        if not faults:
            return f"All {len(entries)} blanks are right."
        first = faults[0]
        example = f"blank {first.blank.name} holds {first.shown}, not {first.blank.answer}"
        return f"Failed {len(faults)} of {len(entries)} blanks; {example}."
    written, wanted = ", ".join(entry.shown for entry in entries), ", ".join(entry.blank.answer for entry in entries)
    if not faults:
        return f"Wrote {written}, which is the answer."
    return f"Wrote {'nothing' if all(each.state == 'empty' for each in entries) else written}; the answer is {wanted}."
