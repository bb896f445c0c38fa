"""A worksheet with three blanks, and ways to write on it."""

import cv2
import numpy as np
import pytest

from babygen_eval.judges.text import judge
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.text import Blank, TextKey
from babygen_eval.tasks.simulator.typeface import print_text

BLACK, GREY, RED, BLUE, WHITE = (10, 10, 10), (175, 175, 175), (220, 20, 20), (20, 60, 200), (255, 255, 255)
SIDE = 100
CENTRES = ((200, 600), (500, 600), (800, 600))
X, Y = CENTRES[0]


def lettering(text, height, weight=500):
    page = np.zeros((300, 140 * len(text) + 100), np.uint8)
    print_text(page, text, (40, 200), (255,), 140, weight)
    x, y, across, down = cv2.boundingRect(page)
    scale = height / max(down, across / len(text))
    return cv2.resize(page[y : y + down, x : x + across], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def write(page, text, centre=CENTRES[0], colour=BLACK, height=60, weight=500):
    ink = lettering(text, height, weight)
    top, left = centre[1] - len(ink) // 2, centre[0] - ink.shape[1] // 2
    under = page[top : top + len(ink), left : left + ink.shape[1]]
    under[:] = under + (np.array(colour) - under) * (ink[..., None] / 255)
    return page


def draw(page, *lines, colour=BLACK):
    """Polylines, measured from the centre of the first blank."""
    return cv2.polylines(page, [np.array(line) + CENTRES[0] for line in lines], False, colour, 6, cv2.LINE_AA)


def worksheet(frame="solid", question_marks=False, shift=0):
    page = np.full((750, 1000, 3), 255, np.uint8)
    for x, y, radius in np.random.default_rng(0).integers((80, 80, 20), (920, 380, 60), (25, 3)).tolist():
        cv2.circle(page, (x, y), radius, (60, 60, 60), 3, cv2.LINE_AA)
    for x, y in CENTRES:
        left, top = x - SIDE // 2 + shift, y - SIDE // 2
        if frame == "round":
            cv2.circle(page, (x + shift, y), SIDE // 2, BLACK, 3, cv2.LINE_AA)
        elif frame != "none":
            cv2.rectangle(page, (left, top), (left + SIDE, top + SIDE), BLACK, 2)
        for step in range(10, SIDE, 18) if frame == "dashed" else ():
            page[top + step : top + step + 8, left - 3 : left + SIDE + 4] = 255
            page[top - 3 : top + SIDE + 4, left + step : left + step + 8] = 255
        if question_marks:
            write(page, "?", (x, y), GREY)
    return page


def key_of(*answers, alphabet="digits", also=()):
    blanks = [
        Blank(name=str(number), box=Box(*centre, *centre).grown(SIDE / 2), answer=answer, also=also)
        for number, (centre, answer) in enumerate(zip(CENTRES, answers, strict=False), 1)
    ]
    return TextKey(size=(1000, 750), alphabet=alphabet, blanks=blanks)


def judged(output, key, puzzle=None):
    sheet = Sheet(worksheet() if puzzle is None else puzzle)
    return judge(sheet.canvas.place(key), observe(sheet, output))


def filled(*texts, page=None):
    page = worksheet() if page is None else page
    for centre, text in zip(CENTRES, texts, strict=False):
        if text:
            write(page, text, centre)
    return page


@pytest.mark.parametrize("frame", ["solid", "dashed", "round"])
@pytest.mark.parametrize(
    "style",
    [
        {"colour": RED},
        {"colour": BLUE, "height": 30, "centre": (X - 18, Y + 15)},
        {"height": 105, "weight": 700, "centre": (X + 10, Y - 8)},
    ],
    ids=["red", "small off centre", "black spilling"],
)
def test_any_pen_size_and_place_is_read(frame, style):
    output = write(worksheet(frame), "6", **style)
    assert judged(output, key_of("6"), worksheet(frame)).reason == "match"
    assert judged(output, key_of("5"), worksheet(frame)).explanation == "Wrote 6; the answer is 5."


MARKS = {
    "tick": [[(-25, 0), (-8, 25), (28, -30)]],
    "cross": [[(-25, -25), (25, 25)], [(25, -25), (-25, 25)]],
    "dash": [[(-25, 0), (25, 0)]],
    "arrow": [[(-30, 0), (30, 0)], [(10, -20), (30, 0), (10, 20)]],
    "zigzag": [[(-30, -30), (30, -22), (-30, -8), (30, 0), (-30, 12), (30, 20), (-30, 32)]],
    "at least": [[(-22, -30), (22, -10), (-22, 10)], [(-22, 28), (22, 28)]],
    "unequal": [[(-25, -10), (25, -10)], [(-25, 10), (25, 10)], [(12, -30), (-12, 30)]],
}
