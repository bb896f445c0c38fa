"""Which of several nearly equal shadows belongs to the figure, or which figure to the shadow."""

import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.keys.geometry import Point
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.cartoons.cartoon import FIGURES, Cartoon, make_cartoon
from babygen_eval.tasks.procedural.suite.cartoons.changes import Subtlety, lookalikes
from babygen_eval.tasks.procedural.suite.kit.choices import multiple_choice
from babygen_eval.tasks.procedural.suite.kit.style import darker, random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.lookalikes.gallery import gallery, portraits
from babygen_eval.tasks.procedural.surface import WHITE, lighter, pick

_COUNTS = ((4,), (4, 6), (6, 6, 6, 8, 9, 9, 10), (8, 9, 10), (10, 12))
_SUBTLETIES = (
    Subtlety(1, 5, 130),
    Subtlety(0.7, 4, 80),
    Subtlety(0.45, 4, 45),
    Subtlety(0.2, 3.5, 32),
    Subtlety(0, 3.5, 24),
)
_SIZES = {4: 180, 6: 165, 8: 145, 9: 145, 10: 145, 12: 132}  # Pixels, by the number of options.
_LABEL_REACH = 15  # Pixels of shadow round a label that lies on it.
_TITLES = ("Find the shadow", "Shadow match", "Which one matches?", "Look at the outline")
_SETTINGS = (
    "",
    "Look closely at the outlines.",
    "Only one of them matches in every detail.",
    "They differ in small ways.",
)
_SHADOWS = (
    "the shadow that matches the coloured picture exactly",
    "the silhouette with exactly the outline of the coloured figure",
    "the one shadow that belongs to the colourful drawing",
    "the coloured figure's true shadow",
)
_CASTERS = (
    "the coloured picture that matches the shadow exactly",
    "the figure whose outline is exactly that of the silhouette",
    "the one drawing that casts the shadow",
)


def find_the_shadow(rng: Generator, difficulty: int) -> Draft:
    style, count = random_style(rng), pick(rng, _COUNTS[difficulty - 1])
    variant, figures = pick(rng, ("shadows", "shadows", "cut-outs", "casters")), None
    while not figures:
        cartoon = make_cartoon(rng, style, pick(rng, FIGURES)(rng), _SIZES[count])
        figures = lookalikes(rng, cartoon, count, _SUBTLETIES[difficulty - 1], repainting=0)
    right = int(rng.integers(count))
    dark = pick(rng, (style.ink, lighter(style.ink, 0.35), lighter(style.ink, 0.42), darker(style.accent, 0.35)))
    shadows = [figure.as_shadow(WHITE if variant == "cut-outs" else dark) for figure in figures]
    example, offered = (shadows[right], figures) if variant == "casters" else (figures[right], shadows)
    # Rings cross the cards, so these are pale enough for any pen to show.
    card = lighter(style.ink, 0.5) if variant == "cut-outs" else None
    (question,), options = portraits(style, [example]), portraits(style, offered, card)
    if count <= 6 and rng.random() < 0.3:
        choices = multiple_choice(rng, question, options, [right], _TITLES, is_example=True)
    else:
        ring = count % 2 == 0 and rng.random() < 0.55
        spot = _label_spot(figures) if variant == "shadows" and rng.random() < 0.5 else None
        choices = gallery(rng, question, options, [right], _TITLES, ring, spot)
    prompt = ask_for_rings(rng, _SETTINGS, _CASTERS if variant == "casters" else _SHADOWS)
    return Draft(choices.page.picture(), choices.key, prompt, {"example": choices.question, "panels": choices.panels})


def _label_spot(figures: list[Cartoon]) -> Point | None:
    """A place deep inside the parts that all the figures share, if there is one."""
    shared = [part.area for part in figures[0].parts if all(part in figure.parts for figure in figures)]
    core, spots = shapely.union_all(shared), np.mgrid[-60:61:6, -60:61:6].reshape(2, -1).T
    depths = shapely.distance(core.boundary, shapely.points(spots)) * shapely.contains_xy(core, spots)
    return Point(*spots[depths.round(3).argmax()].tolist()) if depths.max() > _LABEL_REACH else None
