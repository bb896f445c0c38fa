"""Colouring shapes by a legend."""

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys import RegionKey
from babygen_eval.tasks.keys.geometry import polyline
from babygen_eval.tasks.keys.region import Area
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.surface import INK, WHITE, cells, hex_colour, lighter, pick, sample
from babygen_eval.tasks.procedural.worksheets.figures import SHAPES
from babygen_eval.tasks.procedural.worksheets.sheet import Sheet, paints


def colour_by_legend(rng: Generator, difficulty: int) -> Draft:
    sheet = Sheet(rng, "Colour the shapes")
    kinds, rows, columns = ((2, 2, 3), (3, 3, 3), (3, 3, 4), (4, 4, 4), (5, 5, 5))[difficulty - 1]
    shapes = sample(rng, list(SHAPES), kinds + 1)  # The last is not in the legend, and stays white.
    legend = dict(zip(shapes, paints(rng, kinds), strict=False))
    strip = sheet.body._replace(bottom=sheet.body.top + 110)
    sheet.card(strip, lighter(sheet.theme, 0.9), sheet.theme)
    for (shape, colour), cell in zip(legend.items(), cells(strip, 1, kinds), strict=True):
        sheet.polygon(SHAPES[shape] * 38 + cell.centre, colour, INK)
    shown = sample(rng, shapes + [pick(rng, shapes) for _ in range(rows * columns - len(shapes))])
    places = cells(sheet.body._replace(top=strip.bottom + 20), rows, columns)
    areas = []
    for number, (shape, cell) in enumerate(zip(shown, places, strict=True), 1):
        radius = min(cell.width, cell.height) * rng.uniform(0.34, 0.43)
        points = np.round(SHAPES[shape] * radius + cell.centre, 1)
        sheet.polygon(points, WHITE, INK, 3)
        paint = hex_colour(legend[shape]) if shape in legend else None
        areas.append(Area(name=f"{shape} {number}", shape=polyline(points), colour=paint))
    key = RegionKey(size=sheet.size, areas=tuple(areas))
    prompt = "Colour each shape like the same shape in the strip at the top. Leave the other shapes white."
    return Draft(sheet.picture(), key, prompt)
