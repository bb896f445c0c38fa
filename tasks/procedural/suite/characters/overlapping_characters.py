"""Big coloured characters are piled on each other: write each in the blank of its colour."""

from itertools import combinations
from string import ascii_uppercase, digits

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Geometry

from babygen_eval.tasks.keys import TextKey
from babygen_eval.tasks.keys.geometry import Box, Point, outline
from babygen_eval.tasks.keys.text import Alphabet, Blank
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.characters.capitals import CHARACTERS, PENS, skeleton
from babygen_eval.tasks.procedural.suite.characters.character_piles import RADIUS, Crowding, pile
from babygen_eval.tasks.procedural.suite.kit.cutouts import placed, print_shape, under_ink
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import darker, random_style
from babygen_eval.tasks.procedural.surface import WHITE, Colour, cells, lighter, oval, pick, sample, square

# What is shown, what the prompt allows, and its name. O, 0, Q, I and 1 are never shown, nor is a letter or a digit
# that is close to one of the other sort, or nearly part of one, where both are allowed.
_ALPHABETS: dict[Alphabet, tuple[str, str, str]] = {
    "digits": ("23456789", digits, "digit"),
    "letters": ("ABCDEFGHJKLMNPRSTUVWXYZ", ascii_uppercase, "capital letter"),
    "alphanumeric": ("234679EHKMNRTUVWXY", CHARACTERS, "capital letter or digit"),
}
# By difficulty.
_COUNTS = ((3,), (3,), (3, 4, 4), (4,), (4,))
_TILTS = (6, 15, 24, 27, 30)
_SPREADS = (0.42, 0.36, 0.31, 0.29, 0.27)
_SHOWN = ((0.78, 0.9), (0.68, 0.8), (0.54, 0.7), (0.48, 0.62), (0.42, 0.56))

_BUBBLES_SHOWN = (0.64, 0.8)
_BUBBLE_PITCH = 12  # Pixels.
_BUBBLE_STROKE = 0.155  # Of a character's height: wide enough for three bubbles.
_BUBBLE_BULGE = 2  # Pixels by which a bubble reaches beyond its middle, roughly.
_PALE = 205  # Of the green channel, which carries most of the lightness.
_NIGHT = (34, 32, 78)
_LEAST_CONTRAST = 85  # Between the colours of two characters.
_TITLES = ("What is in the pile?", "Untangle them", "All mixed up", "Look closely")


def overlapping_characters(rng: Generator, difficulty: int) -> Draft:
    style, level, is_bubbly = random_style(rng), difficulty - 1, rng.random() < 0.2
    alphabet = pick(rng, (*_ALPHABETS, "alphanumeric"))
    characters, rivals, noun = _ALPHABETS[alphabet]
    has_serifs = not is_bubbly and rng.random() < 0.3
    crowding = Crowding(
        pick(rng, _COUNTS[level]), _TILTS[level], _SPREADS[level], _SHOWN[level], rng.uniform(0.085, 0.12)
    )
    if is_bubbly:  # Wide and ragged strokes hide more.
        crowding = crowding._replace(layers=3, width=_BUBBLE_STROKE, spread=crowding.spread + 0.1, shown=_BUBBLES_SHOWN)
    laid = pile(rng, characters, rivals, crowding, has_serifs)
    paints = {name: under_ink(paint) if is_bubbly else _on_paper(paint) for name, paint in style.named_paints.items()}
    names = max(combinations(paints, len(laid)), key=lambda each: _contrast([paints[name] for name in each]))
    colours = [paints[name] for name in names]

    side, form = int(rng.integers(490, 560)), pick(rng, ("frame", "beside", "above"))
    page = Page(rng, style, (side + 40, side + (160 if form == "above" else 112)), _TITLES)
    stage = square(Point(page.body.centre.x, page.body.top + side / 2), side - 4)
    height = (side / 2 - 8) / RADIUS
    pens = PENS[:1] if is_bubbly else PENS
    inks = [placed(each.ink(pick(rng, pens), crowding.width), height, stage.centre) for each in laid]
    (_draw_bubbles if is_bubbly else _draw_solid)(rng, page, stage, inks, colours)
    blanks, row = [], page.body._replace(top=stage.bottom + 12)
    size, is_dashed = int(rng.integers(62, 76)), rng.random() < 0.5
    for index, cell in zip(sample(rng, range(len(laid))), cells(row, 1, len(laid)), strict=True):
        box = _draw_blank(page, form, square(cell.centre, size), colours[index], is_dashed)
        blanks.append(Blank(name=names[index], box=box, answer=laid[index].character))

    setting = pick(
        rng,
        (
            "The pile holds one {} of each colour.",
            "Each colour of the heap is a single {}.",
            "Every colour shows a {}.",
        ),
    )
    tilt = pick(rng, ("Some lean, but none is upside down.", "They may be a little tilted.", "None is turned far."))
    request = pick(
        rng,
        (
            "Write each one in black in the blank that is marked with its colour.",
            "With a black pen, write each in the empty box that goes with its colour.",
            "Every blank stands for one of them, as its colour shows: write the character there in black.",
        ),
    )
    key = TextKey(size=page.size, alphabet=alphabet, blanks=tuple(blanks))
    typeface = {each: skeleton(each, has_serifs) for each in CHARACTERS}
    landmarks = {"stage": stage, "height": height, "palette": colours, "typeface": typeface}
    return Draft(page.picture(), key, f"{setting.format(noun)} {tilt} {request}", landmarks)


def _on_paper(paint: Colour) -> Colour:
    """The paint, or a shade of it if it is too pale to show on a light ground."""
    return darker(paint, 0.1) if paint[1] > _PALE else paint


def _contrast(colours: list[Colour]) -> int:
    """The square of the least distance between two, up to what is enough."""
    return min(_LEAST_CONTRAST**2, *(int((np.subtract(a, b) ** 2).sum()) for a, b in combinations(colours, 2)))


def _draw_solid(rng: Generator, page: Page, stage: Box, inks: list[Geometry], colours: list[Colour]) -> None:
    ground, rim = pick(rng, (WHITE, lighter(page.style.ink, 0.94))), lighter(page.style.ink, 0.7)
    match pick(rng, ("plate", "plate", "card", "none")):
        case "plate":
            page.polygon(
                np.array(shapely.Point(stage.centre).buffer(stage.width / 2, 32).exterior.coords), ground, rim, 3
            )
        case "card":
            page.card(stage.grown(12, 0), ground, rim, 1.5, 20)
    for ink, colour in zip(inks, colours, strict=True):
        print_shape(page, ink, colour)


def _draw_bubbles(rng: Generator, page: Page, stage: Box, inks: list[Geometry], colours: list[Colour]) -> None:
    page.card(stage.grown(12, 0), _NIGHT, None, radius=pick(rng, (0.1, 16)))
    rows, columns = np.indices((int((stage.height - 16) / _BUBBLE_PITCH / 0.87), int(stage.width / _BUBBLE_PITCH)))
    centres = np.column_stack([(columns + rows % 2 / 2).ravel(), 0.87 * rows.ravel()]) * _BUBBLE_PITCH
    centres += np.add(stage[:2], (2, 12)) + rng.uniform(-1.3, 1.3, centres.shape)
    owners, radii = np.full(len(centres), -1), rng.uniform(0.36, 0.54, len(centres)) * _BUBBLE_PITCH
    for index, ink in enumerate(inks):
        owners[shapely.contains_xy(ink.buffer(-_BUBBLE_BULGE), centres)] = index
    fills, bubble = [*colours, lighter(_NIGHT, 0.07)], oval(0, 0, 1)[::2]
    for centre, radius, owner in zip(centres, radii, owners.tolist(), strict=True):
        page.polygon(centre + bubble * radius, fills[owner])


def _draw_blank(page: Page, form: str, box: Box, colour: Colour, is_dashed: bool) -> Box:
    """Return the room to write in."""
    if form == "frame":
        page.card(box.grown(8), colour, None, radius=0.1)
        page.card(box, WHITE, None, radius=0.1)
        return box
    x, y = box.centre
    swatch, centre = (Point(x - 36, y), Point(x + 22, y)) if form == "beside" else (Point(x, y - 40), Point(x, y + 26))
    page.card(square(swatch, 34 if form == "beside" else 44), colour, None, radius=2)
    box, edge = square(centre, box.width - 4), lighter(page.style.ink, 0.2)
    page.card(box, WHITE, None if is_dashed else edge, 1.5, 0.1)
    corners = [Point(*corner) for corner in outline(box).tolist()]
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True) if is_dashed else ():
        page.dashes(start, end, edge, 1.5, 4)
    return box.grown(-2)
