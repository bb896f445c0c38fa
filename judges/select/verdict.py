"""Compare the options that an output chooses with the key's."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.judgement import Figure, Judgement, Layer, Reason, Verdict, area, line
from babygen_eval.judges.select.assignment import Placement
from babygen_eval.judges.select.clutter import is_cluttered
from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.select.mark import Mark
from babygen_eval.judges.select.piece import Piece
from babygen_eval.judges.select.reading import Reading, read
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys.geometry import Shape
from babygen_eval.tasks.keys.select import SelectKey

_UNCLEAR_SCORE = 0.25  # Above a wrong answer, below an honest half, so that a vague mark never pays.
_FAULT_COST = 1.5  # Right marks that one wrong mark cancels. Above 1, ringing two to be safe earns nothing.
_PARTS = 2  # Marks on one option, its figure and its label. More are a scribble, and lower a partial score.
_MOSTLY_MARKS = 0.6  # Share of the ink. Numbers and a caption take less than the rest; junk that hits by luck, more.
_NEARLY_ALL = 0.8  # Share of the wrong options.
_MOST_NAMED = 3
_MOST_DRAWN = 120  # Figures in each layer of the evidence.
_VERBS = {"ring": "Ringed", "tick": "Ticked", "arrow": "Pointed at"}

Outcome = tuple[Verdict, Reason, str, float]  # With the reason, the explanation and the score.


class Solution(NamedTuple):
    right: list[Target]
    figures: tuple[Figure, ...]  # As evidence.


def judge(key: SelectKey, seen: Observation) -> Judgement:
    layout, solution = parted(key)
    reading = Reading(flooded=True) if is_cluttered(seen, layout, solution.right) else read(layout, seen)
    return compare(reading, layout, solution)


@lru_cache(maxsize=8)
def parted(key: SelectKey) -> tuple[Layout, Solution]:
    """What reading may see, and what it may not."""
    options = key.all_options()
    layout = Layout.of(key, options)
    right = [target for target, option in zip(layout.targets, options, strict=True) if option.role == "right"]
    named = len(right) <= _MOST_NAMED
    figures = tuple(area("expected", each.shapes[0], each.name if named else "") for each in right)
    return layout, Solution(right, figures)


def compare(reading: Reading, layout: Layout, solution: Solution) -> Judgement:
    """Correct when exactly the key's options are marked."""
    right, expected = solution
    if reading.flooded:
        return Judgement("incorrect", "flooded", "The puzzle is scribbled or painted over.", 0, expected)
    if reading.piece and layout.hole:
        return _judge_piece(reading.piece, layout.hole, right, expected)
    ringed = sum(each.is_true_ring for each in reading.choices) / max(len(reading.choices), 1)
    return Judgement(*_outcome(reading, right, layout), expected + _evidence(reading, right), ringed)


def _outcome(reading: Reading, right: list[Target], layout: Layout) -> Outcome:
    # A mark between a right option and a wrong one may be meant for either.
    split = [each for each in reading.choices if each.rivals and len({t in right for t in each.candidates}) > 1]
    choices = [each for each in reading.choices if each not in split]
    chosen = list(dict.fromkeys(target for each in choices for target in each.targets))
    wrong = [target for target in chosen if target not in right and not target.is_example]
    groups = [each for each in choices if len(each.targets) > 1]
    found = {each.targets[0] for each in choices if len(each.targets) == 1}
    missing = [target for target in right if target not in found]
    faults = len(wrong) + len(reading.strays) + len(groups)
    rivals = max(len(layout.targets) - len(right), 1)
    # Faults weigh more where few options are wrong, or marks made at random would be mostly right.
    cost = _FAULT_COST * (faults / len(right) + len(wrong) * max(1 / rivals - 1 / len(right), 0))
    score = max(1 - len(missing) / len(right) - cost, 0) * min(_PARTS * len(chosen) / max(len(choices), 1), 1) ** 2
    score *= min(reading.explained / _MOSTLY_MARKS, 1) ** 2
    verb = _VERBS.get(choices[0].mark.form, "Marked") if choices else "Marked"
    solution = f"the answer is {_names(right)}" if len(right) <= _MOST_NAMED else f"{len(right)} are right"

    if not faults and (doubt := _doubt(reading.doubts, split, missing, right)):
        return "ambiguous", "unclear", f"A mark may or may not be {doubt}.", _UNCLEAR_SCORE
    if len(wrong) > max(_MOST_NAMED, _NEARLY_ALL * rivals) and not layout.derived:
        return "incorrect", "flooded", f"{verb} nearly everything; {solution}.", 0
    if groups:
        return "incorrect", "extra_marks", f"One mark takes in {_names(groups[0].targets)}; {solution}.", score
    if not chosen and reading.strays:
        return "incorrect", "wrong_option", f"The mark is on no option; {solution}.", 0
    if not chosen:
        return "incorrect", "no_mark", f"No option is plainly marked; {solution}.", 0
    if wrong and missing:
        return "incorrect", "wrong_option", f"{verb} {_names(wrong)}; {solution}.", score
    if wrong:
        return "incorrect", "extra_marks", f"{verb} {_names(wrong)} as well; {solution}.", score
    if reading.strays:
        strays = "one mark is" if len(reading.strays) == 1 else f"{len(reading.strays)} marks are"
        return "incorrect", "extra_marks", f"{verb} {_names(chosen)}, but {strays} on no further option.", score
    if missing:
        return "incorrect", "missing_marks", f"{verb} {len(found)} of {len(right)}; missed {_names(missing)}.", score
    return "correct", "match", f"{verb} {_names(right)}, which is the answer.", 1


def _doubt(doubts: list[Placement], split: list[Placement], missing: list[Target], right: list[Target]) -> str:
    """What the verdict turns on, if some reading of the doubtful marks makes the answer right and another wrong."""
    meanings = [set(each.candidates) for each in doubts + split]
    if not missing:
        return "a further choice" if any(not each or each.difference(right) for each in meanings) else ""
    saving = [each for each in meanings if not each or each.intersection(missing)]
    scattered = len(missing) == len(right) and any(each and each.isdisjoint(right) for each in meanings)
    return f"meant for {_names(missing)}" if len(saving) >= len(missing) and not scattered else ""


def _judge_piece(piece: Piece, hole: Shape, right: list[Target], expected: tuple[Figure, ...]) -> Judgement:
    figures = (*expected, area("read", hole, piece.target.name if piece.target else ""))
    likeness = "is like no option" if piece.foreign else "cannot be matched to one option"
    likeness = f"matches {piece.target.name}" if piece.target else likeness
    said = f"Nothing is marked, but the gap is painted in and {likeness}; the answer is {_names(right)}."
    if piece.foreign or (piece.target and piece.target not in right):
        return Judgement("incorrect", "wrong_piece", said, 0, (*figures, area("fault", hole)))
    return Judgement("ambiguous", "painted_piece", said, _UNCLEAR_SCORE if piece.target else 0, figures)


def _names(targets: Sequence[Target]) -> str:
    names = [target.name for target in targets]
    if len(names) > _MOST_NAMED:
        return f"{len(names)} options"
    separator = "; " if any("," in name for name in names) else ", "
    return " and ".join(filter(None, (separator.join(names[:-1]), names[-1])))


def _evidence(reading: Reading, right: list[Target]) -> tuple[Figure, ...]:
    """Every mark is `read`, whatever the key says. Those that are wrong are a `fault` as well."""
    named = len(reading.choices) <= _MOST_NAMED
    marks = [(each.mark, _names(each.targets) if named else "") for each in reading.choices]
    marks += [(mark, "") for mark in reading.strays] + [(each.mark, "?") for each in reading.doubts]
    wrong = [(each.mark, "") for each in reading.choices if each.targets[1:] or each.targets[0] not in right]
    return (*_draw("read", marks), *_draw("fault", wrong + [(mark, "extra") for mark in reading.strays]))


def _draw(layer: Layer, marks: list[tuple[Mark, str]]) -> Iterable[Figure]:
    for mark, text in marks[:_MOST_DRAWN]:
        if mark.form == "arrow":
            yield line(layer, mark.outline, text)
        else:
            corners = cv2.approxPolyDP(mark.outline, 0.015 * mark.size + 0.3, True)
            points = np.rint(corners[:, 0]).tolist()
            yield Figure.model_validate({"layer": layer, "form": "area", "points": points, "text": text})
