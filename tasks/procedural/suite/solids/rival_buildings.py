"""Buildings whose views from one direction are nearly alike."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.kit.choices import near_misses
from babygen_eval.tasks.procedural.suite.solids.buildings import Site, stacked
from babygen_eval.tasks.procedural.suite.solids.sightlines import share
from babygen_eval.tasks.procedural.suite.solids.voxels import Cube
from babygen_eval.tasks.procedural.surface import sample

SIDE, FRONT, TOP = range(3)  # The axis to look along.

_COLOUR_SHOWN = 0.16  # The least share that shows of a cube whose colour is asked about: about half a face.


@dataclass(frozen=True)
class Building:
    """Two are equal if they look the same from the arrow."""

    view: tuple[tuple[int, ...], ...]  # Rows of paints' numbers, from 1; 0 where there is no cube.
    heights: Array = field(compare=False)
    paints: Array = field(compare=False)  # Indexed [x, y, z].


def rival_buildings(
    rng: Generator, site: Site, cubes: tuple[int, int], colours: int, axis: int, count: int
) -> list[Building]:
    """Any of them could be the one shown. Their views are equally wide and high."""
    is_skyline = axis != TOP and colours == 1

    def altered(building: Building) -> Building | None:
        heights, paints = building.heights.copy(), building.paints.copy()
        if is_skyline:
            _shift_skyline(rng, heights, axis)
        elif colours > 1 and rng.random() < 0.3:
            first, second = sample(rng, list(_facing(heights, axis).values()), 2)
            paints[first], paints[second] = paints[second], paints[first]
        else:
            one, other = sample(rng, list(np.ndindex(heights.shape)), 2)
            heights[one], heights[other] = heights[other], heights[one]
            paints[one], paints[other] = building.paints[other], building.paints[one]
        if heights.max() > site.tallest or (rival := _seen(site, heights, paints, axis)) == building:
            return None
        # Tallying the squares of each colour must not be enough. A skyline's tally is as hard as the skyline.
        if not is_skyline and sorted(np.ravel(rival.view)) != sorted(np.ravel(building.view)):
            return None
        return rival if _is_fair(site, rival, axis, colours) else None

    while True:
        heights = site.build(rng, int(rng.integers(cubes[0], cubes[1] + 1)), upward=2 if axis == TOP else 4)
        first = _seen(site, heights, rng.integers(1, colours + 1, (site.width, site.depth, site.tallest)), axis)
        found = near_misses(rng, first, altered, count) if _is_fair(site, first, axis, colours) else None
        # From above no side is the bottom, so no option may be another one turned.
        if found and not (axis == TOP and any(_is_turned(*pair) for pair in combinations(found, 2))):
            return found


def _shift_skyline(rng: Generator, heights: Array, axis: int) -> None:
    """Raise one column of the view by a cube, or lower one, or both."""
    slices = heights if axis == FRONT else heights.T
    for place, step in zip(rng.permutation(len(slices)), sample(rng, (1, -1), int(rng.integers(1, 3))), strict=False):
        stacks = slices[place]
        if step > 0:
            stacks[stacks.argmax()] += 1
        else:
            stacks[stacks == stacks.max()] -= 1


def _seen(site: Site, heights: Array, paints: Array, axis: int) -> Building:
    view = np.zeros((site.depth if axis == TOP else site.tallest, site.depth if axis == SIDE else site.width), int)
    for place, cube in _facing(heights, axis).items():
        view[place] = paints[cube]
    return Building(tuple(map(tuple, view[:: 1 if axis == TOP else -1].tolist())), heights, paints)


def _is_fair(site: Site, building: Building, axis: int, colours: int) -> bool:
    """Whether the view fills its frame and all of it can be read from the print."""
    if not (np.any(building.view, axis=0).all() and np.any(building.view, axis=1).all()):
        return False
    if colours > 1 and axis != TOP:  # The tops of a plain building always show.
        shown, outlines = site.sight.shown(stacked(building.heights)), site.sight.outlines
        if any(share(shown[cube], outlines[cube]) < _COLOUR_SHOWN for cube in _facing(building.heights, axis).values()):
            return False
    return site.is_plain(building.heights)


def _facing(heights: Array, axis: int) -> dict[tuple[int, int], Cube]:
    """The cube that is seen at each (row, column) of the view. Rows count upward, or from the back."""
    depth = heights.shape[1]
    return {((z, depth - 1 - y), (z, x), (y, x))[axis]: (x, y, z) for x, y, z in sorted(stacked(heights))}


def _is_turned(one: Building, other: Building) -> bool:
    return any(np.array_equal(np.rot90(one.view, turns), other.view) for turns in (1, 2, 3))
