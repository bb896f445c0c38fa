"""Joining pairs. A plan lists the pairs of anchors to join."""

import math
from collections.abc import Iterator
from itertools import permutations

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture
from babygen_eval.tasks.keys import LinksKey
from babygen_eval.tasks.keys.geometry import bounds, outline
from babygen_eval.tasks.keys.links import Anchor
from babygen_eval.tasks.simulator.curves import arrowhead, gaps
from babygen_eval.tasks.simulator.hand import Hand, Stroke, shuffled

Plan = list[tuple[str, str]]

_BOWS = (0, 0.06, -0.06, 0.12, -0.12, 0.2, -0.2, 0.3, -0.3)  # Shares of a link's length, tried to get round an anchor.
_CLEARANCE = 0.25  # Of the spacing of anchors: a line that passes closer might be taken to end there.


def right(key: LinksKey, hand: Hand) -> Plan:
    return [*key.pairs, *(key.given if hand.sometimes(0.3) else ())]


def draw(puzzle: Picture, key: LinksKey, plan: Plan, hand: Hand) -> Picture:
    anchors = {anchor.name: anchor for anchor in key.anchors}
    spacing = min(math.dist(a.point, b.point) for a, b in permutations(key.anchors, 2))
    across = np.eye(2)[np.abs([np.subtract(anchors[a].point, anchors[b].point) for a, b in key.pairs]).std(0).argmin()]
    # One style for all links: two from one anchor that bent toward each other would merge.
    bows, ease = (hand.choose((0, hand.between(-0.07, 0.07, 0))), *_BOWS), hand.choose((0, 0, hand.between(0.5, 1, 0)))
    arrows, at_sides, short = hand.sometimes(0.2), hand.sometimes(0.5), hand.choose((0, 0, 0, 5))
    runs_on = not short and not arrows and hand.sometimes(0.2)
    strokes = []
    for pair in plan:
        a, b = (anchors[name] for name in pair)
        facing = across * np.sign(across @ np.subtract(b.point, a.point))
        ends = (_side(a, facing), _side(b, -facing)) if at_sides else (np.array(a.point), np.array(b.point))
        others = np.array([each.point for each in key.anchors if each.name not in pair]).reshape(-1, 2)
        lines = [_curve(*ends, bow, across, ease) for bow in bows]
        line = max(lines, key=lambda line: _clearance(line, others, key.size, _CLEARANCE * spacing))
        line = hand.shake(
            line[short : len(line) - short], min(0.08 * spacing, 0.006 * max(key.size)), 0.15 * max(key.size)
        )
        if runs_on and b.figure and not _is_on_figure(b):
            line = np.vstack([line, bounds(b.figure).centre])
        strokes.append(Stroke(line, spacing / 6))
        if arrows:
            strokes.append(Stroke(arrowhead(line, min(spacing / 4, 0.022 * max(key.size))), spacing / 10))
    return hand.draw(puzzle, strokes)


def _is_on_figure(anchor: Anchor) -> bool:
    """Whether the anchor has no dot of its own."""
    return anchor.figure is not None and cv2.pointPolygonTest(outline(anchor.figure), anchor.point, False) > 0


def _side(anchor: Anchor, facing: Array) -> Array:
    """The anchor's dot, or else the middle of the side of its figure that faces the other row."""
    if anchor.figure is None or not _is_on_figure(anchor):
        return np.array(anchor.point)
    box = bounds(anchor.figure)
    return np.asarray(box.centre + facing * (box.width / 2, box.height / 2))


def _curve(a: Array, b: Array, bow: float, across: Array, ease: float) -> Array:
    """Bowed to one side, and with `ease` an S that leaves and arrives along `across`."""
    t = np.linspace(0, 1, 80)[:, None]
    sideways = (1 - across) * ease * (3 * t**2 - 2 * t**3 - t)
    line: Array = a + (b - a) * (t + sideways) + (b - a)[::-1] * (1, -1) * bow * 4 * t * (1 - t)
    return line


def _clearance(line: Array, others: Array, size: tuple[int, int], enough: float) -> float:
    if not ((line >= 0) & (line <= size)).all():
        return -1
    return min(float(gaps(others, line).min()), enough) if len(others) else enough


def _crossed(key: LinksKey, rng: Generator) -> Iterator[tuple[tuple[str, str], tuple[str, str], tuple[str, str]]]:
    """Two pairs, and the wrong link from the start of the first to the end of the second."""
    allowed = {frozenset(pair) for pair in key.pairs + key.given}
    for first, second in shuffled(rng, list(permutations(key.pairs, 2))):
        if first[0] != second[1] and frozenset((first[0], second[1])) not in allowed:
            yield first, second, (first[0], second[1])


def _strays(key: LinksKey, rng: Generator) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """A pair, and a wrong link from its start to an anchor near its end."""
    allowed = {frozenset(pair) for pair in key.pairs + key.given}
    points = {anchor.name: anchor.point for anchor in key.anchors}
    starts = {pair[0] for pair in key.pairs + key.given}
    for a, b in shuffled(rng, key.pairs):
        if wrong := [name for name in points if name != a and frozenset((a, name)) not in allowed]:
            yield (a, b), (a, min(wrong, key=lambda name: (name in starts, math.dist(points[name], points[b]))))


def swapped_links(key: LinksKey, rng: Generator) -> Iterator[Plan]:
    for first, second, wrong in _crossed(key, rng):
        if second[0] != first[1]:
            yield [*(pair for pair in key.pairs if pair not in (first, second)), wrong, (second[0], first[1])]


def wrong_partner(key: LinksKey, rng: Generator) -> Iterator[Plan]:
    return ([*(each for each in key.pairs if each != pair), wrong] for pair, wrong in _strays(key, rng))


def extra_link(key: LinksKey, rng: Generator) -> Iterator[Plan]:
    return ([*key.pairs, wrong] for _, wrong in _strays(key, rng))


def missing_link(key: LinksKey, rng: Generator) -> Iterator[Plan]:
    if rest := list(shuffled(rng, key.pairs))[1:]:
        yield rest


MISTAKES = (swapped_links, wrong_partner, extra_link, missing_link)
