"""Set aside writing, whose O, 6, V and full stop would pass for rings, a tick and a disc."""

from functools import cache

import cv2
import numpy as np

from babygen_eval.judges.select.assignment import Placement
from babygen_eval.judges.select.layout import Layout
from babygen_eval.judges.select.mark import AREAS, BOXY, CROWD, LETTER, LIKE, OVAL, SIGNS, Mark, ink_besides, usual_mark
from babygen_eval.judges.strokes import within
from babygen_eval.judges.vision.components import split
from babygen_eval.judges.vision.geometry import area_of, box_of, distance_to, plumpness
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point, outline

HABIT = 3  # Like marks on this many options are deliberate, however small.
COMPARABLE = 0.4  # Of the usual mark's size: anything smaller is a speck or a digit, unless it has...
_LEAST_RING, _LEAST_SIGN = 0.022, 0.035  # ...this share of the puzzle's side, as a ring, or as a disc or tick.
_SAME_SHAPE = 0.05  # Difference in the share of its rectangle that each fills. A ring and a D differ by 0.08.
_SPACING = 0.9  # Of a letter's size: how far away the next letter begins.
_TALLER = 2.5  # Than the bowl of a 6 or the o of a word, that a letter beside it is at most.
_CROWDED = 0.3  # Ink that near, over the letter's own: the tail of a 6, or the 1 of 10.
NUMBER = 0.04  # Of the puzzle's side: the tallest number by a mark.
SLIGHT = 0.6  # Of the usual mark's ink: the most that its number has.
_ROUND = 0.82  # Share of the circle round it that a small disc or ring takes in. A square takes 0.64.
NUMBER_TO_MARK = 0.55  # Of the mark's size. Anything larger could be another mark.
_SLENDER = 2.2  # Length over width of a ring that is no 0.
_LEAST_DIGIT = 20  # Pixels.
_MOST_LETTERS = 400
_LETTER_GAP = 7  # Pixels between the letters of a word.
_WORD = 1.3  # Width over height of two letters.


def without_words(placements: list[Placement], layout: Layout, seen: Observation) -> list[Placement]:
    """Leave out the shapes on no option that stand in a line of ink as low as writing, which marks no option."""
    letter = LETTER * seen.canvas.side
    if not (suspects := [each for each in placements if not each.targets and each.mark.box.height < letter]):
        return placements
    joined = cv2.dilate(seen.ink.view(np.uint8), np.ones((1, _LETTER_GAP), np.uint8)).view(bool)
    chosen = [Point(*each.mark.centre) for each in placements if each.targets and each.mark.form in AREAS]
    lines = [line.box.grown(-(_LETTER_GAP // 2), 0) for line in split(joined, most=_MOST_LETTERS)]
    words = [box for box in lines if box.height < letter and box.width > _WORD * box.height]
    words = [box for box in words if not any(map(box.contains, chosen))]
    written = {each for each in suspects if any(_is_a_letter_of(word, each.mark, layout) for word in words)}
    return [each for each in placements if each not in written]


def _is_a_letter_of(word: Box, mark: Mark, layout: Layout) -> bool:
    # A derived key may have missed the option under a ring, and a slender ring is no word of one letter.
    is_whole = mark.form == "ring" and (mark.box.width > LIKE * word.width or (layout.derived and mark.is_loose))
    return mark.box.share_in(word) > LIKE and not is_whole


def without_numbers(placements: list[Placement], seen: Observation) -> list[Placement]:
    """Where several marks have a number beside them, leave those out, though they may lie on other options."""
    signs = [each.mark for each in placements if each.targets and each.mark.form in SIGNS]
    if len(signs) <= HABIT:
        return placements
    least = SLIGHT * np.percentile([len(mark.ink) for mark in signs], 75)
    boxes = [box_of(mark.ink) for mark in signs if len(mark.ink) >= least]
    slight = [each for each in placements if len(each.mark.ink) < least and not each.encloses]
    if len(boxes) < HABIT or not slight:
        return placements
    rest = ink_besides(seen, (mark for mark in signs if len(mark.ink) >= least))
    numbers = [
        piece.box
        for piece in split(rest, _LEAST_DIGIT, most=_MOST_LETTERS)
        if may_be_a_number(piece.hull, seen.canvas.side)
        and any(box.gap(piece.box) < NUMBER * seen.canvas.side for box in boxes)
    ]

    def is_written(placement: Placement) -> bool:
        """A mark, however small, is aimed at the middle of its option."""
        middles = [Point(*target.centre) for target in placement.targets]
        centre, size = Point(*placement.mark.centre), placement.mark.size
        written = (box for box in numbers if box.contains(centre) and box.size > LIKE * size)  # Not a ring round one.
        return any(not any(map(box.contains, middles)) for box in written)

    return [each for each in placements if len(numbers) < 2 or each not in slight or not is_written(each)]


def may_be_a_number(hull: Array, side: float) -> bool:
    """Whether it is as low as one, and not round as a dot or a small ring is."""
    box, radius = box_of(hull), cv2.minEnclosingCircle(hull)[1]
    return box.height < NUMBER * side and box.width < 2 * NUMBER * side and area_of(hull) < _ROUND * np.pi * radius**2


def without_writing(placements: list[Placement], seen: Observation) -> list[Placement]:
    """A mark is plain if it is larger than a letter, is round an option, is one of many alike, or is like a plain one.

    Any other counts only if it could be a fellow of the plain ones, and stands clear of other writing.
    """
    signs = [each for each in placements if each.targets and each.mark.form in SIGNS]
    rings = [each for each in signs if each.mark.form == "ring"]
    usual = _usual([each.mark for each in signs]) if signs else None
    alike = {each for each in signs if usual and each.mark.is_like(usual)}
    habit = alike if len({each.targets for each in alike}) >= HABIT else set()
    plain = {each for each in placements if each in habit or not each.mark.is_small or each.encloses}
    plain |= alike if alike & plain else set()
    plain |= {each for each in rings if usual and habit and _is_aimed(each, usual)}
    marks = [each.mark for each in signs if each in plain]
    small = [each for each in placements if each not in plain]
    if not (small := [each for each in small if not (usual and marks) or _could_join(each, usual, marks)]):
        return [each for each in placements if each in plain]
    pieces = split(ink_besides(seen, marks), most=_MOST_LETTERS)
    letters = [letter for letter in pieces if letter.box.height < LETTER * seen.canvas.side]
    as_mark = cache(lambda letter: Mark.on(seen, "blot", outline(letter.box), letter.points))
    boxes = np.reshape([letter.box for letter in letters], (-1, 4))
    for each in small:
        mark, reach = each.mark, each.mark.box.grown(_SPACING * each.mark.size)
        near = (boxes[:, :2] <= reach[2:]).all(axis=1) & (boxes[:, 2:] >= reach[:2]).all(axis=1)
        near &= boxes[:, 3] - boxes[:, 1] < _TALLER * mark.size
        if each.targets:  # A caption above or below is another line.
            near &= (boxes[:, 1] < mark.box.bottom) & (boxes[:, 3] > mark.box.top)
        if _crowding(mark, [as_mark(letters[index]) for index in np.flatnonzero(near)]) < (
            1 if _may_be_numbered(each, usual if habit else None) else _CROWDED
        ):
            plain.add(each)
    plain |= alike if alike & plain else set()
    return [each for each in placements if each in plain]


def _usual(signs: list[Mark]) -> Mark:
    """Bold letters pass for fills, so a ring goes first; but two digits that touch do not outvote a crowd."""
    usual, rings = usual_mark(signs), [mark for mark in signs if mark.form == "ring"]
    return usual_mark(rings) if rings and sum(map(usual.is_like, signs)) < CROWD * len(rings) else usual


def _is_aimed(ring: Placement, usual: Mark) -> bool:
    """Whether it runs round the middle of its option, and takes in much of it."""
    mark, target = ring.mark, ring.targets[0]
    least = COMPARABLE if mark.sides[1] > _SLENDER * mark.sides[0] else NUMBER_TO_MARK
    is_large = mark.size > least * max(target.figure.size, usual.size)
    return is_large and distance_to(mark.outline, target.centre) < -mark.sides[0] / 4


def _could_join(placement: Placement, usual: Mark, plain: list[Mark]) -> bool:
    """Whether it is large enough to be another mark, is not written in or against one, and on no option is a ring."""
    mark = placement.mark
    least = (_LEAST_RING if mark.form == "ring" else _LEAST_SIGN) * mark.sheet.canvas.side
    if mark.size < (LIKE * usual.size if mark.form == "blot" else min(COMPARABLE * usual.size, least)):
        return False
    clearance = 0 if mark.is_loose else mark.size / 2
    if any(each.size > mark.size and distance_to(each.outline, mark.centre) < clearance for each in plain):
        return False
    shape = plumpness(mark.outline)
    like_the_others = mark.is_like(usual) and abs(shape - plumpness(usual.outline)) < _SAME_SHAPE
    no_letter = mark.is_loose and shape < BOXY and mark.box.height < OVAL * mark.box.width
    return bool(placement.targets or like_the_others or (no_letter and mark.sides[0] > COMPARABLE * usual.sides[0]))


def _may_be_numbered(placement: Placement, habit: Mark | None) -> bool:
    """Whether it is too good a mark to be a digit, so that it may have its own number, of less ink, beside it."""
    mark = placement.mark
    if not placement.targets:
        return bool(habit and mark.is_loose and mark.is_like(habit))
    return mark.is_loose and mark.is_circle if mark.form == "ring" else bool(habit and mark.form == habit.form)


def _crowding(mark: Mark, letters: list[Mark]) -> float:
    """The ink of the mark's pen that these letters have on and beside it, over its own."""
    if not (inks := [letter.ink for letter in letters if letter.shares_pen(mark)]):
        return 0
    points, reach = np.concatenate(inks), mark.box.grown(_SPACING * mark.size)
    points = points[within(points, reach)]
    as_number = (1, mark.sheet.canvas.shape[1])
    return np.count_nonzero(~np.isin(points @ as_number, mark.ink @ as_number, kind="table")) / len(mark.ink)
