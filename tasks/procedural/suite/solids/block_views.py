"""A building of cubes, and how it might look from the front, the side or above."""

from typing import Any

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style
from babygen_eval.tasks.procedural.suite.solids import voxels
from babygen_eval.tasks.procedural.suite.solids.buildings import Site, stacked
from babygen_eval.tasks.procedural.suite.solids.rival_buildings import SIDE, TOP, rival_buildings
from babygen_eval.tasks.procedural.suite.solids.view_question import ViewQuestion, option_side
from babygen_eval.tasks.procedural.suite.solids.voxels import Camera, Cube
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, pick, sample

# The board's width and depth as the arrow sees it, the tallest stack, and the fewest and most cubes.
_ELEVATIONS = ((4, 2, 3, 9, 13), (4, 3, 3, 14, 20), (4, 4, 4, 20, 32), (5, 4, 4, 28, 40), (5, 5, 5, 42, 58))
_PLANS = ((3, 3, 2, 6, 8), (4, 3, 3, 10, 13), (4, 4, 3, 15, 20), (5, 4, 4, 21, 27), (5, 5, 4, 28, 36))
_PROJECTIONS = (*voxels.ISOMETRIC, voxels.ISOMETRIC[0], *voxels.TURNED[:2], voxels.OBLIQUE[0])
_RIM = 0.22  # Of the board, in cube edges.
# Shading must not make one colour pass for another, so a building takes at most one of each kin.
_KINS = (("blue", "turquoise"), ("green",), ("yellow", "orange"), ("purple", "pink"))
_ARROW = np.array([(0, 0), (0.62, 0.42), (0.62, 0.15), (1.6, 0.15), (1.6, -0.15), (0.62, -0.15), (0.62, -0.42)])
_SETTINGS = (
    "Cubes are stacked on a board, and none of them floats.",
    "The solid is built on a flat base, each cube resting on the base or on another cube.",
    "This building of blocks stands on a mat and has no gaps under any block.",
)
_ONE_COLOUR = ("Each cube has the same colour all over.", "All six faces of a cube share its colour.")


def block_views(rng: Generator, style: Style, difficulty: int, count: int, axis: int, is_mixed: bool) -> ViewQuestion:
    """`is_mixed`: the cubes are of several colours."""
    width, depth, tallest, fewest, most = (_PLANS if axis == TOP else _ELEVATIONS)[difficulty - 1]
    if axis == SIDE:
        width, depth = depth, width
    projection = pick(rng, _PROJECTIONS)
    site = Site(width, depth, tallest, projection.steps)
    colours = [voxels.paled(style.named_paints[pick(rng, kin)]) for kin in sample(rng, _KINS, 3 + (difficulty > 2))]
    shades, outline = voxels.random_finish(rng, style)
    palette = [voxels.shades_of(colour, 0.55) for colour in colours] if is_mixed else [shades]
    fills = colours if is_mixed else [voxels.paled(shades[axis])]
    outline = style.ink if is_mixed else outline
    buildings = rival_buildings(rng, site, (fewest, most), len(palette), axis, count)
    right = int(rng.integers(count))

    camera, cubes = voxels.random_camera(rng, projection), stacked(buildings[right].heights)
    arrow = _arrow(site, camera, axis, cubes)
    extent = np.vstack([site.board(_RIM), arrow, *voxels.corners(cubes)])
    room = (420, 390 if count < 5 else 340)
    panel, camera = camera.scaled(min(room / np.ptp(camera(extent), axis=0))).framing(style, extent)
    floor = lighter(style.ink, 0.89)
    site.draw_board(panel, camera, _RIM, floor, is_ruled=axis == TOP or rng.random() < 0.5)
    voxels.draw_cubes(panel, camera, cubes, lambda cube: palette[buildings[right].paints[cube] - 1], outline)
    panel.polygon(camera(arrow), style.accent)

    views = [np.array(each.view)[:, :: -1 if camera.is_mirrored else 1] for each in buildings]
    cell, is_ruled = min(option_side(count) // max(views[0].shape), 48), axis == TOP and rng.random() < 0.5
    options = [_draw_view(style, view, cell, fills, outline, is_ruled) for view in views]

    def landmarks(placed: Box) -> dict[str, Any]:
        printed = {"board": (width, depth), "grid": views[0].shape, "arrow": style.accent}
        return camera.landmarks(placed) | printed | {"shades": palette, "fills": fills, "bare": [style.paper, floor]}

    settings = [f"{setting} {pick(rng, _ONE_COLOUR)}" for setting in _SETTINGS] if is_mixed else _SETTINGS
    return ViewQuestion(panel, options, right, settings, axis == TOP, landmarks)


def _arrow(site: Site, camera: Camera, axis: int, cubes: set[Cube]) -> Array:
    """Its corners in space: lying on the floor before the middle of a side, or hanging over the middle."""
    middle, along = np.array([site.width / 2, site.depth / 2, 0]), np.eye(3)[axis]
    shape = _ARROW * max(site.width, 4) / 4
    if axis == TOP:
        highest = camera(np.vstack([site.board(_RIM), *voxels.corners(cubes)]))[:, 1].min()
        tip, shape = middle + along * (camera(middle)[1] - highest + 0.2), shape * 0.75
        across = np.append(np.linalg.solve(camera.axes[:2].T, (1, 0)), 0)
    else:
        tip, across = middle + along * (middle[axis] + _RIM + 0.35), np.eye(3)[1 - axis]
    corners: Array = tip + shape @ np.array([along, across])
    return corners


def _draw_view(style: Style, view: Array, cell: int, fills: list[Colour], outline: Colour, is_ruled: bool) -> Panel:
    rows, columns = view.shape
    panel = Panel(style, (columns * cell + 4, rows * cell + 4))
    for row, column in sorted(np.ndindex(view.shape), key=lambda place: bool(view[place])):
        square = (voxels.FACES[TOP, :, :2] + (column, row)) * cell + 2
        if view[row, column]:
            panel.polygon(square, fills[view[row, column] - 1], outline, 0.7 * style.edge)
        elif is_ruled:
            panel.polygon(square, WHITE, lighter(style.ink, 0.6), 1)
    return panel
