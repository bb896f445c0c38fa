"""Split ink by colour, so that a stroke can be told from repainted print beside it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from babygen_eval.judges.vision.ink import STRONG_CHANGE, Envelope
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_SAME_PEN = 80.0  # Colour distance, with brightness halved: a stroke's edge is paler than its core, not another hue.
_MAX_PENS = 8
_MIN_PIXELS = 8
_SAMPLE = 1500
_TO_OPPONENT = np.array([[0.2, 1, 0.5], [0.2, -1, 0.5], [0.2, 0, -1]], np.float32)


@dataclass(frozen=True, eq=False)
class Pen:
    colour: tuple[int, int, int]
    mask: Mask = field(repr=False)
    area: int
    envelope: Envelope = field(repr=False)

    @cached_property
    def hidden(self) -> Mask:
        """Where the print already has this colour, so that a stroke there cannot be seen and may be assumed."""
        return self.envelope.holds(self.colour)


def find_pens(aligned: Picture, puzzle: Picture, change: Array, ink: Mask, envelope: Envelope) -> list[Pen]:
    """Every ink pixel goes to one pen. Pens are the modes of the strongly changed pixels' colours."""
    places = np.flatnonzero(ink)
    if not len(places):
        return []
    colours, strength = aligned.reshape(-1, 3)[places], change.ravel()[places]
    opponent = colours.astype(np.float32) @ _TO_OPPONENT
    beneath = puzzle.reshape(-1, 3)[places].astype(np.float32) @ _TO_OPPONENT
    left = np.flatnonzero(strength > STRONG_CHANGE)
    stride = len(left) // _SAMPLE + 1
    left = left[::stride]
    found: list[Array] = []
    while len(left) and (not found or (len(left) * stride >= _MIN_PIXELS and len(found) < _MAX_PENS)):
        bins = (colours[left] // 48).astype(int) @ np.array([36, 6, 1])
        mode = np.bincount(bins, weights=strength[left].astype(float) ** 2).argmax()
        found.append(colours[left[bins == mode]].mean(axis=0).astype(np.float32))
        left = left[(_distances(opponent[left], beneath[left], found[-1]) > _SAME_PEN) & (bins != mode)]
    nearest = np.argmin([_distances(opponent, beneath, colour) for colour in found], axis=0)
    pens = []
    for index, colour in enumerate(found):
        mask = np.zeros(ink.size, bool)
        mask[places[nearest == index]] = True
        red, green, blue = (round(float(value)) for value in colour)
        pens.append(Pen((red, green, blue), mask.reshape(ink.shape), int((nearest == index).sum()), envelope))
    return sorted((pen for pen in pens if pen.area), key=lambda pen: -pen.area)


def _distances(opponent: Array, beneath: Array, colour: Array) -> Array:
    """From the pen's colour, or from that colour mixed with up to half of the print beneath, as at an edge."""
    pure = colour @ _TO_OPPONENT
    away, thinning = opponent - pure, beneath - pure
    share = np.einsum("ij,ij->i", away, thinning) / (np.einsum("ij,ij->i", thinning, thinning) + 1)
    away -= share.clip(0, 0.5)[:, None] * thinning
    distances: Array = np.sqrt(np.einsum("ij,ij->i", away, away))
    return distances
