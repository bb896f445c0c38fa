"""Turn writing into characters. Nothing here is told the expected answer."""

import math
import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from babygen_eval.judges.text import pixels, shapes
from babygen_eval.judges.text.recogniser import LINE_HEIGHT, Odds, recognise
from babygen_eval.judges.text.writing import Writing, find_writing
from babygen_eval.judges.vision.colour import difference_from, median_colour
from babygen_eval.judges.vision.components import Component
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Picture, load_picture, resize
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.text import Alphabet

_CLEAR = 0.97  # Probability at the first look from which the others are spared.
_SURE = 2 / 3  # Probability from which one reading, twice as likely as all others, is taken as the only one.
_POSSIBLE = 0.15  # Probability from which a reading cannot be ruled out.
_LONG_LINE = 2.5  # Heights. So long a line is its own context: if nothing is possible at the first look, it is junk.
_FOREIGN = 0.1  # How likely a character outside the alphabet is, beforehand, against one in it.
_MAX_CHARACTERS = 10  # A line with more is a scribble or a sentence.
_BLOT = 0.43  # Stroke width over height from which ink is a blot. The boldest type is finer.
_MAX_ASPECT = 1.7  # Width over height of one character.
_MAX_OUTLINE, _LONG = 6.2, "EHKMNW"  # In heights, for one character; these have twice as much. More is a scribble.
_TONES = (0.35, 0.85)  # Coverage that is shown as white and as black, which keeps blurred counters open.
_FIRM = 127  # Coverage of a stroke that closes a loop. Blur between the ends of a bold S leaves less.
_FRAME = 0.14  # Of a cell's side: how far inside it its frame, or the corner of a round one, may show.
_HEIGHT, _STEP = 34, 8  # Pixels: of a character in the recogniser's line, and of one of its steps along it.

_ALPHABETS: dict[Alphabet, str] = {
    "digits": string.digits,
    "letters": string.ascii_uppercase + "01",  # As O and I are folded.
    "alphanumeric": string.digits + string.ascii_uppercase,
    "signs": "<>=",
}
# The recogniser reads lines, so the writing is shown alone (_) and beside print. A digit leads it to expect digits, and
# shows their width: alone, a 1 with a flag is a 7. A letter keeps it upright: it also reads vertical text, in which an
# N is a Z. It sees no sign but between numbers.
_CONTEXTS: dict[Alphabet, tuple[str, ...]] = {
    "digits": ("5_5", "5_", "_"),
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
_CROSSED = ("H", "K", "N", "X")  # They are inked from corner to corner, which looks like a line struck through.
_HOLES = Counter("8B8B0469ADPQR")  # A loop or a slash may add one.


@dataclass(frozen=True)
class Reading:
    text: str  # The likeliest. ? stands for what is no character of the alphabet.
    sure: bool = False
    possible: frozenset[str] = frozenset()  # All that it may be, folded.


ILLEGIBLE = Reading("?")


@dataclass(frozen=True, eq=False)
class _Line:
    coverage: Array
    least: float  # How many characters it has at least, by its pieces and its length.


def fold(text: str) -> str:
    """One spelling for texts that differ only in case, width or twin shapes such as O and 0."""
    return unicodedata.normalize("NFKC", text).translate(_FOLD).upper().translate(_FOLD)


def read_blanks(
    seen: Observation, blanks: Sequence[Box], alphabet: Alphabet, givens: Sequence[Box] = ()
) -> dict[Box, tuple[Writing, Reading]]:
    """The blanks that hold something. Ink beside the writing is left out if it spoils it and has no characters."""
    found = {blank: find_writing(seen, blank, [box for box in (*blanks, *givens) if box != blank]) for blank in blanks}
    writings = {blank: writing for blank, writing in found.items() if writing}
    wholes = read([writing.coverage + writing.margin for writing in writings.values()], alphabet)
    readings = {}
    for (blank, writing), reading in zip(writings.items(), wholes, strict=True):
        spoilt = not reading.sure and writing.margin.any() and read([writing.margin], alphabet)[0].text == "?"
        readings[blank] = writing, read([writing.coverage], alphabet)[0] if spoilt else reading
    return readings


def read_cells(cells: Sequence[Picture], alphabet: Alphabet) -> list[Reading]:
    """Read all that each framed cell holds, be it print or ink."""
    coverages = []
    for cell in cells:
        inset = int(_FRAME * min(cell.shape[:2]))
        inside = cell[inset : len(cell) - inset, inset : cell.shape[1] - inset]
        contrast = difference_from(inside, median_colour(inside))
        coverage = cv2.convertScaleAbs(contrast, alpha=255 / max(int(contrast.max()), 2 * STRONG_CHANGE))
        coverages.append(coverage * (coverage > 255 * _TONES[0]))
    return read(coverages, alphabet)


def read(coverages: Sequence[Array], alphabet: Alphabet) -> list[Reading]:
    """Read uint8 coverages, in which everything above 0 is ink. They go to the recogniser together."""
    prepared = [_prepared(coverage, alphabet) for coverage in coverages]
    spellings = iter(_spellings([each.coverage for each in prepared if isinstance(each, _Line)], alphabet))
    return [_decided(each, next(spellings), alphabet) if isinstance(each, _Line) else each for each in prepared]


def _prepared(coverage: Array, alphabet: Alphabet) -> _Line | Reading:
    """A line for the recogniser, unless geometry alone can tell."""
    ink = coverage > 0
    if not ink.any():
        return ILLEGIBLE
    if alphabet == "signs" and (sign := shapes.sign(coverage)):
        return Reading(sign, sure=True, possible=frozenset(sign))
    characters = [Component.of(ink)] if alphabet == "signs" else shapes.characters(ink)
    line = shapes.in_a_line(coverage, characters)
    least = max(len(characters), line.shape[1] / len(line) / _MAX_ASPECT)
    blot = pixels.stroke_width(line > 0) > _BLOT * len(line)
    return ILLEGIBLE if least > _MAX_CHARACTERS or blot else _Line(line, least)


def _spellings(lines: list[Array], alphabet: Alphabet) -> list[Odds]:
    """What each line may say, given the alphabet. Unless the first look settles it, the others see it set upright."""
    first, *others = _CONTEXTS[alphabet]
    looks = _look(lines, first)
    doubtful = [
        (look, shapes.upright(line))
        for look, line in zip(looks, lines, strict=True)
        if not any(odds >= _CLEAR and _spells(alphabet, text) for text, odds in _by_text(look).items())
        and (line.shape[1] < _LONG_LINE * len(line) or max(look.values()) >= _POSSIBLE)
    ]
    for context in others:
        for (look, _), another in zip(doubtful, _look([line for _, line in doubtful], context), strict=True):
            for each, odds in another.items():
                look[each] += odds
    for look in looks:
        for each in look:
            look[each] *= 1 if each == "?" or _spells(alphabet, _trimmed(each)) else _FOREIGN
    return [{each: odds / sum(look.values()) for each, odds in look.items()} for look in looks]


def _decided(line: _Line, spellings: Odds, alphabet: Alphabet) -> Reading:
    odds = _by_text(spellings)
    text = max(odds, key=odds.__getitem__, default="?")
    if text == "?":  # The blank's own, drawn again.
        return ILLEGIBLE
    possible = frozenset(each for each in odds if odds[each] >= _POSSIBLE and _spells(alphabet, each))
    if text not in possible:
        possible = frozenset(each for each in possible if line.least - len(each) <= 1)
        known = "".join(each if _spells(alphabet, each) else "?" for each in text)
        return Reading(known if odds[text] >= _SURE and known.strip("?") else "?", possible=possible)
    whole = max((spelling for spelling in spellings if _trimmed(spelling) == text), key=spellings.__getitem__)
    unread = line.least - len(whole.rstrip("."))  # The recogniser skips what it cannot place.
    if unread > 1:
        return ILLEGIBLE
    # Only its geometry vouches for a sign.
    sure = odds[text] >= _SURE and alphabet != "signs" and unread <= 0 and _is_tidy(line.coverage, fold(whole))
    shown = text.translate(str.maketrans("01", "OI")) if alphabet == "letters" else text
    return Reading(shown, sure, frozenset({text}) if sure else possible)


def _by_text(spellings: Odds) -> Odds:
    odds: Odds = defaultdict(float)
    for spelling, probability in spellings.items():
        odds[_trimmed(spelling)] += probability
    return odds


def _trimmed(spelling: str) -> str:
    return fold(_TRIMMING.sub("", spelling))


def _spells(alphabet: Alphabet, text: str) -> bool:
    return bool(text) and set(text) <= set(_ALPHABETS[alphabet])


def _is_tidy(line: Array, text: str) -> bool:
    """The recogniser reads through a deletion or a scribble, which a person would not."""
    ink = line > 0
    return (
        not shapes.is_struck_through(ink, text in _CROSSED)
        and not (text == "1" and abs(shapes.slant(line)) > shapes.MAX_SLANT)
        and shapes.holes(line > _FIRM) <= sum(_HOLES[each] + 1 for each in text)
        and shapes.outline_length(ink) <= sum(_MAX_OUTLINE * (1 + (each in _LONG)) for each in text)
    )


def _look(lines: list[Array], context: str) -> list[Odds]:
    """What each line may say, set in the context's print."""
    before, after = context.split("_")
    rows = [np.hstack([*map(_printed, before), _sized(line), *map(_printed, after)]) for line in lines]
    looks: list[Odds] = []
    for whole in recognise([np.interp(row / 255, _TONES, (1, -1)) for row in rows]):
        looks.append(defaultdict(float))
        for text, probability in whole.items():
            looks[-1][unicodedata.normalize("NFKC", text[len(before) : len(text) - len(after)])] += probability
    return looks


def _sized(line: Array) -> Array:
    """As narrow as will hold it, since the cost grows with the width, in steps that let lines share a batch."""
    width = max(round(line.shape[1] * _HEIGHT / len(line)), 1)
    across = max(math.ceil(width / _STEP), 4) * _STEP
    sized = np.zeros((LINE_HEIGHT, across), np.uint8)
    sized[(LINE_HEIGHT - _HEIGHT) // 2 :, (across - width) // 2 :][:_HEIGHT, :width] = resize(line, width, _HEIGHT)
    return sized


@cache
def _printed(character: str) -> Array:
    """Stored, since close readings turn on the typeface, and OpenCV 4 lacks this one: Rubik, at 42 pixels."""
    return load_picture(Path(__file__).with_name(f"printed_{character}.png"))[..., 0]
