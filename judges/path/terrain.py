"""What the puzzle's own print says about where a line may run."""

import cv2
import numpy as np

from babygen_eval.judges.strokes import nearest
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

CONTRAST = 40  # Colour levels between the ground and anything printed on it, pale walls included.
_NARROWEST_CELL, _WIDEST_CELL = 16, 180  # Pixels.
_PICTURE = 0.6  # Reaches from the middle of a cell to the edge of its picture.
_OPENING = 4  # Reaches: the widest space between two walls or lines of one puzzle.
_SAME_PICTURE = 0.75  # Correlation of two printings of one letter or picture.


def playing_field(puzzle: Picture, reach: float) -> Mask:
    """The print, and the corridors and spaces between it; not the margins, where captions and frames go."""
    edges = printed_edges(puzzle).view(np.uint8)
    return cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _square(_OPENING * reach)).view(bool)


def printed_edges(puzzle: Picture) -> Mask:
    return gradient(puzzle) > CONTRAST


def _square(side: float) -> Array:
    return np.ones((int(side) | 1,) * 2, np.uint8)


def same_pictures(puzzle: Array, points: Array, route: Array, reach: float) -> bool:
    """Whether the cells under those of `points` that are farthest from the route look like cells on it."""
    grey, half = cv2.GaussianBlur(puzzle.min(axis=2), (0, 0), 1), round(_PICTURE * reach)
    on_route = cv2.polylines(np.zeros_like(grey), [route.round().astype(np.int32)], False, 1, round(reach))
    offsets = nearest(points, route)[0]
    points = points[offsets > offsets.max() - reach / 2]
    for point in points[np.linspace(0, len(points) - 1, 5).astype(int)].tolist():
        likeness = cv2.matchTemplate(grey, cv2.getRectSubPix(grey, (2 * half + 1,) * 2, point), cv2.TM_CCOEFF_NORMED)
        if likeness[on_route[half:-half, half:-half] > 0].max() < _SAME_PICTURE:
            return False
    return True


def pitch(puzzle: Array) -> float:
    """The distance between the rows and columns of a grid, or 0: the least shift that lays it on itself."""
    # Every edge weighs alike, so that the pale lines of a grid count for more than a few bold figures on it.
    edges = cv2.morphologyEx(puzzle.min(axis=2), cv2.MORPH_GRADIENT, _square(3)).clip(0, CONTRAST).astype(np.float32)
    pitches = []
    for axis in (0, 1):
        profile = edges.mean(axis=axis)
        widest = min(len(profile) // 3, _WIDEST_CELL)
        profile -= cv2.blur(profile[None], (widest + 1, 1))[0]
        likeness = np.correlate(profile, profile, "full")[len(profile) - 1 :][: widest + 2]
        peaks = [
            shift
            for shift in range(_NARROWEST_CELL, len(likeness) - 1)
            if likeness[shift] > max(likeness[shift - 1], likeness[shift + 1], 0.25 * likeness[0])
        ]
        if peaks:
            pitches.append(next(shift for shift in peaks if likeness[shift] > 0.9 * likeness[peaks].max()))
    return float(min(pitches, default=0))
