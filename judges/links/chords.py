"""Find the straight lines between anchors by measuring the ink along every chord.

Most links are straight, and a chord can be measured where tracing fails: among thick lines, at narrow crossings, and
in the small gaps between large figures.
"""

import math

import cv2
import numpy as np

from babygen_eval.judges.links.anchors import BESIDE, DOT, Anchors
from babygen_eval.judges.links.line_ink import VISIBLE, LineInk
from babygen_eval.judges.links.tracing import BREAK
from babygen_eval.judges.strokes import normals, resample, values_at
from babygen_eval.judges.vision.components import grown
from babygen_eval.tasks.io.pictures import Array, Mask

_GAP_SHARE = 1 / 8  # Of a short chord's open length, which is the widest gap that it may have.
_OFFSETS = np.arange(-BESIDE, BESIDE + 1)  # Across a chord. Ink that fills them all is a blot.
_COARSE = np.linspace(0, 1, 48)[:, None, None]  # Along it, for a first look at every chord at once.


def find_chords(anchors: Anchors, ink: LineInk) -> tuple[list[tuple[int, int, Array]], Mask]:
    """The anchors at the ends of each straight line, with its points; and the band that these lines cover."""
    first, second = np.triu_indices(len(anchors.points), 1)
    starts, steps = anchors.points[first], anchors.points[second] - anchors.points[first]
    near_ink = grown(ink.mask, 1)
    samples = starts + _COARSE * steps
    in_the_open = ~values_at(ink.anchored, samples)
    inked = (values_at(near_ink, samples) & in_the_open).sum(axis=0) >= VISIBLE * in_the_open.sum(axis=0)
    chords, band = [], np.zeros(ink.mask.shape, np.uint8)
    # The longest go first, since a short chord can lie within the ink of a line that only passes by.
    for index in sorted(np.flatnonzero(inked), key=lambda index: -math.hypot(*steps[index])):
        line = resample(anchors.points[[first[index], second[index]]], 1)
        if any(DOT < stop < len(line) - DOT for stop in anchors.dots_on(line)):
            continue
        if width := _width(line, ink, band):
            chords.append((int(first[index]), int(second[index]), line))
            cv2.polylines(band, [line[[0, -1]].round().astype(np.int32)], False, (1,), width)
    return chords, band.view(bool)


def _width(chord: Array, ink: LineInk, taken: Array) -> int:
    """The width of the band that holds a line along the chord, or 0 if there is none that is not yet `taken`."""
    across = values_at(ink.mask, chord[:, None] + _OFFSETS[:, None] * normals(chord)[0])
    on_line = np.asarray(across[:, BESIDE - 1 : BESIDE + 2].any(axis=1))
    drawn, own = on_line[~values_at(ink.anchored, chord)], on_line > values_at(taken, chord)
    widest_gap = np.diff(np.flatnonzero(np.concatenate([[True], drawn, [True]]))).max() - 1
    shown = drawn if len(drawn) else own  # Between figures that touch, a line shows only on them.
    if widest_gap > min(BREAK, _GAP_SHARE * len(drawn)) or shown.mean() < VISIBLE or own.sum() < DOT:
        return 0
    clear = (across[own].mean(axis=0) < VISIBLE) & (np.abs(_OFFSETS) > 1)
    left, right = _OFFSETS[clear & (_OFFSETS < 0)], _OFFSETS[clear & (_OFFSETS > 0)]
    return 2 * int(max(-left.max(), right.min())) + 3 if len(left) and len(right) else 0
