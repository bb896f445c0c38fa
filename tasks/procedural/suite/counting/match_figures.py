"""Figures laid out in matchsticks. Points are complex numbers, and every stick is one unit long."""

import cmath
import math
from collections import Counter

from numpy.random import Generator

from babygen_eval.tasks.procedural.surface import pick, sample

Stick = tuple[complex, complex]

_RISE = math.sqrt(3) / 2  # The height of a triangle of sticks.
_SEGMENTS: dict[str, Stick] = {
    "a": (0, 1), "b": (1, 1 + 1j), "c": (1 + 1j, 1 + 2j), "d": (2j, 1 + 2j), "e": (1j, 2j), "f": (0, 1j),
    "g": (1j, 1 + 1j),
}  # fmt: skip
_NUMERALS = ("abcdef", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
_LETTERS = ("abcefg", "adefg", "aefg", "bcefg", "def", "abefg", "bcdef")
_LONGEST = 8.2  # Sticks across a figure, so that each is still large on the page.
_MOST_AT_A_JOINT = 4  # As in the real puzzles. Rings round more than this are a tangle.


def match_figure(rng: Generator, fewest: int, most: int) -> list[Stick]:
    while True:
        build = pick(rng, (_outline, _outline, _triangles, _triangles, _houses, _sun, _characters))
        sticks = build(rng, int(rng.integers(fewest, most + 1)))
        xs, ys = zip(*((end.real, end.imag) for stick in sticks for end in stick), strict=True)
        joints = Counter((round(x, 2), round(y, 2)) for x, y in zip(xs, ys, strict=True))
        fits = max(max(xs) - min(xs), max(ys) - min(ys)) < _LONGEST and max(joints.values()) <= _MOST_AT_A_JOINT
        if fewest <= len(sticks) <= most and fits:
            return [(a, b) if rng.random() < 0.5 else (b, a) for a, b in sticks]


def _sides(rng: Generator, tiles: list[list[complex]], inner: float) -> list[Stick]:
    """The outer sides of the tiles, and a share of those between two. Corners must be exact numbers."""
    sides = Counter(
        (a, b) if (a.real, a.imag) < (b.real, b.imag) else (b, a)
        for corners in tiles
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True)
    )
    return [side for side, count in sides.items() if count == 1 or rng.random() < inner]


def _square(corner: complex) -> list[complex]:
    return [corner + step for step in (0, 1, 1 + 1j, 1j)]


def _outline(rng: Generator, count: int) -> list[Stick]:
    """Squares that branch like the limbs of an animal."""
    squares, steps, is_symmetric = [0j], (1, -1, 1j, -1j), rng.random() < 0.4
    inner = pick(rng, (0, 0, 0.3, 1))
    while len(squares) * (2 + inner) + 2 < count:
        new = pick(rng, squares[-4:] + squares) + pick(rng, steps)
        if new not in squares and (sum(new + step in squares for step in steps) == 1 or rng.random() < 0.2):
            squares = list(dict.fromkeys([*squares, new, -new.conjugate() if is_symmetric else new]))
    return _sides(rng, [_square(each) for each in squares], inner)


def _triangles(rng: Generator, count: int) -> list[Stick]:
    """A symmetric star, fish or crown. A triangle is (half units across, row); it points up where their sum is even."""
    triangles, inner, turn = [(0, 0)], pick(rng, (0.2, 0.4, 1)), pick(rng, (1, -1, 1j, -1j))
    while len(triangles) * (0.9 + inner) + 2 < count:
        x, row = pick(rng, triangles)
        x, row = pick(rng, ((x - 1, row), (x + 1, row), (x, row + (-1) ** ((x + row) % 2))))
        triangles = list(dict.fromkeys([*triangles, (x, row), (-x, row)]))
    tiles = []
    for x, row in triangles:
        tip, base = (row + 1, row) if (x + row) % 2 else (row, row + 1)
        tiles.append([complex(x, tip), complex(x - 1, base), complex(x + 1, base)])
    sides = [[complex(end.real / 2, end.imag * _RISE) * turn for end in side] for side in _sides(rng, tiles, inner)]
    return [(a, b) for a, b in sides]


def _houses(rng: Generator, count: int) -> list[Stick]:
    """Towers side by side, some with pointed roofs."""
    heights = rng.integers(1, 3 + count // 16, 2 + count // 12).tolist()
    tiles = [_square(complex(x, -y)) for x, height in enumerate(heights) for y in range(1, height + 1)]
    for x, height in enumerate(heights):
        if height >= max(heights[max(x - 1, 0) : x + 2]):  # A roof beside a wall would crowd it.
            tiles.append([complex(x, -height), complex(x + 1, -height), complex(x + 0.5, -height - _RISE)])
    return _sides(rng, tiles, pick(rng, (0.3, 0.6, 1)))


def _sun(rng: Generator, count: int) -> list[Stick]:
    """A ring with rays or petals."""
    crown, each = pick(rng, (("rays", 2), ("double rays", 3), ("petals", 3)))
    corners, turn = max(count // each, 5), cmath.exp(2j * math.pi * rng.random())
    ring = [turn * cmath.exp(2j * math.pi * n / corners) / (2 * math.sin(math.pi / corners)) for n in range(corners)]
    sticks = []
    for a, b in zip(ring, ring[1:] + ring[:1], strict=True):
        middle, outward = (a + b) / 2, (a + b) / abs(a + b)
        ray, tip = (a, a + a / abs(a)), middle + _RISE * outward
        second = (middle + 0.25 * outward, middle + 1.25 * outward)
        parts = {"rays": [ray], "double rays": [ray, second], "petals": [(a, tip), (b, tip)]}
        sticks += [(a, b), *parts[crown]]
    return sticks


def _characters(rng: Generator, count: int) -> list[Stick]:
    """Numerals or letters as on a calculator, in one row or two."""
    characters = sample(rng, pick(rng, (_NUMERALS, _LETTERS)), round(count / 5))
    columns = len(characters) if len(characters) < 5 else math.ceil(len(characters) / 2)
    places = [complex(n % columns * 1.7, n // columns * 2.7) for n in range(len(characters))]
    return [
        (place + _SEGMENTS[name][0], place + _SEGMENTS[name][1])
        for place, names in zip(places, characters, strict=True)
        for name in names
    ]
