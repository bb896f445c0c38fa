"""Solids made of unit cubes, and the ways to print them.

x runs to the right, y toward the viewer and z up, so a cube shows its faces toward +x, +y and +z, in that order.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style, darker
from babygen_eval.tasks.procedural.surface import WHITE, Colour, lighter, pick

Cube = tuple[int, int, int]
Shades = tuple[Colour, Colour, Colour]  # Of the side, the front and the top.
# How many steps of one triangular grid the x, y and z edges span in print. As every edge lies on that grid, and none
# spans more than three steps, no cube ever shows as a mere sliver.
Steps = tuple[int, int, int]

FACES = np.array(
    [
        [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
        [(0, 1, 0), (1, 1, 0), (1, 1, 1), (0, 1, 1)],
        [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
    ]
)
_DEEP = 400  # A colour whose channels sum to less is too dark for a dark outline.
_PADDING = 4  # Pixels round a solid, for its outline.


@dataclass(frozen=True)
class Projection:
    steps: Steps
    is_oblique: bool = False  # The front faces are true squares.


ISOMETRIC = (Projection((1, 1, 1)), Projection((2, 2, 3)))
TURNED = (Projection((3, 2, 3)), Projection((3, 2, 2)), Projection((2, 1, 2)))
OBLIQUE = (Projection((2, 1, 2), True), Projection((2, 1, 3), True), Projection((3, 1, 3), True))


@dataclass(frozen=True)
class Camera:
    axes: Array  # (3, 2): a cube's x, y and z edges, in pixels.
    origin: Array

    def __call__(self, points: Array) -> Array:
        projected: Array = self.origin + points @ self.axes
        return projected

    @property
    def is_mirrored(self) -> bool:
        return bool(self.axes[0, 0] < 0)

    def scaled(self, by: float | tuple[float, float]) -> "Camera":
        return replace(self, axes=self.axes * by)

    def framing(self, style: Style, points: Array) -> tuple[Panel, "Camera"]:
        """A panel that just holds `points`, and the camera for it."""
        flat = points.reshape(-1, 3) @ self.axes
        width, height = np.rint(np.ptp(flat, axis=0) + 2 * _PADDING + 0.01).astype(int).tolist()
        return Panel(style, (width, height)), replace(self, origin=_PADDING - flat.min(axis=0))

    def landmarks(self, panel: Box) -> dict[str, Any]:
        return {"axes": self.axes.tolist(), "origin": (self.origin + panel[:2]).tolist(), "panel": panel}


def random_camera(rng: Generator, projection: Projection) -> Camera:
    """From the left or from the right, with upright edges one pixel long."""
    across, deep, up = projection.steps
    if projection.is_oblique:
        axes = np.array([(1, 0), (-deep / across, deep / up), (0, -1)])
    else:
        eye = 1 / np.array(projection.steps)
        right = np.array([eye[1], -eye[0], 0])
        down = eye * eye[2] / (eye @ eye) - (0, 0, 1)
        axes = np.column_stack([right / np.linalg.norm(right), down / np.linalg.norm(down)]) / np.linalg.norm(down)
    return Camera(axes * (pick(rng, (1, 1, -1)), 1), np.zeros(2))


def corners(cubes: Collection[Cube]) -> Array:
    points: Array = np.array(sorted(cubes))[:, None] + np.array(list(product((0, 1), repeat=3)))
    return points


def neighbours(cube: Cube) -> Iterator[Cube]:
    x, y, z = cube
    yield from ((x + 1, y, z), (x, y + 1, z), (x, y, z + 1), (x - 1, y, z), (x, y - 1, z), (x, y, z - 1))


def is_one_piece(cubes: Collection[Cube]) -> bool:
    unreached = set(cubes)
    reached = [unreached.pop()]
    for cube in reached:
        joined = unreached.intersection(neighbours(cube))
        unreached -= joined
        reached += joined
    return not unreached


def shades_of(paint: Colour, contrast: float = 1) -> Shades:
    return darker(paint, 0.27 * contrast), paint, lighter(paint, 0.5 * contrast)


def random_finish(rng: Generator, style: Style) -> tuple[Shades, Colour]:
    """The shades and the outline's colour for a solid whose cubes are all alike."""
    first, second, third = style.paints[:3]
    if rng.random() < 0.35:
        return (darker(paled(first), 0.2), lighter(paled(second), 0.1), lighter(third, 0.55)), style.ink
    if sum(first) < _DEEP and rng.random() < 0.4:
        return shades_of(first), WHITE
    return shades_of(paled(first)), pick(rng, (style.ink, darker(first, 0.62)))


def draw_cubes(
    panel: Panel, camera: Camera, cubes: Collection[Cube], shades: Callable[[Cube], Shades], outline: Colour
) -> None:
    for cube in sorted(cubes):
        for face, shade, neighbour in zip(FACES, shades(cube), neighbours(cube), strict=False):
            if neighbour not in cubes:
                panel.polygon(camera(face + cube), shade, outline, 0.7 * panel.style.edge)


def paled(paint: Colour) -> Colour:
    return lighter(paint, 0.22) if sum(paint) < _DEEP else paint
