"""A window is cut out of a coloured pattern. Each option is that window of a pattern coloured a little otherwise."""

from itertools import combinations

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, outline
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import multiple_choice, near_misses
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.tiled import wallpapers
from babygen_eval.tasks.procedural.suite.tiled.mosaics import TOKENS, draw_question_mark
from babygen_eval.tasks.procedural.suite.tiled.tilings import regular
from babygen_eval.tasks.procedural.suite.tiled.wallpapers import GROUND, SEAM, Design
from babygen_eval.tasks.procedural.surface import OVERSAMPLING, WHITE, Colour, Surface, lighter, pick, sample

_Colouring = tuple[int, ...]  # The paint for each number of a design.

_REPEATING = (wallpapers.tiles, wallpapers.tiles, wallpapers.tiles, wallpapers.stripes, wallpapers.stripes)
_SYMMETRIC = (wallpapers.rosette, wallpapers.rosette, wallpapers.kaleidoscope)
_SQUARE = outline(Box(-0.5, -0.5, 0.5, 0.5))
_WINDOWS = (*[_SQUARE] * 6, regular(60, 0.5), regular(8, 0.54, 22.5), TOKENS[2])
_PAINTS = (3, 4, 4, 5, 5)  # By difficulty.
_PLAIN = 9  # Pixels: options differ in a patch that holds a square of this side.
_LEAST_CHANGE = (0.2, 0.12, 0.06, 0.03, 0.02)  # The share of the window in which any two options differ.
_INSET = 3  # Pixels about a window, for its outline.
_TITLES = ("Complete the pattern", "Which patch fits?", "Mend the pattern", "Find the missing patch")
_REPEATS = (
    "A patch has been cut out of a repeating pattern.",
    "The pattern repeats all the way across, but part of it is hidden.",
    "The same shapes and colours repeat throughout this design, which has a hole in it.",
)
_MIRRORS = (
    "The left and right halves of this design mirror each other, but a patch is missing.",
    "A patch has been cut out of a design whose shapes and colours are symmetric from left to right.",
    "This pattern should be the same on the left as on the right, as in a mirror, but it has a hole.",
)
_TARGETS = (
    "the patch that completes it without being turned",
    "the option that fills the gap, just as it lies, with the right colours",
    "the piece that slides into the gap and restores the pattern",
)


def colour_completion(rng: Generator, difficulty: int) -> Draft:
    style, designer = random_style(rng), pick(rng, _REPEATING + _SYMMETRIC)
    is_symmetric, shape = designer in _SYMMETRIC, pick(rng, _WINDOWS)
    count = 3 if difficulty == 1 else 4 if difficulty > 3 else pick(rng, (3, 4))
    side = int(rng.integers(108, 128)) + 12 * (shape is not _SQUARE)
    size = (int(rng.integers(520, 600)), int(rng.integers(220, 290)))
    size = (int(rng.integers(350, 390)),) * 2 if is_symmetric else size
    stencil = Surface((side + 2 * _INSET,) * 2, (0, 0, 0))
    rim = shape * side + stencil.size[0] / 2
    stencil.polygon(rim, WHITE)
    inside = stencil.canvas[..., 0] > 0
    colourings = None
    while not colourings:
        design, window = designer(rng, size, difficulty), _window(rng, size, stencil.size[0], is_symmetric)
        part = tuple(slice(int(window[n] * OVERSAMPLING), int(window[n + 2] * OVERSAMPLING)) for n in (1, 0))
        colourings = _colourings(rng, design, np.where(inside, design.numbers[part], GROUND), count, difficulty)
    right = int(rng.integers(count))
    seam, ground = pick(rng, (style.ink, style.ink, WHITE)), pick(rng, (WHITE, lighter(style.ink, 0.9)))

    question = Panel(style, size)
    question.canvas[:] = _coloured(design.numbers, colourings[right], style.paints, seam, ground)
    question.polygon(outline(question.box.grown(-1)), None, lighter(style.ink, 0.6 * is_symmetric), style.edge)
    question.polygon(rim + window[:2], WHITE, style.ink, 1.5)
    if rng.random() < 0.6:
        draw_question_mark(rng, question, window.centre, side)
    options = [Panel(style, stencil.size) for _ in colourings]
    for option, colouring in zip(options, colourings, strict=True):
        patch = _coloured(design.numbers[part], colouring, style.paints, seam, ground)
        np.copyto(option.canvas, patch, where=inside[..., None])
        option.polygon(rim, None, style.ink, 1.5)
    page, key, placed, panels = multiple_choice(rng, question, options, [right], _TITLES, window)
    landmarks = {"form": designer.__name__, "pattern": placed, "options": panels, "palette": style.paints}
    prompt = ask_for_rings(rng, _MIRRORS if is_symmetric else _REPEATS, _TARGETS)
    return Draft(page.picture(), key, prompt, landmarks)


def _window(rng: Generator, size: tuple[int, int], side: int, is_symmetric: bool) -> Box:
    """In a symmetric design it keeps to one half, so that the other shows all that it hides."""
    width, height = size
    if is_symmetric:
        left = width // 2 + int(rng.integers(2, 16))
        left, top = pick(rng, (left, width - left - side)), (height - side) // 2 + int(rng.integers(-65, 66))
    else:
        left, top = int(rng.integers(30, width - side - 30)), int(rng.integers(24, height - side - 24))
    return Box(left, top, left + side, top + side)


def _colourings(rng: Generator, design: Design, window: Array, count: int, difficulty: int) -> list[_Colouring] | None:
    """Colourings that can be told apart in the window. Each is as regular as the others, so any may be the pattern."""
    shares = np.bincount(window.ravel(), minlength=GROUND + 1)[: design.total] / window.size
    kernel = np.ones((_PLAIN * OVERSAMPLING,) * 2, np.uint8)
    is_plain = np.isin(np.arange(design.total), window[cv2.erode(window, kernel) == cv2.dilate(window, kernel)])
    plain, paints = np.flatnonzero(is_plain).tolist(), min(_PAINTS[difficulty - 1], design.total)
    if len(plain) < 3:
        return None

    def differ(one: _Colouring, other: _Colouring) -> bool:
        changed = np.not_equal(one, other)
        return bool((changed & is_plain).any() and shares[changed].sum() > _LEAST_CHANGE[difficulty - 1])

    def altered(colouring: _Colouring) -> _Colouring | None:
        changed = np.array(colouring)
        if design.stride and difficulty < 5 and rng.random() < 0.3:  # A true piece of the pattern, from elsewhere.
            changed = np.roll(changed, pick(rng, (1, -1)) * design.stride)
        else:
            pair = sample(rng, plain, 2)
            changed[pair] = changed[pair[::-1]]
        return tuple(changed.tolist()) if differ(colouring, tuple(changed)) else None

    # Every run of numbers takes all the paints, so that neighbouring parts seldom merge.
    first = np.concatenate([rng.permutation(paints) for _ in range(0, design.total, paints)])[: design.total]
    found = near_misses(rng, tuple(first.tolist()), altered, count)
    return found if found and all(differ(*pair) for pair in combinations(found, 2)) else None


def _coloured(numbers: Array, colouring: _Colouring, paints: list[Colour], seam: Colour, ground: Colour) -> Array:
    table = np.zeros((GROUND + 1, 3), np.uint8)
    table[: len(colouring)], table[SEAM], table[GROUND] = [paints[paint] for paint in colouring], seam, ground
    return table.take(numbers, axis=0)
