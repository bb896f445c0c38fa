"""Worksheets and pens for the select judge's tests."""

import cv2
import numpy as np

from babygen_eval.judges.dispatch import compile_key, judge_by_probes
from babygen_eval.judges.select import derive, judge
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.simulator.typeface import print_text
from tests.judges.checks import read_and_check_probes

RED, BLUE, BLACK, WHITE = (230, 20, 20), (20, 60, 230), (20, 20, 20), (255, 255, 255)
TEAL, SAND, GREY = (60, 160, 160), (240, 205, 120), (150, 150, 150)
FIGURES = {"A": (160, 480), "B": (400, 480), "C": (640, 480)}
LABELS = {name: (x, 590) for name, (x, _) in FIGURES.items()}
TICKS = {name: (x, 670) for name, (x, _) in FIGURES.items()}
EXAMPLE, CLUE, HOLE = (160, 180), (400, 180), (640, 180)
A, B, C = FIGURES.values()


def square(centre, half):
    return Box(*centre, *centre).grown(half)


def tile(page, centre, pattern):
    for index, (row, column) in enumerate(np.ndindex(3, 3)):
        x, y = centre[0] - 60 + 40 * column, centre[1] - 60 + 40 * row
        page[y : y + 40, x : x + 40] = TEAL if pattern >> index & 1 else SAND


PATTERNS = {"A": 0b000111101, "B": 0b110010011, "C": 0b101101010}


def write(page, text, origin, colour=BLACK, size=34):
    print_text(page, text, origin, colour, size, 600)


def ring(centre, radii=(95, 95), colour=RED, turn=360, width=5, angle=0):
    return lambda page: cv2.ellipse(page, centre, radii, angle, 20, 20 + turn, colour, width, cv2.LINE_AA)


def disc(centre, radius=28, colour=RED):
    return lambda page: cv2.circle(page, centre, radius, colour, -1, cv2.LINE_AA)


def stroke(*points, colour=RED, width=5):
    return lambda page: cv2.polylines(page, [np.array(points, np.int32)], False, colour, width, cv2.LINE_AA)


def tick(centre, colour=RED):
    x, y = centre
    return stroke((x - 18, y), (x - 5, y + 15), (x + 22, y - 20), colour=colour)


def arrow(tail, tip):
    return lambda page: cv2.arrowedLine(page, tail, tip, RED, 6, cv2.LINE_AA, tipLength=0.3)


def piece(name):
    return lambda page: tile(page, HOLE, PATTERNS[name])


class Worksheet:
    def __init__(self, page, key, prompt=""):
        self.page, self.sheet, self.prompt = page, Sheet(page), prompt
        self.key = self.sheet.canvas.place(key)

    def seen(self, *drawings):
        page = self.page.copy()
        for draw in drawings:
            draw(page)
        return observe(self.sheet, page)

    def judge(self, *drawings, key=None):
        return read_and_check_probes(judge, key or self.key, self.seen(*drawings))

    def measured(self, *drawings):
        return judge_by_probes(compile_key(self.key, self.sheet), self.seen(*drawings))

    def derive(self, *drawings):
        return derive(self.seen(*drawings), self.prompt)
