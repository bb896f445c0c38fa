"""Among lookalikes: the only two that are the same, the copy of an example, or the one without a twin."""

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.cartoons.cartoon import (
    FIGURES,
    Cartoon,
    as_sketched,
    make_cartoon,
    random_palette,
)
from babygen_eval.tasks.procedural.suite.cartoons.changes import Subtlety, lookalikes
from babygen_eval.tasks.procedural.suite.cartoons.mosaics import MOSAICS
from babygen_eval.tasks.procedural.suite.kit.choices import multiple_choice
from babygen_eval.tasks.procedural.suite.kit.style import Style, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.lookalikes.gallery import gallery, portraits
from babygen_eval.tasks.procedural.surface import WHITE, pick, sample

_COUNTS = {
    "pair": ((6,), (7, 8), (9, 9, 12, 14, 15), (14, 15, 16), (18, 20)),
    "copy": ((4,), (4, 5), (6, 6, 8), (8, 9), (10, 12)),
    "single": ((7,), (9, 11), (13, 15), (15, 17), (25,)),
}
_SUBTLETIES = (
    Subtlety(1, 5, 130), Subtlety(0.8, 4, 80), Subtlety(0.6, 4, 45, 0.15), Subtlety(0.4, 3.5, 35, 0.08),
    Subtlety(0.3, 3.5, 28, 0.06),
)  # fmt: skip
_TILTS = (0, 15, 35, 60, 180)  # The most, in degrees, where figures are turned.
_EXAMPLE_SCALE = 1.3
_TITLES = {
    "pair": ("Find the twins", "Two of a kind", "Which two are alike?"),
    "copy": ("Find the same", "Spot the copy", "Which one matches?"),
    "single": ("Who has no twin?", "One is left over", "Pair them up"),
}
_SETTINGS = {
    "pair": ("Just two of these pictures are exactly alike.", "Only two of the figures match in every detail."),
    "copy": ("", "Compare every detail.", "Only one of the smaller pictures is a perfect match."),
    "single": ("Every picture but one has an exact twin.", "All of these figures come in identical pairs, except one."),
}
_TARGETS = {
    "pair": ("each of the two identical ones", "each of those two", "each of the twins"),
    "copy": (
        "the exact copy of the large example",
        "the figure that is the same as the large one, apart from its size",
    ),
    "single": ("the one that has no twin", "the picture that appears only once", "the one without a partner"),
}
_TURNED = (
    "They may be turned, but not flipped.",
    "A figure that is only turned is still the same; a mirrored one is not.",
)


def find_the_same(rng: Generator, difficulty: int) -> Draft:
    style, variant = random_style(rng), pick(rng, ("pair",) * 4 + ("copy",) * 3 + ("single",) * 2)
    count, is_mosaic = pick(rng, _COUNTS[variant][difficulty - 1]), rng.random() < (0.15 if variant == "pair" else 0.45)
    tilt = _TILTS[difficulty - 1] * (variant == "pair" and not is_mosaic and rng.random() < 0.5)
    size = (160 if count < 8 else 142 if count < 13 else 124 if count < 18 else 112) * (0.9 if tilt or is_mosaic else 1)
    different = {"pair": count - 1, "copy": count, "single": count // 2 + 1}[variant]
    figures = _figures(rng, style, different, size, is_mosaic, _SUBTLETIES[difficulty - 1])
    # They come in random order, so the first is as good a choice as any.
    repeats = {"pair": [0], "copy": [], "single": list(range(1, different))}[variant]
    shown = sample(rng, [*range(different), *repeats])
    right, tilts = [place for place, index in enumerate(shown) if index == 0], np.rint(rng.uniform(-tilt, tilt, count))
    options = portraits(
        style, [figures[i].turned(by) if by else figures[i] for i, by in zip(shown, tilts, strict=True)]
    )
    example = portraits(style, [figures[0].turned(0, _EXAMPLE_SCALE)])[0] if variant == "copy" else None
    if example and count <= 6 and rng.random() < 0.5:
        choices = multiple_choice(rng, example, options, right, _TITLES[variant], is_example=True)
    else:
        choices = gallery(rng, example, options, right, _TITLES[variant])
    settings = [f"{setting} {pick(rng, _TURNED) if tilt else ''}".strip() for setting in _SETTINGS[variant]]
    landmarks = {
        "example": choices.question,
        "scale": _EXAMPLE_SCALE,
        "panels": choices.panels,
        "tilts": tilts.tolist(),
    }
    return Draft(choices.page.picture(), choices.key, ask_for_rings(rng, settings, _TARGETS[variant]), landmarks)


def _figures(
    rng: Generator, style: Style, count: int, size: float, is_mosaic: bool, subtlety: Subtlety
) -> list[Cartoon]:
    in_outline, repainting = rng.random() < 0.2, pick(rng, (0.3, 0.6, 1))
    while True:
        if is_mosaic:
            palette = random_palette(rng, style) | {"line": pick(rng, (style.ink, WHITE))}
            cartoon = as_sketched(pick(rng, MOSAICS)(rng), palette, size, style.edge)
        else:
            cartoon = make_cartoon(rng, style, pick(rng, FIGURES)(rng), size)
            cartoon = cartoon.in_outline(style.ink) if in_outline else cartoon
        if figures := lookalikes(rng, cartoon, count, subtlety, repainting):
            return figures
