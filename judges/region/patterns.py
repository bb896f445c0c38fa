"""Compare a painted piece with the pattern that belongs there."""

from functools import lru_cache

import cv2
import numpy as np

from babygen_eval.judges.region.colours import PAINTED, distances, main_colours, parse, passes_for
from babygen_eval.judges.region.reading import Paint
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.geometry import pixel_box
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys import RegionKey
from babygen_eval.tasks.keys.geometry import Box, bounds

GRID = 64  # Samples along each side of a piece.
_RAREST_PAINT = 0.004  # Of a pattern. A rarer colour is a blend at an edge.
_DRIFT = np.ones((5, 5), np.uint8)  # Samples within which an edge of the pattern may lie elsewhere.
_LINE = 3  # Canvas pixels. Outlines and seams between tiles are thinner than this.
_BOLD = 100  # Colour levels across an edge that no drawing of the figure could leave out.


def departure(pattern: tuple[str, ...], paint: Paint, rivals: Array) -> tuple[float, Box]:
    """The share of a piece that departs from the pattern, and where."""
    rivals, box = np.vstack([rivals, paint.paper]).astype(np.uint8), paint.box
    if paint.shares is not None:
        passes = passes_for(paint.colours, pattern_paints(pattern), rivals) & pattern_zones(pattern)[1][paint.zones]
        return float(np.sum(paint.shares * ~passes.any(axis=1))), box
    wrong = _wrong_colours(pattern, paint.view, paint.inside, rivals)
    corners = np.reshape(pixel_box(wrong), (2, 2)) / GRID * (box.width, box.height) + box[:2]
    return float(wrong.mean() / paint.inside.mean()), Box(*corners.ravel().tolist())


@lru_cache(maxsize=64)
def pattern_zones(pattern: tuple[str, ...]) -> tuple[Array, Mask, Mask]:
    """The zone of each point of the grid; (zones, paints) which paints each allows; and in which there are edges."""
    _, allowed, near_edge = _prepared(pattern)
    traits = np.dstack([allowed, near_edge]).reshape(GRID**2, -1)
    codes = traits @ 2.0 ** np.arange(traits.shape[1])
    _, firsts, zones = np.unique(codes, return_index=True, return_inverse=True)
    return zones.reshape(GRID, GRID), traits[firsts, :-1], traits[firsts, -1]


def _wrong_colours(pattern: tuple[str, ...], view: Picture, inside: Mask, rivals: Array) -> Mask:
    """Where on a square grid over the piece the paint has no colour that the pattern has close by."""
    paints, allowed, near_edge = _prepared(pattern)
    view = _sampled(view)
    codes, which = np.unique((view >> 2).reshape(-1, 3) @ (1 << 12, 1 << 6, 1), return_inverse=True)
    shown = ((codes[:, None] >> (12, 6, 0) & 63) * 4 + 2).astype(np.uint8)  # Each colour once, to six bits.
    passes = passes_for(shown, paints, rivals)[which].reshape(allowed.shape)
    blended = near_edge & (gradient(view) > PAINTED)
    wrong = _sampled(inside.view(np.uint8)) & ~(passes & allowed).any(axis=2) & ~blended
    line = np.ones([max(round(_LINE * GRID / side), 2) for side in inside.shape], np.uint8)
    return cv2.dilate(cv2.erode(wrong.astype(np.uint8), line, borderValue=(0,)), line) > 0


def compare_edges(pattern: tuple[str, ...], paint: Paint) -> tuple[float, float]:
    """The share of bold edges that only one of figure and pattern has, and the mean angle between the edges of both.

    The first finds a line that is missing or added, and the second tells a hexagon from a pentagon.
    """
    pad = len(_DRIFT)
    pictures = [
        cv2.copyMakeBorder(_sampled(each), pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=paint.paper)
        for each in (paint.view, _picture(pattern))
    ]
    edges = [gradient(picture) for picture in pictures]
    lacking = [cv2.dilate(other, _DRIFT)[one > _BOLD] <= PAINTED for one, other in (edges, edges[::-1])]
    both = _orientations(pictures[0]) * _orientations(pictures[1]).conj()
    angle = np.average(np.abs(np.angle(both, deg=True)) / 2, weights=np.sqrt(np.abs(both)) + 1e-9)
    return max(float(each.sum() / max(len(each), 4 * GRID)) for each in lacking), float(angle)


def pattern_paints(pattern: tuple[str, ...]) -> Array:
    return _prepared(pattern)[0]


def _orientations(picture: Picture) -> Array:
    """The structure tensor as complex numbers, whose angle is twice that of the gradient."""
    smooth = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 2)
    squares = ((cv2.Sobel(smooth, -1, 1, 0) + 1j * cv2.Sobel(smooth, -1, 0, 1)) ** 2).sum(axis=2)
    return np.asarray(cv2.GaussianBlur(squares.real, (0, 0), 2) + 1j * cv2.GaussianBlur(squares.imag, (0, 0), 2))


def piece_crops(key: RegionKey, seen: Observation, side: int = 128) -> list[tuple[Picture, Picture]]:
    """For each area with a pattern, the painted piece and the right piece, as (side, side, 3) RGB pictures.

    `key` is in canvas pixels. Outside an area that is not a box, both show the output.
    """
    crops = []
    for area in key.areas:
        if area.pattern:
            box = bounds(area.shape)
            left, top, right, bottom = (max(round(edge), 0) for edge in box)
            part = np.s_[top : max(bottom, top + 1), left : max(right, left + 1)]
            painted = cv2.resize(seen.aligned[part], (side, side), interpolation=cv2.INTER_AREA)
            inside = _sampled(seen.canvas.fill(area.shape)[part].view(np.uint8), side).view(bool)
            crops.append((painted, np.where(inside[..., None], _enlarged(_picture(area.pattern), side), painted)))
    return crops


@lru_cache(maxsize=64)
def _prepared(pattern: tuple[str, ...]) -> tuple[Array, Mask, Mask]:
    """The pattern's paints, (grid, grid, paints) where each may be found, and where its edges may be."""
    picture = _sampled(_picture(pattern))
    edges = gradient(picture) > PAINTED
    paints = main_colours(picture[~edges | edges.all()], _RAREST_PAINT)
    which = distances(picture.reshape(-1, 3), paints).argmin(axis=1).reshape(GRID, GRID)
    allowed = [cv2.dilate((which == index).view(np.uint8), _DRIFT) for index in range(len(paints))]
    return paints, np.stack(allowed, axis=2).view(bool), cv2.dilate(edges.view(np.uint8), _DRIFT) > 0


def _picture(pattern: tuple[str, ...]) -> Picture:
    return parse(pattern).reshape(len(pattern), -1, 3)


def _enlarged(picture: Picture, side: int) -> Picture:
    """The steps in a fine pattern stand for slopes, so they are smoothed away."""
    cells = min(picture.shape[:2])
    return cv2.medianBlur(_sampled(picture, side), 2 * (side // cells) + 1 if cells >= 16 else 1)


def _sampled(picture: Array, side: int = GRID) -> Array:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
