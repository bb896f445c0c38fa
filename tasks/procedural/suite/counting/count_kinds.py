"""How many of each kind in the legend are strewn over the field."""

import math

import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.keys import TextKey
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.keys.text import Blank
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.cartoons.cartoon import ANIMALS, FIGURES, Cartoon, make_cartoon
from babygen_eval.tasks.procedural.suite.cartoons.changes import Subtlety, lookalikes
from babygen_eval.tasks.procedural.suite.cartoons.shapes import puffy, spiky
from babygen_eval.tasks.procedural.suite.counting.heaps import spread
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import Style, random_style
from babygen_eval.tasks.procedural.surface import WHITE, cells, lighter, pick, sample, square

# By difficulty: kinds in the legend, kinds that are not, the fewest and most of each, and a figure's radius in pixels.
_LEVELS = ((2, 0, 2, 5, 58), (3, 0, 2, 6, 52), (4, 0, 3, 8, 48), (4, 1, 3, 9, 44), (5, 1, 3, 10, 40))
_TWINS = Subtlety(1, 4, 260)  # Of kinds that differ in one part only.
_TILT = 25  # Degrees.
_GAP = 3  # Pixels round each figure.
_ROOM = 4.7  # The field's area for each figure, in squares of its radius.
_BLANK, _TRINKET = 54, 9  # Pixels: a side, and a radius.
_TITLES = ("How many?", "Count them all", "I spy", "Find and count")
_QUESTIONS = (
    "Each example has a box beside it. Count the figures of that kind in the large picture, whichever way they face.",
    "How many of each example are in the big field? They may be tilted or mirrored.",
    "Find every copy of each sample figure in the large panel, including tilted and mirrored ones.",
)
_RULES = ("All the colours must match.", "A figure counts only if its colours are exactly those of the example.")
_REQUESTS = (
    "Leave out the examples themselves, and write each total in its box in {}.",
    "Write the numbers in {} in the empty boxes, not counting the figures next to the boxes.",
)


def count_kinds(rng: Generator, difficulty: int) -> Draft:
    style, (asked, unasked, fewest, most, radius) = random_style(rng), _LEVELS[difficulty - 1]
    kinds = sample(rng, _kinds(rng, style, asked + unasked, radius, difficulty))
    counts = rng.integers(fewest, most + 1, len(kinds)).tolist()
    strewn = [kind for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]
    beside, entry = asked > 4 or rng.random() < 0.55, (2 * radius + _BLANK + 30, 2 * radius + 14)
    area, centres = _ROOM * (len(strewn) + 1) * (radius + _GAP) ** 2, None
    while centres is None:
        if beside:
            height = max(round(math.sqrt(area * 1.15)), asked * entry[1])
            width = max(round(area / height), 6 * radius)
        else:
            width = max(round(math.sqrt(area * 1.4)), asked * entry[0], 500)
            height = max(round(area / width), 5 * radius)
        centres, area = spread(rng, Box(4, 4, width - 4, height - 4), len(strewn), radius + _GAP), area * 1.05
    page = Page(rng, style, (width + entry[0] + 10, height) if beside else (width, height + entry[1] + 10), _TITLES)
    field, legend = _divided(page.body, (width, height), beside, legend_first=rng.random() < (0.6 if beside else 0.25))
    ground = lighter(pick(rng, style.paints), rng.uniform(0.6, 0.92))
    page.card(field, ground, pick(rng, (None, style.accent)), radius=pick(rng, (0.1, 12)))
    page.card(legend, lighter(pick(rng, style.paints), 0.8), None, radius=8)
    centres = [Point(field.left + x, field.top + y) for x, y in centres]
    for kind, centre in zip(strewn, centres, strict=True):
        kind.turned(rng.uniform(-_TILT, _TILT), flipped=rng.random() < 0.4).draw(page, centre)
    _draw_trinkets(rng, page, field, centres, radius)
    blanks, examples = [], []
    for index, cell in enumerate(cells(legend, *((asked, 1) if beside else (1, asked)))):
        x, y = round(cell.centre.x - entry[0] / 2), round(cell.centre.y)
        examples.append(square(Point(x + radius + 8, y), 2 * radius + 4))
        kinds[index].draw(page, examples[-1].centre)
        box = square(Point(x + 2 * radius + 18 + _BLANK / 2, y), _BLANK)
        page.card(box, WHITE, style.ink, 1.5, 5)
        blanks.append(Blank(name=f"kind {index + 1}", box=box, answer=str(counts[index])))
    prompt = " ".join(pick(rng, each) for each in (_QUESTIONS, _RULES, _REQUESTS)).format(pick(rng, ("red", "black")))
    key = TextKey(size=page.size, alphabet="digits", blanks=tuple(blanks))
    return Draft(page.picture(), key, prompt, {"field": field, "examples": examples})


def _kinds(rng: Generator, style: Style, count: int, radius: float, difficulty: int) -> list[Cartoon]:
    """Different species at first, then one species in different paints, then pairs that differ in one part."""
    species = sample(rng, FIGURES, count) if difficulty < 3 else [pick(rng, ANIMALS)] * count
    kinds = list[Cartoon]()
    for each, paint in zip(species, style.paints, strict=False):
        cartoon = make_cartoon(rng, style, each(rng), 1.7 * radius, paint)
        pair = lookalikes(rng, cartoon, 2, _TWINS, 1) if difficulty > 3 and len(kinds) < count else None
        kinds += pair or [cartoon]
    return [_filling(kind, radius) for kind in kinds[:count]]


def _filling(cartoon: Cartoon, radius: float) -> Cartoon:
    """The cartoon as large as fits in a disc about its origin."""
    circle = shapely.minimum_bounding_circle(shapely.LineString(cartoon.points))
    centred = cartoon.shifted(-shapely.get_coordinates(circle.centroid))
    return centred.turned(0, (radius - centred.edge) / (centred.radius - centred.edge))


def _divided(body: Box, size: tuple[int, int], beside: bool, legend_first: bool) -> tuple[Box, Box]:
    """The field, of that size, and the legend."""
    width, height = size
    if legend_first:
        field = body._replace(left=body.right - width, top=body.bottom - height)
        return field, body._replace(right=field.left - 10) if beside else body._replace(bottom=field.top - 10)
    field = body._replace(right=body.left + width, bottom=body.top + height)
    return field, body._replace(left=field.right + 10) if beside else body._replace(top=field.bottom + 10)


def _draw_trinkets(rng: Generator, page: Page, field: Box, figures: list[Point], radius: float) -> None:
    """Small flowers or stars in the gaps."""
    outline = pick(rng, (puffy("a", 0, 0, _TRINKET, _TRINKET, 5), spiky("a", 0, 0, _TRINKET, _TRINKET, 5, 0.45))).points
    inside, taken = field.grown(-_TRINKET - 8), [(centre, radius + _TRINKET + _GAP) for centre in figures]
    for x, y in rng.uniform(inside[:2], inside[2:], (5 * len(figures), 2)).tolist():
        if all(math.dist((x, y), centre) > reach for centre, reach in taken):
            taken.append((Point(x, y), 5 * _TRINKET))
            page.polygon(outline + np.array([x, y]), pick(rng, page.style.paints))
            page.disc(Point(x, y), 2.5, WHITE)
