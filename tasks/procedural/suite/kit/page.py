"""Panels to draw on, and the page that holds them within a frame of its own."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.suite.kit.style import Style
from babygen_eval.tasks.procedural.suite.kit.typefaces import lettering
from babygen_eval.tasks.procedural.surface import OVERSAMPLING, WHITE, Colour, Surface, lighter, pick

_FRAMES = ("none", "none", "none", "line", "solid", "pale", "dashes", "dots", "stripes")
_BORDER, _HEADING = 16, 52  # Pixels.


class Panel(Surface):
    """A piece of a page with coordinates of its own. Whatever keeps the paper's colour is clear when it is pasted."""

    def __init__(self, style: Style, size: tuple[int, int]) -> None:
        super().__init__(size, style.paper)
        self.style, self.box = style, Box(0, 0, *size)

    def text(self, text: str, centre: Point, size: float, colour: Colour | None = None) -> Box:
        """Print with the ink's middle at `centre`, and return its box."""
        coverage = lettering(text, self.style.typeface, round(size * OVERSAMPLING))
        return self.stencil(coverage, centre, colour or self.style.ink)

    def stencil(self, coverage: Array, centre: Point, colour: Colour) -> Box:
        """Paint through uint8 `coverage`, which is as fine as the canvas, and return its box."""
        height, width = coverage.shape
        left, top = round(centre.x * OVERSAMPLING - width / 2), round(centre.y * OVERSAMPLING - height / 2)
        covered = self.canvas[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        share = coverage[max(-top, 0) :, max(-left, 0) :, None][: covered.shape[0], : covered.shape[1]] / 255
        covered[:] = np.rint(covered + (np.array(colour) - covered) * share)
        return Box(*(side / OVERSAMPLING for side in (left, top, left + width, top + height)))

    def arrow(self, tail: Point, tip: Point, colour: Colour | None = None, width: float = 4) -> None:
        back = (np.array(tail) - tip) / math.dist(tail, tip) * width * 3
        across, colour = back[::-1] * (0.6, -0.6), colour or self.style.accent
        self.line(np.array([tail, tip + back]), colour, width)
        self.polygon(np.array([tip, tip + back + across, tip + back - across]), colour)

    def dashes(self, start: Point, end: Point, colour: Colour, width: float = 2, length: float = 7) -> None:
        points = np.linspace(start, end, 2 * max(round(math.dist(start, end) / length / 2), 1))
        for dash in points.reshape(-1, 2, 2):
            self.line(dash, colour, width)

    def paste(self, panel: "Panel", centre: Point) -> Box:
        """Lay `panel` on whole pixels, so that copies of it are exactly alike, and return where it lies."""
        left, top = round(centre.x - panel.size[0] / 2), round(centre.y - panel.size[1] / 2)
        rows, columns = panel.canvas.shape[:2]
        covered = self.canvas[top * OVERSAMPLING :, left * OVERSAMPLING :][:rows, :columns]
        np.copyto(covered, panel.canvas, where=panel._drawn()[..., None].view(bool))
        return Box(left, top, left + panel.size[0], top + panel.size[1])

    def drawn_box(self) -> Box:
        """The tight box of what is drawn."""
        left, top, width, height = cv2.boundingRect(self._drawn())
        return Box(*(side / OVERSAMPLING for side in (left, top, left + width, top + height)))

    def _drawn(self) -> Array:
        paper = np.array(self.style.paper, np.uint8)
        return np.asarray(cv2.inRange(self.canvas, paper, paper) == 0).view(np.uint8)


class Page(Panel):
    """A whole puzzle. Its `body`, bare paper of the size asked for, lies on whole pixels inside a random frame."""

    def __init__(self, rng: Generator, style: Style, body: tuple[int, int], titles: Sequence[str] = ()) -> None:
        frame, title = pick(rng, _FRAMES), pick(rng, titles) if titles and rng.random() < 0.45 else None
        margin = int(rng.integers(8, 24)) + _BORDER * (frame != "none")
        top = margin + _HEADING * bool(title)
        super().__init__(style, (body[0] + 2 * margin, top + body[1] + margin))
        self.body = Box(margin, top, margin + body[0], top + body[1])
        self._draw_frame(rng, frame)
        if title:
            self._draw_title(rng, title.upper() if rng.random() < 0.3 else title, margin)

    def _draw_frame(self, rng: Generator, frame: str) -> None:
        colour, (width, height) = pick(rng, self.style.paints), self.size
        middle = self.box.grown(-_BORDER / 2)
        corners = [Point(*middle[:2]), Point(middle.right, middle.top), Point(*middle[2:])]
        corners.append(Point(middle.left, middle.bottom))
        sides = list(zip(corners, corners[1:] + corners[:1], strict=True))
        match frame:
            case "line":
                self.card(middle, None, self.style.accent, rng.uniform(1.5, 4), pick(rng, (0.1, 14)))
            case "dashes":
                for side in sides:
                    self.dashes(*side, self.style.accent, 2.5, 9)
            case "dots":
                for start, end in sides:
                    for centre in np.linspace(start, end, round(math.dist(start, end) / 18)):
                        self.disc(Point(*centre), 4, colour)
            case "solid" | "pale" | "stripes":
                self.card(self.box, colour if frame == "solid" else lighter(colour, 0.55), None, radius=0)
                for x in range(-height, width, 36) if frame == "stripes" else ():
                    self.line([(x, 0), (x + height, height)], colour, 11)
                self.card(self.box.grown(2 - _BORDER), self.style.paper, None, radius=pick(rng, (0.1, 10, 20)))

    def _draw_title(self, rng: Generator, title: str, margin: int) -> None:
        size = min(rng.uniform(21, 29), 1.4 * self.body.width / len(title))
        half = size * len(title) * 0.36
        x = pick(rng, (self.body.centre.x, self.body.centre.x, min(margin + half, self.body.centre.x)))
        centre = Point(x, margin + _HEADING / 2 - 6)
        if rng.random() < 0.35:
            self.card(Box(*centre, *centre).grown(half, 19), self.style.accent, None, radius=pick(rng, (0.1, 16)))
            self.text(title, centre, size, WHITE)
        else:
            self.text(title, centre, size, pick(rng, (self.style.ink, self.style.accent)))
