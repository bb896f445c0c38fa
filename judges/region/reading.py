"""Measure the paint in each area and outside them all, without knowing which should be painted, or how."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from babygen_eval.judges.region.colours import PAINTED, Colour
from babygen_eval.judges.region.figures import read_figure, solid_part
from babygen_eval.judges.vision.colour import difference
from babygen_eval.judges.vision.geometry import pixel_box, window_of
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import Box, Shape, bounds, outline
from babygen_eval.tasks.keys.region import Area

# Lengths are in canvas pixels, of which the puzzle's longer side has 512.
_RIM, _RIM_SHARE = 3, 0.6  # An outline, and a little drift, take this much, or this share of a thin area's radius.
HATCHING = 13  # The widest space between the strokes of a fill.
_SPILL = np.ones((15, 15), np.uint8)  # Paint may run over an outline within this window.
_CORE = 0.75  # Beside a stronger pixel, one with less than this share of its strength is a stroke's pale edge.
_MOST_PATCHES = 12
_SAMPLES = 100  # Colours kept from each area.


@dataclass(frozen=True, eq=False)
class Paint:
    """What the output shows in one area, or in one patch of the background."""

    box: Box  # Of `view`. For a figure, this is where it was found.
    view: Picture  # Empty where it was measured at probes.
    inside: Mask  # The part of `view` that is clear of the outline, and of smaller areas within.
    paper: Colour  # The colour that is printed there.
    colours: Array  # (n, 3) samples of the paint at its full strength.
    cover: float  # The share that is painted, counting the spaces in hatching.
    inked: float  # The share of that paint which is clearly new, and not print that has drifted.
    solid: int  # New pixels in patches wider than a pen.
    shares: Array | None = None  # From probes: the share that each of `colours` stands for,
    zones: Array | None = None  # and the zone of a pattern that it lies in.

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.inside))

    @cached_property
    def colour(self) -> Colour:
        if self.shares is not None and len(self.shares):
            return tuple(self.colours[self.shares.argmax()].tolist())
        return _median(self.colours) if len(self.colours) else self.paper


@dataclass(frozen=True, eq=False)
class Reading:
    areas: list[Paint | None]  # None for an area that the output does not show.
    patches: list[Paint]  # Solid paint on the background, the largest first.
    background_cover: float
    stray_ink: float  # The share of all ink that lies on the background.


def read_paint(areas: Sequence[Area], seen: Observation) -> Reading:
    layout = lay_out(tuple(area.shape for area in areas), seen.canvas.shape)
    change, solid = difference(seen.aligned, seen.puzzle), solid_part(seen.ink)

    def measure(box: Box, inside: Mask, hatching: int = 1) -> Paint | None:
        part = window_of(box)
        inside = inside & seen.visible[part]
        if not inside.any():
            return None
        strength = change[part] * inside
        painted = strength > PAINTED
        core = painted & (strength >= _CORE * cv2.dilate(strength, np.ones((5, 5), np.uint8)))
        return Paint(
            box,
            seen.aligned[part],
            inside,
            paper=_median(seen.puzzle[part][inside]),
            colours=_sample(seen.aligned[part][core]),
            cover=_cover(painted, inside, hatching),
            inked=_share(seen.ink[part], painted),
            solid=int(np.count_nonzero(solid[part] & inside)),
        )

    background = layout.background & seen.canvas.fill(seen.canvas.frame)
    paints = []
    for area, (box, inside, hatching) in zip(areas, layout.areas, strict=True):
        if area.slack is None:
            paints.append(measure(box, inside, hatching))
        else:
            paints.append(figure := _measure_figure(bounds(area.shape).grown(area.slack), seen))
            background &= ~seen.canvas.fill(figure.box.grown(_RIM))
    outlines, _ = cv2.findContours((solid & background).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [pixel_box(each) for each in sorted(outlines, key=cv2.contourArea, reverse=True)[:_MOST_PATCHES]]
    patches = [measure(box, solid[window_of(box)] & background[window_of(box)]) for box in boxes]
    cover = _cover(seen.ink & background, background, HATCHING)
    return Reading(paints, list(filter(None, patches)), cover, _share(background, seen.ink))


def _measure_figure(room: Box, seen: Observation) -> Paint:
    box, view, drawn = read_figure(room, seen)
    paper, everywhere = _median(seen.puzzle[window_of(box)].reshape(-1, 3)), np.ones(drawn.shape, bool)
    return Paint(box, view, everywhere, paper, _sample(view[drawn]), float(drawn.any()), 1, 0)


@dataclass(frozen=True, eq=False)
class Layout:
    areas: list[tuple[Box, Mask, int]]  # Each one's box, its inside, and the widest hatching that fills it.
    background: Mask


@lru_cache(maxsize=16)
def lay_out(shapes: tuple[Shape, ...], canvas: tuple[int, int]) -> Layout:
    """Which pixels belong to each area. A smaller area lies on top of a larger."""
    numbers = np.zeros(canvas, np.uint16)
    corners = [outline(shape).round().clip(0, np.subtract(canvas[::-1], 1)).astype(np.int32) for shape in shapes]
    for index in sorted(range(len(shapes)), key=lambda index: -cv2.contourArea(corners[index])):
        cv2.fillPoly(numbers, [corners[index]], (index + 1,))
    areas = []
    for number, each in enumerate(corners, 1):
        box = pixel_box(each)
        whole = np.pad(numbers[window_of(box)] == number, 1).view(np.uint8)
        depth = cv2.distanceTransform(whole, cv2.DIST_L2, 3)[1:-1, 1:-1]
        radius = float(depth.max())
        areas.append((box, depth > min(_RIM, _RIM_SHARE * radius), min(round(radius / 2), HATCHING) | 1))
    return Layout(areas, cv2.dilate((numbers > 0).view(np.uint8), _SPILL) == 0)


def _cover(painted: Mask, inside: Mask, hatching: int) -> float:
    if not painted.any():
        return 0
    padded = cv2.copyMakeBorder(painted.view(np.uint8), hatching, hatching, hatching, hatching, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((hatching, hatching), np.uint8))
    return _share(closed[hatching:-hatching, hatching:-hatching] > 0, inside)


def _share(part: Mask, whole: Mask) -> float:
    return int(np.count_nonzero(part & whole)) / max(int(np.count_nonzero(whole)), 1)


def _sample(colours: Array) -> Array:
    return colours[:: len(colours) // _SAMPLES + 1]


def _median(colours: Array) -> Colour:
    return tuple(np.sort(sample := _sample(colours), axis=0)[len(sample) // 2].tolist())
