"""A worksheet to draw on: a titled, framed page."""

import math

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.surface import INK, OVERSAMPLING, WHITE, Colour, Surface, lighter, pick, sample
from babygen_eval.tasks.simulator.typeface import print_text, text_width

SHADOW = (84, 90, 108)
# No red: it is the pen that the prompts ask for.
PAINTS: dict[str, Colour] = {
    "blue": (52, 130, 226),
    "green": (66, 180, 84),
    "yellow": (252, 214, 48),
    "orange": (248, 142, 36),
    "purple": (146, 88, 204),
    "pink": (250, 160, 204),
}
PORTRAIT, LANDSCAPE, SQUARE = (720, 900), (900, 700), (800, 800)

_THEMES = ((38, 140, 150), (70, 110, 200), (130, 96, 190), (64, 146, 88), (200, 130, 30), (40, 120, 170))


class Sheet(Surface):
    def __init__(self, rng: Generator, title: str, size: tuple[int, int] = PORTRAIT) -> None:
        width, height = size
        self.theme = pick(rng, _THEMES)
        super().__init__(size, lighter(self.theme, 0.78))
        self.body = Box(46, 112, width - 46, height - 46)  # What is left for the puzzle.
        self.card(Box(20, 20, width - 20, height - 20), WHITE, self.theme, 3, 24)
        self.text(title, Point(width / 2, 64), 32, self.theme, 700)

    def text(self, text: str, centre: Point, size: float, colour: Colour = INK, weight: int = 500) -> None:
        pixels = round(size * OVERSAMPLING)
        width = text_width(text, pixels, weight)
        origin = round(centre.x * OVERSAMPLING - width / 2), round(centre.y * OVERSAMPLING + 0.37 * pixels)
        print_text(self.canvas, text, origin, colour, pixels, weight)

    def badge(self, text: str, centre: Point) -> Box:
        box = self.disc(centre, 17, self.theme)
        self.text(text, centre, 21, WHITE, 700)
        return box

    def arrow(self, tail: Point, tip: Point) -> None:
        back = (np.array(tail) - tip) / math.dist(tail, tip) * 13
        across = back[::-1] * (0.65, -0.65)
        self.line(np.array([tail, tip + back]), self.theme, 5)
        self.polygon(np.array([tip, tip + back + across, tip + back - across]), self.theme)


def paints(rng: Generator, count: int) -> list[Colour]:
    return sample(rng, list(PAINTS.values()), count)
