"""Turn writing into characters. Nothing here is told the expected answer."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from babygen_eval.judges.text import pixels, shapes
from babygen_eval.judges.text.pixels import Piece
from babygen_eval.judges.text.recogniser import LINE_HEIGHT, Odds, recognise
from babygen_eval.judges.text.writing import Writing, find_writing
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.text import Alphabet
from babygen_eval.tasks.pictures import Array, Picture, resize

_CLEAR = 0.97  # Probability at the first look from which the others are spared.
_SURE = 0.7  # Probability from which one reading is taken as the only one.
_POSSIBLE = 0.15  # Probability from which a reading cannot be ruled out.
_FOREIGN = 0.1  # How likely a character outside the alphabet is, beforehand, against one in it.
_MAX_CHARACTERS = 10  # More pieces, or a line that is more heights long, is a scribble or a sentence.
_MAX_ASPECT = 1.7  # Width over height of one character.
_MAX_OUTLINE, _LONG = 6.2, "EHKMNW"  # In heights, for one character; these have twice as much. More is a scribble.
_TONES = (0.35, 0.85)  # Coverage that is shown as white and as black, which keeps blurred counters open.
_FRAME = 0.14  # Of a cell's side: how far inside it its frame, or the corner of a round one, may show.
_HEIGHT = 34  # Pixels of a character in the recogniser's line.

_ALPHABETS: dict[Alphabet, str] = {
    "digits": string.digits,
    "letters": string.ascii_uppercase,
    "alphanumeric": string.digits + string.ascii_uppercase,
    "signs": "<>=",
}
# The recogniser reads lines, so the writing is shown alone (_) and beside print. A digit leads it to expect digits. A
# letter keeps it upright: it also reads vertical text, in which an N is a Z. It sees no sign but between numbers.
_CONTEXTS: dict[Alphabet, tuple[str, ...]] = {
    "digits": ("_", "5_", "5_5"),
    "letters": ("R_", "R_R"),
    "alphanumeric": ("R_", "R_R", "5_"),
    "signs": ("5_5",),
}
# Shapes that nobody could tell apart when they stand alone.
_TWINS = {"0": "Oo○〇◯ОоΟο", "1": "Il|丨ⅠІ", "<": "‹〈⟨く", ">": "›〉⟩", "=": "二", "X": "×", "T": "丅", "3": "Зз"}  # noqa: RUF001
_FOLD = str.maketrans({twin: plain for plain, twins in _TWINS.items() for twin in twins})
# What may stand round an answer: a label or "x =" before it; a unit, a word or a tick after it; the blank's own "?".
# "or" brings a second answer, and "oo" is 00.
_TRIMMING = re.compile(
    r"^(?:[a-z?]?=|\?|[A-Za-z]*[a-z]{3}[:=]?)(?=\d)|(?<=[\dA-Z])(?:(?!or$|[ol]+$)[a-z]{2,}|CM|[°%✓√?])?\.?$"
)
_LIKE_DIGITS = ("b", "g", "q")  # Answers are seldom in lower case, so these are more likely a 6 or a 9.
_CROSSED = ("N", "X")  # Their own diagonals look like a line struck through.
_HOLES = Counter("8B8B0469ADPQR")  # A loop or a slash may add one.


@dataclass(frozen=True)
class Reading:
    text: str  # The likeliest, folded. ? stands for what is no character of the alphabet.
    sure: bool = False
    possible: frozenset[str] = frozenset()  # All that it may be, folded.


ILLEGIBLE = Reading("?")


def fold(text: str) -> str:
    """One spelling for texts that differ only in case, width or twin shapes such as O and 0."""
    return unicodedata.normalize("NFKC", text).translate(_FOLD).upper().translate(_FOLD)


def read_blanks(
    seen: Observation, blanks: Sequence[Box], alphabet: Alphabet, givens: Sequence[Box] = ()
) -> list[tuple[Writing | None, Reading | None]]:
    """What each blank holds. Ink beside the writing is part of it if it has characters of the alphabet."""
    found: list[tuple[Writing | None, Reading | None]] = []
    for blank in blanks:
        if writing := find_writing(seen, blank, [box for box in (*blanks, *givens) if box != blank]):
            carries_on = read(writing.margin, alphabet).text != ILLEGIBLE.text
            found.append((writing, read(writing.coverage + writing.margin * carries_on, alphabet)))
        else:
            found.append((None, None))
    return found


def read(coverage: Array, alphabet: Alphabet) -> Reading:
    """Read uint8 coverage, in which everything above 0 is ink."""
    ink = coverage > 0
    if not ink.any():
        return ILLEGIBLE
    if alphabet == "signs" and (sign := shapes.sign(coverage)):
        return Reading(sign, sure=True, possible=frozenset(sign))
    characters = [Piece(pixels.extent(ink), ink)] if alphabet == "signs" else shapes.characters(ink)
    line = shapes.in_a_line(coverage, characters)
    if max(len(characters), line.shape[1] / len(line)) > _MAX_CHARACTERS or shapes.is_blot(line > 0):
        return ILLEGIBLE
    spellings = _spellings(line, alphabet)
    odds = Counter[str]()
    for spelling, probability in spellings.items():
        odds[_trimmed(spelling)] += probability
    text = max(odds, key=odds.__getitem__, default="")
    possible = frozenset(each for each in odds if odds[each] >= _POSSIBLE and _spells(alphabet, each))
    if text == "?":  # The blank's own, drawn again.
        return ILLEGIBLE
    if text not in possible:
        known = "".join(each if _spells(alphabet, each) else "?" for each in text)
        return Reading(known if odds[text] >= _SURE and known.strip("?") else "?", possible=possible)
    whole = max((spelling for spelling in spellings if _trimmed(spelling) == text), key=spellings.__getitem__)
    unread = max(len(characters), line.shape[1] / len(line) / _MAX_ASPECT) - len(whole.rstrip("."))
    if unread > 1:
        return ILLEGIBLE
    # Only its geometry vouches for a sign.
    sure = odds[text] >= _SURE and alphabet != "signs" and unread <= 0 and _is_tidy(line, fold(whole))
    return Reading(text, sure, frozenset({text}) if sure else possible)


def read_cell(cell: Picture, alphabet: Alphabet) -> Reading:
    """Read all that a framed cell holds, be it print or ink."""
    inset = int(_FRAME * min(cell.shape[:2]))
    inside = cell[inset : len(cell) - inset, inset : cell.shape[1] - inset]
    contrast = pixels.distance(inside, pixels.median_colour(inside))
    coverage = cv2.convertScaleAbs(contrast, alpha=255 / max(int(contrast.max()), 2 * STRONG_CHANGE))
    return read(coverage * (coverage > 255 * _TONES[0]), alphabet)


def _trimmed(spelling: str) -> str:
    return fold(_TRIMMING.sub("", spelling))


def _spells(alphabet: Alphabet, text: str) -> bool:
    return bool(text) and set(text) <= set(fold(_ALPHABETS[alphabet]))


def _spellings(line: Array, alphabet: Alphabet) -> Odds:
    """What the line may say, given the alphabet. Unless the first look settles it, the others see it set upright."""
    first, *others = _CONTEXTS[alphabet]
    odds = Counter(_look(line, first))
    if not any(odds[each] >= _CLEAR and _spells(alphabet, _trimmed(each)) for each in odds):
        for context in others:
            odds.update(_look(shapes.upright(line), context))
    likely = {"?", *(each for each in odds if _spells(alphabet, _trimmed(each)) and each not in _LIKE_DIGITS)}
    weighed = {each: odds[each] * (1 if each in likely else _FOREIGN) for each in odds}
    total = sum(weighed.values())
    return {each: weight / total for each, weight in weighed.items()}


def _is_tidy(line: Array, text: str) -> bool:
    """The recogniser reads through a deletion or a scribble, which a person would not."""
    ink = line > 0
    return (
        (text in _CROSSED or not shapes.is_struck_through(ink))
        and not (text == "1" and shapes.is_slash(line))
        and shapes.holes(ink) <= sum(_HOLES[each] + 1 for each in text)
        and shapes.outline_length(ink) <= sum(_MAX_OUTLINE * (1 + (each in _LONG)) for each in text)
    )


def _look(line: Array, context: str) -> Odds:
    """What the line may say, set in the context's print. It is as narrow as will do, since the cost grows with that."""
    before, after = context.split("_")
    width = max(round(line.shape[1] * _HEIGHT / len(line)), 1)
    across = max(-(-width // 8) * 8, 32)
    middle = np.zeros((LINE_HEIGHT, across), np.uint8)
    middle[(LINE_HEIGHT - _HEIGHT) // 2 :, (across - width) // 2 :][:_HEIGHT, :width] = resize(line, width, _HEIGHT)
    whole = np.hstack([*map(_printed, before), middle, *map(_printed, after)])
    odds = Counter[str]()
    for text, probability in recognise(np.interp(whole / 255, _TONES, (1, -1))).items():
        odds[unicodedata.normalize("NFKC", text[len(before) : len(text) - len(after)])] += probability
    return odds


@cache
def _printed(character: str) -> Array:
    glyph = np.zeros((LINE_HEIGHT, LINE_HEIGHT), np.uint8)
    cv2.putText(glyph, character, (2, (LINE_HEIGHT + _HEIGHT) // 2), (255,), cv2.FontFace("sans"), 42, 400)
    return glyph[:, : round(pixels.extent(glyph > 0).right) + 2]
