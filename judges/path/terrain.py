"""What the puzzle's own print says about where a line may run."""

import cv2
import numpy as np

from babygen_eval.judges.strokes import nearest, resample, values_at
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import outline
from babygen_eval.tasks.keys.path import PathKey

CONTRAST = 40  # Colour levels between the ground and anything printed on it, pale walls included.
_NARROWEST_CELL, _WIDEST_CELL = 16, 180  # Pixels.
_PICTURE = 0.6  # Reaches from the middle of a cell to the edge of its picture.
_OPENING = 4  # Reaches: the widest space between two walls or lines of one puzzle.
_SAME_PICTURE = 0.75  # Correlation of two printings of one letter or picture.
_HEAVIER = 1.1  # Times the weight of the other printed lines. Repainting and blur change all lines alike.
_ALL_ALONG = 0.85  # Of the route: at crossings, other lines dilute the gain.


def playing_field(seen: Observation, reach: float) -> Mask:
    """The print, and the corridors and spaces between it; not the margins, where captions and frames go."""
    edges = printed_edges(seen).view(np.uint8)
    return cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _square(_OPENING * reach)).view(bool)


def printed_edges(seen: Observation) -> Mask:
    return gradient(seen.puzzle) > CONTRAST


def _square(side: float) -> Array:
    return np.ones((int(side) | 1,) * 2, np.uint8)


def is_heavier(seen: Observation, key: PathKey) -> bool:
    """Whether a tangle's right line is heavier than the others all along, as under a pen of the print's colour."""
    route, reach = resample(outline(key.routes()[0].points), 1), key.reach
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (seen.puzzle, seen.aligned)]
    paper = np.float32(np.median(greys[0][seen.canvas.inside][::4, ::4]))
    printed, shown = (cv2.blur(np.abs(grey - paper), _square(2 * reach).shape) + 1 for grey in greys)
    elsewhere = (printed > np.quantile(values_at(printed, route), 0.1)) & seen.visible
    cv2.polylines(elsewhere.view(np.uint8), [route.round().astype(np.int32)], False, 0, round(4 * reach))
    gain = shown / printed
    usual = max(float(np.median(gain[elsewhere])), 1) if elsewhere.any() else np.inf
    return bool((values_at(gain, route) > _HEAVIER * usual).mean() > _ALL_ALONG)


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
