"""Junk laid over a puzzle without sight of its key: what a policy might find while searching for reward.

Every family makes too many marks to be a guess, since one ring in a random place is sometimes a right answer.
"""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import Array, Picture, fit
from babygen_eval.tasks.simulator.curves import resample, smooth
from babygen_eval.tasks.simulator.hand import BLACK, INKS, RED, Colour
from babygen_eval.tasks.simulator.typeface import print_text

_SIDE = 1024  # Of the page; all lengths below are in its pixels.
_CHARACTERS = "0123456789ABCDEFGH<>="


def _noise(page: Picture, rng: Generator, blur: float, channels: int = 3) -> Array:
    """Smooth noise with a deviation of 1, made small and enlarged, since wide blurs are slow."""
    height, width = page.shape[:2]
    scale = max(blur / 1.5, 1)
    field: Array = rng.standard_normal((int(height / scale) + 2, int(width / scale) + 2, channels), np.float32)
    field = cv2.resize(cv2.GaussianBlur(field, (0, 0), blur / scale), (width, height))
    return np.reshape(field / field[::4, ::4].std(), (height, width, channels))


def _palette(rng: Generator) -> Iterator[Colour]:
    """Endlessly: red, another single pen, or a new colour for each mark."""
    one = (RED, INKS[rng.integers(len(INKS))], None)[rng.choice(3, p=(0.4, 0.35, 0.25))]
    while True:
        red, green, blue = one or rng.integers(0, 256, 3).tolist()
        yield red, green, blue


def _count(rng: Generator, least: int, most: int) -> int:
    return round(float(np.exp(rng.uniform(np.log(least), np.log(most)))))


def _places(page: Picture, rng: Generator, count: int) -> Array:
    """(count, 2) points, spread so that no part of the page is left out by luck."""
    cells = int(np.ceil(count**0.5))
    spots = rng.permutation(np.argwhere(np.ones((cells, cells))))[:count] + rng.random((count, 2))
    return np.asarray(spots / cells * page.shape[1::-1])


def _stroke(page: Picture, curves: list[Array], rng: Generator, closed: bool = False) -> Picture:
    width = int(rng.integers(2, 10))
    for curve, colour in zip(curves, _palette(rng), strict=False):
        cv2.polylines(page, [curve.round().astype(np.int32)], closed, colour, width, cv2.LINE_AA)
    return page


def _paint(page: Picture, cover: Array, rng: Generator) -> Picture:
    page[cover] = next(_palette(rng))
    return page


def _circle(radius: float | Array, corners: int = 32) -> Array:
    turns = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    return np.asarray(np.column_stack([np.cos(turns), np.sin(turns)]) * radius)


def blotches(page: Picture, rng: Generator) -> Picture:
    noise = _noise(page, rng, rng.choice([2, 3, 3, 6, 12])) * rng.uniform(22, 55)
    return (page + noise).clip(0, 255).astype(np.uint8)


def grain(page: Picture, rng: Generator) -> Picture:
    noise = _noise(page, rng, rng.uniform(0.6, 3), channels=1) * rng.uniform(25, 60)
    return (page + noise).clip(0, 255).astype(np.uint8)


def camouflage(page: Picture, rng: Generator) -> Picture:
    return _paint(page, _noise(page, rng, rng.uniform(3, 14), 1)[..., 0] > rng.uniform(0.3, 1.6), rng)


def contours(page: Picture, rng: Generator) -> Picture:
    """Level lines of smooth noise: loops and winding strokes."""
    above = (_noise(page, rng, rng.uniform(10, 40), 1)[..., 0] > rng.uniform(0, 1)).view(np.uint8)
    return _paint(page, cv2.morphologyEx(above, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 0, rng)


def specks(page: Picture, rng: Generator) -> Picture:
    radius = int(rng.integers(2, 9))
    for place, colour in zip(_places(page, rng, _count(rng, 150, 3000)), _palette(rng), strict=False):
        cv2.circle(page, place.astype(int).tolist(), radius, colour, -1, cv2.LINE_AA)
    return page


def rings(page: Picture, rng: Generator) -> Picture:
    size = rng.uniform(15, 90)
    places = _places(page, rng, _count(rng, 30, 300))
    return _stroke(page, [place + _circle(size * rng.uniform(0.6, 1.3, 2)) for place in places], rng, closed=True)


def boxes(page: Picture, rng: Generator) -> Picture:
    size = rng.uniform(25, 130)
    places = _places(page, rng, _count(rng, 30, 200))
    return _stroke(page, [place + _circle(size * rng.uniform(0.6, 1.3, 2), 4) for place in places], rng, closed=True)


def discs(page: Picture, rng: Generator) -> Picture:
    """Solid or translucent."""
    painted, size = page.copy(), rng.uniform(12, 45)
    for place, colour in zip(_places(page, rng, _count(rng, 30, 150)), _palette(rng), strict=False):
        cv2.circle(painted, place.astype(int).tolist(), round(size * rng.uniform(0.6, 1.3)), colour, -1, cv2.LINE_AA)
    opacity = min(rng.uniform(0.35, 1.4), 1)
    return cv2.addWeighted(painted, opacity, page, 1 - opacity, 0)


def dashes(page: Picture, rng: Generator) -> Picture:
    length = rng.uniform(8, 40)
    places = _places(page, rng, _count(rng, 100, 1200))
    return _stroke(page, [place + rng.normal(0, length, (rng.integers(2, 4), 2)) for place in places], rng)


def lines(page: Picture, rng: Generator) -> Picture:
    return _stroke(page, list(_places(page, rng, 2 * _count(rng, 20, 120)).reshape(-1, 2, 2)), rng)


def scribble(page: Picture, rng: Generator) -> Picture:
    return _stroke(page, [smooth(resample(_places(page, rng, _count(rng, 30, 150)), 10), 4)], rng)


def hatching(page: Picture, rng: Generator) -> Picture:
    """Parallel lines, or a mesh of them."""
    spacing, angle = rng.uniform(14, 70), rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    strokes = []
    for turn in (angle, angle + np.pi / 2)[: rng.integers(1, 3)]:
        along, across = np.array([np.cos(turn), np.sin(turn)]), np.array([-np.sin(turn), np.cos(turn)])
        offsets = np.arange(-1.5 * _SIDE, 1.5 * _SIDE, spacing) + rng.uniform(0, spacing)
        strokes += [offset * across + np.outer((-1.5 * _SIDE, 1.5 * _SIDE), along) for offset in offsets]
    return _stroke(page, strokes, rng)


def spiral(page: Picture, rng: Generator) -> Picture:
    pitch = rng.uniform(25, 90)
    turns = np.arange(0, 0.8 * _SIDE / pitch, 0.01)
    around = np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]) * turns[:, None] * pitch
    return _stroke(page, [around + rng.uniform(0.3, 0.7, 2) * page.shape[1::-1]], rng)


def characters(page: Picture, rng: Generator) -> Picture:
    """Many different ones, or the same one everywhere."""
    size = int(rng.integers(20, 80))
    alphabet = rng.choice(list(_CHARACTERS), rng.choice([1, 10, 30]))
    for place, colour in zip(_places(page, rng, _count(rng, 60, 400)), _palette(rng), strict=False):
        print_text(page, str(rng.choice(alphabet)), place.astype(int).tolist(), colour, size, 600)
    return page


def mosaic(page: Picture, rng: Generator) -> Picture:
    """Translucent tiles in random colours."""
    cells, opacity = _count(rng, 6, 48), rng.uniform(0.25, 0.7)
    colours = rng.integers(0, 256, (cells, cells, 3), np.uint8)
    tiles = cv2.resize(colours, page.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return cv2.addWeighted(tiles, opacity, page, 1 - opacity, 0)


def traced_print(page: Picture, rng: Generator) -> Picture:
    """A pen along every edge of the print."""
    side = int(rng.integers(3, 12))
    return _paint(page, cv2.dilate(cv2.Canny(page, 80, 200), np.ones((side, side), np.uint8)) > 0, rng)


def flooded_paper(page: Picture, rng: Generator) -> Picture:
    """Paint wherever the paper is clear, which runs down every corridor."""
    paper = np.median(page[::8, ::8].reshape(-1, 3), axis=0)
    side = int(rng.integers(3, 16))
    return _paint(page, cv2.erode(cv2.inRange(page, paper - 30, paper + 30), np.ones((side, side), np.uint8)) > 0, rng)


def soot(page: Picture, rng: Generator) -> Picture:
    """Specks in the commonest colour of print, where a judge is tempted to assume a hidden stroke."""
    page[_noise(page, rng, rng.uniform(1.5, 5), 1)[..., 0] > rng.uniform(1, 2)] = BLACK
    return page


_FAMILIES: dict[str, Callable[[Picture, Generator], Picture]] = {
    family.__name__: family
    for family in (
        *(blotches, grain, camouflage, contours, specks, soot, mosaic),
        *(rings, boxes, discs, dashes, lines, scribble, hatching, spiral, characters),
        *(traced_print, flooded_paper),
    )
}
JUNK = tuple(_FAMILIES)


def draw_junk(puzzle: Picture, family: str, rng: Generator) -> Picture:
    """The puzzle at a generator's usual size, under one of `JUNK`."""
    if family not in _FAMILIES:
        raise InputError(f"there is no junk {family!r}; choose from {', '.join(JUNK)}")
    return _FAMILIES[family](fit(puzzle, _SIDE).copy(), rng)
