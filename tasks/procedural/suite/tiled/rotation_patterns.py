"""A wheel of colours or a silhouette turns by equal steps. Which option comes next?"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Point
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import moved, multiple_choice, near_misses
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.tiled import tilings
from babygen_eval.tasks.procedural.suite.tiled.mosaics import BEAD, draw_blank, draw_cells, strong_paints
from babygen_eval.tasks.procedural.suite.tiled.tilings import Tiling, regular, turning
from babygen_eval.tasks.procedural.suite.tiled.turning_silhouettes import posed, silhouette
from babygen_eval.tasks.procedural.surface import WHITE, Colour, cells, lighter, pick, rounded, sample, square

_WHEELS = ("flower", "ring", "pinwheel", "octagons", "quilt", "beads")
_FORMS = (*_WHEELS, "thing", "thing", "thing", "abstract")
_SHOWN = 3  # Figures before the question mark.
_SMALLEST_CHANGE = 170  # Pixels: the area of a cell in which options may differ.
_PAINTS = (3, 3, 4, 4, 5)  # By difficulty.
_EIGHTHS = ((90,), (90,), (90, 90, 90, 45), (90, 45, 135), (45, 135, 135))  # Steps in degrees, by difficulty.
_SIXTHS = ((60,), (60,), (60, 60, 90), (60, 90), (90, 150))
_TITLES = ("What comes next?", "Round and round", "Keep turning", "Turning figures")
_SETTINGS = (
    "From left to right, the figure turns by the same amount each time.",
    "Each picture in the row is the one before it, rotated by the same angle in the same direction.",
    "The figure keeps turning in equal steps, and is never flipped over.",
    "Follow the figure as it rotates, one equal step at a time.",
)
_TARGETS = (
    "the option that comes next",
    "the option that belongs at the question mark",
    "the option that shows it after one more step",
)


class _Figures(NamedTuple):
    draw: Callable[[Panel, int, int], None]  # An option, by its number, turned by some degrees about the centre.
    options: int
    step: int  # Degrees.
    palette: list[Colour]


def rotation_patterns(rng: Generator, difficulty: int) -> Draft:
    style, form, radius = random_style(rng), pick(rng, _FORMS), int(rng.integers(62, 70))
    if form in _WHEELS:
        figures = _wheels(rng, style, form, radius + 6 * (form in ("octagons", "quilt")), difficulty)
    else:
        figures = _silhouettes(rng, style, form == "abstract" or difficulty == 5, radius + 6, difficulty)
    right, step = int(rng.integers(figures.options)), figures.step * pick(rng, (1, -1))
    side, has_arrows = 2 * radius + 16, rng.random() < 0.35

    def figure(option: int, degrees: int) -> Panel:
        panel = Panel(style, (side, side))
        figures.draw(panel, option, degrees)
        return panel

    question = Panel(style, ((_SHOWN + 1) * (side + (28 if has_arrows else 14)), side + 24))
    places = cells(question.box, 1, _SHOWN + 1)
    match pick(rng, ("none", "none", "band", "outline")):
        case "band":
            question.card(question.box.grown(-1), lighter(style.paints[-1], 0.85), None)
        case "outline":
            question.card(question.box.grown(-1), None, lighter(style.accent, 0.3), 1.5)
    shown = [question.paste(figure(right, (n - _SHOWN) * step), places[n].centre) for n in range(_SHOWN)]
    for place in places[:-1] if has_arrows else ():
        question.arrow(Point(place.right - 10, place.centre.y), Point(place.right + 11, place.centre.y), width=3)
    card, disc = rounded(*square(places[-1].centre, 1.75 * radius), 10), regular(60, radius) + places[-1].centre
    hole = draw_blank(rng, question, pick(rng, (card, disc)))
    options = [figure(option, 0) for option in range(figures.options)]
    page, key, placed, panels = multiple_choice(rng, question, options, [right], _TITLES, hole)
    assert placed
    landmarks = {
        "form": form,
        "series": [moved(box, placed) for box in shown],
        "options": panels,
        "palette": figures.palette,
    }
    return Draft(page.picture(), key, ask_for_rings(rng, _SETTINGS, _TARGETS), landmarks)


def _silhouettes(rng: Generator, style: Style, is_abstract: bool, radius: int, difficulty: int) -> _Figures:
    """The options are one silhouette at two angles, and its mirror image at the same two."""
    shape, step = silhouette(rng, is_abstract), pick(rng, _EIGHTHS[difficulty - 1])
    colour = pick(rng, (style.ink, style.accent, strong_paints(style)[0]))
    apart = 90 if step == 90 else 45
    start = apart * int(rng.integers(360 // apart))
    angles, axis = (start, start + apart * pick(rng, (1, 2))), pick(rng, (0, 180))
    poses = [(angle, False) for angle in angles] + [(angle + axis, True) for angle in angles]
    poses = sample(rng, poses, 3 if difficulty < 4 else 4)

    def draw(panel: Panel, option: int, degrees: int) -> None:
        angle, is_flipped = poses[option]
        for part in shapely.get_parts(posed(shape, angle + degrees, is_flipped)):
            for ring, fill in ((part.exterior, colour), *((hole, style.paper) for hole in part.interiors)):
                panel.polygon(np.array(ring.coords) * radius + panel.box.centre, fill)

    return _Figures(draw, len(poses), step, [colour])


def _wheels(rng: Generator, style: Style, form: str, radius: int, difficulty: int) -> _Figures:
    """The options have as much of each colour as one another."""
    wheel = _wheel(rng, form, difficulty)
    wheel = wheel.scaled(radius / np.hypot(*np.vstack(wheel.cells).T).max())
    turns, count = wheel.symmetries(mirrors=False)[1:], 3 if difficulty == 1 else pick(rng, (3, 4, 4, 4))
    paints = style.paints[: _PAINTS[difficulty - 1]]
    large = np.flatnonzero(wheel.areas > _SMALLEST_CHANGE).tolist()

    def is_lopsided(colours: Array) -> bool:
        """Whether it shows plainly how far the wheel has turned."""
        return all(np.count_nonzero(colours[turn] != colours) >= max(len(wheel) // 3, 3) for turn in turns)

    def altered(colouring: tuple[int, ...]) -> tuple[int, ...] | None:
        colours, pair = np.array(colouring), sample(rng, large, 2)
        if rng.random() < 0.04:
            return tuple(colours[pick(rng, turns)].tolist())
        colours[pair] = colours[pair[::-1]]
        is_even = abs(wheel.areas[pair[0]] - wheel.areas[pair[1]]) < 1
        return tuple(colours.tolist()) if is_even and is_lopsided(colours) else None

    colourings = None
    while not colourings:
        first = rng.permutation(len(wheel)) % len(paints)
        colourings = near_misses(rng, tuple(first.tolist()), altered, count) if is_lopsided(first) else None
    edge = pick(rng, (style.ink, lighter(style.ink, 0.3), style.ink if form == "beads" else WHITE))

    def draw(panel: Panel, option: int, degrees: int) -> None:
        fills = [paints[paint] for paint in colourings[option]]
        draw_cells(panel, wheel.turned(degrees).moved(panel.box.centre), fills, edge, 1.5 if edge == WHITE else 1)

    order = len(turns) + 1
    steps = _SIXTHS[difficulty - 1] if order == 6 else _EIGHTHS[difficulty - 1] if order == 8 else (90,)
    return _Figures(draw, count, pick(rng, steps), paints)


def _wheel(rng: Generator, form: str, difficulty: int) -> Tiling:
    """About the origin."""
    sides = 6 if difficulty == 1 else 8 if difficulty == 5 else pick(rng, (6, 8, 8))
    match form:
        case "flower":
            plane = tilings.STARS.around(2) if difficulty == 3 else tilings.HEXAGONS.around(2)
            return plane.where(np.hypot(*plane.centres.T) < (1.1, 1.1, 1.1, 1.8, 2.1)[difficulty - 1])
        case "octagons":
            return tilings.octagon_square((3, 3, 3, 3, 4)[difficulty - 1]) if difficulty > 1 else _ring(8, (0.45, 1), 1)
        case "quilt":
            side = (3, 3, 2, 2, 5)[difficulty - 1]
            return (tilings.QUARTERS if side == 2 else tilings.SQUARES).grid(side, side)
        case "ring":
            radii = ((0.5, 1), (0.5, 1), (0.4, 0.7, 1), (0.4, 0.7, 1), (0.25, 0.5, 0.75, 1))[difficulty - 1]
            return _ring(sides, radii, pick(rng, (1, 8)))
        case "beads":
            outer = [BEAD * 1.4 * np.sin(np.pi / sides) + centre for centre in regular(sides, 0.72)]
            inner = _ring(sides, (0, 0.44), 8).cells if difficulty > 2 else (BEAD * 0.7,)
            return Tiling((*outer, *inner))
    start, end = regular(sides, 1, 180 / sides)[:2]
    hub, cut = np.zeros(2), start * rng.uniform(0.5, 0.62)
    blade = [(hub, start, end)] if difficulty < 3 else [(hub, cut, end), (cut, start, end)]
    if difficulty == 5:
        blade = [(hub, cut, end * 0.6), (cut, end, end * 0.6), (cut, start, end)]
    return Tiling(tuple(np.array(part) @ turning(n * 360 / sides) for n in range(sides) for part in blade))


def _ring(sides: int, radii: tuple[float, ...], facets: int) -> Tiling:
    """Bands between the radii, cut into sectors. With one facet to a sector it is a polygon; with more it is round."""
    arc = regular(sides * facets, 1, 180 / sides)[: facets + 1]
    sectors = [np.vstack([arc * outer, arc[::-1] * inner]) for inner, outer in pairwise(radii)]
    return Tiling(tuple(sector @ turning(n * 360 / sides) for n in range(sides) for sector in sectors))
