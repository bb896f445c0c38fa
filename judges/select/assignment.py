"""Say which option each mark is on."""

import math
from dataclasses import dataclass

import numpy as np

from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.select.mark import AREAS, SIGNS, Mark
from babygen_eval.judges.vision.geometry import distance_to, overlap, plumpness, sides_of
from babygen_eval.tasks.io.pictures import Array

_ENCLOSED = 0.45  # Share of a part inside a mark, or of a mark inside a part, that puts the one on the other.
_GRAZED = 0.15  # From this share up to that, the mark may be meant for the part.
_WHOLE = 0.88  # Share of a figure's box inside a ring round all of it: the corners of the box are mostly empty.
_STRADDLED = 0.55  # Share of each of two figures inside a ring that is centred on neither.
_OFF_CENTRE = 0.55  # Ratio of the ring's distances from those two, above which it is centred on neither.
_PEER = 0.3  # Of the largest figure in a ring: anything smaller is caught by accident.
_RIVAL = 0.7  # An option that fits a mark this nearly as well as the best one may be the one meant.
_CLOSE = 0.06  # Two ways of finding one outline differ by less in these shares.
_SWEEPING = 9  # A tick or blot with this many times an option's area is made of construction lines.
_STRAIGHT = 6  # Length over width of a construction line or an underline, which marks nothing.
_BOX = 0.92  # Share of the rectangle round it from which a ring is a box.
_LEAST_RING = 0.45  # Of the width of its figure, label or tick box.
_ARROW_REACH = 0.15  # Of the puzzle's side: how far short of its target an arrow may stop.


@dataclass(frozen=True, eq=False)
class Placement:
    mark: Mark
    targets: tuple[Target, ...] = ()  # None for a stray mark; several for one ring round them all.
    rivals: tuple[Target, ...] = ()  # Others that the mark may be meant for.
    is_close: bool = False  # Whether an outline that is a little different might be placed differently.

    @property
    def candidates(self) -> tuple[Target, ...]:
        return self.targets + self.rivals

    @property
    def is_on_example(self) -> bool:
        return len(self.targets) == 1 and self.targets[0].is_example

    @property
    def encloses(self) -> bool:
        """Whether the mark takes in the whole of a figure, label or tick box."""
        return self.mark.form in SIGNS and any(max(_covers(self.mark, each)) > _STRADDLED for each in self.targets)

    @property
    def is_true_ring(self) -> bool:
        """Whether it is what "circle it" asks for: round, hollow, and not much smaller than the part that it is on."""
        mark = self.mark
        widths = [sides_of(part)[0] for each in self.targets for part in each.parts if overlap(mark.outline, part)]
        is_round = mark.form == "ring" and plumpness(mark.outline) < _BOX
        return is_round and mark.sides[1] > _LEAST_RING * min(widths, default=0)


def place(mark: Mark, layout: Layout) -> Placement:
    side = mark.sheet.canvas.side
    if mark.form == "blot" and not mark.is_small and mark.sides[1] > _STRAIGHT * mark.sides[0]:
        return Placement(mark)
    near = layout.touching(mark.box.grown(_reach(mark, side)))
    return _place_arrow(mark, near, side) if mark.form == "arrow" else _place(mark, near)


def _reach(mark: Mark, side: float) -> float:
    return {"arrow": _ARROW_REACH * side, "tick": min(mark.size, _ARROW_REACH * side / 2)}.get(mark.form, 0)


def _covers(mark: Mark, target: Target) -> list[float]:
    """The share of each part that lies in the mark."""
    return [overlap(mark.outline, part) / area for part, area in zip(target.parts, target.areas, strict=True)]


def _place(mark: Mark, near: list[Target]) -> Placement:
    covers = {target: _covers(mark, target) for target in near}
    if mark.form in AREAS and len(group := _enclosed_together(mark, covers)) > 1:
        close = any(max(covers[each]) < _STRADDLED + 2 * _CLOSE for each in group)
        return Placement(mark, tuple(group), is_close=close)
    if mark.form not in AREAS:  # Construction lines make large ticks and blots round whatever they happen to pass.
        near = [target for target in near if mark.area < _SWEEPING * target.areas[0]]
    fits: dict[Target, float] = {}
    shares: dict[Target, float] = {}
    grazed = []
    for target in near:
        for index, (part, area, cover) in enumerate(zip(target.parts, target.areas, covers[target], strict=True)):
            common = cover * area
            share = max(cover, common / mark.area)
            shares[target] = max(shares.get(target, 0.0), share)
            if share >= _ENCLOSED:
                fit = common / (area + mark.area - common)
                # A small ring centred on a label means that label, even where it lies within another's figure.
                centred = index > 0 and distance_to(part, mark.centre) < 0 and fit > _GRAZED / 2
                fits[target] = max(fits.get(target, 0.0), fit + 0.25 * centred)
            elif share >= _GRAZED:
                grazed.append(target)
    if fits:
        best, *others = sorted(fits, key=lambda target: -fits[target])
        rivals = tuple(each for each in others if fits[each] > _RIVAL * fits[best])
        runner_up = max((share for each, share in shares.items() if each is not best), default=0)
        close = (
            shares[best] < _ENCLOSED + _CLOSE
            or runner_up > (_STRADDLED if shares[best] > _WHOLE else _ENCLOSED) - _CLOSE
        )
        return Placement(mark, (best,), rivals, close)
    if mark.form == "tick":
        return _place_beside(mark, mark.centre, near, mark.size)
    return Placement(mark, rivals=tuple(grazed))


def _enclosed_together(mark: Mark, covers: dict[Target, list[float]]) -> list[Target]:
    """The options of a ring round several figures, or round several labels and no figure."""
    figures = [target for target, shares in covers.items() if shares[0] >= _STRADDLED]
    if not figures:
        labelled = [target for target, shares in covers.items() if max(shares[1:], default=0) >= _WHOLE]
        return labelled if all(shares[0] < _ENCLOSED for shares in covers.values()) else []
    if len(figures) == 1:
        return figures
    largest = max(target.areas[0] * covers[target][0] for target in figures)
    figures = [target for target in figures if target.areas[0] > _PEER * largest]
    away = {target: math.dist(target.centre, mark.centre) for target in figures}
    nearest = min(away.values())
    return [each for each in figures if covers[each][0] >= _WHOLE or nearest >= _OFF_CENTRE * away[each]]


def _place_beside(mark: Mark, point: Array, near: list[Target], reach: float) -> Placement:
    gaps = {target: max(min(distance_to(part, point) for part in target.parts), 0) for target in near}
    ranked = sorted((target for target in near if gaps[target] <= reach), key=lambda target: gaps[target])
    rivals = tuple(each for each in ranked[1:] if _RIVAL * gaps[each] <= gaps[ranked[0]])
    return Placement(mark, tuple(ranked[:1]), rivals)


def _place_arrow(mark: Mark, near: list[Target], side: float) -> Placement:
    """The first option at or ahead of the tip."""
    tail, tip = mark.outline
    heading = (tip - tail) / np.hypot(*(tip - tail))
    for ahead in np.arange(0, _ARROW_REACH * side, 3):
        if (placement := _place_beside(mark, tip + ahead * heading, near, 0.25 * ahead)).targets:
            return placement
    return Placement(mark)
