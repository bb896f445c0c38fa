"""Decide from the measures, where every piece of ink is a plain mark or surely harmless."""

from dataclasses import dataclass, replace

import numpy as np

from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.probes.rule import ProbeRule
from babygen_eval.judges.select.assignment import Placement
from babygen_eval.judges.select.authenticity import is_print_kept, is_surely_drawn
from babygen_eval.judges.select.clutter import CLUTTER, PIECE
from babygen_eval.judges.select.colours import is_red
from babygen_eval.judges.select.harmless import Leftovers, holds
from babygen_eval.judges.select.layout import Layout
from babygen_eval.judges.select.mark import Mark, usual_mark
from babygen_eval.judges.select.probes import MOST_OPTIONS, Measures, Probes, compile_probes, measure
from babygen_eval.judges.select.profile import Profile, profiles_of
from babygen_eval.judges.select.reading import Reading, interpret, placed_on
from babygen_eval.judges.select.recognition import Shape, recognise
from babygen_eval.judges.select.verdict import Solution, compare, parted
from babygen_eval.judges.select.writing import HABIT, SLIGHT, may_be_a_number
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import bounds
from babygen_eval.tasks.keys.select import SelectKey

_MARGIN = 1.5  # Pixels by which the reader may find an outline larger.
_FEW, _LOCAL = 8, 0.2  # Fewer marks than this, on less than this share of the puzzle, cannot clutter it.
_CLEAR = 0.2  # Other ink within its own size of a small mark, over its own, from which it may be a letter.


@dataclass(frozen=True, eq=False)
class Plan:
    sheet: Sheet
    layout: Layout
    solution: Solution


def compile_key(key: SelectKey, sheet: Sheet) -> tuple[Plan, Probes] | None:
    layout, solution = parted(key)
    if len(layout.targets) > MOST_OPTIONS:
        return None
    return Plan(sheet, layout, solution), compile_probes(layout, sheet)


def decide(plan: Plan, measures: Measures) -> Judgement | None:
    if not (reading := _read(plan.layout, plan.sheet, measures)):
        return None
    if reading.choices and not is_print_kept(measures.edges, reading.choices, plan.layout):
        return None
    judgement = compare(reading, plan.layout, plan.solution)
    if judgement.reason in ("match", "flooded"):
        return judgement
    return None if judgement.verdict == "ambiguous" or _may_be_clutter(reading, plan, measures) else judgement


PROBES = ProbeRule(compile_key, measure, decide)


def _read(layout: Layout, sheet: Sheet, measures: Measures) -> Reading | None:
    """What the reader would find, if that is beyond doubt."""
    if not (recognised := recognise(profiles_of(measures), sheet)):
        return None
    shapes, rest = recognised
    placed = {shape: placed_on(layout, shape.mark) for shape in shapes}
    marks = _without_letters(placed, rest)
    letters = {shape: each for shape, each in placed.items() if shape not in marks}
    rest += [piece for shape in letters for piece in shape.pieces]
    sure = [each for each in marks.values() if not each.is_on_example]
    leftovers = Leftovers(rest, [each.mark for each in sure if each.targets], layout, sheet)
    if not leftovers.are_harmless(unmeasured=float(measures.pixels[-1].sum())):
        return None
    if any(each.targets and each.mark.form != "ring" for each in letters.values()):
        return None  # It may be a small tick or dot after all.
    if not all(_is_plain(shape, each, sure[0].mark if sure else None, layout) for shape, each in marks.items()):
        return None
    slight = [shape for shape in marks if shape.area < SLIGHT * max(each.area for each in marks)]
    if any(may_be_a_number(shape.pieces[0].hull, sheet.canvas.side) for shape in slight):
        return None
    reading = interpret(sure, [], layout)
    if reading.doubts or (not reading.choices and any(_may_be_painted_in(shape, layout) for shape in marks)):
        return None
    chosen = {each.mark for each in reading.choices}
    within = sum(shape.area for shape in marks if shape.mark in chosen)
    within += sum(piece.area for piece in rest if any(holds(mark, piece) for mark in chosen))
    return replace(reading, explained=within / max(float(measures.pixels.sum()), 1))


def _is_plain(shape: Shape, placement: Placement, first: Mark | None, layout: Layout) -> bool:
    """Whether it is one mark, of the same pen and form as the first, and plainly on an option or plainly on none."""
    mark = shape.mark
    if placement.is_close:
        return False
    if first and not (mark.form == first.form and mark.shares_pen(first)):
        return False
    if layout.sticks and not (mark.form == "ring" and shape.is_one_stroke):
        return False
    if not placement.targets:
        wider = mark.outline + (mark.outline - mark.centre) * (2 * _MARGIN / mark.sides[0])
        if placed_on(layout, replace(mark, outline=wider.astype(np.float32))).candidates != placement.candidates:
            return False
    return is_surely_drawn(shape, placement, layout)


def _without_letters(placed: dict[Shape, Placement], rest: list[Profile]) -> dict[Shape, Placement]:
    """A mark is no letter if it is larger, is round an option, or is one of many; or is like the others and alone."""
    if not (small := [shape for shape, each in placed.items() if shape.mark.is_small and not each.encloses]):
        return placed
    on_options = [each for each in placed.values() if each.targets]
    usual = usual_mark([each.mark for each in on_options]) if on_options else None
    alike = {each for each in placed.values() if not usual or each.mark.is_like(usual)}
    habit = len({each.targets for each in alike if each.targets}) >= HABIT

    def is_mark(shape: Shape) -> bool:
        mark, placement = shape.mark, placed[shape]
        if placement not in alike or not (placement.targets or mark.form == "ring"):
            return False
        near = sum(piece.area for piece in rest if piece.box.gap(mark.box) < mark.size)
        return (habit and bool(placement.targets)) or near < _CLEAR * shape.area

    letters = {shape for shape in small if not is_mark(shape)}
    return {shape: each for shape, each in placed.items() if shape not in letters}


def _may_be_clutter(reading: Reading, plan: Plan, measures: Measures) -> bool:
    """Whether wrong marks and writing come near the amount from which the reader does not search a page."""
    marks = [*(each.mark for each in reading.choices), *reading.strays]
    if len(marks) < _FEW and sum(mark.box.area for mark in marks) < _LOCAL * plan.sheet.canvas.frame.area:
        return False
    right = sum(each.targets[0] in plan.solution.right for each in reading.choices)
    pieces = np.sort(measures.pixels.sum(axis=1))
    others = pieces[pieces > 0][right:]  # As if the right marks were the smallest.
    return bool(others.sum() + PIECE * len(others) > CLUTTER)


def _may_be_painted_in(shape: Shape, layout: Layout) -> bool:
    """Where nothing is marked, anything in the gap but a red ring may be a piece."""
    in_gap = layout.hole is not None and shape.mark.box.gap(bounds(layout.hole)) == 0
    return in_gap and not (shape.mark.form == "ring" and is_red(shape.mark.colour))
