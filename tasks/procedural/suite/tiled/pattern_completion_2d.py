"""A figure of tiles has lost a piece. The options have as many tiles as it, in slightly different places."""

import math
from collections.abc import Callable
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator
from scipy.spatial import Delaunay
from scipy.spatial.distance import pdist

from babygen_eval.tasks.keys.geometry import Point
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import multiple_choice, near_misses
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import darker, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.tiled import tilings
from babygen_eval.tasks.procedural.suite.tiled.mosaics import draw_cells, strong_paints
from babygen_eval.tasks.procedural.suite.tiled.tilings import Tiling
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, pick

_Piece = tuple[int, ...]  # Cells of the whole figure, in order.

_FORMS = ("honeycomb", "hexagons", "hexagons", "squares", "diamond", "triangles", "chevrons", "octagons", "shards")
_PIECE_CELLS = (5, 7, 10, 13, 17)  # By difficulty.
_PIECE_SHARE = {"triangles": 1.7, "shards": 0.7, "chevrons": 0.8, "octagons": 1.2}  # Of that number.
_ROOMY = ("honeycomb", "hexagons", "squares", "diamond", "triangles")  # With room for a gap away from the edge.
_FIGURE, _PIECE, _CELL = 300, 170.3, 38  # The most, in pixels. No whole number of cells is exactly as long as a piece.
_UNLIKE = 1.2  # The least area, in cells, that two options do not share when they lie centre on centre.
_TITLES = ("Find the missing piece", "Fill the gap", "Which piece fits?", "Complete the figure")
_SETTINGS = (
    "A piece has been taken out of the large figure.",
    "The big shape has a gap in it.",
    "Some tiles are missing from the large figure.",
    "One of the small pieces was cut from the big shape.",
)
_TARGETS = (
    "the piece that fills the gap exactly, without being turned",
    "the option that has exactly the shape of the gap",
    "the piece that slides into the empty space and makes the figure whole",
    "the option that fits the empty part exactly as it lies",
)


class _Look(NamedTuple):
    face: Colour
    seam: Colour
    width: float  # Of the seams.
    depth: Point | None  # From the face of a thick tile to its back.


def pattern_completion_2d(rng: Generator, difficulty: int) -> Draft:
    style, form = random_style(rng), pick(rng, _FORMS)
    count = 3 if difficulty == 1 else 4 if difficulty > 3 else pick(rng, (3, 3, 4))
    size = round(_PIECE_CELLS[difficulty - 1] * _PIECE_SHARE.get(form, 1))
    pieces = None
    while not pieces:
        # Without a tray or a dashed rim to show the whole outline, the gap must not reach it.
        rim = pick(rng, ("tray", "dashes", "none", "none") if form in _ROOMY else ("tray", "dashes"))
        whole = _figure(rng, form, difficulty)
        whole = whole.scaled(min(_FIGURE / whole.box.size, _CELL / math.sqrt(whole.areas.mean())))
        pieces = _pieces(rng, whole, size, count, rim == "none", difficulty > 2 and form != "shards")
    right, face = int(rng.integers(count)), strong_paints(style)[0]
    seams = ((lighter(face, 0.6), 1), (darker(face, 0.45), 1), (WHITE, 1.5), (style.ink, 2))
    is_thick = form in ("hexagons", "honeycomb", "squares") and rim != "dashes" and rng.random() < 0.6
    look = _Look(
        face, *pick(rng, seams[:2] if is_thick else seams), Point(pick(rng, (-7, 7)), -4) if is_thick else None
    )

    question = Panel(style, whole.room(14))
    whole = whole.centred(question.box.centre)
    _draw_rim(question, whole, pieces[right], rim)
    _draw_tiles(question, whole.only(cell for cell in range(len(whole)) if cell not in pieces[right]), look)
    options = []
    for piece in map(whole.only, pieces):
        options.append(Panel(style, piece.room(9 if is_thick else 3)))
        _draw_tiles(options[-1], piece.centred(options[-1].box.centre), look)
    page, key, placed, _ = multiple_choice(rng, question, options, [right], _TITLES, whole.only(pieces[right]).box)
    assert placed
    outline = np.array(whole.shape().exterior.coords) + placed[:2]
    landmarks = {"form": form, "outline": outline.tolist(), "palette": [face]}
    return Draft(page.picture(), key, ask_for_rings(rng, _SETTINGS, _TARGETS), landmarks)


def _figure(rng: Generator, form: str, difficulty: int) -> Tiling:
    side = (5, 6, 7, 8, 9)[difficulty - 1]
    match form:
        case "honeycomb":
            return tilings.hexagon_of(tilings.HEXAGONS, (2, 3, 3, 4, 4)[difficulty - 1]).turned(pick(rng, (0, 30)))
        case "hexagons":
            side = max(side, 6)
            rhombus = tilings.HEXAGONS.grid(side, side).turned(-30)
            return rhombus.where(np.abs(rhombus.centres[:, 0]) < (side - 2.5) * tilings.RISE)
        case "squares":
            return tilings.SQUARES.grid(side + 1, side + pick(rng, (1, 2)))
        case "diamond":
            return tilings.SQUARES.grid(side, side).turned(45)
        case "triangles":
            return tilings.hexagon_of(tilings.TRIANGLES, (side + 1) // 2).turned(pick(rng, (0, 0, 30)))
        case "chevrons":
            return tilings.CHEVRONS.grid(side - 1, side + 1).turned(pick(rng, (0, 0, 90, 180)))
        case "octagons":
            return tilings.octagon_square((4, 5, 5, 6, 7)[difficulty - 1])
    return _shards(rng, (2, 2, 3, 3, 4)[difficulty - 1])


def _shards(rng: Generator, rings: int) -> Tiling:
    """A disc broken into uneven triangles."""
    inner = [tilings.regular(5 * ring or 1, ring, rng.uniform(0, 360)) for ring in range(rings)]
    points = np.vstack(inner)
    points = np.vstack([points + rng.uniform(-0.22, 0.22, points.shape), tilings.regular(6 * rings + 2, rings)])
    return Tiling(tuple(points[triangle] for triangle in sorted(np.sort(Delaunay(points).simplices).tolist())))


def _pieces(
    rng: Generator, whole: Tiling, size: int, count: int, is_enclosed: bool, keep_box: bool
) -> list[_Piece] | None:
    """Pieces of which any could be the missing one. With `keep_box` their height and width tell nothing either."""
    rim, polygons = whole.shape().exterior, [shapely.Polygon(cell) for cell in whole.cells]
    allowed = shapely.distance(polygons, rim) > 1 if is_enclosed else np.ones(len(whole), bool)
    boxes = shapely.bounds(polygons)

    def box(piece: list[int]) -> list[float]:
        return [*boxes[piece, :2].min(axis=0), *boxes[piece, 2:].max(axis=0)]

    def fits(piece: list[int]) -> bool:
        left, top, right, bottom = box(piece)
        return bool(allowed[piece].all()) and max(right - left, bottom - top) < _PIECE

    def altered(piece: _Piece) -> _Piece | None:
        taken = pick(rng, piece)
        rest = [cell for cell in piece if cell != taken]
        added = pick(rng, whole.neighbours[pick(rng, rest)])
        if added in piece or not 0.7 < whole.areas[added] / whole.areas[taken] < 1.4 or not fits([*rest, added]):
            return None
        if keep_box and math.dist(box([*rest, added]), box(list(piece))) > 1:
            return None
        return tuple(sorted([*rest, added])) if _is_joined(whole, [*rest, added]) else None

    first = _grown(rng, whole, pick(rng, np.flatnonzero(allowed).tolist()), size, fits)
    found = near_misses(rng, first, altered, count) if first else None
    return found if found and _are_unlike([whole.only(piece) for piece in found]) else None


def _grown(rng: Generator, whole: Tiling, start: int, size: int, fits: Callable[[list[int]], bool]) -> _Piece | None:
    piece = [start]
    while len(piece) < size:
        beside = [other for cell in piece for other in whole.neighbours[cell] if other not in piece]
        if not (free := [cell for cell in sorted(set(beside)) if fits([*piece, cell])]):
            return None
        # Cells that touch little of the piece make it branch, where any cell would make it a lump.
        weights = np.array([beside.count(cell) for cell in free]) ** -2.5
        piece.append(int(rng.choice(free, p=weights / weights.sum())))
    return tuple(sorted(piece))


def _is_joined(whole: Tiling, piece: list[int]) -> bool:
    reached = piece[:1]
    for cell in reached:
        reached.extend([other for other in whole.neighbours[cell] if other in piece and other not in reached])
    return len(reached) == len(piece)


def _are_unlike(pieces: list[Tiling]) -> bool:
    """Whether no two look alike, and none would be another if it were turned or flipped."""
    spans = [np.sort(pdist(piece.centres)) for piece in pieces]
    if any(np.allclose(one, other, atol=0.1) for one, other in combinations(spans, 2)):
        return False
    shapes = [piece.moved(Point(*-piece.centres.mean(axis=0))).shape() for piece in pieces]
    least = _UNLIKE * np.mean([piece.areas for piece in pieces])
    return all(one.symmetric_difference(other).area > least for one, other in combinations(shapes, 2))


def _draw_rim(panel: Panel, whole: Tiling, missing: _Piece, rim: str) -> None:
    ink, shape = panel.style.ink, whole.shape()
    if rim == "tray":
        tray = shape.buffer(9, join_style="mitre", mitre_limit=1.4)
        panel.polygon(np.array(tray.exterior.coords), lighter(ink, 0.78))
        panel.polygon(np.array(shape.exterior.coords), WHITE)
    elif rim == "dashes":
        for start, end in (side for cell in whole.only(missing).cells for side in pairwise([*cell, cell[0]])):
            if shape.exterior.distance(shapely.Point((start + end) / 2)) < 0.1:
                panel.dashes(Point(*start), Point(*end), lighter(ink, 0.3), 1.5, 4.3)


def _draw_tiles(panel: Panel, tiles: Tiling, look: _Look) -> None:
    if look.depth:
        side, depth = darker(look.face, 0.35), np.array(look.depth)
        for cell in tiles.cells:
            for start, end in zip(cell, np.roll(cell, 1, axis=0), strict=True):
                panel.polygon(np.array([start, end, end + depth, start + depth]), side)
    draw_cells(panel, tiles, [look.face] * len(tiles), look.seam, look.width)
