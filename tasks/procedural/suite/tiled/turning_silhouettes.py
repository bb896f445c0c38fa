"""Silhouettes that look different at every turn, and unlike their mirror images."""

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Geometry, affinity

from babygen_eval.tasks.procedural.suite.tiled.tilings import corners, regular
from babygen_eval.tasks.procedural.surface import oval, pick, sample

_UNLIKE = 0.3  # The least area that two poses do not share, as a share of the silhouette's.
_TURNS = range(0, 360, 15)  # Degrees.


def silhouette(rng: Generator, is_abstract: bool) -> Geometry:
    """With its centre of area at the origin, and reaching to 1 from there."""
    while True:
        shape = _abstract(rng) if is_abstract else pick(rng, _THINGS)(rng)
        shape = affinity.skew(affinity.scale(shape, rng.uniform(0.88, 1.12), 1), rng.uniform(-5, 5))
        shape = affinity.translate(shape, -shape.centroid.x, -shape.centroid.y)
        scale = 1 / np.hypot(*shapely.get_coordinates(shape).T).max()
        shape = affinity.scale(shape, scale, scale, origin=(0, 0))
        if _is_lopsided(shape.simplify(0.02)):
            return shape


def posed(shape: Geometry, degrees: float, is_flipped: bool) -> Geometry:
    return affinity.rotate(affinity.scale(shape, -1 if is_flipped else 1, 1, origin=(0, 0)), degrees, origin=(0, 0))


def _is_lopsided(shape: Geometry) -> bool:
    poses = [(turn, True) for turn in _TURNS] + [(turn, False) for turn in _TURNS[3:13]]
    return all(shape.intersection(posed(shape, *pose)).area < (1 - _UNLIKE / 2) * shape.area for pose in poses)


def _block(*coordinates: float) -> Geometry:
    return shapely.Polygon(corners(*coordinates))


def _stroke(width: float, *coordinates: float) -> Geometry:
    return shapely.LineString(corners(*coordinates)).buffer(width / 2, quad_segs=4)


def _blob(x: float, y: float, rx: float, ry: float | None = None, turn: float = 0) -> Geometry:
    return affinity.rotate(shapely.Polygon(oval(x, y, rx, ry)[:-1]), turn)


def _joined(parts: list[Geometry], *holes: Geometry) -> Geometry:
    return shapely.union_all(parts).difference(shapely.union_all(holes)) if holes else shapely.union_all(parts)


def _flower(rng: Generator) -> Geometry:
    count = int(rng.integers(5, 9))
    petals = [_blob(x, y - 24, 15, 58 / count, n * 360 / count) for n, (x, y) in enumerate(regular(count, 17))]
    leaves = [_blob(15, 20, 23, 9, -35), _blob(16, 44, 21, 8, -15)]
    stem = _stroke(5, 0, -10, -3, 15, -4, 35, -1, 56)
    return _joined([*petals, _blob(0, -24, 14), stem, *leaves], _blob(0, -24, 6))


def _trolley(rng: Generator) -> Geometry:
    basket = _block(-48, -26 + rng.uniform(-4, 6), 30, -34, 20, 12, -38, 8)
    frame = _stroke(5, 54, -46, 34, -44, 19, 12, 28, 30, -38, 30)
    return _joined([basket, frame, _blob(-30, 39, 9), _blob(20, 39, 9)], _blob(-30, 39, 3), _blob(20, 39, 3))


def _bird(rng: Generator) -> Geometry:
    lift = rng.uniform(-8, 8)
    wing = _block(10, -2, -4, -34, -40, -56 + lift, -32, -38, -37, -36, -25, -22, -29, -18, -10, 10)
    tail = _block(-8, 8, -44, 38, -28, 38, -26, 54, 2, 20)
    beak = _block(34, -23, rng.uniform(54, 70), -18, 34, -13)
    return _joined([_blob(4, 6, 29, 14, -42), _blob(27, -17, 12), wing, tail, beak], _blob(30, -19, 2.8))


def _key(rng: Generator) -> Geometry:
    teeth = [shapely.box(x, 0, x + 9, rng.uniform(24, 36)) for x in (16, 31, 46)]
    bow = _blob(-36, 0, 23) if rng.random() < 0.5 else _blob(-36, -9, 17).union(_blob(-36, 9, 17))
    return _joined([bow, shapely.box(-30, -6, 58, 6), shapely.box(16, 0, 55, 15), *teeth], _blob(-38, 0, 9))


def _boat(rng: Generator) -> Geometry:
    hull, sail = _block(-46, 24, 54, 20, 32, 44, -36, 44), _block(-16, -42, rng.uniform(34, 48), 14, -16, 16)
    return _joined([hull, sail, _stroke(4, -20, 26, -20, -56), _block(-20, -58, -46, -49, -20, -40)])


def _umbrella(rng: Generator) -> Geometry:
    scallops = [_blob(x, -4, 13, 9) for x in (-36, -12, 12, 36)]
    canopy = _joined([shapely.Polygon(oval(0, -6, 48, rng.uniform(28, 36), 180, 360))], *scallops)
    hook = _stroke(10, 0, -16, *oval(17, 36, 17, 17, 180, -15)[::4].ravel())
    return affinity.skew(_joined([canopy, hook, _stroke(4, 0, -30, 0, -48)]), 0, 16)


def _giraffe(rng: Generator) -> Geometry:
    head = rng.uniform(-54, -42)
    legs = [_stroke(6, x, 14, x + lean, 52) for x, lean in ((-32, -4), (-22, 1), (4, -1), (13, 5))]
    neck = [_block(0, 6, 20, head, 30, head + 2, 20, 18), _blob(33, head, 15, 7.5, 18)]
    tips = [_stroke(3.5, 24, head, 20, head - 15), _stroke(3.5, -34, 8, -46, 14, -49, 28)]
    return _joined([_blob(-8, 12, 30, 15, -8), *legs, *neck, *tips], _blob(31, head - 2, 2.3))


def _note(rng: Generator) -> Geometry:
    flags = [_stroke(10, 3, y, 16, y + 12, 32, y + 20, 37, y + 34) for y in (-48, -27)[: rng.integers(1, 3)]]
    return _joined([_blob(-18, 36, 22, 15, -22), _stroke(7, 0, 32, 0, -50), *flags])


def _watering_can(rng: Generator) -> Geometry:
    can, tip = _block(-22, -16, 18, -16, 23, 38, -27, 38), rng.uniform(-34, -22)
    spout = [_stroke(8, 18, 26, 50, tip), _blob(52, tip - 3, 14, 6, 32)]
    return _joined([can, *spout, _blob(-27, 4, 24).difference(_blob(-27, 4, 18))])


def _flag(rng: Generator) -> Geometry:
    notch, hem = rng.uniform(14, 30), rng.uniform(-4, 6)
    cloth = _block(-26, -48, -4, -52, 20, -44, 46, -48, notch, -22, 46, hem, 20, hem + 4, -4, hem - 4, -26, hem)
    return _joined([cloth, _stroke(6, -27, -54, -27, 48), _blob(-27, -57, 6), _stroke(8, -40, 48, -14, 48)])


def _abstract(rng: Generator) -> Geometry:
    """A block with a different growth on each of three sides."""
    growths = [
        _block(-20, -18, 20, -18, rng.uniform(10, 26), -58),
        _blob(10, -30, rng.uniform(14, 19)),
        _block(-20, -18, -20, -50, rng.uniform(8, 16), -50, 8, -38, -6, -38, -6, -18),
        _block(-20, -18, -20, -46, -7, -32, 6, -46, 6, -18),
        _block(2, -18, 2, -36, -8, -36, 11, -58, 30, -36, 20, -36, 20, -18),
        shapely.box(-20, -rng.uniform(36, 52), -2, -18),
    ]
    parts = [posed(part, 90 * n, rng.random() < 0.5) for n, part in enumerate(sample(rng, growths, 3))]
    eye = _blob(rng.uniform(-10, 10), rng.uniform(-10, 10), pick(rng, (6, 8)))
    return _joined([shapely.box(-20, -20, 20, 20), *parts], eye)


_THINGS = (_flower, _trolley, _bird, _key, _boat, _umbrella, _giraffe, _note, _watering_can, _flag)
