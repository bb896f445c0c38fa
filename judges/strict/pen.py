"""Which pen drew the answer."""

import numpy as np

from babygen_eval.judges.vision.colour import difference
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.instructions import PENS
from babygen_eval.tasks.io.pictures import Mask, Picture

_SAMPLE = 2000  # Pixels.
_DEEPEST = 1.15  # A pure pen lies a little beyond the usual one.


def share_in_pen(sheet: Sheet, aligned: Picture, marks: Mask, pen: str) -> float:
    """How much of the marks is nearer to `pen` than to any other, counting each pixel by its depth.

    A thin or translucent stroke moves the print only part of the way to its colour, so directions are compared.
    """
    if not len(places := np.flatnonzero(marks)):
        return 0
    places = places[:: len(places) // _SAMPLE + 1]
    shown, printed = (each.reshape(-1, 1, 3)[places] for each in (aligned, sheet.picture))
    moves, ways = shown - printed.astype(float), np.array([*PENS.values(), (255, 255, 255)]) - printed.astype(float)
    along = ((moves * ways).sum(axis=2) / (ways * ways).sum(axis=2).clip(1)).clip(0, _DEEPEST)
    nearest = np.linalg.norm(moves - along[..., None] * ways, axis=2).argmin(axis=1)
    weights = difference(shown, printed)[:, 0].astype(float) ** 2
    return float(weights[nearest == list(PENS).index(pen)].sum() / max(weights.sum(), 1))
