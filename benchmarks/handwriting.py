"""How well the text judge reads typefaces and pens that it was not tuned on.

Each font writes every character of an alphabet on a worksheet, with a random pen, size and look. A blank is judged
against the character that it holds, and against each one that looks like it.
"""

# The figures in docs/judges/text.md are for these fonts: Averia Sans Italic, Because We Connect, Learn and Organize,
# Chilanka, Comfortaa Bold, Dancing Script Bold, DejaVu Serif Bold, dkg, Ecolier Court, Humor Sans, Kaushan Script, Klee
# One, League Spartan Medium, Leckerli One, Liberation Serif Italic, OpenDyslexic, Quicksand Medium, Rufscript, Steve
# Hand, URW Gothic Demi and Yusei Magic.

import argparse
import string
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageFont

from babygen_eval.judges.text import judge
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.text import Alphabet, Blank, TextKey
from babygen_eval.tasks.simulator import repaint
from babygen_eval.tasks.simulator.hand import Hand
from babygen_eval.tasks.simulator.text import draw
from benchmarks.common import print_table

_TEXTS: dict[Alphabet, list[str]] = {
    "digits": [*string.digits, "10", "16"],
    "alphanumeric": [*"2568BDGJNSUZ"],
    "signs": [*"<>="],
}
_LOOKALIKES = "3 8 B, 5 6 G, 1 7, 6 9, 0 8, 0 6, 4 9, 2 7, 10 16, 2 Z N, 5 S, 0 D, C G, J 1, U V, M N, < > ="
_SIZE = 1000, 750
_BOXES = [Box(x, y, x + 90, y + 90) for y in (330, 480, 630) for x in (100, 330, 560, 790)]


def worksheet() -> Picture:
    page = np.full((*_SIZE[::-1], 3), 255, np.uint8)
    for x, y, radius in np.random.default_rng(0).integers((80, 80, 20), (920, 230, 60), (20, 3)).tolist():
        cv2.circle(page, (x, y), radius, (60, 60, 60), 3, cv2.LINE_AA)
    for left, top, right, bottom in np.array(_BOXES, int).tolist():
        cv2.rectangle(page, (left, top), (right, bottom), (30, 30, 30), 2)
    return page


def trials(font: Path, alphabet: Alphabet, sheet: Sheet, rng: np.random.Generator) -> Iterator[tuple[bool, str]]:
    """For each blank and answer: whether it is what was written, and the verdict."""
    face = ImageFont.truetype(font, 20)
    missing = bytes(face.getmask("\uffff"))
    texts = [text for text in _TEXTS[alphabet] if bytes(face.getmask(text)) not in (missing, b"")]
    if not texts:
        return
    blanks = [Blank(name=text, box=box, answer=text) for text, box in zip(texts, _BOXES, strict=False)]
    key = TextKey(size=_SIZE, alphabet=alphabet, blanks=tuple(blanks))
    seen = observe(sheet, repaint(draw(worksheet(), key, texts, Hand(rng), font), rng))
    for blank in blanks:
        alike = {text for group in map(str.split, _LOOKALIKES.split(",")) if blank.answer in group for text in group}
        first, *rest = sorted(alike - {blank.answer})
        for asked in (blank, Blank(name=blank.name, box=blank.box, answer=first, also=tuple(rest))):
            alone = TextKey(size=_SIZE, alphabet=alphabet, blanks=(asked,))
            yield asked is blank, judge(sheet.canvas.place(alone), seen).verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="a folder of .ttf and .otf files")
    parser.add_argument("--pages", type=int, default=2, help="for each font and alphabet")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    fonts = sorted(options.fonts.rglob("*.[ot]tf"))
    if not fonts:
        parser.error(f"{options.fonts} holds no .ttf or .otf file")
    sheet, rng, rows = Sheet(worksheet()), np.random.default_rng(options.seed), []
    for alphabet in _TEXTS:
        counts = Counter(trial for font in fonts * options.pages for trial in trials(font, alphabet, sheet, rng))
        verdicts = [
            counts[right, verdict] for right in (True, False) for verdict in ("correct", "ambiguous", "incorrect")
        ]
        rows.append([alphabet, counts.total() // 2, *verdicts[:5]])
    header = ["Alphabet", "Blanks", "Right: accepted", "unclear", "rejected", "Look-alike: accepted", "unclear"]
    print_table(f"{len(fonts)} fonts, seed {options.seed}", header, rows)


if __name__ == "__main__":
    main()
