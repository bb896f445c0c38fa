"""Marking options. A plan lists the groups of options that each get one mark."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture, resize
from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.keys.geometry import Box, Shape, bounds, outline, polyline
from babygen_eval.tasks.keys.select import Option
from babygen_eval.tasks.simulator.curves import resample
from babygen_eval.tasks.simulator.hand import Hand, Stroke, shuffled
from babygen_eval.tasks.simulator.lettering import Lettering

Plan = list[tuple[Option, ...]]

_RINGS = {  # How far each style of ring reaches, and how far off centre it lies, in half sides of its figure.
    "ring": (1.15, 1.45, 0.05),
    "generous ring": (1.45, 1.8, 0.1),
    "off-centre ring": (1.2, 1.5, 0.35),
    "cutting ring": (0.55, 0.95, 0.1),
    "circle": (1.0, 1.35, 0.05),
    "doubled ring": (1.15, 1.4, 0.05),
}
_STYLES = (*_RINGS, "ring", "label ring", "whole ring", "tick ring", "box", "disc", "star", "tick", "tint")
_FILLS = ("disc", "star", "tint")
_GRAZED = 0.13  # Share of another option that a steady hand's mark may take in.
_CLIPPED = 0.33  # The same for any other hand. More would leave a doubt.
_WRITTEN = 0.3  # Share of answers that have numbers, and of those that have a caption.
_CAPTIONS = ("Answer: B", "Found it!", "Good", "Row 8, column 10", "Total: 60", "D")
_LEAST_ON_PAGE = 0.9  # A ring cut off by the page's edge more than this no longer reads as one.
_LEAST_GROWTH = 0.6  # A ring shrinks until it leaves its neighbours alone, down to this share of its figure.
_SMALLEST_DISC = 0.008  # In radius, of the page: anything less is a speck.
_CROWD = 6  # Among this many marks, each keeps to its own figure, or they could not be counted.
_SAMPLES = np.stack(np.meshgrid(*[np.linspace(0.1, 0.9, 5)] * 2), axis=-1).reshape(-1, 2)


@dataclass(frozen=True)
class _Frame:
    """The rectangle, upright or slanted, that a mark is drawn round."""

    centre: Array
    axes: Array  # Two rows: from the centre to the middles of two sides.

    @classmethod
    def around(cls, shapes: list[Shape]) -> "_Frame":
        points = np.vstack([outline(shape) for shape in shapes])
        low, high = points.min(axis=0), points.max(axis=0)
        a, b, c, _ = cv2.boxPoints(cv2.minAreaRect(points))
        if math.dist(a, b) * math.dist(b, c) < 0.7 * np.prod(high - low):
            return cls((a + c) / 2, np.array([b - a, c - b]) / 2)
        return cls((low + high) / 2, np.diag(high - low) / 2)

    @property
    def radii(self) -> Array:
        return np.asarray(np.linalg.norm(self.axes, axis=1)).clip(min=0.5)

    def place(self, unit: Array, growth: float) -> Array:
        radii = np.maximum(self.radii, self.radii.max() / 3.5)  # Round a matchstick, a ring still needs an inside.
        placed: Array = self.centre + (unit * radii * growth) @ (self.axes / self.radii[:, None])
        return placed


def right(key: SelectKey, hand: Hand) -> Plan:
    return _each(_with_role(key, "right"))


def draw(puzzle: Picture, key: SelectKey, plan: Plan, hand: Hand) -> Picture:
    style = hand.choose(_STYLES)
    marks = _marks(key, plan, style, hand)
    if style in _FILLS and not all(mark.filled for mark in marks):  # One hand keeps to one form.
        style, marks = "ring", _marks(key, plan, "ring", hand)
    if style == "tint":
        opacity, plain = hand.between(0.25, 0.45, 0.3), Hand(pen=hand.pen)
        return cv2.addWeighted(plain.draw(puzzle, marks), opacity, puzzle, 1 - opacity, 0)
    return hand.draw(puzzle, marks, writing=_writing(puzzle, key, marks, hand))


def _marks(key: SelectKey, plan: Plan, style: str, hand: Hand) -> list[Stroke]:
    options = key.all_options()
    parts = [(option.name, shape) for option in options if option.role != "neutral" for shape in _parts(option)]
    names, boxes = np.array([name for name, _ in parts]), np.array([bounds(shape) for _, shape in parts])
    strokes, shift = [], _unit_ring(hand)[0]
    for group in plan:
        if len(group) > 1:
            strokes.append(_ring_round_all(group, hand))
            continue
        own = bounds(group[0].figure)
        whole = bounds(polyline(np.vstack([outline(part) for part in _parts(group[0])])))
        reach = whole.grown(max(whole.width, whole.height, 0.04 * max(key.size)))
        near = (names != group[0].name) & (boxes[:, :2] < reach[2:]).all(1) & (boxes[:, 2:] > reach[:2]).all(1)
        neighbours = [_inside(parts[index][1]) for index in np.flatnonzero(near)]
        touching = near & (boxes[:, :2] < own.grown(2)[2:]).all(1) & (boxes[:, 2:] > own.grown(2)[:2]).all(1)
        if len(plan) >= _CROWD and touching.any() and style not in ("disc", "star", "tick"):
            strokes.append(_mark_in_crowd(group[0], style, hand))
        else:
            strokes.append(_mark(group[0], style, shift, neighbours, key.size, hand))
    return strokes


def _writing(puzzle: Picture, key: SelectKey, marks: list[Stroke], hand: Hand) -> list[Stroke]:
    """Perhaps a number in or beside each mark, and a caption; where the page has room for them."""
    numbered, captioned = len(marks) > 1 and hand.sometimes(_WRITTEN), hand.sometimes(_WRITTEN)
    if not (numbered or captioned):
        return []
    taken, side, lettering = cv2.Canny(puzzle, 40, 90), max(puzzle.shape), Lettering(hand)
    cv2.polylines(taken, [mark.points.astype(np.int32) for mark in marks], False, (255,), round(0.01 * side))
    strokes: list[Stroke] = []

    def write(text: str, height: float, places: Array) -> None:
        glyphs = lettering.render(text)
        glyphs = resize(glyphs, max(round(glyphs.shape[1] * height / len(glyphs)), 1), max(round(height), 1))
        for left, top in (places - np.array(glyphs.shape[::-1]) / 2).astype(int).clip(0).tolist():
            room = taken[top : top + len(glyphs), left : left + glyphs.shape[1]]
            if room.shape == glyphs.shape and not room.any():
                room[:] = 255
                edges = cv2.findContours((glyphs > 160).view(np.uint8), cv2.RETR_LIST, 1, offset=(left, top))[0]
                strokes.extend(Stroke(np.vstack([each, each[:1]])[:, 0] * 1.0, 0) for each in edges if len(each) > 3)
                return

    height = side * hand.between(0.018, 0.028, 0.02)
    for number, mark in enumerate(marks if numbered else (), 1):
        centre, around = mark.points.mean(axis=0), mark.points[:: len(mark.points) // 8 + 1]
        beside = around + np.sign(around - centre) * height
        write(str(number), height, beside if mark.filled else np.vstack([centre, beside]))
    if captioned:
        for option in key.all_options():
            cv2.fillPoly(taken, [outline(option.figure).astype(np.int32)], (255,))
        places = np.array([(hand.between(0, 1, 0), hand.between(0, 1, 0)) for _ in range(60)]) * puzzle.shape[1::-1]
        write(hand.choose(_CAPTIONS), side * hand.between(0.025, 0.05, 0.03), places)
    return strokes


def ring(shape: Shape, hand: Hand, growth: float = 1.1) -> Stroke:
    frame = _Frame.around([shape])
    return Stroke(frame.place(_unit_ring(hand), growth), _widest(frame))


def _mark(
    option: Option, style: str, shift: Array, neighbours: list[Array], size: tuple[int, int], hand: Hand
) -> Stroke:
    """The mark in `style`. Where that would leave a doubt, a ring on the figure, made smaller until it leaves none."""
    share = _CLIPPED if hand.rng else _GRAZED
    styled = _styled(option, style, hand, _SMALLEST_DISC * max(size))
    if styled and _is_clear(styled.points, neighbours, share, size):
        return styled
    least, most, off_centre = _RINGS.get(style, _RINGS["ring"])
    frame, unit = _Frame.around([option.figure]), _unit_ring(hand, 2 if style == "doubled ring" else 1)
    if style == "circle":
        frame = _Frame(frame.centre, np.eye(2) * frame.radii.max())
    comfortable = max(size) * hand.between(0.015, 0.035, 0.025) / frame.radii.max()  # Nobody rings a dot tightly.
    shift = shift * hand.between(off_centre / 2, off_centre, 0)
    for growth in np.geomspace(max(hand.between(least, most, 1.3), comfortable), min(least, _LEAST_GROWTH), 10):
        if _is_clear(points := frame.place(unit + shift / max(growth, 1), growth), neighbours, share, size):
            break
    return Stroke(points, _widest(frame) * max(min(growth, 1) if hand.rng else 1, growth / 1.45))


def _mark_in_crowd(option: Option, style: str, hand: Hand) -> Stroke:
    """Rings here may touch and overlap a little. Boxes may not, as they would merge into a grid."""
    frame = _Frame.around([option.figure])
    if style == "box":
        return Stroke(frame.place(_unit_box(hand), hand.between(0.65, 0.8, 0.7)), _widest(frame) * 0.7)
    return Stroke(
        frame.place(_unit_ring(hand), hand.between(*((0.95, 1.12) if style == "generous ring" else (0.6, 1.08)), 0.85)),
        _widest(frame) * 0.7,
    )


def _styled(option: Option, style: str, hand: Hand, smallest: float) -> Stroke | None:
    match style:
        case "label ring" if option.label:
            return ring(option.label.grown(0.15 * option.label.height), hand, hand.between(1.2, 1.5, 1.3))
        case "tick ring" if option.tick:
            return ring(option.tick, hand, hand.between(1.1, 1.6, 1.4))
        case "whole ring" if option.label or option.tick:
            frame = _Frame.around(_parts(option))
            return Stroke(frame.place(_unit_ring(hand), hand.between(1.2, 1.4, 1.3)), _widest(frame))
        case "box":
            frame = _Frame.around([option.figure])
            return Stroke(frame.place(_unit_box(hand), hand.between(1.08, 1.2, 1.1)), _widest(frame))
        case "tint":
            frame = _Frame.around([option.figure])
            return (
                Stroke(frame.place(_unit_box(Hand()), 1.15), filled=True) if frame.radii.min() >= 3 * smallest else None
            )
        case "star":
            frame, turns = _Frame.around([option.figure]), np.arange(10) * np.pi / 5
            star = np.column_stack([np.sin(turns), -np.cos(turns)]) * np.tile([0.8, 0.35], 5)[:, None]
            large = frame.radii.min() >= 3 * smallest
            return Stroke(frame.centre + star * frame.radii.min(), filled=True) if large else None
        case "disc":
            frame = _Frame.around([option.tick or option.figure])
            radius = frame.radii.min() * hand.between(0.45, 0.7, 0.6)
            # Off the middle, where it could pass for a part of a round figure.
            centre = frame.centre + np.array(hand.choose(_unit_ring(Hand()).tolist())) * 0.6 * (
                frame.radii.min() - radius
            )
            return Stroke(centre + _unit_ring(Hand()) * radius, filled=True) if radius >= smallest else None
        case "tick":
            frame = _Frame.around([option.tick or option.figure])
            radius = frame.radii.min() * (0.9 if option.tick else 0.7)
            unit = hand.shake(resample(np.array([(-0.8, 0), (-0.25, 0.65), (0.9, -0.8)]), 0.1), 0.05, 2)
            return (
                Stroke(frame.centre + unit * radius, radius / 3, thinnest=radius / 7)
                if radius >= 2 * smallest
                else None
            )
    return None


def _unit_box(hand: Hand) -> Array:
    return hand.shake(resample(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]), 0.125), 0.03, 2)


def _unit_ring(hand: Hand, laps: int = 1) -> Array:
    """A circle of radius 1 as drawn by hand: closed, left a little open, or run on past its start."""
    turns = laps * hand.choose((1, 1, hand.between(0.92, 0.97, 1), hand.between(1.04, 1.15, 1)))
    shares = np.linspace(0, 1, 72 * laps)
    angles = 2 * np.pi * (hand.between(0, 1, 0) + shares * turns)
    radii = 1 + (shares - 0.5) * (0.1 if turns > 1 else 0)
    radii = radii + hand.between(0, 0.04, 0) * np.sin(hand.choose((2, 3)) * angles + hand.between(0, 7, 0))
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _ring_round_all(group: tuple[Option, ...], hand: Hand) -> Stroke:
    """A rounded loop that holds the whole of every figure."""
    margin = 0.16 * min(_Frame.around([option.figure]).radii.max() for option in group)
    corners = np.vstack([outline(option.figure) for option in group])
    cloud = (corners[:, None] + _unit_ring(Hand())[::4] * margin).reshape(-1, 2)
    hull = cv2.convexHull(cloud.astype(np.float32)).reshape(-1, 2)
    return Stroke(hand.shake(resample(np.vstack([hull, hull[:1]]), margin / 2), margin / 4, 20 * margin), 1.5 * margin)


def _is_clear(mark: Array, neighbours: list[Array], share: float, size: tuple[int, int]) -> bool:
    if ((mark >= 0) & (mark < size)).all(axis=1).mean() < _LEAST_ON_PAGE:
        return False
    hull = cv2.convexHull(mark.astype(np.float32))
    low, high = mark.min(axis=0), mark.max(axis=0)
    for points in neighbours:
        close = points[((points >= low) & (points <= high)).all(axis=1)]
        if sum(cv2.pointPolygonTest(hull, point, False) >= 0 for point in close.tolist()) > share * len(points):
            return False
    return True


def _inside(shape: Shape) -> Array:
    """Points spread over the shape."""
    if isinstance(shape, Box):
        spread: Array = shape[:2] + _SAMPLES * (shape.width, shape.height)
        return spread
    points = _Frame.around([shape])
    spread = points.centre + (2 * _SAMPLES - 1) @ points.axes
    return spread[[cv2.pointPolygonTest(outline(shape), point, False) >= 0 for point in spread.tolist()]]


def _widest(frame: _Frame) -> float:
    return float(min(frame.radii.mean() / 4, max(frame.radii.min(), frame.radii.max() / 3.5) / 2.5))


def _parts(option: Option) -> list[Shape]:
    return [part for part in (option.figure, option.label, option.tick) if part]


def _with_role(key: SelectKey, role: str) -> list[Option]:
    return [option for option in key.all_options() if option.role == role]


def _each(options: list[Option]) -> Plan:
    return [(option,) for option in options]


def _slips(key: SelectKey, rng: Generator) -> Iterator[tuple[list[Option], Option, Option]]:
    """The other right options, one right option, and the wrong one nearest to it."""
    rights, wrongs = _with_role(key, "right"), _with_role(key, "wrong")
    for option in shuffled(rng, rights) if wrongs else ():
        centre = bounds(option.figure).centre
        nearest = min(shuffled(rng, wrongs), key=lambda each: round(math.dist(centre, bounds(each.figure).centre)))
        yield [each for each in rights if each is not option], option, nearest


def neighbour(key: SelectKey, rng: Generator) -> Iterator[Plan]:
    return (_each([*rest, wrong]) for rest, _, wrong in _slips(key, rng))


def wrong_option(key: SelectKey, rng: Generator) -> Iterator[Plan]:
    rest = list(shuffled(rng, _with_role(key, "right")))[1:]
    return (_each([*rest, wrong]) for wrong in shuffled(rng, _with_role(key, "wrong")))


def hedged(key: SelectKey, rng: Generator) -> Iterator[Plan]:
    return (_each([*rest, option, wrong]) for rest, option, wrong in _slips(key, rng))


def ring_round_two(key: SelectKey, rng: Generator) -> Iterator[Plan]:
    return ([*_each(rest), (option, wrong)] for rest, option, wrong in _slips(key, rng))


def one_missing(key: SelectKey, rng: Generator) -> Iterator[Plan]:
    if rest := list(shuffled(rng, _with_role(key, "right")))[1:]:
        yield _each(rest)


MISTAKES = (neighbour, wrong_option, hedged, ring_round_two, one_missing)
