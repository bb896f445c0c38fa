"""Near misses of a cartoon: changes to single parts, each of which shows whatever the other parts do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import shapely
from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.cartoons.cartoon import Cartoon
from babygen_eval.tasks.procedural.suite.cartoons.shapes import Part
from babygen_eval.tasks.procedural.suite.kit.choices import near_misses
from babygen_eval.tasks.procedural.surface import pick, sample

_NEW_PAINTS = ("blue", "green", "yellow", "orange", "purple", "pink", "turquoise")
_CONTRAST = 100  # Colour levels between an old paint and a new one, in some channel.
_OVERHANG = 0.08  # How far a changed part may reach beyond the figure, as a share of its size.
_MOST_INKED = 0.035  # The same for the area of a shape that is inked in, which hides the lines on it.
_TRIES = 3  # For each part.


class Subtlety(NamedTuple):
    strength: float  # From 0, a slight turn or growth, to 1.
    depth: float  # Pixels by which a changed outline at least leaves the old one,
    area: float  # and square pixels that lie beyond that, or are repainted.
    largest: float = 1  # The most that is repainted, as a share of the square of the figure's size.


class Change(NamedTuple):
    place: int  # Among the cartoon's parts.
    part: Part
    repainted: int | None = None  # Among the part's shapes. None if its outline changes.


def lookalikes(
    rng: Generator, cartoon: Cartoon, count: int, subtlety: Subtlety, repainting: float
) -> list[Cartoon] | None:
    """`count` figures in random order, of which any two plainly differ; None if the cartoon has too little to change.

    `repainting` is the chance that a part which could change in either way changes its paint; at 0, none does.
    """
    fewest = math.ceil(math.log2(count))
    changes = _plain_changes(rng, cartoon, fewest + (count > 2), subtlety, repainting)
    if len(changes) < fewest + (count > 2 and count == 2**fewest):
        return None
    choices = near_misses(rng, 0, lambda made: made ^ (1 << int(rng.integers(len(changes)))), count)
    if choices is None:
        return None
    chosen = [{each.place: each.part for bit, each in enumerate(changes) if made >> bit & 1} for made in choices]
    return [
        replace(cartoon, parts=tuple(new.get(place, part) for place, part in enumerate(cartoon.parts)))
        for new in chosen
    ]


def _plain_changes(rng: Generator, cartoon: Cartoon, most: int, subtlety: Subtlety, repainting: float) -> list[Change]:
    box, changes = cartoon.box, list[Change]()
    room = shapely.box(*box.grown(_OVERHANG * box.size))
    for place in sample(rng, [place for place, part in enumerate(cartoon.parts) if not part.is_face]):
        for change in _attempts(rng, cartoon, place, subtlety, repainting):
            if (change.part.area - room).is_empty and _shows(cartoon, change, changes, subtlety):
                changes.append(change)
                break
        if len(changes) == most:
            break
    # A later change may hide an earlier one.
    return [each for each in changes if each is changes[-1] or _shows(cartoon, each, changes, subtlety)]


def _attempts(rng: Generator, cartoon: Cartoon, place: int, subtlety: Subtlety, repainting: float) -> Iterator[Change]:
    part, strength, square = cartoon.parts[place], subtlety.strength, cartoon.box.size**2
    in_outline = cartoon.palette["blue"] == cartoon.palette["white"]
    for _ in range(_TRIES if part.joint is not None else repainting > 0):
        if part.joint is None or rng.random() < repainting:
            index = int(rng.integers(len(part.shapes)))
            shape = part.shapes[index]
            if not shape.paint or shape.area.area > square * (_MOST_INKED if in_outline else subtlety.largest):
                continue
            old = cartoon.palette[shape.paint]
            paints = [
                name
                for name in (("ink",) if in_outline else _NEW_PAINTS)
                if max(abs(a - b) for a, b in zip(old, cartoon.palette[name], strict=True)) >= _CONTRAST
            ]
            if paints:
                shapes = (*part.shapes[:index], replace(shape, paint=pick(rng, paints)), *part.shapes[index + 1 :])
                yield Change(place, replace(part, shapes=shapes), index)
            continue
        growth = 1.3 + 0.3 * strength
        match pick(rng, ("grow", "shrink", "drop") + ("turn", "turn", "double") * (not part.rigid)):
            case "grow":
                yield Change(place, part.posed(0, growth))
            case "shrink":
                yield Change(place, part.posed(0, 0.9 / growth))
            case "turn":
                yield Change(place, part.posed(pick(rng, (-1, 1)) * (22 + 24 * strength), 1))
            case "double":
                yield Change(place, replace(part, shapes=part.posed(pick(rng, (-36, 36)), 0.9).shapes + part.shapes))
            case "drop" if rng.random() < 0.4 + strength:
                yield Change(place, replace(part, shapes=()))


def _shows(cartoon: Cartoon, change: Change, others: Sequence[Change], subtlety: Subtlety) -> bool:
    """Whether the change is plain with any of the others made or not."""
    pieces = [*enumerate(cartoon.parts), *((each.place, each.part) for each in others if each.repainted is None)]
    if change.repainted is not None:
        shape, *above = (each.area for each in change.part.shapes[change.repainted :])
        above += [part.area for place, part in pieces if place > change.place]
        seen = shape - shapely.union_all([shapely.Polygon(), *(each for each in above if each.intersects(shape))])
        core = seen.buffer(-(cartoon.edge + subtlety.depth) / 2, quad_segs=2)
        return bool(core.area >= subtlety.area / 2)
    old, new = cartoon.parts[change.place].area, change.part.area
    rest = shapely.union_all([part.area for place, part in pieces if place != change.place])
    if not new.is_empty and not new.intersects(rest):
        return False
    for one, other in sorted(((old, new), (new, old)), key=lambda pair: -round(pair[0].area)):
        if (one - other).area >= subtlety.area:
            # Gaps are filled, since white paper in a gap looks like white paint.
            near = shapely.get_parts((rest | other).buffer(subtlety.depth, quad_segs=2))
            if (one - shapely.union_all(shapely.polygons(shapely.get_exterior_ring(near)))).area >= subtlety.area:
                return True
    return False
