"""Recognise junk before it is searched for marks: ink all over the part of the page that no right answer reaches."""

import numpy as np

from babygen_eval.judges.select.flooding import INKED, SPREAD, by_tile, not_repainting
from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.vision.components import areas_of
from babygen_eval.judges.vision.geometry import window_of
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Mask
from babygen_eval.tasks.keys.geometry import bounds, enclosing

CLUTTER = 9000  # Pixels of ink there, from which a page may be junk: more than one ring round the whole page has.
PIECE = 400  # Pixels that a separate piece counts for, as it costs about as much to read.
_SPECK = 8  # Pixels.
_SCATTERED = 0.6  # Share of the tiles there. A caption and a few construction lines reach fewer.
_TRACED = 0.03  # Share of a tile. Along printed edges, where repainting leaves fringes, less ink does not count.
_FREE = 0.2  # Share of a tile that must lie there for it to count.
_FEWEST_LINES = 6  # Rows of tiles, and columns. A heading and a caption reach fewer.
_EVERYWHERE, _FEWEST_TILES = 0.9, 10  # Where the answer leaves fewer free, ink must be in this share of this many.
_GENEROUS = 0.35  # Of an option's size: how far beyond it a ring may run,
_ROOMY = 0.55  # or of the distance to the next option, where that is more.
_GAP_RIM = 8  # Pixels.


def is_cluttered(seen: Observation, layout: Layout, right: list[Target]) -> bool:
    """Whatever that ink is, marks or scribble, the answer is wrong."""
    beyond = _beyond_answer(layout, right, seen.ink.shape)
    if (pixels := np.count_nonzero(ink := seen.ink & beyond)) < CLUTTER // PIECE * _SPECK:
        return False
    if (clutter := pixels + PIECE * np.count_nonzero(areas_of(ink) >= _SPECK)) <= CLUTTER:
        return False
    new, free = not_repainting(ink, seen), by_tile(beyond, seen.canvas) > _FREE
    inked = free & ((by_tile(new & seen.sheet.flat, seen.canvas) > INKED) | (by_tile(new, seen.canvas) > _TRACED))
    share = int(inked.sum()) / max(int(free.sum()), _FEWEST_TILES)
    if min(np.count_nonzero(inked.any(axis=axis)) for axis in (0, 1)) < _FEWEST_LINES:
        return bool(share >= _EVERYWHERE and clutter > 2 * CLUTTER)
    return bool(share >= _SCATTERED or inked.mean() > SPREAD)


def _beyond_answer(layout: Layout, right: list[Target], shape: tuple[int, ...]) -> Mask:
    beyond = np.ones(shape, bool)
    for target in right:
        box = enclosing(map(bounds, target.shapes))
        room = min(layout.room_round(target), max(shape))
        beyond[window_of(box.grown(max(_GENEROUS * box.size, _ROOMY * room)))] = False
    for place in (*layout.unsure, *filter(None, [layout.hole])):
        beyond[window_of(bounds(place).grown(_GAP_RIM))] = False
    return beyond
