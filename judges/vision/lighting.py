"""Undo light that varies over the page: a vignette, a gradient, a soft shadow."""

from functools import cache

import numpy as np

from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.judges.vision.tint import BLOCK, LIFT, block_means
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_DEGREE = 3  # Of the polynomial: too stiff to follow a painted area.
_OUTLIERS = (0.15, 0.08, 0.04)  # Ratios at which a block loses its pull, one for each round.
_LIGHT = (0.4, 2)  # Beyond these ratios the page was painted, not lit.
_LEAST_UNEVEN = 0.08  # A smaller range of light leaves no weak change to explain.


def even_light(sheet: Sheet, aligned: Picture, visible: Mask, change: Array) -> Picture | None:
    """Divide by a smooth field, fitted robustly to the ratio of output and puzzle in each channel."""
    canvas = sheet.canvas
    columns, rows = canvas.inner[0] // BLOCK, canvas.inner[1] // BLOCK
    basis, printed = _basis(rows, columns), sheet.swatches.colours + LIFT
    ratios = (block_means(aligned, canvas) + LIFT) / printed
    # Dark print says little about the light.
    base = block_means(visible.view(np.uint8), canvas)[:, 0] * (printed.mean(axis=1) / 255) ** 2
    light = np.ones_like(ratios)
    for outlier in _OUTLIERS:
        weighted = basis.T * (base / (1 + np.square(ratios - light).mean(axis=1) / outlier**2) ** 2)
        light = 1 + basis @ np.linalg.solve(weighted @ basis + np.eye(basis.shape[1]), weighted @ (ratios - 1))
    if np.ptp(light, axis=0).max() < _LEAST_UNEVEN:
        return None
    field = canvas.padded(light.clip(*_LIGHT).astype(np.float32).reshape(rows, columns, 3))
    evened: Picture = ((aligned + np.float32(LIFT)) / field - LIFT).clip(0, 255).astype(np.uint8)
    return evened


@cache
def _basis(rows: int, columns: int) -> Array:
    down, across = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
    terms = [down**i * across**j for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)]
    return np.reshape(terms, (len(terms), -1)).T.astype(np.float32)
