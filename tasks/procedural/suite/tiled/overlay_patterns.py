"""Two figures of coloured cells are laid one on the other, as a worked row may show."""

from itertools import product

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import moved, multiple_choice
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.tiled import tilings
from babygen_eval.tasks.procedural.suite.tiled.mosaics import TOKENS, as_tokens, draw_blank, draw_cells, strong_paints
from babygen_eval.tasks.procedural.suite.tiled.tilings import Tiling
from babygen_eval.tasks.procedural.surface import WHITE, Colour, cells, lighter, pick, rounded

_FORMS = ("honeycomb", "rhombus", "squares", "diamond", "arrow", "triangles", "octagons", "tokens")
_SIDES = (3, 4, 4, 5, 6)  # Cells along a square figure, by difficulty.
_COLOURED = (0.4, 0.4, 0.5, 0.5, 0.5)  # The share of an option's cells.
_TITLES = ("Stack the figures", "One on top of the other", "Overlays", "What do they make?")
_STATED = (
    "The two figures are laid one on top of the other, and a cell that is coloured in either stays coloured.",
    "Imagine the two figures on clear sheets, stacked without turning, so that every coloured cell shows.",
    "Slide the first figure onto the second, keeping all the coloured cells of both.",
)
_SHOWN = (
    "In the top row, the first two figures are stacked to make the third. The second row follows the same rule.",
    "The first row shows what two figures make when one is laid on the other. Do the same in the next row.",
    "In each row, the third figure comes from overlaying the first two, by the rule that the top row shows.",
)
_CANCELLING = (
    "Look closely at the cells that are coloured in both.",
    "Notice what becomes of a cell that is coloured twice.",
)
_TARGETS = (
    "the option that belongs at the question mark",
    "the option that should replace the question mark",
    "the option that shows the missing result",
)


def overlay_patterns(rng: Generator, difficulty: int) -> Draft:
    style, form = random_style(rng), pick(rng, _FORMS)
    board = _board(rng, form, difficulty)
    cancels = difficulty > 3 and rng.random() < 0.4
    is_worked = cancels or rng.random() < 0.78
    count, coloured = 4 if difficulty == 5 else 3, round(len(board) * _COLOURED[difficulty - 1])
    # The options share most cells, and each lacks one of a few others. So none is the odd one or the typical one.
    order = rng.permutation(len(board))
    deciding, shared = order[:count], order[count : coloured + 1]
    right = int(rng.integers(count))
    rows = [_worked_row(rng, board, coloured, cancels)] if is_worked else []
    rows.append(_layers(rng, len(board), np.delete(deciding, right), shared, order[coloured + 1 :], cancels))

    if form == "tokens":
        board = as_tokens(board, pick(rng, TOKENS))
    board = board.fitted(int(rng.integers(140, 160)) + 30 * (form == "rhombus") - 10 * (count > 3))
    size = board.room(3)
    paints = strong_paints(style)
    paints = [paints[0], pick(rng, paints[:2])][-len(rows) :]
    tinted = pick(rng, (False, False, True))
    edge = lighter(style.ink, 0.55 if tinted else pick(rng, (0, 0.3, 0.5)))

    def figure(lit: Array, paint: Colour) -> Panel:
        panel, unlit = Panel(style, size), lighter(paint if form == "tokens" else style.ink, 0.86) if tinted else WHITE
        fills = [paint if each else unlit for each in lit]
        draw_cells(panel, board.centred(panel.box.centre), fills, edge, 1)
        return panel

    question = Panel(style, (3 * (size[0] + int(rng.integers(36, 50))), len(rows) * (size[1] + 26)))
    places = cells(question.box, len(rows), 3)
    _draw_rows(rng, question, places)
    printed = [
        [question.paste(figure(lit, paint), place.centre) for lit, place in zip(row, places[3 * n :], strict=False)]
        for n, (row, paint) in enumerate(zip(rows, paints, strict=True))
    ]
    last = board.centred(places[-1].centre)
    is_solid = form not in ("tokens", "octagons")
    hole = draw_blank(rng, question, np.array(last.shape().exterior.coords) if is_solid else rounded(*last.box, 12))
    options = [figure(_lit(len(board), shared, np.delete(deciding, n)), paints[-1]) for n in range(count)]
    page, key, placed, panels = multiple_choice(rng, question, options, [right], _TITLES, hole)
    assert placed
    settings = [f"{a} {b}" for a, b in product(_SHOWN, _CANCELLING)] if cancels else _SHOWN if is_worked else _STATED
    landmarks = {
        "form": form,
        "rows": [[moved(box, placed).centre for box in row] for row in printed],
        "options": [panel.centre for panel in panels],
        "cells": board.centres.tolist(),  # From the centre of a figure.
        "palette": paints,
    }
    return Draft(page.picture(), key, ask_for_rings(rng, settings, _TARGETS), landmarks)


def _board(rng: Generator, form: str, difficulty: int) -> Tiling:
    side = _SIDES[difficulty - 1]
    wider = side + pick(rng, (0, 1)) if difficulty != 3 else side + 1
    match form:
        case "honeycomb":
            return tilings.hexagon_of(tilings.HEXAGONS, 2 + (difficulty > 3)).turned(pick(rng, (0, 30)))
        case "rhombus":
            return tilings.HEXAGONS.grid(side, side).turned(-30)
        case "squares":
            return tilings.SQUARES.grid(pick(rng, (side, wider)), wider)
        case "diamond":
            return tilings.SQUARES.grid(side, side).turned(45)
        case "arrow":
            plane, half, length = tilings.TRIANGLES.around(7), (1, 2, 2, 2, 3)[difficulty - 1], 3 + (difficulty > 3)
            x, y = plane.centres[:, 0], np.abs(plane.centres[:, 1]) / tilings.RISE
            arrow = plane.where((y < half) & (x + y / 2 > 0) & (x + y / 2 < length))
            return arrow.turned(pick(rng, (0, 180)))
        case "triangles":
            if difficulty in (1, 2, 4):
                return tilings.QUARTERS.grid(2 + (difficulty > 3), 2 + (difficulty > 3))
            return tilings.hexagon_of(tilings.TRIANGLES, 2 + (difficulty > 3))
        case "octagons":
            return tilings.Lattice(tilings.OCTAGONS.motif[:1]).grid(wider, wider)
    return tilings.SQUARES._replace(down=(pick(rng, (0, 0, -0.2)), 1)).grid(side + (difficulty == 3), wider)


def _layers(rng: Generator, total: int, deciding: Array, shared: Array, empty: Array, cancels: bool) -> list[Array]:
    """Two figures that make the deciding and shared cells. Each has deciding cells, so neither alone settles it."""
    deciding, cut = rng.permutation(deciding), int(rng.integers(len(shared) // 3, 2 * len(shared) // 3 + 1))
    twice = (empty if cancels else shared)[: int(rng.integers(cancels, 2 + total // 16))]
    layers = [_lit(total, deciding[:1], shared[:cut], twice), _lit(total, deciding[1:], shared[cut:], twice)]
    return layers[:: pick(rng, (1, -1))]


def _worked_row(rng: Generator, board: Tiling, coloured: int, cancels: bool) -> list[Array]:
    """A row that shows every case of the rule, and that no rule explains which first turns or flips a figure."""
    symmetries, total = np.array(board.symmetries(mirrors=True)), len(board)
    twice = 1 + total // 15
    while True:
        order = rng.permutation(total)
        both, once = order[:twice], order[twice : max(coloured, twice + 4)]
        first, second = _lit(total, both, once[::2]), _lit(total, both, once[1::2])
        result = first ^ second if cancels else first | second
        cases = (2 * first[symmetries][:, None] + second[symmetries][None])[..., None] == np.arange(4)
        contradicted = (cases[:, :, result].any(axis=2) & cases[:, :, ~result].any(axis=2)).any(axis=2)
        if np.count_nonzero(~contradicted) == 1:
            return [first, second, result]


def _lit(total: int, *groups: Array) -> Array:
    return np.isin(np.arange(total), np.concatenate(groups))


def _draw_rows(rng: Generator, panel: Panel, places: list[Box]) -> None:
    """What sets the rows apart, and the signs between their figures."""
    style, signs = panel.style, pick(rng, ("", "", "+=", "+>"))
    if len(places) > 3:
        row = panel.box._replace(bottom=places[0].bottom)
        match pick(rng, ("none", "band", "rule")):
            case "band":
                panel.card(row.grown(-1, -3), lighter(style.named_paints["yellow"], 0.6), None)
            case "rule":
                panel.line([(0, row.bottom), (row.right, row.bottom)], lighter(style.accent, 0.4), 1.5)
    for start in range(0, len(places), 3):
        for sign, place in zip(signs, places[start:], strict=False):
            x, y = place.right, place.centre.y
            if sign == ">":
                panel.arrow(Point(x - 12, y), Point(x + 13, y), width=3.5)
            else:
                panel.text(sign, Point(x, y), 34, style.accent)
