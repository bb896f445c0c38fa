"""Capital letters and digits as strokes of a pen, one unit tall. Unlike a font's, their geometry is known exactly."""

from functools import cache

import numpy as np
import shapely
from shapely import Geometry, affinity

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Point, outline
from babygen_eval.tasks.procedural.suite.kit.cutouts import centred
from babygen_eval.tasks.procedural.surface import oval, square

PENS = ("round", "round", "square", "broad")
_SERIF = 0.08  # To each side of a stem.


def _arc(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> list[float]:
    return [float(each) for each in oval(x, y, rx, ry, start, end).ravel()]


_STEM = [0.0, 0, 0, 1]
_BOWL = [0, 0, *_arc(0.33, 0.27, 0.29, 0.27, -90, 90), 0, 0.54]
# Each stroke is x, y, x, y and so on, with y downward.
_STROKES: dict[str, list[list[float]]] = {
    "A": [[0, 1, 0.4, 0, 0.8, 1], [0.13, 0.68, 0.67, 0.68]],
    "B": [_STEM, [0, 0, *_arc(0.34, 0.235, 0.25, 0.235, -90, 90), 0, 0.47],
          [0, 0.47, *_arc(0.38, 0.735, 0.27, 0.265, -90, 90), 0, 1]],
    "C": [_arc(0.44, 0.5, 0.44, 0.5, -45, -315)],
    "D": [_STEM, [0, 0, *_arc(0.26, 0.5, 0.47, 0.5, -90, 90), 0, 1]],
    "E": [[0.6, 0, 0, 0, 0, 1, 0.6, 1], [0, 0.49, 0.52, 0.49]],
    "F": [[0.6, 0, 0, 0, 0, 1], [0, 0.49, 0.52, 0.49]],
    "G": [[*_arc(0.43, 0.5, 0.43, 0.5, -50, -355), 0.46, 0.545]],
    "H": [_STEM, [0.68, 0, 0.68, 1], [0, 0.49, 0.68, 0.49]],
    "I": [_STEM],
    "J": [[0.54, 0, *_arc(0.27, 0.72, 0.27, 0.28, 0, 175)]],
    "K": [_STEM, [0.64, 0, 0, 0.62], [0.21, 0.42, 0.68, 1]],
    "L": [[0, 0, 0, 1, 0.6, 1]],
    "M": [[0, 1, 0, 0, 0.44, 0.72, 0.88, 0, 0.88, 1]],
    "N": [[0, 1, 0, 0, 0.7, 1, 0.7, 0]],
    "O": [_arc(0.45, 0.5, 0.45, 0.5)],
    "P": [_STEM, _BOWL],
    "Q": [_arc(0.45, 0.5, 0.45, 0.5), [0.55, 0.68, 0.9, 1.02]],
    "R": [_STEM, _BOWL, [0.3, 0.54, 0.66, 1]],
    "S": [[*_arc(0.32, 0.245, 0.29, 0.245, -25, -255), *_arc(0.32, 0.745, 0.31, 0.255, -75, 155)]],
    "T": [[0, 0, 0.76, 0], [0.38, 0, 0.38, 1]],
    "U": [[0, 0, *_arc(0.35, 0.66, 0.35, 0.34, 180, 0), 0.7, 0]],
    "V": [[0, 0, 0.39, 1, 0.78, 0]],
    "W": [[0, 0, 0.25, 1, 0.54, 0.15, 0.83, 1, 1.08, 0]],
    "X": [[0, 0, 0.72, 1], [0.72, 0, 0, 1]],
    "Y": [[0, 0, 0.38, 0.52, 0.76, 0], [0.38, 0.52, 0.38, 1]],
    "Z": [[0.02, 0, 0.68, 0, 0, 1, 0.7, 1]],
    "0": [_arc(0.32, 0.5, 0.32, 0.5)],
    "1": [[0, 0.2, 0.25, 0, 0.25, 1]],
    "2": [[*_arc(0.31, 0.27, 0.29, 0.27, -175, 38), 0, 1, 0.64, 1]],
    "3": [[*_arc(0.3, 0.235, 0.28, 0.235, -160, 90), 0.2, 0.47], [0.2, 0.47, *_arc(0.3, 0.735, 0.32, 0.265, -90, 160)]],
    "4": [[0.54, 1, 0.54, 0, 0, 0.7, 0.76, 0.7]],
    "5": [[0.58, 0, 0.11, 0, *_arc(0.3, 0.68, 0.33, 0.32, -135, 148)]],
    "6": [_arc(0.32, 0.69, 0.32, 0.31), _arc(0.44, 0.69, 0.44, 0.69, 180, 285)],
    "7": [[0, 0, 0.68, 0, 0.22, 1]],
    "8": [_arc(0.32, 0.23, 0.27, 0.23), _arc(0.32, 0.73, 0.32, 0.27)],
    "9": [_arc(0.32, 0.31, 0.32, 0.31), _arc(0.2, 0.31, 0.44, 0.69, 0, 105)],
}  # fmt: skip
CHARACTERS = "".join(_STROKES)


@cache
def skeleton(character: str, has_serifs: bool) -> Geometry:
    """The middle lines of the strokes, round the origin."""
    strokes: list[Array] = [np.reshape(stroke, (-1, 2)) for stroke in _STROKES[character]]
    if has_serifs and character.isalpha():
        ends = [(stroke[end], stroke[next_]) for stroke in strokes for end, next_ in ((0, 1), (-1, -2))]
        for (x, y), (_, next_y) in ends:
            if y in (0, 1) and abs(next_y - y) > 0.4 and (character, y) != ("T", 0):
                strokes.append(np.array([(x - _SERIF, y), (x + _SERIF, y)]))
    return centred(shapely.MultiLineString([stroke.tolist() for stroke in strokes]), (0, 0))


def inked(lines: Geometry, pen: str, width: float) -> Geometry:
    """The area that one of the `PENS` covers along the lines."""
    if pen == "broad":  # Upright strokes are thick, and level ones thin.
        return affinity.scale(affinity.scale(lines, 1, 2, origin=(0, 0)).buffer(0.6 * width), 1, 0.5, origin=(0, 0))
    if pen == "square":  # Held upright, so that no corner juts out where strokes meet.
        nib = outline(square(Point(0, 0), 0.88 * width))
        strokes = [shapely.get_coordinates(stroke)[:, None] + nib for stroke in lines.geoms]
        sweeps = np.vstack([np.hstack([stroke[:-1], stroke[1:]]) for stroke in strokes])
        return shapely.union_all(shapely.convex_hull(shapely.multipoints(sweeps)))
    return lines.buffer(width / 2)
