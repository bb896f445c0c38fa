"""Puzzles that are a grid of like things. Blurred, they are blank; and one cell off, they fit almost perfectly."""

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box

_PERIODS = (8, 80)  # Canvas pixels. With fewer than six cells across, a slip is plain to any fit.
_REPEATS = 0.55  # Correlation of the page with itself, one cell on.
_LESSER = 0.15  # A peak this far below the highest is a likeness within the cell.
_TEXTURED = 0.3  # Share of the usual edge energy that puts a row or column inside the grid.


def find_periods(half_size: Array) -> tuple[int, int]:
    """Canvas pixels from cell to cell, across and down, from the pyramid's second level; 0 where nothing repeats."""
    detail = cv2.GaussianBlur(half_size, (5, 5), 0) - cv2.blur(half_size, (15, 15))
    return _period(detail[::2]), _period(detail.T[::2])


def texture_profile(lines: Array) -> Array:
    """How much each line changes along its length, which a straight border that runs the same way does not."""
    steps = np.minimum(np.abs(np.diff(lines[:, ::2].astype(np.float32), axis=1)), 40)
    return np.asarray(steps.sum(axis=1) / max(steps.shape[1], 1))


def textured_box(grey: Array) -> Box | None:
    """Where the grid lies, whatever padding, frame or caption surrounds it."""
    spans = []
    for lines in (grey.T, grey):
        energy = texture_profile(lines)
        floor, usual = np.quantile(energy, (0.05, 0.85))
        inside = np.flatnonzero(energy > floor + _TEXTURED * (usual - floor))
        if len(inside) < _PERIODS[0]:
            return None
        spans.append((float(inside[0]), float(inside[-1] + 1)))
    (left, right), (top, bottom) = spans
    return Box(left, top, right, bottom)


def _period(rows: Array) -> int:
    length = rows.shape[1]
    power = (np.abs(np.fft.rfft(rows - rows.mean(axis=1, keepdims=True), 2 * length)) ** 2).sum(axis=0)
    alike = np.fft.irfft(power)[: min(_PERIODS[1] // 2, length // 4) + 2]
    alike = alike / (alike[0] + 1e-6) / (1 - np.arange(len(alike)) / length)
    lags = np.arange(_PERIODS[0] // 2, len(alike) - 1)
    peaks = lags[(alike[lags] >= alike[lags - 1]) & (alike[lags] >= alike[lags + 1])]
    enough = max(_REPEATS, alike[peaks].max(initial=0) - _LESSER)
    # The page must be unlike itself in between: stripes along the rows are alike at every lag.
    return next((2 * int(lag) for lag in peaks if alike[lag] > enough and alike[:lag].min() < _REPEATS / 2), 0)
