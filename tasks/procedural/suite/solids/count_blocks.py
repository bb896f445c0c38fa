"""Count 3D blocks: how many cubes are stacked on a floor grid."""

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import TextKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.text import Blank
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.solids import voxels
from babygen_eval.tasks.procedural.suite.solids.buildings import Site, stacked
from babygen_eval.tasks.procedural.surface import WHITE, lighter, pick

# The grid's side, the tallest stack, the fewest and most cubes, and the odds of building upward, which hides cubes.
_LEVELS = ((4, 2, 3, 7, 2), (4, 2, 5, 10, 2), (5, 3, 7, 14, 2), (5, 4, 13, 22, 6), (6, 4, 22, 34, 9))
_PROJECTIONS = (*voxels.OBLIQUE[:2], *voxels.OBLIQUE[:2], *voxels.TURNED, voxels.ISOMETRIC[0])
_GREYS: voxels.Shades = ((184, 185, 187), (250, 250, 250), (222, 223, 224))
_ANSWER_ROOM = 132  # Pixels.
_TITLES = ("Count the cubes", "How many blocks?", "Cube count", "Block builder", "Stack and count")
_RULES = (
    "Equal cubes are stacked on the grid, and none of them floats.",
    "Each cube in this building rests on the grid or on another cube.",
    "These blocks are piled on a floor grid with no gaps underneath any of them.",
    "The picture shows stacks of cubes standing on a grid; no cube hangs in the air.",
)
_REQUESTS = (
    "How many cubes are there in all? Write the number in the box in black.",
    "Count every cube, hidden ones too, and write the total in the box in black.",
    "Write in black, in the empty box, how many cubes were used.",
    "Work out the total number of cubes and write it in the blank in black.",
)


def count_blocks(rng: Generator, difficulty: int) -> Draft:
    side, tallest, fewest, most, upward = _LEVELS[difficulty - 1]
    style, projection = random_style(rng), pick(rng, _PROJECTIONS)
    site = Site(side, side, tallest, projection.steps)
    count = int(rng.integers(fewest, most + 1))
    heights = site.build(rng, count, upward)
    while difficulty > 1 and heights.max() < 2:
        heights = site.build(rng, count, upward)
    cubes = stacked(heights)

    shades, outline = (_GREYS, style.ink) if rng.random() < 0.4 else voxels.random_finish(rng, style)
    floor = style.paper if shades == _GREYS or rng.random() < 0.5 else lighter(style.accent, 0.87)
    camera = voxels.random_camera(rng, projection)
    extent = np.vstack([site.board(0), *voxels.corners(cubes)])
    camera = camera.scaled(rng.uniform(0.85, 1) * min((620, 520) / np.ptp(camera(extent), axis=0)))
    panel, camera = camera.framing(style, extent)
    site.draw_board(panel, camera, 0, floor, is_ruled=True)
    voxels.draw_cubes(panel, camera, cubes, lambda _: shades, outline)

    page = Page(rng, style, (panel.size[0] + 48, panel.size[1] + 20 + _ANSWER_ROOM), _TITLES)
    placed = page.paste(panel, Point(page.body.centre.x, page.body.top + 20 + panel.size[1] / 2))
    blank = Blank(name="cubes", box=_draw_blank(rng, page), answer=str(count))
    landmarks = camera.landmarks(placed) | {"board": (side, side), "shades": [shades], "bare": [style.paper, floor]}
    key = TextKey(size=page.size, alphabet="digits", blanks=(blank,))
    return Draft(page.picture(), key, f"{pick(rng, _RULES)} {pick(rng, _REQUESTS)}", landmarks)


def _draw_blank(rng: Generator, page: Page) -> Box:
    word, side = pick(rng, (("cubes", 1), ("cubes", 1), ("blocks", 1), ("Total:", -1), ("Cubes:", -1)))
    x, y = page.body.centre.x + pick(rng, (0, 0, -110, 110)), page.body.bottom - _ANSWER_ROOM / 2
    box = Box(x - side * 56, y, x - side * 56, y).grown(int(rng.integers(42, 52)), 41)
    page.card(box, WHITE, pick(rng, (page.style.ink, page.style.accent)), page.style.edge, pick(rng, (0.1, 8, 14)))
    page.text(word, Point(x + side * 64, y), 31)
    return box
