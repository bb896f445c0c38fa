"""Writing in blanks. A plan gives the characters for each blank in turn, and "" for one left empty."""

import string
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture, resize
from babygen_eval.tasks.keys import TextKey
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.text import Blank
from babygen_eval.tasks.simulator.hand import BLACK, Colour, Hand, shuffled
from babygen_eval.tasks.simulator.lettering import Lettering

Plan = list[str]

_ALPHABETS = {
    "digits": string.digits,
    "letters": string.ascii_uppercase,
    "alphanumeric": string.digits + string.ascii_uppercase,
    "signs": "<>=",
}
# Alike, yet told apart by anyone who looks.
_LOOKALIKES = (
    "38",
    "56",
    "17",
    "69",
    "08",
    "49",
    "27",
    "<>",
    "EF",
    "PR",
    "CG",
    "OQ",
    "MN",
    "UV",
    "BD",
    "KX",
    "IT",
    "HN",
)
# Too alike for a swap to be without doubt wrong.
_TWINS = str.maketrans("OILSZBG", "0115286")
_SIZES = ((0.45, 0.7), (0.45, 0.7), (0.3, 0.45), (0.7, 1.0))  # Of the blank's height.
_OUTLINE = 3  # Pixels of room round the characters.
_PRINT_CONTRAST = 24  # Anything this far from a blank's own colour is printed on it.


def right(key: TextKey, hand: Hand) -> Plan:
    return [hand.choose((blank.answer, *blank.also)) for blank in key.blanks]


def draw(puzzle: Picture, key: TextKey, plan: Plan, hand: Hand, font: Path | None = None) -> Picture:
    """Mostly of a size that suits the blank, but also small and off centre, or spilling over the frame."""
    page, lettering = puzzle.copy(), Lettering(hand, font)
    filled = [(Box(*map(round, blank.box)), text) for blank, text in zip(key.blanks, plan, strict=True) if text]
    rubbed = puzzle.copy() if hand.sometimes(0.5) else page  # Half of the writers leave the question marks.
    papers = np.array([_clear(_crop(rubbed, box)) for box, _ in filled])
    colour = hand.colour_on(papers, BLACK)
    size = hand.choose([hand.between(*sizes, 0.58) for sizes in _SIZES])
    for (box, text), paper in zip(filled, papers, strict=True):
        ink = lettering.render(text)
        widest = max(0.72 if len(text) > 1 else 0.6, size)
        scale = min(
            size * box.height / max(len(ink), 0.8 * ink.shape[1] / len(text)), widest * box.width / ink.shape[1]
        )
        ink = resize(ink, round(ink.shape[1] * scale), round(len(ink) * scale))
        top = int(box.top) + round((box.height - len(ink)) * hand.between(0.3, 0.7, 0.5)) - _OUTLINE
        left = int(box.left) + round((box.width - ink.shape[1]) * hand.between(0.3, 0.7, 0.5)) - _OUTLINE
        ink = np.pad(ink, _OUTLINE)
        if lettering.nib == "outlined":
            _paint(page, cv2.dilate(ink, np.ones((3, 3), np.uint8)), left, top, hand.choose((BLACK, tuple(paper))))
        _paint(page, ink, left, top, colour)
    return page


def _paint(page: Picture, ink: Array, left: int, top: int, colour: Colour) -> None:
    under = page[max(top, 0) : top + len(ink), max(left, 0) : left + ink.shape[1]]
    ink = ink[max(-top, 0) :, max(-left, 0) :][: len(under), : under.shape[1]]
    under[:] = under + (np.array(colour, float) - under) * (ink[..., None] / 255)


def _crop(page: Picture, box: Box) -> Picture:
    left, top, right, bottom = (max(0, round(side)) for side in box)
    return page[top : max(bottom, top + 1), left : max(right, left + 1)]


def _clear(blank: Picture) -> Picture:
    """Rub out a question mark printed in the middle of the blank, and return the blank's own colour."""
    rows, columns = blank.shape[:2]
    middle = blank[rows // 6 : rows - rows // 6, columns // 6 : columns - columns // 6]
    paper: Picture = np.median(middle.reshape(-1, 3), axis=0).astype(np.uint8)
    printed = (np.abs(blank.astype(int) - paper).max(axis=2) > _PRINT_CONTRAST).astype(np.uint8)
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(printed)
    size = np.array([columns, rows])
    central = (np.abs(centres / size - 0.5) < (0.25, 0.36)).all(axis=1) & (boxes[:, 2:4] < (0.7, 0.85) * size).all(
        axis=1
    )
    central[0] = False
    blank[cv2.dilate(central[labels].astype(np.uint8), np.ones((3, 3), np.uint8)) > 0] = paper
    return paper


def _is_wrong(blank: Blank, text: str) -> bool:
    return all(text.upper().translate(_TWINS) != each.upper().translate(_TWINS) for each in (blank.answer, *blank.also))


def _with(key: TextKey, changes: dict[int, str]) -> Plan:
    return [changes.get(index, blank.answer) for index, blank in enumerate(key.blanks)]


def _misspelt(key: TextKey, rng: Generator, only_lookalikes: bool) -> Iterator[Plan]:
    for index, blank in shuffled(rng, list(enumerate(key.blanks))):
        last = blank.answer[-1].upper()
        for other in shuffled(rng, _ALPHABETS[key.alphabet]):
            alike = last + other in _LOOKALIKES or other + last in _LOOKALIKES
            if alike == only_lookalikes and _is_wrong(blank, text := blank.answer[:-1] + other):
                yield _with(key, {index: text})


def wrong_character(key: TextKey, rng: Generator) -> Iterator[Plan]:
    return _misspelt(key, rng, only_lookalikes=False)


def lookalike_character(key: TextKey, rng: Generator) -> Iterator[Plan]:
    return _misspelt(key, rng, only_lookalikes=True)


def off_by_one(key: TextKey, rng: Generator) -> Iterator[Plan]:
    for index, blank in shuffled(rng, list(enumerate(key.blanks))):
        for step in shuffled(rng, (-1, 1)) if blank.answer.isdecimal() else ():
            if (number := int(blank.answer) + step) >= 0 and _is_wrong(blank, str(number)):
                yield _with(key, {index: str(number)})


def extra_digit(key: TextKey, rng: Generator) -> Iterator[Plan]:
    for index, blank in shuffled(rng, list(enumerate(key.blanks))):
        if key.alphabet == "digits" and len(blank.answer) == 1 and _is_wrong(blank, "1" + blank.answer):
            yield _with(key, {index: "1" + blank.answer})


def swapped_characters(key: TextKey, rng: Generator) -> Iterator[Plan]:
    for (i, first), (j, second) in shuffled(rng, list(combinations(enumerate(key.blanks), 2))):
        if {first.name, second.name} <= set(key.any_order):
            continue
        if _is_wrong(first, second.answer) and _is_wrong(second, first.answer):
            yield _with(key, {i: second.answer, j: first.answer})


def empty_blank(key: TextKey, rng: Generator) -> Iterator[Plan]:
    if len(key.blanks) > 1:
        yield _with(key, {int(rng.integers(len(key.blanks))): ""})


MISTAKES = (wrong_character, lookalike_character, off_by_one, extra_digit, swapped_characters, empty_blank)
