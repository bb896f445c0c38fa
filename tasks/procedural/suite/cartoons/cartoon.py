"""A sketch made into one particular figure, with its proportions, paints and size."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.suite.cartoons.beasts import BEASTS
from babygen_eval.tasks.procedural.suite.cartoons.birds_and_bugs import BIRDS_AND_BUGS
from babygen_eval.tasks.procedural.suite.cartoons.shapes import Part, Shape, Sketch, turning
from babygen_eval.tasks.procedural.suite.cartoons.swimmers import SWIMMERS
from babygen_eval.tasks.procedural.suite.cartoons.things import THINGS
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, darker
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, sample

ANIMALS = BEASTS + BIRDS_AND_BUGS + SWIMMERS
FIGURES = ANIMALS + THINGS

_PLAIN_PAINTS = {
    "white": WHITE, "cream": (250, 226, 184), "brown": (150, 112, 66), "grey": (166, 172, 184),
    "slate": (112, 118, 134), "sky": (170, 220, 250), "glint": WHITE,
}  # fmt: skip
_FURS = ((206, 160, 96), (168, 128, 84), (160, 168, 182), (236, 190, 110))
_ICON, _LARGE = 60, 170  # Pixels.
_GLINTING = 138  # Pixels. On a smaller figure, a glint would only blur its pupil.
_BULGE_REACH = 30  # Units from the face, within which a head grows or shrinks.


@dataclass(frozen=True, eq=False)
class Cartoon:
    parts: tuple[Part, ...]  # In pixels, about (0, 0).
    palette: dict[str, Colour]
    edge: float  # The width of its lines.

    @property
    def points(self) -> Array:
        return np.vstack([shape.points for part in self.parts for shape in part.shapes])

    @property
    def box(self) -> Box:
        points = self.points
        return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()).grown(self.edge)

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.points, axis=1).max()) + self.edge

    @property
    def body(self) -> shapely.Geometry:
        return shapely.union_all([shape.area for part in self.parts if not part.is_face for shape in part.shapes])

    def mapped(self, move: Callable[[Array], Array]) -> "Cartoon":
        return replace(self, parts=tuple(part.mapped(move) for part in self.parts))

    def shifted(self, offset: Array) -> "Cartoon":
        return self.mapped(lambda points: points + offset)

    def turned(self, degrees: float, scale: float = 1, flipped: bool = False) -> "Cartoon":
        matrix = np.diag([-scale if flipped else scale, scale]) @ turning(degrees)
        return self.mapped(lambda points: points @ matrix)

    def in_outline(self, ink: Colour) -> "Cartoon":
        """As in a colouring book."""
        return replace(self, palette=dict.fromkeys(self.palette, WHITE) | {"ink": ink, "line": ink})

    def as_shadow(self, colour: Colour) -> "Cartoon":
        return replace(self, palette=dict.fromkeys(self.palette, colour))

    def draw(self, panel: Panel, centre: Point) -> None:
        line, shift = self.palette["line"], np.array(centre)
        for shape in (shape for part in self.parts for shape in part.shapes):
            if shape.paint:
                panel.polygon(shape.points + shift, self.palette[shape.paint], line if shape.edged else None, self.edge)
            else:
                panel.line(shape.points + shift, line, self.edge)


def make_cartoon(rng: Generator, style: Style, sketch: Sketch, size: float, main: Colour | None = None) -> Cartoon:
    """The sketch with proportions of its own, facing either way, `size` pixels along its longer side."""
    parts = [piece if isinstance(piece, Part) else Part((piece,)) for piece in sketch]
    parts = [
        part if part.joint is None else part.posed(rng.uniform(-11, 11) * (not part.rigid), rng.uniform(0.9, 1.14))
        for part in parts
    ]
    faces = [part.shapes[0].points.mean(axis=0) for part in parts if part.is_face]
    stretch = np.array([rng.uniform(0.92, 1.1) * rng.choice((-1, 1)), 1])
    head, bulge = (faces[0], rng.uniform(0, 0.22)) if faces else (np.zeros(2), 0)

    def reshape(points: Array) -> Array:
        offsets = points - head
        nearness = np.exp(-(offsets**2).sum(axis=1, keepdims=True) / (2 * _BULGE_REACH**2))
        reshaped: Array = offsets * (1 + bulge * nearness) * stretch
        return reshaped

    if faces and main is None and rng.random() < 0.25:
        main = _FURS[int(rng.integers(len(_FURS)))]
    return as_sketched([part.mapped(reshape) for part in parts], random_palette(rng, style, main), size, style.edge)


def as_sketched(sketch: Iterable[Part | Shape], palette: dict[str, Colour], size: float, edge: float) -> Cartoon:
    """Only a large figure's lines follow `edge`, the style's width."""
    parts = tuple(piece if isinstance(piece, Part) else Part((piece,)) for piece in sketch)
    if size < _GLINTING:
        parts = tuple(replace(p, shapes=tuple(s for s in p.shapes if s.paint != "glint")) for p in parts)
    box = Cartoon(parts, palette, 0).box
    centre, scale = np.array(box.centre), size / box.size
    edge = 0.5 if size < _ICON else 1 if size < _LARGE else edge - 0.75
    return Cartoon(parts, palette, edge).mapped(lambda points: (points - centre) * scale)


def random_palette(rng: Generator, style: Style, main: Colour | None = None) -> dict[str, Colour]:
    paints = sample(rng, [paint for paint in style.paints if paint != main])
    palette = _PLAIN_PAINTS | style.named_paints | {"ink": style.ink, "line": style.ink}
    for name, colour in zip("abcd", [main or paints.pop(), *paints], strict=False):
        palette |= {name: colour, f"{name}+": lighter(colour, 0.55), f"{name}-": darker(colour, 0.18)}
    return palette
