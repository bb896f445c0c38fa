"""Recognise plain marks from their profiles. Each test is stricter than the reader's, which takes what fails it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.select import forms
from babygen_eval.judges.select.colours import Colour, is_translucent, pen_colours
from babygen_eval.judges.select.mark import LETTER, Form, Mark
from babygen_eval.judges.select.probes import DIRECTIONS
from babygen_eval.judges.select.profile import SPECK, Profile
from babygen_eval.judges.select.touching import BLUR, touching_rings
from babygen_eval.judges.vision.geometry import area_of, centre_of, convex, plumpness, sides_of
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array

_SMALLEST = 10  # Pixels across.
_PLUMP = 0.69  # Of the rectangle round it. An ellipse fills 0.79, and a triangle 0.5.
_WOBBLE = 0.22  # Of the radius: how far a stroke strays inside its own hull.
_SECOND_TURN = 6  # Pixels between two turns of one ring. A wider space may be a second ring, on a label.
_SOME_WAY = 4  # Directions.
_HOLLOW = 0.62  # Of the radius: the deepest that a ring's ink may reach.
_CLOSED = 0.87  # Of the turn, that a ring in one piece goes round,
_JOINED = (0.72, 0.8)  # and that the arcs of a broken one make up, large and small.
_OPENING = 0.8  # Of its width, between the ends of a single arc. A U is wider open.
_MOST_ARCS = 12  # Tried as the first of a broken ring, and then as its others.
_CURVED = 0.75  # Solidity of an arc that can be the first. A straight bit could belong to any ring.
_CONVEX = 0.92  # Of its hull, that lies within the edge of a disc or a highlighted area.
_DISC, _TINT, _STAR = 0.88, 0.7, (0.42, 0.8)  # Solidities. A highlighter may not show on dark print.
_ROUND = 1.25  # Length over width of a disc or a star.
_STAR_POINT = 0.8  # Of its radius: only the points of a star reach beyond this.
_OPEN = 0.3  # Width over length of a tick. A word is flatter.
_IN_PAINT = np.array([0.2, 0.5, 0.7, 0.85, 0.95], np.float32)[:, None, None]  # From its middle to its edge.


@dataclass(frozen=True, eq=False)
class Shape:
    """A mark, and the pieces that make it."""

    mark: Mark
    pieces: Sequence[Profile]
    beneath: list[float]  # The print's mean colour.

    @classmethod
    def of(cls, form: Form, outline: Array, pieces: Sequence[Profile], sheet: Sheet, is_loose: bool = False) -> "Shape":
        shown, beneath = _mean_colours(pieces)
        if form in ("ring", "tick"):
            ink = np.concatenate([each.inner + each.outer for each in pieces]) / 2
        else:
            ink = (pieces[0].inner + _IN_PAINT * (pieces[0].outer - pieces[0].inner)).reshape(-1, 2)
        return cls(Mark(form, outline, ink, pen_colours(shown, beneath), sheet, is_loose), pieces, beneath)

    @property
    def area(self) -> float:
        """Of its ink."""
        return sum(piece.area for piece in self.pieces)

    @property
    def is_one_stroke(self) -> bool:
        """Whether all its ink lies within a pen's width of its outline, as that of two rings in one place does not."""
        width = self.area / sum(piece.length for piece in self.pieces)
        points = np.concatenate([piece.points for piece in self.pieces])
        return bool(forms.depths(self.mark.outline, points).max() < width / 2 + 2 * BLUR)


def recognise(profiles: list[Profile], sheet: Sheet) -> tuple[list[Shape], list[Profile]] | None:
    """The shapes, and the pieces that belong to none. None if a tangle cannot be taken apart into rings."""
    cuts = [piece for piece in profiles if piece.is_cut]
    shapes = [Shape.of("ring", outline, [piece], sheet) for piece, outline in touching_rings(cuts).items()]
    if cuts and not shapes:
        return None
    rest = []
    for piece in profiles[len(cuts) :]:
        if piece.area >= SPECK and (shape := _whole_ring(piece, sheet) or _tick(piece, sheet) or _paint(piece, sheet)):
            shapes.append(shape)
        else:
            rest.append(piece)
    for piece in rest[:_MOST_ARCS]:
        if piece in rest and (shape := _broken_ring(piece, rest, sheet)):
            shapes.append(shape)
            rest = [each for each in rest if each not in shape.pieces]
    return shapes, rest


def colours_of(piece: Profile) -> tuple[Colour, Colour]:
    return pen_colours(*_mean_colours([piece]))


def _mean_colours(pieces: Sequence[Profile]) -> tuple[list[float], list[float]]:
    """Of the output and of the print."""
    *sums, weight = map(sum, zip(*(piece.colours for piece in pieces), strict=True))
    means = [each / max(weight, 1) for each in sums]
    return means[:3], means[3:]


def _whole_ring(piece: Profile, sheet: Sheet) -> Shape | None:
    if piece.directions < _CLOSED * DIRECTIONS:
        return None
    outline = _centre_line(piece.hull, piece.points, piece.area)
    return None if outline is None else Shape.of("ring", outline, [piece], sheet, is_loose=True)


def _centre_line(hull: Array, points: Array, area: float) -> Array | None:
    """Of the ring, if ink of this area runs along the edge of its hull and nowhere else."""
    (short, long), within = sides_of(hull), area_of(hull)
    if short < _SMALLEST or within < _PLUMP * short * long or area > _CONVEX * within:
        return None
    width = area / cv2.arcLength(hull, True)
    depths = forms.depths(hull, points)
    deepest = depths.max()
    if deepest > min(width + _WOBBLE * short / 2 + BLUR, 2 * width + _SECOND_TURN, _HOLLOW * short / 2):
        return None
    # A second turn thickens the stroke over some way. A knot in one place may be a small ring of its own.
    is_knotted = deepest > width + _SECOND_TURN and np.count_nonzero(depths > (deepest + width) / 2) < _SOME_WAY
    return None if is_knotted else forms.centre_line(hull, width, short)


def _broken_ring(first: Profile, others: list[Profile], sheet: Sheet) -> Shape | None:
    """A ring that print of its own colour, or the edge of the page, has cut into arcs."""
    if first.area < SPECK or first.solidity > _CURVED or not _is_one_curve(first.points, first.width):
        return None
    arcs, points = [first], first.points
    for piece in [each for each in others if each is not first and each.box.gap(first.box) < first.size][:_MOST_ARCS]:
        if _is_one_curve(more := np.concatenate((points, piece.points)), first.width):
            arcs, points = [*arcs, piece], more
    hull = convex(points)
    centre, (short, long) = centre_of(hull), sides_of(hull)
    is_small = long < LETTER * sheet.canvas.side  # A C is an open ring too.
    if sum(_turn_of(arc.points - centre) for arc in arcs) < _JOINED[is_small]:
        return None
    if np.hypot(*np.diff(hull, axis=0, append=hull[:1]).T).max() > _OPENING * short and len(arcs) == 1:
        return None
    outline = _centre_line(hull, points, sum(arc.area for arc in arcs))
    return None if outline is None else Shape.of("ring", outline, arcs, sheet)


def _is_one_curve(points: Array, width: float) -> bool:
    hull = convex(points)
    return len(hull) > 2 and bool(forms.depths(hull, points).max() < width + _WOBBLE * sides_of(hull)[1] / 2 + BLUR)


def _turn_of(offsets: Array) -> float:
    """The share of a turn that one piece takes: all but the widest gap between its points."""
    angles = np.sort(np.arctan2(offsets[:, 1], offsets[:, 0])) / (2 * np.pi)
    return float(1 - max((angles[1:] - angles[:-1]).max(), angles[0] + 1 - angles[-1]))


def _tick(piece: Profile, sheet: Sheet) -> Shape | None:
    if piece.sides[0] < _OPEN * piece.sides[1] or piece.solidity > _CONVEX:
        return None
    if not (arms := forms.tick_arms(piece.points, piece.width, piece.size)):
        return None
    astray = np.minimum(*(forms.along_arm(piece.points, arm)[1] for arm in arms)).max()
    bay = np.hypot(*(piece.points - (arms[0][0] + arms[1][1]) / 2).T).min()
    if astray > piece.width + forms.ARM_WOBBLE * piece.size or bay < forms.NOTCH * piece.size:
        return None
    return Shape.of("tick", piece.hull, [piece], sheet)


def _paint(piece: Profile, sheet: Sheet) -> Shape | None:
    """A highlighted area, a disc or a star."""
    (short, long), solidity = piece.sides, piece.solidity
    if piece.directions < DIRECTIONS or short < _SMALLEST:
        return None
    if area_of(piece.outer) > _CONVEX * area_of(piece.hull) and plumpness(piece.hull) > _PLUMP:
        if solidity > _TINT and short > 2 * _SMALLEST and is_translucent(colours_of(piece)):
            return Shape.of("tint", piece.hull, [piece], sheet)
        disc = Shape.of("fill", piece.hull, [piece], sheet)
        return disc if solidity > _DISC and disc.mark.is_circle else None
    if long < _ROUND * short and _STAR[0] < solidity < _STAR[1] and _is_star(piece):
        centre = centre_of(piece.hull)
        body = min(math.dist(centre, point) for point in piece.outer.tolist())
        return Shape.of("fill", forms.circle(centre, body), [piece], sheet) if 2 * body > _SMALLEST else None
    return None


def _is_star(piece: Profile) -> bool:
    """Whether it is solid out to its edge, and that edge has five points."""
    radii = np.hypot(*(piece.outer - centre_of(piece.hull)).T)
    is_point = radii > _STAR_POINT * radii.max()
    return piece.area > _DISC * area_of(piece.outer) and np.count_nonzero(is_point & ~np.roll(is_point, 1)) == 5
