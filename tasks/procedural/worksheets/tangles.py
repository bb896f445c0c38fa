"""Tangled lines in which every crossing is clear."""

from itertools import combinations

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Point, polyline
from babygen_eval.tasks.keys.path import Edge
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.surface import INK, cells, pick, sample
from babygen_eval.tasks.procedural.worksheets.figures import ICONS, draw_figure
from babygen_eval.tasks.procedural.worksheets.sheet import Sheet, paints

_TOP, _BOTTOM = 200, 766
_REACH = 13
_LOOP_RADIUS = 30
_TRIES = 2000  # After this many stretches that do not fit, a braid is begun again.
_STEPS = 72  # Points on a line between two levels.


def tangled_lines(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Follow the line")
    count, levels = ((3, 3), (3, 4), (4, 4), (4, 5), (5, 5))[difficulty - 1]
    lanes = np.array([cell.centre.x for cell in cells(sheet.body, 1, count)])
    lines = _braid(rng, lanes, levels, looped=difficulty > 1)
    icons, colours = sample(rng, list(ICONS), count), paints(rng, count)
    nodes: dict[str, Point] = {}
    edges, zones = [], {}
    for icon, colour, line in zip(icons, colours, lines, strict=True):
        sheet.line(line, INK, 3.5)
        first, *via, last = polyline(cv2.approxPolyDP(line.astype(np.float32), 0.5, False))
        letter = "ABCDE"[int(np.abs(lanes - last.x).argmin())]
        sheet.disc(first, 5, INK)
        sheet.disc(last, 5, INK)
        zones[icon] = draw_figure(sheet, ICONS[icon], Point(first.x, _TOP - 48), 72, colour)
        zones[letter] = sheet.badge(letter, Point(last.x, _BOTTOM + 30))
        nodes |= {icon: first, letter: last}
        edges.append(Edge(a=icon, b=letter, via=tuple(via)))
    looped = [edge for edge, line in zip(edges, lines, strict=True) if (np.diff(line[:, 1]) < 0).any()]
    asked = pick(rng, looped or edges)
    key = PathKey(
        size=sheet.size,
        terrain="line",
        reach=_REACH,
        start=asked.a,
        end=asked.b,
        start_zone=zones[asked.a],
        end_zone=zones[asked.b],
        nodes=nodes,
        edges=tuple(edges),
    )
    return Draft(sheet.picture(), key, f"Trace in red the whole line that leads from the {asked.a} to its letter.")


def _braid(rng: Generator, lanes: Array, levels: int, looped: bool) -> list[Array]:
    """Lines that run down the page and change lanes between levels, built one stretch at a time."""
    ys = np.linspace(_TOP, _BOTTOM, levels + 1)
    pitch = lanes[1] - lanes[0]
    places, xs, rested = np.arange(len(lanes)), lanes, np.zeros(len(lanes), bool)
    stretches: list[list[Array]] = []
    for _ in range(_TRIES):
        level, moved = len(stretches), rng.permutation(len(lanes))
        stays = moved == places  # Only such a line has room for a loop; staying twice, it would tangle with nothing.
        if np.abs(moved - places).max() not in (1, 2) or (stays & rested).any() or (level == 1 and not stays.any()):
            continue
        targets = lanes[moved] + (rng.uniform(-0.16, 0.16, len(lanes)) * pitch if level < levels - 1 else 0)
        stretch = [
            _stretch(rng, Point(x, ys[level]), Point(target, ys[level + 1]), loop)
            for x, target, loop in zip(xs, targets, stays & looped, strict=True)
        ]
        if all(_cross_clearly(a, b) for a, b in combinations(stretch, 2)):
            stretches.append(stretch)
            places, xs, rested = moved, targets, stays
        if len(stretches) == levels:
            return [np.vstack(parts) for parts in zip(*stretches, strict=True)]
    return _braid(rng, lanes, levels, looped)


def _stretch(rng: Generator, top: Point, bottom: Point, loop: bool) -> Array:
    t = np.linspace(0, 1, _STEPS)
    ease = t * t * (3 - 2 * t)
    points = np.column_stack([top.x + (bottom.x - top.x) * ease, top.y + (bottom.y - top.y) * t])
    if loop:
        turn = 2 * np.pi * ease
        side = pick(rng, (-1, 1))
        points += np.column_stack([side * (1 - np.cos(turn)), 1.5 * np.sin(turn)]) * _LOOP_RADIUS
    return points


def _cross_clearly(a: Array, b: Array) -> bool:
    """Whether two lines, wherever they come close, are at 30 degrees or more and really cross."""
    distances = np.linalg.norm(a[:, None] - b[None], axis=2)
    near_a, near_b = np.nonzero(distances < 1.5 * _REACH)
    if not len(near_a):
        return True
    heading_a, heading_b = (np.arctan2(*np.gradient(line, axis=0).T) for line in (a, b))
    sines = np.sin(heading_a[near_a] - heading_b[near_b])
    return bool(distances.min() < 4 and (sines.min() > 0.5 or sines.max() < -0.5))
