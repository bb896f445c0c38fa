"""Free, looping lines that cross clearly. Points are complex numbers, in pixels."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.routes.tangle_map import TangleMap

GUTTER = 36  # Above and below the field, where lines only leave their starts and reach their ends.
_STEP = 5  # Between the points of a line.
_TIGHTEST = 27  # The radius of a bend. A smaller loop could be skipped unnoticed.
_BENDS = np.array([-0.97, -0.71, -0.49, -0.29, -0.14, -0.05, 0.05, 0.14, 0.29, 0.49, 0.71, 0.97]) * _STEP / _TIGHTEST
_STRIDE, _LOOKAHEAD = 20, 5  # Points that are laid at a time, and further ones that must be free too.
_LAG = 7  # The newest points of a line, which are not in its own way.
_BRANCHES = 3  # The best strides from each place, which are tried in turn.
_PATIENCE, _FAILURES = 60, 4  # Strides before a line is begun again, and such lines before the whole tangle is.
_HOMING, _CURVES = 220, 32  # From this near, a line that is long enough tries so many curves to its end.
_ARRIVED, _FAR = 90, 250  # From the place that a line makes for, and to the next.
_HOMEWARD, _SHORTEST, _LONGEST = 0.8, 0.85, 1.35  # Shares of a line's length: it makes for its end, may end, must end.
# What makes a stride better or worse than another, against chance of about 1.
_PULL = 1 / 20  # For each pixel nearer to the place.
_FORESIGHT = 8  # Steps straight on from a stride's end, to where that is measured.
_WIGGLE = 4  # For each change from a left bend to a right one, or back.
_CROWDING = 6  # For running near other lines all the way.
_JERK = 12  # For each radian by which its bend changes.


class _Tip(NamedTuple):
    """A line so far. The first `mapped` points are on its map."""

    line: Array
    bend: int  # An index into `_BENDS`.
    map: TangleMap
    mapped: int = 0
    aim: complex | None = None


def tangle(
    rng: Generator, size: tuple[int, int], ends: list[tuple[float, float]], length: float, gap: float
) -> list[Array]:
    """For each pair of `ends`, an (n, 2) line of about `length` from that x above the field to that x below it."""
    while True:
        field, failures = _Field(rng, size, gap), 0
        while len(field.lines) < len(ends) and failures < _FAILURES:
            failures += not field.add(*ends[len(field.lines)], length)
        if len(field.lines) == len(ends):
            return [np.column_stack([line.real, line.imag]) for line in field.lines]
        length *= 0.88  # So that even the most crowded field is filled in the end.


@cache
def _strides(bend: int) -> tuple[Array, Array, Array]:
    """The steps of every stride that begins eastwards with that bend, its last bend, and how ungainly it is."""
    middle, last = np.indices((len(_BENDS),) * 2).reshape(2, -1)
    knots = _BENDS[np.column_stack([np.full_like(last, bend), middle, last])]
    bends = np.array([np.interp(np.arange(_STRIDE + _LOOKAHEAD) + 1, (0, _STRIDE / 2, _STRIDE), row) for row in knots])
    costs = _WIGGLE * (knots[:, 1:] * knots[:, :-1] < 0).sum(axis=1) + _JERK * np.abs(np.diff(knots)).sum(axis=1)
    return _STEP * np.exp(1j * bends.cumsum(axis=1)), last, costs


class _Field:
    def __init__(self, rng: Generator, size: tuple[int, int], gap: float) -> None:
        self.rng, (self.width, self.height), self.map = rng, size, TangleMap(size, gap)
        self.lines: list[Array] = []

    def add(self, start: float, end: float, length: float) -> bool:
        """A depth-first search, which goes back a stride wherever it is shut in."""
        goal = complex(end, self.height + GUTTER)
        tips = [_Tip(start + 1j * (np.arange(6) * _STEP - GUTTER), len(_BENDS) // 2 - self.rng.choice(2), self.map)]
        for _ in range(_PATIENCE):
            if not tips:
                break
            tip = self._mapped(tips.pop(), _LAG)
            progress = len(tip.line) * _STEP / length
            if progress > _SHORTEST and (last := self._homing(tip, goal)) is not None:
                tip = self._mapped(tip._replace(line=np.append(tip.line, last)), 0)
                self.lines.append(tip.line)
                self.map = tip.map
                return True
            if progress < _LONGEST:
                tips += self._onward(tip, goal if progress > _HOMEWARD else self._aim(tip))
        return False

    def _onward(self, tip: _Tip, aim: complex) -> list[_Tip]:
        """The best ways on, best last."""
        steps, bends, costs = _strides(tip.bend)
        steps = steps * (tip.line[-1] - tip.line[-2]) / _STEP
        points = tip.line[-1] + steps.cumsum(axis=1)
        inside = self._inside(points) | ((len(tip.line) < _STRIDE) & (steps.imag > 0.8 * _STEP))
        # It must have room to turn before the edge.
        sideways = steps[:, _STRIDE - 1, None] * (1j, -1j) * _TIGHTEST / _STEP
        can_turn = self._inside(points[:, _STRIDE - 1, None] + sideways, _TIGHTEST).any(axis=1)
        free = np.flatnonzero(inside.all(axis=1) & can_turn)
        free = free[tip.map.allows(points[free], steps[free])]
        # The heading at the end counts too, or a line that faces away would never turn.
        gained = ((points[free, -1] + _FORESIGHT * steps[free, -1]) * np.exp(-1j * np.angle(aim - tip.line[-1]))).real
        merit = self.rng.normal(0, 1, len(steps))[free] - costs[free] + _PULL * gained
        merit -= _CROWDING * tip.map.crowding(points[free, _LAG:])
        return [
            tip._replace(line=np.append(tip.line, points[each, :_STRIDE]), bend=int(bends[each]), aim=aim)
            for each in free[np.argsort(merit)[-_BRANCHES:]]
        ]

    def _aim(self, tip: _Tip) -> complex:
        """The place that the line is making for. Once it is near, the barest of some that are far away."""
        if tip.aim is not None and np.abs(tip.aim - tip.line[-_STRIDE:]).min() > _ARRIVED:
            return tip.aim
        # Mostly near the edges, since the middle is crossed on the way.
        places = self.rng.beta(0.6, 0.6, (16, 2)) @ (self.width, 1j * self.height)
        distances = np.abs(places[:, None] - np.concatenate([*self.lines, tip.line])[::4])
        crowds = np.maximum(_ARRIVED - distances, 0).sum(axis=1)
        return complex(places[np.where(np.abs(places - tip.line[-1]) > _FAR, crowds, np.inf).argmin()])

    def _homing(self, tip: _Tip, goal: complex) -> Array | None:
        """The gentlest free Bezier curve to the goal."""
        here, distance = tip.line[-1], abs(goal - tip.line[-1])
        if distance > _HOMING:
            return None
        leaving, arriving = self.rng.uniform(0.25, 0.8, (2, _CURVES, 1)) * distance
        arriving = arriving * 1j * np.exp(1j * self.rng.uniform(-0.5, 0.5, arriving.shape))
        t = np.linspace(0, 1, round(1.6 * distance / _STEP) + 2)
        second, third = here + leaving * (here - tip.line[-2]) / _STEP, goal - arriving
        curves = (1 - t) ** 3 * here + 3 * t * (1 - t) * ((1 - t) * second + t * third) + t**3 * goal
        points, steps = curves[:, 1:], np.diff(curves)
        curvatures = np.angle(steps[:, 1:] / steps[:, :-1]) / np.abs(steps[:, 1:])
        # A sudden change of bend at the join would look like a turn onto another line.
        sharpest = np.maximum(np.abs(curvatures).max(axis=1), 1.7 * np.abs(curvatures[:, 0] - _BENDS[tip.bend] / _STEP))
        inside = self._inside(points) | ((points.imag > self.height) & (steps.imag > 0.6 * np.abs(steps)))
        free = np.flatnonzero(inside.all(axis=1) & (sharpest < 1 / _TIGHTEST))
        free = free[tip.map.allows(points[free], steps[free])]
        return _evenly(curves[free[sharpest[free].argmin()]])[1:] if len(free) else None

    def _inside(self, points: Array, margin: float = 0) -> Array:
        within_sides = np.abs(points.real - self.width / 2) < self.width / 2 - margin
        return np.asarray(within_sides & (np.abs(points.imag - self.height / 2) < self.height / 2 - margin))

    def _mapped(self, tip: _Tip, lag: int) -> _Tip:
        """With all but the `lag` newest points on its map, and the crossings that they make."""
        new = slice(tip.mapped, max(len(tip.line) - lag, 0))
        points, others = tip.line[new], np.concatenate([tip.line, *self.lines])
        nearby = np.flatnonzero(np.abs(others - tip.line[(new.start + new.stop) // 2]) < (len(points) / 2 + 2) * _STEP)
        own, other = np.nonzero(np.abs(points[:, None] - others[nearby]) < 0.75 * _STEP)
        crossings = points[own[np.abs(own + new.start - nearby[other]) > _LAG]]
        return tip._replace(
            map=tip.map.with_stretch(points, np.diff(tip.line, append=2 * tip.line[-1] - tip.line[-2])[new], crossings),
            mapped=new.stop,
        )


def _evenly(curve: Array) -> Array:
    along = np.append(0, np.abs(np.diff(curve)).cumsum())
    return np.asarray(np.interp(np.linspace(0, along[-1], round(along[-1] / _STEP) + 1), along, curve))
