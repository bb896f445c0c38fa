"""Invented names for stations, and places for them where each plainly belongs to one station."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.typefaces import lettering
from babygen_eval.tasks.procedural.surface import OVERSAMPLING, Colour, sample

TYPE_SIZE = 15
_ROOM = (52, 16)  # For any name, so that the map does not depend on the typeface.
_OFF_TRACK, _OFF_NAME = 9.5, 6.5  # Pixels from a name to the middle of a track, and to another name.
_PLAINLY = 13  # Pixels by which any other station is farther from a name than its own.
_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, 1), (1, 1), (-1, -1)] * 2)
_AWAYS = np.repeat((4.13, 9.13), 8)  # From a station's mark. Odd, so that no distance equals its limit.
_BEGINNINGS = (
    "Al", "Ar", "Bel", "Bri", "Cal", "Cor", "Dal", "Dor", "El", "Es", "Fen", "Fal", "Gal", "Gre", "Hal", "Hol", "Is",
    "Jor", "Kel", "Kir", "Lan", "Lor", "Mar", "Mel", "Nor", "Nev", "Ol", "Or", "Pel", "Pra", "Quo", "Ros", "Ren", "Sal",
    "Sor", "Tal", "Tor", "Ul", "Um", "Val", "Ver", "Wes", "Win", "Yar", "Zel", "Ash", "Bur", "Cle", "Dun", "Ev", "Fir",
    "Gor", "Hey", "Iv", "Jun", "Kes", "Lin", "Mos", "Nar", "Os", "Pim", "Ril", "Sel", "Tev", "Vin", "Wil", "Zan", "Ab",
    "Bal", "Cas", "Del", "Ed", "For", "Gil", "Har", "Lud", "Mir", "Ner", "Ot", "Pol", "Rav", "Sib", "Tes", "Vos", "Yel",
    "Ban", "Cov", "Dar", "Fos", "Kor", "Lev", "Mun", "Par", "Rud", "Sta", "Thal", "Tib", "Zor", "Ag", "Bos", "Hul",
)  # fmt: skip
MOST_NAMES = len(_BEGINNINGS)
_ENDINGS = ("ton", "by", "ia", "eth", "ova", "ley", "ora", "ick", "den", "ix", "ino", "ane", "ory", "ska", "mo", "va")


class Plate(NamedTuple):
    """The room for a name."""

    box: Box
    side: int  # Left of its station, in line with it, or right: -1 to 1.
    away: float  # From the station's middle.


def invent_names(rng: Generator, count: int) -> list[str]:
    """No two begin the same, and those that begin alike end differently, so that none is misread as another."""
    names: list[tuple[str, str]] = []
    for beginning in sample(rng, _BEGINNINGS, count):
        taken = [ending for other, ending in names if len(set(other.lower()) ^ set(beginning.lower())) <= 2]
        names.append((beginning, min(sample(rng, _ENDINGS), key=taken.count)))
    return [beginning + ending for beginning, ending in names]


def find_plate(
    station: Array, radius: float, others: Array, rails: Array, taken: list[Plate], field: Box
) -> Plate | None:
    """Beside a station's mark of that `radius`, clear of the dense `rails`, and away from the `others`."""
    aways = radius + _AWAYS
    centres = station + _SIDES * (aways / np.hypot(*_SIDES.T))[:, None] + _SIDES * _ROOM / 2
    neighbours = np.reshape([plate.box.centre for plate in taken], (-1, 2))
    fits = (
        (np.abs(centres - field.centre) < np.subtract((field.width, field.height), _ROOM) / 2).all(axis=1)
        & (_distances(centres, rails[np.abs(rails - station).max(axis=1) < 2 * _ROOM[0]]) > _OFF_TRACK)
        & (_distances(centres, others) > aways + _PLAINLY)
        & (_distances(centres, neighbours, 2) > _OFF_NAME)
    )
    if not fits.any():
        return None
    x, y = centres[fits.argmax()].tolist()
    return Plate(Box(x, y, x, y).grown(_ROOM[0] / 2, _ROOM[1] / 2), int(_SIDES[fits.argmax(), 0]), aways[fits.argmax()])


def is_clear_of(station: Array, plates: list[Plate]) -> bool:
    """Whether a further station there would leave no doubt about these names."""
    distances = _distances(np.array([plate.box.centre for plate in plates]), station[None])
    return bool((distances > [plate.away + _PLAINLY for plate in plates]).all())


def print_name(page: Page, name: str, plate: Plate, colour: Colour) -> Box:
    """At the end of its plate that is nearest to the station, and smaller if it would not fit."""
    size = TYPE_SIZE * OVERSAMPLING
    while (coverage := lettering(name, page.style.typeface, size)).shape[1] > plate.box.width * OVERSAMPLING:
        size -= 1
    spare = plate.box.width - coverage.shape[1] / OVERSAMPLING
    return page.stencil(coverage, Point(plate.box.centre.x - plate.side * spare / 2, plate.box.centre.y), colour)


def _distances(centres: Array, points: Array, times: int = 1) -> Array:
    """From each of the plates at `centres`, so many `times` their size, to the nearest of `points`."""
    across, down = (
        np.maximum(abs(centres[:, axis, None] - points[:, axis]) - times * _ROOM[axis] / 2, 0) for axis in (0, 1)
    )
    return np.asarray(np.sqrt((across**2 + down**2).min(axis=1, initial=np.inf)))
