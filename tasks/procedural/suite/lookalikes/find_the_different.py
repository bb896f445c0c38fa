"""A dense grid of copies, of which one differs: a small figure, a row of three icons, or a few characters."""

import math
from dataclasses import replace

from numpy.random import Generator

from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.keys.geometry import Point, enclosing
from babygen_eval.tasks.keys.select import OptionGrid
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.cartoons.cartoon import (
    FIGURES,
    Cartoon,
    as_sketched,
    make_cartoon,
    random_palette,
)
from babygen_eval.tasks.procedural.suite.cartoons.changes import Subtlety, lookalikes
from babygen_eval.tasks.procedural.suite.cartoons.plump import FRUIT, PLUMP
from babygen_eval.tasks.procedural.suite.cartoons.smileys import EYES, MOUTHS, TOPS, smiley
from babygen_eval.tasks.procedural.suite.kit.choices import moved
from babygen_eval.tasks.procedural.suite.kit.page import Page, Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, darker, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.lookalikes.gallery import portraits
from babygen_eval.tasks.procedural.surface import Colour, lighter, pick, sample

# All by difficulty, in pixels.
_PAGE_SIDES = (520, 620, 700, 760, 800)
_FIGURE_SIZES = (80, 60, 46, 42, 39)
_ICON_SIZES = (36, 28, 22, 21, 20)
_LETTER_SIZES = (52, 38, 30, 27, 25)
_SUBTLETIES = (
    Subtlety(1, 3, 50),
    Subtlety(1, 2.5, 32),
    Subtlety(1, 2.4, 20),
    Subtlety(0.9, 2.2, 17, 0.1),
    Subtlety(0.8, 2, 15, 0.08),
)

_OUTLINE_GROWTH = 1.2  # Bare lines need more room than paint does.

# Characters that look alike, but differ by a whole stroke in every typeface.
_LOOKALIKES = (
    "OQ", "CG", "EF", "PR", "B8", "S5", "MN", "bd", "pq", "69", "VY", "38", "nh", "Z2", "KX", "OC", "DO", "68", "89",
    "HN", "BR", "FP", "UV", "ec", "un", "56", "bh", "Z7",
)  # fmt: skip
_TITLES = ("Find the odd one", "Spot the difference", "One is not like the rest", "Sharp eyes!")
_SETTINGS = (
    "",
    "All but one of the {0}s are the same.",
    "One {0} in this grid is not like the rest.",
    "Search the rows carefully.",
)
_TARGETS = ("the {0} that is different", "the odd {0} out", "the only {0} that differs from the others")


def find_the_different(rng: Generator, difficulty: int) -> Draft:
    style, level = random_style(rng), difficulty - 1
    draw, noun = pick(
        rng,
        [(_figures, "figure")] * 3
        + [(_trios, "group")] * 3
        + [(_faces, "face"), (_characters, "item"), (_characters, "item")],
    )
    panels = draw(rng, style, level)
    common, odd = sample(rng, panels) if draw is not _trios else panels
    gaps = int(rng.integers(12, 20) if draw is _trios else rng.integers(3, 8)), int(rng.integers(4, 11))
    across, down = common.size[0] + gaps[0], common.size[1] + gaps[1]
    side = _PAGE_SIDES[level]
    columns, rows = int(side * rng.uniform(0.9, 1.05) / across), int(side * rng.uniform(0.7, 0.95) / down)
    row, column = int(rng.integers(rows)), int(rng.integers(columns))
    page = Page(rng, style, (columns * across + 12, rows * down + 12), _TITLES)
    left, top = page.body.left + 6 + across // 2, page.body.top + 6 + down // 2
    placed = [
        page.paste(odd if (y, x) == (row, column) else common, Point(left + x * across, top + y * down))
        for y in range(rows)
        for x in range(columns)
    ]
    figure = enclosing([common.drawn_box(), odd.drawn_box()])
    first, last = moved(figure, placed[0]), moved(figure, placed[-1])
    grid = OptionGrid(rows=rows, columns=columns, first=first, last=last, right=((row + 1, column + 1),))
    prompt = ask_for_rings(rng, _SETTINGS, _TARGETS).format(noun)
    return Draft(page.picture(), SelectKey(size=page.size, grid=grid), prompt)


def _figures(rng: Generator, style: Style, level: int) -> list[Panel]:
    look, size = (
        pick(rng, ("colour", "colour", "shadow", "shadow", "outline")),
        _FIGURE_SIZES[level] * rng.uniform(0.92, 1.15),
    )
    subtlety = _SUBTLETIES[level]
    if look == "outline":
        subtlety = subtlety._replace(area=2 * subtlety.area)
    while True:
        cartoon = make_cartoon(rng, style, pick(rng, FIGURES)(rng), size)
        if look == "shadow":
            cartoon = cartoon.as_shadow(pick(rng, (style.ink, style.ink, style.accent)))
        elif look == "outline":
            cartoon = replace(cartoon.in_outline(style.accent).turned(0, _OUTLINE_GROWTH), edge=1)
        if pair := lookalikes(rng, cartoon, 2, subtlety, 0.4 * (look == "colour")):
            return portraits(style, pair)


def _faces(rng: Generator, style: Style, level: int) -> list[Panel]:
    eyes, mouths, top = sample(rng, EYES, 2), sample(rng, MOUTHS, 2), pick(rng, TOPS)
    other = pick(rng, (smiley(eyes[1], mouths[0], top), smiley(eyes[0], mouths[1], top)))
    palette, size = _face_palette(rng, style), 1.6 * _ICON_SIZES[level]
    return portraits(
        style, [as_sketched(each, palette, size, style.edge) for each in (smiley(eyes[0], mouths[0], top), other)]
    )


def _trios(rng: Generator, style: Style, level: int) -> list[Panel]:
    """The common row of three, then the odd one, in which an icon copies its neighbour or two change places."""
    size, icons = _ICON_SIZES[level], list[Cartoon]()
    if rng.random() < 0.5:
        palette, top, is_mixed = (
            _face_palette(rng, style),
            pick(rng, TOPS),
            level < 2 or rng.random() < 0.6 - 0.12 * level,
        )
        for eyes, mouth in zip(sample(rng, EYES, 3), sample(rng, MOUTHS, 3), strict=True):
            icons.append(
                as_sketched(smiley(eyes, mouth, top), _face_palette(rng, style) if is_mixed else palette, size, 1)
            )
    else:
        for species, paint in zip(sample(rng, pick(rng, (FRUIT, PLUMP)), 3), style.paints, strict=False):
            palette = random_palette(rng, style, paint) | {"line": darker(paint, 0.45)}
            icons.append(as_sketched(species(rng), palette, size, 1))
    common = pick(rng, ([0, 1, 0], [0, 1, 2]))
    odd, (place, other) = list(common), pick(rng, ((0, 1), (1, 0), (1, 2), (2, 1)))
    odd[place] = common[other]
    if rng.random() < 0.3:
        odd[other] = common[place]
    panels = [Panel(style, (2 * math.ceil(1.5 * size) + 6, 2 * math.ceil(size / 2) + 4)) for _ in range(2)]
    for panel, trio in zip(panels, (common, odd), strict=True):
        for step, index in enumerate(trio, -1):
            icons[index].draw(panel, Point(panel.box.centre.x + step * (size + 1), panel.box.centre.y))
    return panels


def _characters(rng: Generator, style: Style, level: int) -> list[Panel]:
    (usual, other), size, length = sample(rng, pick(rng, _LOOKALIKES)), _LETTER_SIZES[level], pick(rng, (1, 1, 2, 3))
    common = [usual] + [pick(rng, (usual, other)) for _ in range(length - 1)]
    place, colour = int(rng.integers(length)), pick(rng, (style.ink, style.ink, style.accent))
    odd = [{usual: other, other: usual}[each] if index == place else each for index, each in enumerate(common)]
    step = size * (0.9 if "M" in (usual, other) else 0.74 if usual.isupper() or other.isupper() else 0.6)
    panels = [
        Panel(
            style, (2 * math.ceil(step * length / 2 + size * (0.06 if length == 1 else 0.25)), 2 * math.ceil(size / 2))
        )
        for _ in range(2)
    ]
    for panel, characters in zip(panels, (common, odd), strict=True):
        for index, character in enumerate(characters):
            panel.text(
                character,
                Point(panel.box.centre.x + (index - (length - 1) / 2) * step, panel.box.centre.y),
                size,
                colour,
            )
    return panels


def _face_palette(rng: Generator, style: Style) -> dict[str, Colour]:
    """The skin is pale enough for features in ink."""
    skin = pick(rng, [style.named_paints["yellow"]] * 5 + [lighter(paint, 0.4) for paint in style.paints])
    return random_palette(rng, style, skin) | {"line": darker(skin, 0.35)}
