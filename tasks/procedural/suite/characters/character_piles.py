"""Characters laid over each other, so that what shows of each still rules out every other character.

Points are complex numbers, and lengths are in heights of a character.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import Geometry, affinity

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.characters.capitals import inked, skeleton
from babygen_eval.tasks.procedural.suite.kit.cutouts import placed
from babygen_eval.tasks.procedural.surface import sample

RADIUS = 0.86  # Of the circle that holds a pile.
_STEP = 0.025  # Between the points at which a stroke is looked at.
_COVER = 0.67  # Of a stroke's width: how near to its middle line another is hidden, or shows only as a sliver.
_APART = 0.085  # A point that shows, this far from a rival's strokes, is no part of it.
_BARE = 0.07  # A point of a rival's, this far from all ink, is plainly not there.
_EVIDENCE = 5  # Points of either sort that rule a rival out.
_MOST_CLEAR = 0.93  # Of any character but the top one: it must be part of the pile.
_LONGEST_HIDDEN = 0.21  # From any point of a stroke to one that shows.
_MAP = 50  # Cells to a height, in a map that reaches one height each way.
_LAYOUTS = 2  # Tried for one choice of characters.
_TRIES = 40  # For each character of a layout.
# How a rival may lie, compared with the character: tilt in degrees, shift, and width.
_POSES = np.array(
    list(product((0, -8, 8, -16, 16, -26, 26), (0, -0.05, 0.05, -0.11, 0.11, -0.06j, 0.06j), (0.88, 1, 1.13)))
)
_TURNS, _SHIFTS, _WIDTHS = np.exp(1j * np.radians(_POSES[:, 0].real)), _POSES[:, 1], _POSES[:, 2].real


class Crowding(NamedTuple):
    layers: int
    tilt: float  # Degrees either way, at most.
    spread: float  # How far a character lies from the middle, at most.
    shown: tuple[float, float]  # Bounds on the share that shows of the lowest character; the first holds for all.
    width: float  # Of strokes.


class Laid(NamedTuple):
    character: str
    has_serifs: bool
    wide: float
    turn: complex  # Its length is the character's size.
    at: complex

    def ink(self, pen: str, width: float) -> Geometry:
        lines = affinity.scale(skeleton(self.character, self.has_serifs), self.wide, 1, origin=(0, 0))
        degrees = float(np.angle(self.turn, deg=True))
        return placed(inked(lines, pen, width), abs(self.turn), (self.at.real, self.at.imag), degrees)


class _Layer(NamedTuple):
    laid: Laid
    points: Array  # On the pile.
    rivals: list[Array]  # For each, the cells of the map that it would cover: a column for each way to lay it.


def pile(rng: Generator, alphabet: str, rivals: str, crowding: Crowding, has_serifs: bool) -> list[Laid]:
    """Some of the `alphabet`, from the bottom up, round the origin. None could be taken for one of the `rivals`."""
    while True:
        characters = sample(rng, alphabet, crowding.layers)
        for _ in range(_LAYOUTS):
            layers: list[_Layer] = []
            for character in sample(rng, characters):
                if not (layer := _slid_under(rng, layers, character, rivals, crowding, has_serifs)):
                    break
                layers.append(layer)
            else:
                return [layer.laid for layer in reversed(layers)]


def _slid_under(
    rng: Generator, above: list[_Layer], character: str, rivals: str, crowding: Crowding, has_serifs: bool
) -> _Layer | None:
    own, others = _points(character, has_serifs), np.concatenate([[], *(layer.points for layer in above)])
    hidden, (least, most) = _near(others, _COVER * crowding.width), crowding.shown
    if len(above) < crowding.layers - 1:
        most = _MOST_CLEAR if above else 1
    places = crowding.spread * rng.uniform(0.4, 1, _TRIES) * np.exp(2j * np.pi * rng.random(_TRIES))
    backward = 0.3 if character == "7" else 1  # Leaning back, it looks like a 1.
    tilts = crowding.tilt * rng.uniform(-backward, 1, _TRIES)
    turns = rng.uniform(0.9, 1.06, _TRIES) * np.exp(1j * np.radians(tilts))
    widths = rng.uniform(0.94, 1.12, _TRIES)
    points = _posed(own, widths[:, None], turns[:, None], places[:, None])
    shows = ~hidden.take(_cells(points), mode="clip")
    shares, extents = shows.mean(axis=1), np.abs(points).max(axis=1) + 0.6 * crowding.width
    for n in np.flatnonzero((least < shares) & (shares <= most) & (extents < RADIUS)):
        if not _neighbours(character, has_serifs)[shows[n]].any(axis=0).all():
            continue
        inky = _near(np.concatenate([others, points[n]]), crowding.width / 2 + _BARE)
        if all(_rules_out(inky, layer) for layer in above):
            laid = Laid(character, has_serifs, widths[n], turns[n], places[n])
            if _rules_out(inky, layer := _Layer(laid, points[n], _rivals(laid, own[shows[n]], rivals))):
                return layer
    return None


def _rivals(laid: Laid, shown: Array, characters: str) -> list[Array]:
    """Other characters that, laid about there, would explain all that shows."""
    back, found = (shown[:, None] - _SHIFTS) / _TURNS, []
    strays = _away_from(characters, laid.has_serifs)[_cells(back.real / _WIDTHS + 1j * back.imag)]
    for rival, poses in zip(characters, strays.sum(axis=0, dtype=np.uint8).T < _EVIDENCE, strict=True):
        if rival != laid.character and poses.any():
            points = _posed(_points(rival, laid.has_serifs)[:, None], _WIDTHS[poses], _TURNS[poses], _SHIFTS[poses])
            found.append(_cells(_posed(points, laid.wide, laid.turn, laid.at)))
    return found


def _rules_out(inky: Array, layer: _Layer) -> bool:
    """Whether every rival would cross bare ground. Any ink might hide it, even a lower character's."""
    return all(len(cells) - inky.take(cells, mode="clip").sum(axis=0).max() >= _EVIDENCE for cells in layer.rivals)


def _posed(points: Array, wide: Array | float, turn: Array | complex, at: Array | complex) -> Array:
    return np.asarray((points.real * wide + 1j * points.imag) * turn + at)


@cache
def _points(character: str, has_serifs: bool) -> Array:
    lines = skeleton(character, has_serifs)
    spots = shapely.line_interpolate_point(lines, np.arange(_STEP / 3, lines.length, _STEP))
    return np.asarray(shapely.get_coordinates(spots) @ (1, 1j))


@cache
def _neighbours(character: str, has_serifs: bool) -> Array:
    points = _points(character, has_serifs)
    return np.asarray(np.abs(points - points[:, None]) < _LONGEST_HIDDEN)


@cache
def _away_from(characters: str, has_serifs: bool) -> Array:
    """A column for each character: the map of what is no part of it."""
    return np.column_stack([~_near(_points(each, has_serifs), _APART) for each in characters]).view(np.uint8)


def _cells(points: Array) -> Array:
    """Indices into a map. Its grid is a little off the origin, so that no stroke runs along the border of a cell."""
    across, down = ((part * _MAP + (_MAP + 0.4371)).astype(int) for part in (points.real, points.imag))
    return np.asarray(down * 2 * _MAP + across)


def _near(points: Array, reach: float) -> Array:
    """A flat map of the cells within reach of any of the points."""
    marked = np.zeros((2 * _MAP, 2 * _MAP), np.uint8)
    marked.flat[_cells(points)] = 1
    return np.asarray(cv2.dilate(marked, _disc(int((reach * _MAP) ** 2)))).ravel().view(bool)


@cache
def _disc(squared_radius: int) -> Array:
    steps = np.arange(-int(squared_radius**0.5), int(squared_radius**0.5) + 1) ** 2
    return np.asarray(steps + steps[:, None] <= squared_radius, np.uint8)
