"""3D Views: how a solid looks from above, or from where an arrow points."""

from numpy.random import Generator

from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import multiple_choice
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.solids.block_views import block_views
from babygen_eval.tasks.procedural.suite.solids.rival_buildings import FRONT, SIDE, TOP
from babygen_eval.tasks.procedural.suite.solids.stack_views import stack_views
from babygen_eval.tasks.procedural.surface import pick

_OPTIONS = ((3,), (3, 3, 4), (3, 3, 3, 3, 4, 4, 5, 6), (4, 4, 5, 6), (5, 6, 6))
_STACKS = 0.3  # Their share of the puzzles; the rest are of cubes.
_TITLES = ("What do you see?", "Point of view", "Find the view", "Look again")
_TITLES_ABOVE = ("Top view", "From above", "Bird's-eye view", "Find the view")
_TARGETS = (
    "the view seen when looking along the arrow",
    "the option that shows the solid as seen in the arrow's direction",
    "the flat picture you would see from where the arrow is",
    "the view of the side that the arrow points at",
)
_TARGETS_ABOVE = (
    "the option that shows it from directly above",
    "the top view",
    "the picture you would see looking straight down on it",
    "the view from overhead",
)


def views_3d(rng: Generator, difficulty: int) -> Draft:
    style, count = random_style(rng), pick(rng, _OPTIONS[difficulty - 1])
    if rng.random() < _STACKS:
        asked = stack_views(rng, style, difficulty, count)
    else:
        axis = pick(rng, (SIDE, FRONT, TOP))
        asked = block_views(
            rng, style, difficulty, count, axis, is_mixed=rng.random() < (0.65 if axis == TOP else 0.25)
        )
    titles, targets = (_TITLES_ABOVE, _TARGETS_ABOVE) if asked.is_from_above else (_TITLES, _TARGETS)
    page, key, placed, places = multiple_choice(rng, asked.solid, asked.options, {asked.right}, titles)
    assert placed
    landmarks = asked.landmarks(placed) | {"options": places}
    return Draft(page.picture(), key, ask_for_rings(rng, asked.settings, targets), landmarks)
