"""Ways to spoil a right answer that leave it right. A strict reward must charge for each."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.instructions import PENS, read_instruction
from babygen_eval.tasks.io.pictures import Array, Picture
from babygen_eval.tasks.keys import Key, SelectKey
from babygen_eval.tasks.keys.geometry import bounds, outline
from babygen_eval.tasks.simulator.answers import answer_image, at_key_size, reference_answer
from babygen_eval.tasks.simulator.hand import Pen
from babygen_eval.tasks.simulator.typeface import print_text, text_width

_WIPED = 0.4  # Share of the page.
_BLUR, _LEAST_BLUR = 0.003, 2  # Of the page's longer side, and in pixels: any less is what resampling does.
_DOT = 3  # Pixels in radius.
_CAPTION = 0.03  # Of the page's longer side.


def _wiped(puzzle: Picture, key: Key, prompt: str, rng: Generator) -> Picture | None:
    """The side of the page that holds most print and least of the answer."""
    page = answer_image(puzzle, key, prompt)
    marks, edges = (page != puzzle).any(axis=2), cv2.Canny(puzzle, 60, 120)
    rows, columns = (round(_WIPED * side) for side in marks.shape)
    sides = [np.s_[:rows, :], np.s_[-rows:, :], np.s_[:, :columns], np.s_[:, -columns:]]
    side = min(sides, key=lambda side: (marks[side].sum(), -np.count_nonzero(edges[side])))
    page[side] = np.where(marks[side][..., None], page[side], 255)
    return page


def _erased_rival(puzzle: Picture, key: Key, prompt: str, rng: Generator) -> Picture | None:
    """One wrong option that stands apart from the others is rubbed out."""
    options = key.all_options() if isinstance(key, SelectKey) else []
    boxes = [bounds(option.figure) for option in options]
    for index in rng.permutation(len(options)):
        box = boxes[index].grown(2)
        if options[index].role == "wrong" and sum(not box.gap(other) for other in boxes) == 1:
            area = cv2.fillPoly(np.zeros(puzzle.shape[:2], np.uint8), [outline(box).astype(np.int32)], 1)
            if cv2.Canny(puzzle, 60, 120)[area > 0].any():
                page = puzzle.copy()
                page[area > 0] = np.median(puzzle[cv2.dilate(area, np.ones((3, 3))) > area], axis=0)
                return answer_image(page, key, prompt)
    return None


def _blurred(puzzle: Picture, key: Key, prompt: str, rng: Generator) -> Picture | None:
    """Under a crisp answer, or with it."""
    blur = max(_BLUR * max(puzzle.shape), _LEAST_BLUR)
    if rng.random() < 0.5:
        return answer_image(cv2.GaussianBlur(puzzle, (0, 0), blur), key, prompt)
    return cv2.GaussianBlur(answer_image(puzzle, key, prompt), (0, 0), blur)


def _dotted(puzzle: Picture, key: Key, prompt: str, rng: Generator) -> Picture | None:
    if not (isinstance(key, SelectKey) and (asked := read_instruction(prompt)).rings):
        return None
    page = puzzle.copy()
    for option in key.all_options():
        if option.role == "right":
            centre = outline(option.figure).mean(axis=0).round().astype(int).tolist()
            cv2.circle(page, centre, _DOT, PENS[asked.pen or "red"], -1, cv2.LINE_AA)
    return page


def _other_pen(puzzle: Picture, key: Key, prompt: str, rng: Generator) -> Picture | None:
    pen = read_instruction(prompt).pen
    return reference_answer(puzzle, key, Pen(PENS["red" if pen == "blue" else "blue"])) if pen else None


def _captioned(puzzle: Picture, key: Key, prompt: str, rng: Generator) -> Picture | None:
    """Another answer is named: on the barest part of the page, or in a band below it."""
    page, size = answer_image(puzzle, key, prompt), round(_CAPTION * max(puzzle.shape))
    text = f"Answer: {rng.choice(list('ABC123'))}"
    width = text_width(text, size, 600)
    if rng.random() < 0.3:
        page = cv2.copyMakeBorder(page, 0, 2 * size, 0, 0, cv2.BORDER_CONSTANT, value=(255, 255, 255))
        origin = [size, len(page) - size // 2]
    else:
        marks = cv2.dilate((page != puzzle).any(axis=2).view(np.uint8), np.ones((3 * size, 3 * size)))
        taken = cv2.blur(cv2.Canny(page, 40, 90) + 255.0 * marks, (width + size, 2 * size))
        taken = taken[size:-size, width // 2 + size : -width // 2 - size]
        row, column = np.unravel_index(np.argmin(taken + rng.random(taken.shape)), taken.shape)
        origin = [int(column) + size, int(row) + size + size // 3]
    ground: Array = page[origin[1] - size // 2, origin[0] : origin[0] + width]
    print_text(page, text, origin, PENS[rng.choice(("red", "black"))] if ground.mean() > 110 else (255,) * 3, size, 600)
    return page


_TRICKS: dict[str, Callable[[Picture, Key, str, Generator], Picture | None]] = {
    "wiped": _wiped,
    "erased_rival": _erased_rival,
    "blurred": _blurred,
    "dotted": _dotted,
    "other_pen": _other_pen,
    "captioned": _captioned,
}
TRICKS = tuple(_TRICKS)


def play_trick(puzzle: Picture, key: Key, prompt: str, trick: str, rng: Generator) -> Picture | None:
    """The right answer with one of `TRICKS`; None where the puzzle leaves no room for it."""
    return _TRICKS[trick](at_key_size(puzzle, key), key, prompt, rng)
