"""Read which options an output chooses. Nothing here can see which of them are right."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from babygen_eval.judges.select.assignment import Placement, place
from babygen_eval.judges.select.colours import is_red, is_vivid, same_pen
from babygen_eval.judges.select.fellows import with_fellows
from babygen_eval.judges.select.flooding import are_specks, is_flooded, is_noise, is_outlined, is_traced
from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.select.mark import AREAS, CROWD, LIKE, OVAL, SIGNS, Mark, ink_besides, usual_mark
from babygen_eval.judges.select.piece import Piece, match_piece
from babygen_eval.judges.select.repainting import follows_print, is_repainting, surely_drawn
from babygen_eval.judges.select.search import find_marks
from babygen_eval.judges.select.sticks import match_sticks, place_on_stick
from babygen_eval.judges.select.writing import COMPARABLE, HABIT, without_numbers, without_words, without_writing
from babygen_eval.judges.vision.geometry import area_of, box_of, convex, distance_to, overlap, sides_of, window_around
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys.geometry import Shape, outline

_ROOMY = 1.8  # A ring with this many times the area of its option has room for another.
_OFF_CENTRE = 0.12  # Of the option's width: how far inside it such a ring's centre lies, if it is meant alone.
_SLACK = 2  # Pixels by which any mark may be misplaced.
_PEN = 12  # Pixels: the widest stroke, with its blur.
_BUSY = 12  # Standard deviation of colour inside a ring that has print in it.
_UNKNOWN = Target("another thing", ())  # What a derived key may have failed to find.


@dataclass(frozen=True)
class Reading:
    choices: list[Placement] = field(default_factory=list)  # Surely marks, and on options.
    strays: list[Mark] = field(default_factory=list)  # Surely meant as choices, but on no option.
    doubts: list[Placement] = field(default_factory=list)  # May be choices; with no target or rival, of any option.
    piece: Piece | None = None  # What is painted into the gap, if nothing is marked.
    flooded: bool = False
    explained: float = 1  # Share of the ink that belongs to the choices.


def read(layout: Layout, seen: Observation) -> Reading:
    if is_noise(seen) or (layout.sticks and is_traced(seen)):
        return Reading(flooded=True)
    marks = find_marks(seen, layout.sticks)
    if layout.sticks and is_outlined(marks, seen):
        return Reading(flooded=True)
    placed = [placed_on(layout, mark) for mark in marks]
    placed = [each for each in placed if each.candidates or each.mark.form not in ("blot", "cross")]
    placed = without_words([each for each in placed if not is_repainting(each.mark, seen)], layout, seen)
    placed = without_writing(without_numbers(with_fellows(placed, layout, seen), seen), seen)
    sure, doubts = _by_certainty([each for each in placed if not each.is_on_example], layout, seen)
    examples = [each for each in placed if each.is_on_example and each.mark.is_loose]
    if is_flooded([each.mark for each in sure + examples], layout, seen):
        return Reading(flooded=True)
    if are_specks([each.mark for each in sure if each.targets], seen):
        sure, doubts = [], sure + doubts
    reading = interpret(sure, doubts, layout)
    if reading.choices:
        return replace(reading, explained=_share_of_ink(reading.choices, seen))
    return replace(reading, piece=_painted_piece(marks, layout, seen))


def placed_on(layout: Layout, mark: Mark) -> Placement:
    return place_on_stick(mark, layout) if layout.sticks else place(mark, layout)


def interpret(sure: list[Placement], unsure: list[Placement], layout: Layout) -> Reading:
    """Which of the marks that are surely drawn choose an option, which stray, and which only comment."""
    sure, doubts = match_sticks(sure) if layout.sticks else sure, list(unsure)
    choices, strays = [part for each in sure if each.targets for part in _highlights_apart(each)], []
    if layout.derived and len(choices) < HABIT:
        choices = [replace(each, rivals=(_UNKNOWN,)) if _is_lopsided(each) else each for each in choices]
    elif layout.derived and len(choices) >= CROWD and not layout.sticks:
        usual = usual_mark([each.mark for each in choices])
        choices = [replace(each, rivals=(_UNKNOWN,)) if _is_astride(each, usual) else each for each in choices]
    for each in sure:
        if each.targets or not _may_be_a_choice(each.mark, choices, layout):
            continue
        if _may_be_harmless(each.mark, choices, layout):
            doubts.append(Placement(each.mark))
        elif each.rivals and len(choices) < 2:
            doubts.append(each)
        else:
            strays.append(each.mark)
    return Reading(choices, strays, doubts)


def _highlights_apart(placement: Placement) -> list[Placement]:
    """Highlights on neighbours run together, where rings stay apart."""
    if placement.mark.form != "tint" or not 1 < len(placement.targets) <= HABIT:
        return [placement]
    return [replace(placement, targets=(target,)) for target in placement.targets]


def _share_of_ink(choices: list[Placement], seen: Observation) -> float:
    within = np.zeros(seen.ink.shape, np.uint8)
    for each in choices:
        corners = [each.mark.outline.astype(np.int32)]
        cv2.fillPoly(within, corners, 1)
        cv2.polylines(within, corners, True, 1, _PEN)
    return int(np.count_nonzero(within[seen.ink])) / max(int(np.count_nonzero(seen.ink)), 1)


def _by_certainty(
    placed: list[Placement], layout: Layout, seen: Observation
) -> tuple[list[Placement], list[Placement]]:
    """The sure marks, and those near options that may be marks. Beside a sure one, crosses and arrows only comment."""
    drawn = surely_drawn(placed, layout, seen)
    sure = signs = [each for each in drawn if each.mark.form in SIGNS]
    if chosen := [each.mark for each in signs if each.targets]:
        main = max(chosen, key=lambda mark: (mark.is_red, mark.form == "ring", len(mark.ink)))
        sure = [each for each in signs if each.mark.shares_pen(main) or _counts_in_another_pen(each, main)]
        placed = [each for each in placed if each.mark.form not in ("cross", "arrow")]
        placed = [each for each in placed if each.mark.shares_pen(main) or (each.mark.is_loose and each.mark.is_circle)]
    elif any(each.targets for each in drawn):
        sure = drawn
    rest = [each for each in placed if (each.targets or each.rivals) and each not in sure]
    return sure, [each for each in rest if _may_be_drawn(each.mark) or any(map(each.mark.is_like, chosen))]


def _counts_in_another_pen(placement: Placement, main: Mark) -> bool:
    mark = placement.mark
    if mark.form == "fill":
        return mark.is_foreign and (main.form == "fill" or (placement.encloses and is_vivid(mark.colour)))
    if mark.is_like(main) and placement.targets and same_pen(mark.colours[1], main.colours[1]):
        return True  # One translucent pen, on other print.
    plain = (mark.is_foreign and bool(placement.targets)) or (
        mark.is_loose and (placement.encloses or mark.size > COMPARABLE * main.size)
    )
    return mark.form == "tint" or (plain and not follows_print(mark))


def _may_be_drawn(mark: Mark) -> bool:
    return mark.is_foreign or ((mark.form != "blot" or is_red(mark.colour)) and not follows_print(mark))


def _is_lopsided(placement: Placement) -> bool:
    """A mark with its option off to one side may be meant for something there, as well or instead."""
    if len(placement.targets) != 1 or placement.mark.form not in AREAS:
        return False
    mark, whole = placement.mark, convex(np.concatenate(placement.targets[0].parts))
    inset = _OFF_CENTRE * sides_of(whole)[0] if mark.area > _ROOMY * area_of(whole) else 0
    return distance_to(whole, mark.centre) > _SLACK - inset


def _is_astride(placement: Placement, usual: Mark) -> bool:
    """Among many marks, one that is long and off its option, or wholly beside it, may mean an empty cell."""
    mark, figure = placement.mark, placement.targets[0].figure
    away = distance_to(placement.targets[0].parts[0], mark.centre)
    return away > figure.size / 2 or (away > -_SLACK and mark.size > OVAL * usual.size and not mark.is_circle)


def _may_be_a_choice(stray: Mark, choices: list[Placement], layout: Layout) -> bool:
    """Whether a mark on no option is meant as the others are. One in the gap or off the page only explains them."""
    if not choices:
        return stray.form == "ring" or (layout.derived and stray.form in AREAS)
    if stray.form == "ring" and not (stray.is_loose or layout.sticks) and stray.sides[1] > 2 * stray.sides[0]:
        return False  # The space between two construction lines.
    if stray.form == "fill" and _is_in_a_word(stray, [each.mark for each in choices]):
        return False
    if stray.is_small and not layout.derived and not any(_is_of_a_kind(stray, each.mark) for each in choices):
        return False  # A letter on its own.
    aside = not _lies_in(stray, stray.sheet.canvas.frame) or (layout.hole and _lies_in(stray, layout.hole))
    # Bold letters run together into fills. Only a derived key may have missed an option under one.
    forms = {"ring", *(AREAS if layout.derived else ()), *(each.mark.form for each in choices)}
    return not aside and stray.form in forms


def _is_of_a_kind(stray: Mark, chosen: Mark) -> bool:
    """Beside rings, `without_writing` has weighed a small ring already."""
    return stray.is_like(chosen) or stray.form == chosen.form == "ring"


def _is_in_a_word(fill: Mark, chosen: list[Mark]) -> bool:
    """The bowl of a bold letter is smaller than the discs or stars that choose, and its ink runs on along the line."""
    ink = box_of(fill.ink)
    return ink.width > OVAL * ink.height and all(fill.size < LIKE * mark.size for mark in chosen)


def _may_be_harmless(stray: Mark, choices: list[Placement], layout: Layout) -> bool:
    """It may be on a label that a derived key missed, or point out the clue for a single choice."""
    if stray.form == "arrow" or any(_lies_in(stray, shape) for shape in layout.unsure):
        return True
    inside = stray.sheet.picture[window_around((stray.outline + stray.centre) / 2)]
    return len(choices) == 1 and not layout.derived and inside.size > 0 and cv2.meanStdDev(inside)[1].max() > _BUSY


def _lies_in(mark: Mark, shape: Shape) -> bool:
    return distance_to(convex(outline(shape)), mark.centre) < 0


def _painted_piece(marks: list[Mark], layout: Layout, seen: Observation) -> Piece | None:
    if not layout.hole or not seen.ink.any():
        return None
    hole = convex(outline(layout.hole))
    rings = [mark for mark in marks if mark.form == "ring"]  # One round the question mark is not a piece.
    drawn = (ring for ring in rings if is_red(ring.colour) or overlap(ring.outline, hole) < 0.9 * ring.area)
    return match_piece(layout, seen, ink_besides(seen, drawn))
