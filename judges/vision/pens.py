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
_AT_ONCE = 4096  # Pixels whose distances from all pens stay in the cache.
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
    strong = places[change.take(places) > STRONG_CHANGE]
    stride = len(strong) // _SAMPLE + 1
    some = strong[::stride]
    found = _modes(_at(aligned, some), _at(puzzle, some), change.take(some), stride)
    numbers = np.zeros(ink.shape, np.uint8)
    for part in np.split(places, range(_AT_ONCE, len(places), _AT_ONCE)):
        nearest = (
            _squared_distances(_at(aligned, part), _at(puzzle, part), found).argmin(axis=0) if found[1:].size else 0
        )
        numbers.ravel()[part] = nearest + 1
    pens = []
    for number, (red, green, blue) in enumerate(found.round().astype(int).tolist(), 1):
        mask = numbers == number
        pens.append(Pen((red, green, blue), mask, int(np.count_nonzero(mask)), envelope))
    return sorted((pen for pen in pens if pen.area), key=lambda pen: -pen.area)


def _modes(colours: Array, beneath: Array, strength: Array, stride: int) -> Array:
    """(pens, 3), from every `stride`-th pixel."""
    all_bins, weights = (colours // 48).astype(int) @ np.array([36, 6, 1]), strength.astype(float) ** 2
    left, found = np.arange(len(colours)), list[Array]()
    while len(left) and (not found or (len(left) * stride >= _MIN_PIXELS and len(found) < _MAX_PENS)):
        bins = all_bins[left]
        mode = np.bincount(bins, weights=weights[left]).argmax()
        found.append(colours[left[bins == mode]].mean(axis=0))
        is_other = _squared_distances(colours[left], beneath[left], found[-1][None])[0] > _SAME_PEN**2
        left = left[is_other & (bins != mode)]
    return np.array(found)


def _at(picture: Picture, places: Array) -> Array:
    return picture.reshape(-1, picture.shape[2]).take(places, axis=0)


def _squared_distances(colours: Array, beneath: Array, pens: Array) -> Array:
    """(pens, pixels): from each pen's colour, or from that mixed with up to half of the print, as at an edge."""
    seen, printed = (_TO_OPPONENT.T @ each.T.astype(np.float32) for each in (colours, beneath))
    pure = pens.astype(np.float32) @ _TO_OPPONENT
    # The products of (seen - pure) and (printed - pure), multiplied out so that all pens share one matrix product.
    half = (pure * pure).sum(axis=1, keepdims=True) / 2
    with_seen, with_printed = pure @ seen - half, pure @ printed - half
    away = (seen * seen).sum(axis=0) - 2 * with_seen
    along = (seen * printed).sum(axis=0) - with_seen - with_printed
    thinning = (printed * printed).sum(axis=0) - 2 * with_printed
    share = (along / (thinning + 1)).clip(0, 0.5)
    return np.asarray(away + share * (share * thinning - 2 * along))
