"""Every two figures are compared: they are the same or plainly differ, and the prompt then picks the keyed ones."""

import re
from itertools import combinations

import pytest

from babygen_eval.tasks.procedural.suite.lookalikes.find_the_same import find_the_same
from tests.tasks.suite.drafts import draft, right_places, seed_count
from tests.tasks.suite.likeness import Look, upright

SEEDS = range(seed_count(3))
SAME, PLAIN = 3, 25  # Pixels that differ.


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", SEEDS)
def test_exactly_the_keyed_figures_are_asked_for(seed, difficulty):
    picture, key, prompt, landmarks = draft(find_the_same, seed, difficulty)
    panels, tilts = landmarks["panels"], landmarks["tilts"]
    side = round(panels[0].size * 1.2) // 2 * 2
    looks = [Look(upright(picture, panel, side, tilt)) for panel, tilt in zip(panels, tilts, strict=True)]
    if landmarks["example"]:
        looks.append(Look(upright(picture, landmarks["example"], side, scale=landmarks["scale"])))
    unlikeness = {(a, b): looks[a].unlike(looks[b]) for a, b in combinations(range(len(looks)), 2)}
    assert not [pixels for pixels in unlikeness.values() if SAME < pixels < PLAIN]
    pairs = [pair for pair, pixels in unlikeness.items() if pixels <= SAME]
    assert "turned" in prompt or not any(tilts)
    if "large" in prompt:
        ((copy, example),) = pairs
        assert example == len(panels)
        answer = {copy}
    elif re.search(r"\btwo\b", prompt):
        (answer,) = map(set, pairs)
    else:
        answer = set(range(len(panels))).difference(*pairs)
        assert len(answer) == 1
        assert 2 * len(pairs) + 1 == len(panels)
    assert answer == right_places(key)
