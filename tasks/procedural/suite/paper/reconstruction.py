"""Join a silhouette to the shapes that make it up, or each of several figures to the set of blocks that builds it."""

import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.keys import LinksKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.links import Anchor
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.cutouts import centred, placed, print_shape, under_ink
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import Style, darker, random_style
from babygen_eval.tasks.procedural.suite.paper.piece_sets import arranged, piece_sets
from babygen_eval.tasks.procedural.suite.paper.silhouettes import silhouette
from babygen_eval.tasks.procedural.surface import WHITE, cells, lighter, pick, sample

# By difficulty.
_OFFERED = ((5,), (5,), (5, 6, 7), (6, 7), (7,))
_USED = ((2,), (2, 3), (3, 3, 4), (3, 4), (4,))
_SHOWN = (0.72, 0.66, 0.63, 0.61, 0.6)  # The least share of a shape's outline that is on the silhouette's.
_TURNS = ((0,), (0, 0, 0, 90, 180), (0, 0, 0, 0, 45, 90, 135, 180, 225, 270, 315), *2 * [tuple(range(0, 360, 15))])
_FIGURES = (3, 4, 4, 4, 5)
_BLOCKS = ((3,), (4,), (5, 6), (6, 7), (7, 8))

_TITLES = ("Put it together", "Which pieces?", "Shape builder", "Find the parts")


def reconstruction(rng: Generator, difficulty: int) -> Draft:
    variant = _one_silhouette if rng.random() < 0.6 else _figures
    return variant(rng, random_style(rng), difficulty - 1)


def _one_silhouette(rng: Generator, style: Style, level: int) -> Draft:
    count = pick(rng, _OFFERED[level])
    outline, shapes, used = silhouette(rng, count, pick(rng, _USED[level]), _SHOWN[level], _TURNS[level])
    pitch, scale, is_flipped = int(rng.integers(74, 86)), rng.uniform(92, 104), rng.random() < 0.25
    page = Page(rng, style, (int(rng.integers(740, 820)), count * pitch + 10), _TITLES)
    body, paint = page.body, pick(rng, style.paints)

    def across(x: float) -> float:
        return body.right - x if is_flipped else body.left + x

    fill = lighter(paint, pick(rng, (0, 0.25)))
    figure = centred(placed(outline, scale), (across(170), body.centre.y))
    print_shape(page, figure, fill, pick(rng, (fill, darker(paint, 0.3))), 1.5)
    anchors = [_anchor(page, "silhouette", Point(across(355), body.centre.y), Box(*figure.bounds))]
    small = 0.86 * pitch / float(np.ptp(shapely.bounds(shapes)[:, 1::2], axis=1).max())
    small, inside = min(small, pitch / 1.9), pick(rng, (WHITE, WHITE, lighter(paint, 0.6)))
    for number, (shape, cell) in enumerate(zip(shapes, cells(body.grown(-5), count, 1), strict=True), 1):
        piece = centred(placed(shape, small), (across(body.width - 56), cell.centre.y))
        print_shape(page, piece, inside, style.ink, 1.5)
        anchors.append(_anchor(page, str(number), Point(across(body.width - 122), cell.centre.y), Box(*piece.bounds)))
    key = LinksKey(size=page.size, anchors=tuple(anchors), pairs=tuple(("silhouette", str(n + 1)) for n in used))
    setting = pick(
        rng,
        (
            "Some of the small shapes were enlarged equally, perhaps turned, and overlapped to make the big one.",
            "The silhouette is a few of the shapes laid over each other. All are scaled up alike, and may be turned.",
            "A few of these shapes, all magnified by the same amount and possibly rotated, overlap in the big figure.",
        ),
    )
    rule = pick(rng, ("Over half of each one's outline still shows.", "Each keeps most of its outline in view."))
    request = pick(
        rng,
        (
            "Use red lines to join its dot to the dot of each shape that is part of it.",
            "Connect its dot, in red, to the dots of the shapes that were used, and to no others.",
            "With a red pen, link its dot to the dot beside every shape that it is made of.",
        ),
    )
    return Draft(page.picture(), key, f"{setting} {rule} {request}", {"enlargement": scale / small})


def _figures(rng: Generator, style: Style, level: int) -> Draft:
    count, blocks = _FIGURES[level], pick(rng, _BLOCKS[level])
    paints = [under_ink(paint) for paint in style.paints[: min(blocks - 1, int(rng.integers(3, 5)))]]
    sets = piece_sets(rng, count, blocks, len(paints))
    pitch, width = min(780 // count, int(rng.integers(170, 196))), 230
    unit, layouts = arranged(rng, sets, (width - 8, pitch - 22))
    page = Page(rng, style, (2 * width + int(rng.integers(250, 330)), count * pitch), _TITLES)
    rows, order, radius = cells(page.body, count, 1), sample(rng, range(count)), pick(rng, (0.1, 8, 14))
    figures, trays = [], []
    for number, (pieces, layout, row, place) in enumerate(zip(sets, layouts, rows, order, strict=True), 1):
        stand = row._replace(right=row.left + width).grown(0, -8)
        tray = rows[place]._replace(left=row.right - width).grown(0, -8)
        page.card(tray, WHITE, lighter(style.ink, 0.45), 1.5, radius)
        for centred_shapes, box in ((layout.spread, tray), (layout.built, stand)):
            shapes = [placed(shape, unit, box.centre) for shape in centred_shapes]
            for shape, (_, colour) in zip(shapes, pieces, strict=True):
                print_shape(page, shape, paints[colour], style.ink, 1.5)
        drawn = Box(*shapely.total_bounds(shapes).tolist())
        figures.append(_anchor(page, str(number), Point(stand.right + 16, stand.centre.y), drawn))
        trays.append(_anchor(page, "ABCDE"[place], Point(tray.left - 22, tray.centre.y), tray))
    pairs = tuple((figure.name, tray.name) for figure, tray in zip(figures, trays, strict=True))
    key = LinksKey(size=page.size, anchors=(*figures, *sorted(trays, key=lambda tray: tray.name)), pairs=pairs)
    prompt = pick(
        rng,
        (
            "Each figure uses all the pieces in one box. Use red lines to join each figure's dot to its box's.",
            "Connect, in red, the dot of every figure to the dot of the set that holds exactly its pieces.",
            "With a red pen, link each figure to the box whose pieces build it, dot to dot. Shapes and colours count.",
            "Each box holds the pieces of one figure. Draw red lines to join the dots that belong together.",
        ),
    )
    return Draft(page.picture(), key, prompt, {"paints": paints})


def _anchor(page: Page, name: str, dot: Point, figure: Box) -> Anchor:
    page.disc(dot, 4 + page.style.edge, page.style.ink)
    return Anchor(name=name, point=dot, figure=figure)
