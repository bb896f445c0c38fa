"""Painting areas. A plan gives each painted area with its paint: a small picture, stretched over it."""

from collections.abc import Iterator
from itertools import combinations

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys import RegionKey
from babygen_eval.tasks.keys.geometry import outline
from babygen_eval.tasks.keys.region import Area
from babygen_eval.tasks.simulator.hand import Hand, shuffled

Plan = list[tuple[Area, Picture]]

_OTHER_COLOUR = 80  # Colours this far apart in some channel go by different names.
_CLEARLY_CHANGED = 0.3  # A pattern is another one when this share of it has another colour.
_SHADE = 12  # The most that a channel drifts in another shade of the same colour.
_SHIFT = 0.025  # Of a piece: how far its pattern may be out of register.
_OUTLINE = 110  # Print darker than this in every channel is an outline, which paint leaves standing.
_SPARE_PAINTS = ((225, 35, 35), (40, 90, 220), (30, 160, 70), (250, 215, 40), (120, 72, 30))


def right(key: RegionKey, hand: Hand) -> Plan:
    return [(area, _paint(area)) for area in key.areas if area.colour or area.pattern]


def draw(puzzle: Picture, key: RegionKey, plan: Plan, hand: Hand) -> Picture:
    page = puzzle.copy()
    shade = np.array([hand.between(-_SHADE, _SHADE, 0) for _ in range(3)])
    grain, saturation = hand.choose((0, 0, 0.15)), hand.choose((1, 1, hand.between(0.85, 1.8, 1)))
    shift = [hand.choose((0, hand.between(-_SHIFT, _SHIFT, 0))) for _ in range(2)]
    for area, paint in plan:
        corners = outline(area.shape).round().clip(0, key.size).astype(np.int32)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        under = page[top:bottom, left:right]
        if not under.size:
            continue
        cover = np.zeros(under.shape[:2], np.uint8)
        cv2.fillPoly(cover, [corners - (left, top)], (255,), cv2.LINE_AA)
        opacity = cover / 255
        if not area.pattern:
            opacity *= under.max(axis=2) > _OUTLINE
            rows, columns = np.indices(cover.shape)
            opacity *= 1 - grain * np.sin((rows + columns) * 300 / max(key.size)) ** 2  # The strokes of a crayon.
        laid = _moved(_stretch(_saturated(paint, saturation), cover.shape[::-1]), shift)
        under[:] = under + ((laid + shade).clip(0, 255) - under) * opacity[..., None]
    return page


def _paint(area: Area) -> Picture:
    rows = area.pattern or (str(area.colour),)
    return np.array([[tuple(bytes.fromhex(colour[1:])) for colour in row.split()] for row in rows], np.uint8)


def _stretch(paint: Picture, size: tuple[int, ...]) -> Picture:
    stretched = cv2.resize(paint, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if min(paint.shape[:2]) < 16:
        return stretched
    return cv2.medianBlur(
        stretched, round(1.3 * size[0] / paint.shape[1]) | 1
    )  # A fine pattern's steps stand for slopes.


def _saturated(paint: Picture, factor: float) -> Picture:
    brightest = paint.max(axis=2, keepdims=True).astype(float)
    chroma = brightest - paint.min(axis=2, keepdims=True)
    saturated = brightest - (brightest - paint) * np.minimum(factor, brightest / np.maximum(chroma, 1))
    return np.asarray(saturated.round(), np.uint8)


def _moved(paint: Picture, shift: list[float]) -> Picture:
    height, width = paint.shape[:2]
    matrix = np.array([[1, 0, round(shift[0] * width)], [0, 1, round(shift[1] * height)]], np.float32)
    return cv2.warpAffine(paint, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _differ(a: Picture, b: Picture) -> bool:
    a, b = (cv2.resize(each, (48, 48), interpolation=cv2.INTER_NEAREST_EXACT) for each in (a, b))
    return bool((cv2.absdiff(a, b).max(axis=2) > _OTHER_COLOUR).mean() >= _CLEARLY_CHANGED)


def _with(plan: Plan, changes: dict[int, Picture]) -> Plan:
    return [(area, changes.get(index, paint)) for index, (area, paint) in enumerate(plan)]


def swapped_colours(key: RegionKey, rng: Generator) -> Iterator[Plan]:
    plan = right(key, Hand())
    for i, j in shuffled(rng, list(combinations(range(len(plan)), 2))):
        if _differ(plan[i][1], plan[j][1]):
            yield _with(plan, {i: plan[j][1], j: plan[i][1]})


def wrong_colour(key: RegionKey, rng: Generator) -> Iterator[Plan]:
    plan = right(key, Hand())
    for index, (_, paint) in shuffled(rng, list(enumerate(plan))):
        for colour in shuffled(rng, _SPARE_PAINTS):
            other = np.array([[colour]], np.uint8)
            if _differ(paint, other) and np.linalg.norm(paint.astype(int) - colour, axis=2).mean() > 2 * _OTHER_COLOUR:
                yield _with(plan, {index: other})


def wrong_pattern(key: RegionKey, rng: Generator) -> Iterator[Plan]:
    plan = right(key, Hand())
    for index, (_, paint) in shuffled(rng, list(enumerate(plan))):
        for other in shuffled(rng, (paint[::-1], paint[:, ::-1], np.rot90(paint), np.rot90(paint, 2))):
            if _differ(paint, other := np.ascontiguousarray(other)):
                yield _with(plan, {index: other})


def unpainted_area(key: RegionKey, rng: Generator) -> Iterator[Plan]:
    plan = right(key, Hand())
    for index in shuffled(rng, range(len(plan))):
        if len(plan) > 1 and _differ(plan[index][1], np.full((1, 1, 3), 255, np.uint8)):
            yield plan[:index] + plan[index + 1 :]


def half_painted(key: RegionKey, rng: Generator) -> Iterator[Plan]:
    plan = right(key, Hand())
    for index, (_, paint) in shuffled(rng, list(enumerate(plan))):
        half = np.repeat(paint, 2, axis=1)
        half[:, paint.shape[1] :] = 255
        if _differ(paint, half):
            yield _with(plan, {index: half})


def extra_area(key: RegionKey, rng: Generator) -> Iterator[Plan]:
    plan = right(key, Hand())
    for area in shuffled(rng, [area for area in key.areas if not area.colour and not area.pattern]):
        yield [*plan, (area, next(shuffled(rng, plan))[1])]


MISTAKES = (swapped_colours, wrong_colour, wrong_pattern, unpainted_area, half_painted, extra_area)
