"""The look of one puzzle: its paper, ink, paints and typeface."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.procedural.suite.kit.typefaces import TYPEFACES
from babygen_eval.tasks.procedural.surface import Colour, lighter, pick, sample

# No red: it is the pen that most prompts ask for. Any two differ in lightness or widely in hue.
_PALETTES: tuple[dict[str, Colour], ...] = (
    {"blue": (36, 104, 220), "green": (52, 172, 72), "yellow": (252, 218, 40), "orange": (248, 150, 30),
     "purple": (132, 60, 176), "pink": (250, 160, 208), "turquoise": (70, 214, 222)},
    {"blue": (104, 150, 240), "green": (128, 200, 96), "yellow": (252, 232, 110), "orange": (248, 168, 84),
     "purple": (150, 98, 190), "pink": (252, 178, 214), "turquoise": (112, 228, 220)},
    {"blue": (28, 78, 158), "green": (40, 128, 56), "yellow": (238, 208, 72), "orange": (222, 138, 36),
     "purple": (122, 58, 150), "pink": (232, 148, 190), "turquoise": (40, 180, 186)},
)  # fmt: skip
_INKS = ((24, 24, 28), (40, 48, 78), (62, 62, 66), (58, 44, 36))
_WHITE_PAPER = (254, 254, 254)  # Not quite white, so that white paint is not clear when a panel is pasted.
_JITTER = 9  # Colour levels, so that no exact colour marks a puzzle as ours.


@dataclass(frozen=True)
class Style:
    paper: Colour  # White or a pale tint.
    ink: Colour  # Nearly black.
    accent: Colour  # Of frames and labels; white print shows on it.
    named_paints: dict[str, Colour]  # Seven that are easily told apart, in random order.
    typeface: str
    edge: float  # The width of outlines, in pixels.

    @property
    def paints(self) -> list[Colour]:
        return list(self.named_paints.values())


def random_style(rng: Generator) -> Style:
    palette = pick(rng, _PALETTES)
    paints = {name: _jittered(rng, palette[name]) for name in sample(rng, list(palette))}
    accent = _jittered(rng, pick(rng, _PALETTES[::2])[pick(rng, ("blue", "green", "purple"))])
    paper = _WHITE_PAPER if rng.random() < 0.55 else lighter(pick(rng, list(paints.values())), rng.uniform(0.86, 0.94))
    return Style(paper, pick(rng, _INKS), accent, paints, pick(rng, list(TYPEFACES)), pick(rng, (1.5, 2, 2.5)))


def darker(colour: Colour, share: float) -> Colour:
    red, green, blue = (round(channel * (1 - share)) for channel in colour)
    return red, green, blue


def _jittered(rng: Generator, colour: Colour) -> Colour:
    red, green, blue = np.clip(colour + rng.integers(-_JITTER, _JITTER + 1, 3), 0, 255).tolist()
    return red, green, blue
