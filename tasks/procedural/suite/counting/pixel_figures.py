"""Animals and things built of square cells, with proportions and features of their own each time."""

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.surface import pick, sample

_LEAST_DARK, _MOST_DARK = 0.25, 0.68  # Shares of the grid.


def pixel_figure(rng: Generator, side: int, specks: int) -> Array:
    """Which cells of a square grid are dark. Up to `specks` lone cells, dark or light, are easy to overlook."""
    while True:
        dark = np.zeros((side, side), bool)
        pick(rng, (_beast, _beast, _bird, _fish, _boat, _house, _tree, _robot, _sprite))(rng, dark)
        around = np.lib.stride_tricks.sliding_window_view(np.pad(dark, 1), (3, 3)).sum(axis=(2, 3))
        for row, column in sample(rng, np.argwhere(around % 9 == 0).tolist(), _between(rng, specks // 2, specks)):
            dark[row, column] ^= True
        if _LEAST_DARK < dark.mean() < _MOST_DARK:
            return dark[:, :: pick(rng, (1, -1))]


def _between(rng: Generator, least: int, most: int) -> int:
    return int(rng.integers(least, max(least, most) + 1))


def _band(dark: Array, rows: int | slice, inset: int) -> None:
    """Darken rows but for `inset` cells at either end; at least the middle."""
    inset = min(max(inset, 0), (len(dark) - 1) // 2)
    dark[rows, inset : len(dark) - inset] = True


def _mirror(dark: Array) -> None:
    half = len(dark) // 2
    dark[:, -half:] = dark[:, half - 1 :: -1]


def _beast(rng: Generator, dark: Array) -> None:
    side = len(dark)
    belly = side - _between(rng, 1, side // 3)
    back = belly - _between(rng, 2, side // 3)
    rump, chest, crown = _between(rng, 1, 2), side - _between(rng, 1, 2), _between(rng, 1, back - 3)
    nape, chin = chest - _between(rng, 2, 3), crown + _between(rng, 2, 3)
    dark[back:belly, rump:chest] = dark[crown:chin, nape:chest] = dark[chin - _between(rng, 1, 2) : chin, nape:] = True
    dark[crown:back, nape : nape + _between(rng, 1, 2)] = True
    dark[crown - 1, pick(rng, ([nape], [nape, chest - 1]))] = True
    dark[crown + 1, nape + 1] = chin - crown < 3 or chest - nape < 3
    dark[max(back - _between(rng, 1, 3), 0) : back + 1, rump - 1] = True
    legs = [rump, chest - 1] + [rump + 2, chest - 3] * (chest - rump > 6 and rng.random() < 0.6)
    dark[belly:, legs] = True
    dark[-1, np.add(legs, 1)] |= len(legs) == 2 and belly < side - 1


def _bird(rng: Generator, dark: Array) -> None:
    side = len(dark)
    belly, neck, crown = side - _between(rng, 2, side // 3), side - _between(rng, 3, 4), _between(rng, 0, 1)
    back, tail = belly - _between(rng, 2, side // 2 - 1), _between(rng, 0, 1)
    dark[crown:back, neck] = dark[crown : crown + _between(rng, 2, 3), neck : neck + 2] = dark[crown + 1, neck:] = True
    for row in range(back, belly):
        dark[row, tail + row - back : neck + 2 - (row == belly - 1)] = True
    for step in range(1, _between(rng, 2, 3)):
        dark[back - step, tail : tail + 3 - step] = True
    for leg in pick(rng, ([neck - 1], [neck - 3, neck])):
        dark[belly - 1 :, leg] = dark[-1, leg + 1] = True


def _fish(rng: Generator, dark: Array) -> None:
    side = len(dark)
    tail, middle, plump = _between(rng, 2, 3), (side - 1) / 2, rng.uniform(0.28, 0.5) * side
    rows, columns = np.indices(dark.shape)
    centre, length = (tail + side - 1) / 2, (side - tail) / 2 + 0.2
    dark |= ((rows - middle) / plump) ** 2 + ((columns - centre) / length) ** 2 < 1
    dark |= (abs(rows - middle) < tail + 1 - columns) & (columns <= tail)
    fin = _between(rng, tail + 1, side - 4)
    dark[_between(rng, 0, 1) : side - _between(rng, 0, 2), fin] = True
    dark[side // 2 - 1, side - 3] = False
    dark[side // 2, side - _between(rng, 0, 2) :] = False


def _boat(rng: Generator, dark: Array) -> None:
    side = len(dark)
    deck, mast = side - _between(rng, 2, 3), side // 2 - _between(rng, 0, 1)
    for row in range(deck, side):
        _band(dark, row, row - deck)
    dark[:deck, mast] = True
    for way in (1, -1):
        peak, slope = _between(rng, 0, 2), pick(rng, (1, 1, 2))
        for row in range(peak, deck - 1):
            dark[row, mast::way][: (row - peak) // slope + 2] = True
    dark[deck + 1, _between(rng, 2, 3) : side - 2 : 2] = deck + 2 == side


def _house(rng: Generator, dark: Array) -> None:
    side = len(dark)
    eaves, wall = _between(rng, 2, side // 2 - 1), _between(rng, 1, 2)
    for row in range(eaves + 1):
        _band(dark, row, eaves - row)
    _band(dark, slice(eaves, side), wall)
    dark[_between(rng, 0, 1) : eaves, _between(rng, 1, 2)] = True
    storey = _between(rng, 1, 2)
    dark[eaves + 1 : eaves + 1 + storey, wall + 1 : side - wall - 1 : _between(rng, 2, 3)] = False
    door = _between(rng, wall + 1, side - wall - 3)
    dark[max(side - 3, eaves + storey + 2) :, door : door + _between(rng, 1, 2)] = False


def _tree(rng: Generator, dark: Array) -> None:
    """A fir, or with a domed top a mushroom or an umbrella."""
    side = len(dark)
    skirt, tier, is_fir = side - _between(rng, 2, side // 2), _between(rng, 2, 3), rng.random() < 0.5
    for row in range(skirt):
        _band(dark, row, (side - 1) // 2 - row // (tier + 1) - row % (tier + 1) if is_fir else tier - row)
    _band(dark, slice(0, side), side)
    _band(dark, side - 1, _between(rng, 1, side // 2))
    dark[skirt - 2, _between(rng, 2, 3) : side // 2 : 2] &= is_fir
    _mirror(dark)


def _robot(rng: Generator, dark: Array) -> None:
    side = len(dark)
    top, cheek, flank = _between(rng, 0, side // 9), (side - 5) // 2, _between(rng, 2, (side - 3) // 2)
    shoulder, hip = top + 3 + (side > 8), side - _between(rng, 1, side // 4)
    _band(dark, slice(top, top + 3), cheek)
    _band(dark, slice(top, hip), side)
    _band(dark, slice(shoulder, hip), flank)
    dark[top + 1, cheek + 1] = False
    dark[0, cheek + _between(rng, 0, 2)] = dark[hip:, flank] = dark[-1, flank - _between(rng, 0, 1)] = True
    _mirror(dark)
    for half in (dark, dark[:, ::-1]):
        hand, elbow = shoulder + pick(rng, (-2, 0, 2)), _between(rng, 0, flank - 2)
        half[shoulder, elbow:flank] = half[min(hand, shoulder) : max(hand, shoulder) + 1, elbow] = True


def _sprite(rng: Generator, dark: Array) -> None:
    """A symmetric creature or ornament that grows from its spine."""
    side, half = len(dark), (len(dark) + 1) // 2
    dark[2:-2, half - 1] = True
    goal = rng.uniform(0.42, 0.6) * side * half
    while dark.sum() < goal:
        padded = np.pad(dark, 1).astype(int)
        touching = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
        tips, nooks = (np.argwhere((~dark & each)[:, :half]).tolist() for each in (touching == 1, touching > 1))
        dark[tuple(pick(rng, 2 * tips + nooks))] = True
    _mirror(dark)
