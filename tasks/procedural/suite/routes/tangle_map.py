"""Where a further line of a tangle may run. Points and steps are complex numbers, in pixels.

One rule keeps a tangle legible: wherever two stretches come within a gap of each other, they run at a good angle. Since
lines are parallel where they pass closest, they then either cross or stay apart. No third line passes near a crossing.
"""

import copy

import numpy as np

from babygen_eval.tasks.io.pictures import Array

_CELL = 2  # Pixels.
_MARGIN = 70  # Round the field, for the ends of the lines and the gap beside them.
_HEADINGS, _BARRED = 32, 6  # Half a turn in bits, and how many to each side of a line's own are barred: 35 degrees.
_BARS = [sum(1 << (own + by) % _HEADINGS for by in range(-_BARRED, _BARRED + 1)) for own in range(_HEADINGS)]
_AT_A_CROSSING = 2**_HEADINGS - 1


class TangleMap:
    """For each place, the headings that are barred there."""

    def __init__(self, size: tuple[int, int], gap: float) -> None:
        self._barred = np.zeros((np.array(size[::-1]) + 2 * _MARGIN) // _CELL, np.uint32)
        self._radius = radius = int(np.ceil(gap / _CELL))
        down, across = np.mgrid[-radius : radius + 1, -radius : radius + 1]
        self._stamps = (down**2 + across**2 <= radius**2) * np.array([*_BARS, _AT_A_CROSSING], np.uint32)[:, None, None]

    def allows(self, points: Array, steps: Array) -> Array:
        """For each row of `points`, reached by its row of `steps`, whether a line may run so."""
        return np.asarray(~(self._barred[_cells(points)] >> _headings(steps) & 1).any(axis=1))

    def crowding(self, points: Array) -> Array:
        """For each row of `points`, the share that lies near a line."""
        return np.asarray((self._barred[_cells(points)] > 0).mean(axis=1))

    def with_stretch(self, points: Array, steps: Array, crossings: Array) -> "TangleMap":
        grown, radius = copy.copy(self), self._radius
        grown._barred = self._barred.copy()
        rows, columns = _cells(np.append(points, crossings))
        kinds = _headings(steps).tolist() + [_HEADINGS] * len(crossings)
        for row, column, kind in zip(rows.tolist(), columns.tolist(), kinds, strict=True):
            grown._barred[row - radius : row + radius + 1, column - radius : column + radius + 1] |= self._stamps[kind]
        return grown


def _cells(points: Array) -> tuple[Array, Array]:
    # The odd offset keeps whole coordinates off the borders of cells.
    rows, columns = (((part + _MARGIN + 0.987) / _CELL).astype(int) for part in (points.imag, points.real))
    return rows, columns


def _headings(steps: Array) -> Array:
    return np.asarray(np.rint(np.angle(steps) * (_HEADINGS / np.pi)).astype(int) % _HEADINGS)
