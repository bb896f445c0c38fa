"""Derive a key from an answer image: what its marks enclose is right, and the like things round it are wrong."""

import re
from statistics import median

import cv2
import numpy as np

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.select.labels import LARGEST_OPTION, figures_for, is_label, labels_of
from babygen_eval.judges.select.mark import LETTER, SIGNS, Mark, usual_mark
from babygen_eval.judges.select.repainting import is_repainting
from babygen_eval.judges.select.search import find_marks
from babygen_eval.judges.select.segments import FRAME, find_edges, find_segments, gather, is_like
from babygen_eval.judges.select.writing import COMPARABLE
from babygen_eval.judges.vision.components import Component, grown, split
from babygen_eval.judges.vision.geometry import box_of, convex, distance_to, overlap, sides_of, window_around
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box, Point, Polyline, enclosing, outline, polyline
from babygen_eval.tasks.keys.select import Option, SelectKey

_STICKS = re.compile(r"\b(all the|each|every) (match|matches|(match)?sticks?|toothpicks?)\b|火柴|小棒", re.IGNORECASE)
_MANY = 8  # Marks from which the puzzle is one of counting, whose things have no labels.
_INSIDE = 0.6  # Share of a segment's edges within a ring that is drawn round it.
_WHOLLY = 0.88  # The same for a small ring, which holds most of two options that overlap.
_DETAIL = 0.25  # Of a ring's area. Less print than this, inside a larger thing, is a detail of that thing.
_KERNING = 0.25  # Of their height: how far the letters of one word stand apart, or out of line.
_LABEL_PARTS = 0.06  # Of the puzzle's side: the letter, bracket and badge of one label lie within this.
_LABEL_PIECES = 5  # More small things than this in one box are parts of a figure.
_OFF_PAPER = 50  # Colour levels between a pale matchstick and the paper.
_ON = 0.9  # Share of a mark that lies on a larger figure, which it then stands for.
_ALIKE = 0.55  # Correlation with a right figure. Lettered discs that overlap each other keep about 0.6.
_PLAIN = 8  # Standard deviation of grey below which a figure has nothing to be known by.
_TOUCHING = 0.4  # Share of an option's box that a neighbour's may overlap.
_BORDER = 0.04  # Of the puzzle's side. Small things there are the dots or stripes of a frame.
_SLENDER, _THINNEST = 3.5, 6  # Length over width of a match with its head, and the least width that its edges take.
_BARE = 0.9  # Share of its box that an empty cell fills. The inside of a round figure fills 0.79.
_RULE = 2  # Pixels from the bare part of a cell to the middle of its rule.
_MOST_ALIKE = 600  # More than the largest grid has cells.


def derive(answer: Observation, prompt: str) -> SelectKey:
    segments = find_segments(edges := find_edges(answer.sheet))
    hints = _slender(segments) if _STICKS.search(prompt) else []
    marks = _answer_marks(answer, hints)
    if not marks:
        raise UnusableAnswerError("it shows no mark")
    marks.sort(key=lambda mark: (round(mark.centre[1] / mark.size), mark.centre[0]))
    names = [f"answer {number}" for number in range(1, len(marks) + 1)] if len(marks) > 1 else ["the keyed option"]
    if len(marks) >= _MANY and _STICKS.search(prompt):
        sticks = _sticks(marks, answer.sheet)
        counted = (
            Option(name=name, figure=_strip(each), role="right") for name, each in zip(names, sticks, strict=True)
        )
        beyond = tuple(_strip(stick, longer=1.8, wider=3) for stick in sticks)  # Where each stick ends is a guess.
        return SelectKey(size=answer.sheet.size, derived=True, options=tuple(counted), unsure=beyond)

    side, labelled = answer.canvas.side, len(marks) < _MANY
    right = [_figure_of(mark, segments, side, labelled) for mark in marks]
    if labelled:
        right = [_behind_label(box, segments, side) for box in right]
    body = answer.canvas.frame.grown(-_BORDER * side)
    segments = [each for each in segments if each.box.share_in(body) or not is_label(each.box, right[0], side)]
    wrong, small = _surroundings(right, segments, side)
    if labelled and len(wrong) < _MANY and right[0].size < LETTER * side:
        alike = _lookalikes(right, answer.sheet)
        wrong = alike + [box for box in wrong if not _touches(box, alike)]
        small = [box for box in small if not any(box.share_in(each) > 0.9 for each in alike)]
    if not labelled:
        right, empty = _as_cells(right, marks, edges)
        wrong += [box for box in empty if not _touches(box, right + wrong)]
    options, unsure = [], []
    for name, box in zip(names, right, strict=True):
        labels, doubtful = labels_of(box, right + wrong, small) if labelled else ([], [])
        label, tick, *_ = *labels, None, None
        options.append(Option(name=name, figure=box, label=label, tick=tick, role="right"))
        if labelled:
            figures = figures_for(box, [each.box for each in segments], side)
            unsure += doubtful + [figure for figure in figures if _is_one_of_a_set(figure, segments)]
    options += [Option(name=f"other {number}", figure=box) for number, box in enumerate(wrong, 1)]
    return SelectKey(size=answer.sheet.size, derived=True, options=tuple(options), unsure=tuple(unsure))


def _answer_marks(answer: Observation, hints: list[Array]) -> list[Mark]:
    """Its red marks, or else those of a new colour, or else its large rings; without their numbers."""
    found = [each for each in find_marks(answer, hints) if each.form in SIGNS]
    found = [each for each in found if not is_repainting(each, answer)]
    large = [each for each in found if each.form == "ring" and each.size > LETTER / 2 * answer.canvas.side]
    new = [each for each in found if each.is_foreign or each.form == "tint"]
    marks = [each for each in found if each.is_red] or new or large
    if not marks:
        return []
    usual = usual_mark(marks)
    return [each for each in marks if each.form == usual.form and each.size > COMPARABLE * usual.size]


def _slender(segments: list[Component]) -> list[Array]:
    """The things that may be single sticks, if there are many."""
    sides = [(each.hull, *sides_of(each.hull)) for each in segments]
    hulls = [hull for hull, short, long in sides if long > _SLENDER * max(short, _THINNEST)]
    return hulls if len(hulls) >= _MANY else []


def _as_cells(right: list[Box], marks: list[Mark], edges: Mask) -> tuple[list[Box], list[Box]]:
    """The right figures and the unmarked cells. A ruled cell is no thing, but the space that its edges enclose."""
    usual = usual_mark(marks).box
    cells = [each.box.grown(_RULE) for each in split(~edges, round(usual.area / 4)) if each.mask.mean() > _BARE]
    cells = [box for box in cells if is_like(box, usual)]
    own = [next((box for box in cells if box.contains(Point(*mark.centre))), None) for mark in marks]
    return [cell or box for cell, box in zip(own, right, strict=True)], [box for box in cells if box not in own]


def _figure_of(mark: Mark, segments: list[Component], side: float, may_be_larger: bool) -> Box:
    """The things that the mark is round; or the one that it lies on; or what it cuts out of things that touch."""
    near = [each for each in segments if each.box.gap(mark.box) == 0]
    least = _WHOLLY if mark.is_small else _INSIDE
    enclosed = [each for each in near if each.size < FRAME * mark.size and _enclosed(each, mark).mean() > least]
    enclosed += _rest_of_word(enclosed, near, mark)
    largest = max((each.box for each in enclosed), key=lambda box: box.area, default=None)
    held = [each.box for each in enclosed if largest and not is_label(each.box, largest, side)]
    if held and enclosing(held).area > _DETAIL * mark.area:
        return enclosing(held)
    under = [each for each in near if each not in enclosed and distance_to(each.hull, mark.centre) < 0]
    for each in sorted(under, key=lambda each: each.mask.size) if may_be_larger else ():
        lies_on = overlap(mark.outline, each.hull) > _ON * mark.area and each.size < 4 * mark.size
        pair = mark.is_small and each.size < 2.2 * mark.size  # Two small options that overlap.
        if lies_on and not pair and each.size < LARGEST_OPTION * side and _is_one_of_a_set(each.box, segments):
            return each.box
    cuts = [convex(cut) for each in under if len(cut := each.points[_enclosed(each, mark)])]
    held += [box_of(cut) for cut in cuts if distance_to(cut, mark.centre) < 0]
    return enclosing(held) if held else _middle(mark)


def _is_one_of_a_set(box: Box, segments: list[Component]) -> bool:
    """Options come in threes or more. A chart, or a chain of options that touch, has nothing like it."""
    return sum(is_like(each.box, box) and each.box.share_in(box) < 0.5 for each in segments) > 1


def _rest_of_word(enclosed: list[Component], near: list[Component], mark: Mark) -> list[Component]:
    """A tight ring on a word holds its middle letters and cuts through the outer ones."""
    if not enclosed:
        return []
    held = enclosing([each.box for each in enclosed])
    return [
        each
        for each in near
        if each not in enclosed
        and abs(each.box.top - held.top) + abs(each.box.bottom - held.bottom) < _KERNING * held.height
        and each.box.gap(held) < _KERNING * held.height
        and distance_to(mark.outline, np.array(each.box.centre)) < 0
    ]


def _enclosed(segment: Component, mark: Mark) -> Mask:
    """Which of the segment's points lie in the mark. A fill ends where its figure does, so it is taken as wider."""
    inside = np.zeros(segment.mask.shape, np.uint8)
    corners = [mark.outline.round().astype(np.int32) - (segment.left, segment.top)]
    cv2.fillPoly(inside, corners, 1)
    cv2.polylines(inside, corners, True, int(mark.form == "fill"), 3 if mark.form == "fill" else 1)
    return inside.view(bool)[segment.mask]


def _middle(mark: Mark) -> Box:
    """The box whose corners lie on a ring."""
    return Box(*(np.reshape(mark.box, (2, 2)) * 0.72 + mark.centre * 0.28).ravel().tolist())


def _behind_label(box: Box, segments: list[Component], side: float) -> Box:
    """If the answer image rings only a label, and the layout says whose it is, that figure; else the box itself."""
    for figure in figures_for(box, [each.box for each in segments], side)[:2]:
        others, small = _surroundings([figure], segments, side)
        labels, _ = labels_of(figure, others, small)
        if (
            any(label.share_in(box.grown(2)) > _INSIDE for label in labels)
            and sum(is_like(each, figure) for each in others) > 1
        ):
            return figure
    return box


def _surroundings(right: list[Box], segments: list[Component], side: float) -> tuple[list[Box], list[Box]]:
    """The other things of about the right figures' size, and the small things that stand free of them all."""
    like = sorted(right, key=lambda box: box.area)[len(right) // 2]
    things = [each for each in segments if each.size < FRAME * like.size]
    large = [each for each in things if not is_label(each.box, like, side)]
    cards = [each for each in large if any(other is not each and _surrounds(each, other) for other in large)]
    solid = [each for each in large if each not in cards]
    free = [each.box for each in things if each not in large and not any(_surrounds(big, each) for big in solid)]
    apart = [box for box in [each.box for each in large] + free if not _touches(box, right)]
    others = gather(apart, like, 0.3 * like.size)
    others = [box for box in others if box.area > 0.4 * like.area and not _touches(box, right)]
    # Small things in a crowd are parts of a figure.
    crowded = [box for box in right + others if sum(each.share_in(box) > 0.9 for each in free) > _LABEL_PIECES]
    free = [each for each in free if not any(each.share_in(box) > 0.9 for box in crowded) or _is_near(each, right)]
    return others, gather(free, Box(0, 0, _LABEL_PARTS * side, _LABEL_PARTS * side), 0.015 * side)


def _touches(box: Box, figures: list[Box]) -> bool:
    return any(box.share_in(figure.grown(2)) > 0.3 for figure in figures)


def _is_near(box: Box, figures: list[Box]) -> bool:
    return any(0 < box.gap(figure) < box.size for figure in figures)


def _surrounds(large: Component, small: Component) -> bool:
    return small.box.share_in(large.box) > 0.9 and distance_to(large.hull, np.array(small.box.centre)) < 0


def _lookalikes(right: list[Box], sheet: Sheet) -> list[Box]:
    """The other places that look like a right figure. This finds options even where they touch."""
    like = sorted(right, key=lambda box: box.area)[len(right) // 2]
    grey = cv2.GaussianBlur(cv2.cvtColor(sheet.picture, cv2.COLOR_RGB2GRAY), (3, 3), 0)
    template = grey[window := window_around(outline(like), 1)]
    if template.std() < _PLAIN:
        return []
    likeness = cv2.matchTemplate(grey, template, cv2.TM_CCOEFF_NORMED)
    ys, xs = np.nonzero((likeness > _ALIKE) & (likeness == cv2.dilate(likeness, np.ones((5, 5), np.uint8))))
    found: list[Box] = []
    for index in np.argsort(-likeness[ys, xs], kind="stable")[:_MOST_ALIKE]:
        box = Box(*np.add(like, (xs[index] - window[1].start, ys[index] - window[0].start) * 2).tolist())
        if all(box.share_in(other) < _TOUCHING for other in right + found):
            found.append(box)
    return found


def _sticks(marks: list[Mark], sheet: Sheet) -> list[Array]:
    """Each stick lies along the print in its ring. All are of one length, which the rings and the print suggest."""
    paper = np.median(sheet.picture[::8, ::8], axis=(0, 1))
    off_paper = np.abs(sheet.picture - paper).max(axis=2) > _OFF_PAPER
    printed = np.argwhere(off_paper)[:, ::-1]
    centres = np.array([mark.centre for mark in marks])
    spacing = np.sort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)
    length = max(float(np.percentile(spacing[:, 1], 85)), median(sides_of(mark.outline)[1] for mark in marks))
    turn = np.linspace(0, np.pi, 60, endpoint=False)
    normals = np.stack((np.cos(turn), np.sin(turn)), axis=1)
    sideways = []
    for mark in marks:
        points = printed[np.hypot(*(printed - mark.centre).T) < length / 2] - mark.centre
        short, long = sides_of(mark.outline)
        weights = (length / 10 - np.abs(points @ normals.T)).clip(0).sum(axis=0)
        sideways.append(normals[(np.ptp(mark.outline @ normals.T, axis=0) if long > 2 * short else -weights).argmin()])
    across = np.array(sideways)
    along = across[:, ::-1] * (1, -1)
    # Sticks that meet at an angle are longer than their rings are apart. A quarter of them or more have a free end.
    length = max(length, 2 * float(np.percentile(_nearer_ends(centres, along, off_paper, length), 25)))
    return list(np.stack((centres, along * length / 2, across * length / 16), axis=1))


def _nearer_ends(centres: Array, along: Array, printed: Mask, furthest: float) -> Array:
    """How far the print runs on from each centre, in the direction in which it ends first."""
    steps = np.arange(furthest)[:, None] * (1, -1)
    places = (centres[:, None, None] + steps[..., None] * along[:, None, None]).round().astype(int)
    xs, ys = places.clip(0, np.subtract(printed.shape[::-1], 1)).transpose(3, 0, 1, 2)
    thickened = grown(printed, 2)  # The direction is a little off.
    return np.asarray(thickened[ys, xs].all(axis=2).cumprod(axis=1).sum(axis=1))


def _strip(stick: Array, longer: float = 1, wider: float = 1) -> Polyline:
    """The corners of a stick, which is given as its middle and the steps from there to an end and to a side."""
    return polyline(np.array([(1, a * longer, b * wider) for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))]) @ stick)
