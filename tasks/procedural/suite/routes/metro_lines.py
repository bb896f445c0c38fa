"""Metro lines on a lattice. They meet only in pairs, at its places."""

from collections import Counter
from itertools import pairwise

from numpy.random import Generator

from babygen_eval.tasks.procedural.surface import pick

Place = tuple[int, int]

_HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_TRIES = 120
_TURNING = 0.3  # How often a line bends where it could.
_LONGEST = 1.3  # Sides of the lattice.


def ring_line(rng: Generator, side: int) -> list[Place]:
    """Its last place is its first."""
    cut = pick(rng, (1, 2, 2))
    width, height = rng.integers(side // 2 + 1, side - 3, 2).tolist()
    line = [((side - width) // 2 + cut, (side - height) // 2)]
    for (right, down), run in zip(_HEADINGS, (width - 2 * cut, cut, height - 2 * cut, cut) * 2, strict=True):
        x, y = line[-1]
        line += [(x + right * step, y + down * step) for step in range(1, run + 1)]
    return line


def further_line(rng: Generator, side: int, lines: list[list[Place]]) -> list[Place] | None:
    """From near one edge across the map and its `lines`."""
    # Two steps with the same middle would lie on each other, or cross between places.
    middles = {_middle(a, b) for line in lines for a, b in pairwise(line)}
    used, crowded = {place for line in lines for place in line}, _around([*interchanges(lines), *termini(lines)])
    for _ in range(_TRIES):
        line = _wander(rng, side, middles, used, used - crowded)
        for _ in "start", "end":
            while line and (line[-1] in crowded or used.intersection(line[-2:])):
                line.pop()
            line.reverse()
        if len(line) >= side - 3 and len(used.intersection(line)) >= min(len(lines), 2):
            return line
    return None


def interchanges(lines: list[list[Place]]) -> list[Place]:
    visits = Counter(place for line in lines for place in dict.fromkeys(line))
    return [place for place, count in visits.items() if count > 1]


def termini(lines: list[list[Place]]) -> list[Place]:
    return [place for line in lines if line[0] != line[-1] for place in (line[0], line[-1])]


def _wander(rng: Generator, side: int, middles: set[Place], used: set[Place], crossable: set[Place]) -> list[Place]:
    """In straight runs with gentle bends, until it leaves the lattice or is shut in."""
    course, aside, along = rng.integers((0, -1, 1), (4, 2, side - 1)).tolist()
    line, run = [((0, along), (along, 0), (side - 1, along), (along, side - 1))[course]], 0
    for chance, hand in rng.random((round(_LONGEST * side), 2)).tolist():
        bends = [] if run < 2 or line[-1] in used else [-1, 1] if hand < 0.5 else [1, -1]
        for turn in [*bends, 0] if chance < _TURNING else [0, *bends]:
            right, down = _HEADINGS[(2 * course + aside + turn) % 8]
            place = line[-1][0] + right, line[-1][1] + down
            can_cross = place in crossable and (line[-1] not in used or right * down != 0)
            if abs(aside + turn) <= 2 and _middle(line[-1], place) not in middles and (place not in used or can_cross):
                break
        else:
            break
        if min(place) < 0 or max(place) >= side:
            break
        line.append(place)
        aside, run = aside + turn, 1 if turn else run + 1
    return line


def _middle(a: Place, b: Place) -> Place:
    """Doubled, to keep it whole."""
    return a[0] + b[0], a[1] + b[1]


def _around(places: list[Place]) -> set[Place]:
    """Where another interchange or terminus would leave no room for names."""
    return {(x + right, y + down) for x, y in places for right, down in ((0, 0), *_HEADINGS[::2])}
