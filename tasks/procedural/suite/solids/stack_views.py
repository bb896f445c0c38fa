"""A stack of discs or slabs on one axis, and how it might look from above."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.suite.kit.choices import near_misses
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, darker
from babygen_eval.tasks.procedural.suite.solids.view_question import ViewQuestion, option_side
from babygen_eval.tasks.procedural.surface import lighter, pick, sample

Layer = tuple[int, int]  # Its paint's number, and its size's rank from 0.

_LEVELS = ((4, 3), (5, 3), (6, 4), (7, 4), (7, 5))  # How many layers there are, and how many at least show from above.
_ROUND = 64  # Corners.
_SHAPES = ((_ROUND, "round discs"), (_ROUND, "round discs"), (4, "square slabs"), (6, "six-sided slabs"))
_SMALLEST = 0.24  # Of the largest radius.
_SETTINGS = (
    "Solid {} of different sizes are piled up, centre on centre.",
    "The tower is made of {}, each centred on the one below.",
    "Here is a stack of solid {} that share one upright axis.",
)


@dataclass(frozen=True)
class _Stack:
    """Two are equal if the same colours show in the same order from above: sizes alone never tell options apart."""

    rings: tuple[int, ...]  # Paints, from the middle outward.
    layers: tuple[Layer, ...] = field(compare=False)  # From the top down.


def stack_views(rng: Generator, style: Style, difficulty: int, count: int) -> ViewQuestion:
    layers, showing = _LEVELS[difficulty - 1]
    stacks = _stacks(rng, layers, showing, count, keeps_ends=difficulty > 2)
    right = int(rng.integers(count))
    corners, name = pick(rng, _SHAPES)
    angles = 2 * np.pi * np.arange(corners) / corners
    outlines = np.linspace(_SMALLEST, 1, layers)[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    tilt = rng.uniform(0.13, 0.17) * (corners != _ROUND or rng.random() < 0.7)
    is_outlined = not tilt or rng.random() < 0.7
    solid = _draw_stack(rng, style, stacks[right], outlines, tilt, is_outlined)
    options, side = [], option_side(count) + 4
    if corners == 4:  # Set upright, a square has room for wider bands.
        outlines = outlines @ np.array([(1, 1), (-1, 1)])
    for stack in stacks:
        options.append(Panel(style, (side, side)))
        for paint, size in _from_above(stack.layers)[::-1]:
            points = outlines[size] * (side / 2 - 2) + side / 2
            options[-1].polygon(points, style.paints[paint], style.ink if is_outlined else None, 1)

    def landmarks(placed: Box) -> dict[str, Any]:
        return {"panel": placed, "fills": style.paints}

    return ViewQuestion(solid, options, right, [setting.format(name) for setting in _SETTINGS], True, landmarks)


def _stacks(rng: Generator, layers: int, showing: int, count: int, keeps_ends: bool) -> list[_Stack]:
    """With `keeps_ends`, neither the middle's colour nor the rim's tells them apart."""

    is_widest_lowest = rng.random() < 0.65

    def checked(pile: list[Layer]) -> _Stack | None:
        if is_widest_lowest and pile[-1][1] < layers - 1:
            return None
        rings = tuple(paint for paint, _ in _from_above(tuple(pile)))
        return _Stack(rings, tuple(pile)) if showing <= len(rings) < layers else None

    def altered(stack: _Stack) -> _Stack | None:
        pile, (one, other) = list(stack.layers), sample(rng, range(layers), 2)
        if rng.random() < 0.6:
            pile[one], pile[other] = pile[other], pile[one]
        else:
            pile[one], pile[other] = (pile[other][0], pile[one][1]), (pile[one][0], pile[other][1])
        found = checked(pile)
        if found and keeps_ends and (found.rings[0], found.rings[-1]) != (stack.rings[0], stack.rings[-1]):
            return None
        return found

    while True:
        first = checked(list(enumerate(sample(rng, range(layers)))))
        if first and (found := near_misses(rng, first, altered, count)):
            return found


def _from_above(layers: tuple[Layer, ...]) -> list[Layer]:
    return [layer for n, layer in enumerate(layers) if all(size < layer[1] for _, size in layers[:n])]


def _draw_stack(rng: Generator, style: Style, stack: _Stack, outlines: Array, tilt: float, is_outlined: bool) -> Panel:
    """`tilt` is so slight that no layer's ends are hidden by the one above."""
    radius, thickness = int(rng.integers(140, 165)), int(rng.integers(36, 42))
    margin = round(radius * tilt) + 3
    panel = Panel(style, (2 * radius + 6, thickness * len(stack.layers) + 2 * margin))
    for level, (paint, size) in reversed(list(enumerate(stack.layers))):
        colour = style.paints[paint]
        edge = style.ink if is_outlined else darker(colour, 0.25)
        top = outlines[size] * (radius, radius * tilt) + (radius + 3, margin + level * thickness)
        near = top[: len(top) // 2 + 1]
        down = np.array([0, thickness])
        panel.polygon(np.vstack([near, near[::-1] + down]), colour, edge, 1.3)
        panel.polygon(top, lighter(colour, 0.22), edge, 1.3)
        for corner in near[1:-1] if len(top) < _ROUND else ():
            panel.line(np.array([corner, corner + down]), edge, 1.3)
    return panel
