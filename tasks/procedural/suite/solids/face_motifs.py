"""What is printed on the faces of a box."""

from typing import NamedTuple

import numpy as np

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.surface import Colour, oval

_INSET = 0.86  # Keeps ink off the edges, where it would run into the next face's.


class Motif(NamedTuple):
    """Polygons on a face whose inscribed circle is the unit circle."""

    period: int  # After this many quarter turns it looks the same again.
    marks: list[Array]
    holes: tuple[Array, ...] = ()


class Print(NamedTuple):
    motif: str
    ground: Colour
    colour: Colour
    turn: int = 0  # In quarters.

    def turned(self, by: int) -> "Print":
        return self._replace(turn=(self.turn + by) % MOTIFS[self.motif].period)


def _box(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def _symmetric(*half: tuple[float, float]) -> Array:
    return np.vstack([half, np.array(half[::-1]) * (-1, 1)])


def _star(inner: float, outer: float, points: int) -> Array:
    angles = np.pi * np.arange(2 * points) / points
    radii = np.tile((outer, inner), points)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


_PLUS = [_box(-0.68, -0.2, 0.68, 0.2), _box(-0.2, -0.68, 0.2, 0.68)]
_EIGHTH_TURN = np.array([(1, 1), (-1, 1)]) / 2**0.5
_QUARTERS = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_HEART = [oval(-0.33, -0.28, 0.37), oval(0.33, -0.28, 0.37), _symmetric((0, -0.3), (0.61, -0.04), (0, 0.7))]

MOTIFS = {
    "blank": Motif(1, []),
    "dot": Motif(1, [oval(0, 0, 0.36)]),
    "disc": Motif(1, [oval(0, 0, 0.7)]),
    "ring": Motif(1, [oval(0, 0, 0.72)], (oval(0, 0, 0.44),)),
    "square": Motif(1, [_box(-0.56, -0.56, 0.56, 0.56)]),
    "frame": Motif(1, [_box(-0.66, -0.66, 0.66, 0.66)], (_box(-0.42, -0.42, 0.42, 0.42),)),
    "plus": Motif(1, _PLUS),
    "cross": Motif(1, [bar @ _EIGHTH_TURN * 1.1 for bar in _PLUS]),
    "sparkle": Motif(1, [_star(0.32, 0.85, 4)]),
    "sun": Motif(1, [_star(0.46, 0.82, 8)], (oval(0, 0, 0.22),)),
    "pips": Motif(1, [oval(0.45 * x, 0.45 * y, 0.26) for x, y in _QUARTERS]),
    "corners": Motif(1, [np.array([(x, y), (0.15 * x, y), (x, 0.15 * y)]) for x, y in _QUARTERS]),
    "band": Motif(2, [_box(-1, -0.3, 1, 0.3)]),
    "stripes": Motif(2, [_box(-1, y - 0.14, 1, y + 0.14) for y in (-0.57, 0, 0.57)]),
    "sash": Motif(2, [np.array([(-1, -1), (-0.55, -1), (1, 0.55), (1, 1), (0.55, 1), (-1, -0.55)])]),
    "pair": Motif(2, [oval(-0.42, -0.42, 0.33), oval(0.42, 0.42, 0.33)]),
    "hourglass": Motif(2, [np.array([(-1, y), (1, y), (0, 0)]) for y in (-1, 1)]),
    "chequer": Motif(2, [_box(-1, -1, 0, 0), _box(0, 0, 1, 1)]),
    "arrow": Motif(4, [_symmetric((0, -0.8), (0.64, -0.02), (0.22, -0.02), (0.22, 0.76))]),
    "tee": Motif(4, [_box(-0.68, -0.68, 0.68, -0.28), _box(-0.2, -0.3, 0.2, 0.72)]),
    "heart": Motif(4, _HEART),
    "half": Motif(4, [_box(-1, -1, 1, 0)]),
    "wedge": Motif(4, [np.array([(-1, 1), (1, 1), (0, 0)])]),
    "slope": Motif(4, [np.array([(-1, -1), (1, -1), (-1, 1)])]),
    "fan": Motif(4, [np.vstack([(-1, -1), oval(-1, -1, 1.25, end=90)])]),
    "spot": Motif(4, [oval(-0.42, -0.42, 0.4)]),
    "arch": Motif(4, [oval(0, -1, 0.85, end=180)]),
}
# A box takes at most one of each kin, since foreshortening makes them alike.
ROUND = (("blank",), ("dot",), ("disc",), ("ring",))
STEADY = (("disc", "square"), ("dot",), ("ring", "frame"), ("plus", "cross"), ("sun", "sparkle"), ("pips",),
          ("corners",), ("blank",))  # fmt: skip
POINTING = (("arrow",), ("tee", "heart"), ("half", "slope"), ("wedge", "arch"), ("fan", "spot"),
            ("band", "sash"), ("stripes",), ("pair",), ("hourglass", "chequer"))  # fmt: skip


def draw_face(panel: Panel, corners: Array, print_: Print, outline: Colour) -> None:
    """`corners` are those of a square or a regular triangle, in any parallel projection."""
    sides, centre = len(corners), corners.mean(axis=0)
    angles = 2 * np.pi * (np.arange(2) + 0.5) / sides
    own = np.column_stack([np.cos(angles), np.sin(angles)]) / np.cos(np.pi / sides)
    onto = np.linalg.solve(own, np.roll(corners, -print_.turn, axis=0)[:2] - centre)
    if print_.colour == outline:
        onto *= _INSET
    motif = MOTIFS[print_.motif]
    panel.polygon(corners, print_.ground)
    for mark in motif.marks:
        panel.polygon(centre + mark @ onto, print_.colour)
    for hole in motif.holes:
        panel.polygon(centre + hole @ onto, print_.ground)
    panel.polygon(corners, None, outline, 0.8 * panel.style.edge)
