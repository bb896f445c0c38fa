"""Small puzzles with routes, and lines to draw on them."""

from itertools import pairwise

import cv2
import numpy as np

from babygen_eval.judges.path import derive, judge
from babygen_eval.judges.strokes import resample
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import polyline
from babygen_eval.tasks.keys.storage import format_key, parse_key
from babygen_eval.tasks.simulator.curves import arrowhead
from tests.judges.checks import read_and_check_probes

RED, BLUE, BLACK = (230, 20, 25), (20, 70, 230), (15, 15, 15)
CELL = 48


def cells(*places):
    return (np.array(places, np.float32) + 1.5) * CELL


def draw(page, *lines, colour=RED, width=4):
    corners = [np.round(np.array(line) * 16).astype(np.int32) for line in lines]
    return cv2.polylines(page.copy(), corners, False, colour, width, cv2.LINE_AA, 4)


def blank():
    return np.full((512, 512, 3), 255, np.uint8)


class Puzzle:
    def __init__(self, picture, terrain, reach, ways, prompt, **more):
        """The first of `ways` begins at the start and the last stops at the end."""
        names = {tuple(way[end]): str(tuple(way[end].tolist())) for way in ways for end in (0, -1)}
        edges = [{"a": names[tuple(w[0])], "b": names[tuple(w[-1])], "via": polyline(w[1:-1])} for w in ways]
        nodes = {name: polyline(np.array(point))[0] for point, name in names.items()}
        ends = {"start": edges[0]["a"], "end": edges[-1]["b"]}
        self.key = PathKey(size=(512, 512), terrain=terrain, reach=reach, nodes=nodes, edges=edges, **ends, **more)
        self.picture, self.prompt, self.sheet = picture, prompt, Sheet(picture)

    def judge(self, output, key=None):
        return read_and_check_probes(judge, self.sheet.canvas.place(key or self.key), observe(self.sheet, output))

    def drawn(self, *lines, key=None, **pen):
        return self.judge(draw(self.picture, *lines, **pen), key)

    def derive(self, answer):
        key = self.sheet.canvas.lift(derive(observe(self.sheet, answer), self.prompt))
        return parse_key(format_key(key))


def arrows(line):
    shafts = [(a + (b - a) * 0.1, a + (b - a) * 0.9) for a, b in pairwise(resample(line, CELL))]
    return [*shafts, *(arrowhead(np.array(shaft), 12) for shaft in shafts)]
