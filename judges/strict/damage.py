"""Measure what has become of the print: erased, written on, or blurred. Lengths are in canvas pixels."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas, Transform, shrink
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.components import grown, opened
from babygen_eval.judges.vision.ink import RIM, STRONG_CHANGE, Envelope
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys import Key, SelectKey
from babygen_eval.tasks.keys.geometry import Box, bounds, outline

_DRIFT = np.ones((5, 5), np.uint8)  # Print may move this far and still be itself.
_EDGE = 20  # Colour levels across an edge of the smoothed print. Paler ones do not survive compression.
_FADED = 0.3  # Share of its contrast below which an edge is lost.
_RIM = 0.045  # Of the puzzle's side. A slight zoom crops so much, and only a frame is printed there.
_RIM_DRIFT = 7  # Further, in the rim: a fit to the middle of the page can leave its frame so far out.
_PATCH = 48  # The side of the window in which damage is summed: a word, or a small figure.
_BLURS = np.array([0, 0.5, 0.8, 1.1, 1.5, 2, 3, 5])  # Standard deviations.
_STRAIGHT = 31  # Longer than any stroke of a letter.
_FEWEST_EDGES, _SAMPLE = 400, 6000  # Pixels of edges on which to measure blur.


class Laid(NamedTuple):
    """An output on the canvas, in the puzzle's tint."""

    output: Picture
    transform: Transform
    aligned: Picture
    visible: Mask


class Damage(NamedTuple):
    lost: float  # Share of the printed edges that are gone,
    lost_of_option: float  # the same for the worst option,
    lost_in_patch: float  # and their pixels in the worst patch.
    added: float  # Share of the puzzle under ink that is no part of the answer,
    added_in_patch: float  # and its pixels in the worst patch, which may lie beside the puzzle.
    blur: float  # Standard deviation of the Gaussian blur that would soften the print as much.


class Print:
    """What the measures need of a puzzle."""

    def __init__(self, sheet: Sheet, key: Key) -> None:
        canvas, envelope = sheet.canvas, Envelope.of(sheet.picture)
        self._sheet, self._inner = sheet, canvas.fill(canvas.frame.grown(-_RIM * canvas.side))
        self._rim = canvas.fill(canvas.frame.grown(-RIM)) & ~self._inner
        contrast = _contrast(sheet.picture)
        self._edges, self._faded = (contrast > _EDGE) & self._inner, cv2.convertScaleAbs(contrast, alpha=_FADED)
        # Wider than the judges', so that print which has drifted is never taken for writing.
        self._envelope = Envelope(
            tuple(self._spread(cv2.erode, each) for each in envelope.low),
            tuple(self._spread(cv2.dilate, each) for each in envelope.high),
        )
        figures = [bounds(option.figure) for option in key.all_options()] if isinstance(key, SelectKey) else []
        self._options = np.reshape(figures, (-1, 4)).round().astype(int).clip(0, canvas.shape[::-1] * 2)
        grey = cv2.cvtColor(sheet.picture, cv2.COLOR_RGB2GRAY)
        self._blurred = [cv2.GaussianBlur(grey, (0, 0), blur) if blur else grey for blur in _BLURS]

    def _spread(self, extreme: Callable[[Array, Array], Array], plane: Array) -> Array:
        near, far = (extreme(plane, np.ones((2 * reach + 1,) * 2, np.uint8)) for reach in (1, _RIM_DRIFT))
        return np.where(self._inner, near, far)

    def damage(self, laid: Laid, zone: Mask, covered: Mask) -> Damage:
        """The answer's ink may lie in `zone`, and hides the print in `covered`."""
        canvas, edges = self._sheet.canvas, self._edges & ~covered
        lost = edges & (cv2.dilate(_contrast(laid.aligned), _DRIFT) < self._faded)
        new = (self._envelope.distance(laid.aligned) > STRONG_CHANGE) & laid.visible & ~zone
        added = new & self._inner
        if (in_rim := new & self._rim).any():
            added |= _without_straight_runs(in_rim)
        return Damage(
            _count(lost) / max(_count(edges), 1),
            float((_sums(lost, self._options) / _sums(self._edges, self._options).clip(1)).max(initial=0)),
            _densest(lost),
            _count(added) / (canvas.inner[0] * canvas.inner[1]),
            max(_densest(added), _densest(_writing_beside(laid.output, laid.transform, canvas, zone))),
            self._blur(laid.aligned, edges & ~grown(added | lost, 3)),
        )

    def _blur(self, aligned: Picture, edges: Mask) -> float:
        """The blur at which the puzzle is as sharp as the output. By brightness, since any JPEG blurs colour."""
        # Rings on matchsticks can leave no edge clear of them.
        if not len(places := np.flatnonzero(edges if _count(edges) >= _FEWEST_EDGES else self._edges)):
            return 0
        places = places[:: len(places) // _SAMPLE + 1]
        seen = _sharpness(cv2.cvtColor(aligned, cv2.COLOR_RGB2GRAY), places)
        known = np.minimum.accumulate([_sharpness(each, places) for each in self._blurred])
        source_pixel = max(self._sheet.canvas.side / max(self._sheet.size), 1)  # Enlarging blurs a small puzzle too.
        return float(np.interp(-seen, -known, _BLURS)) / source_pixel


def _contrast(picture: Picture) -> Array:
    return gradient(cv2.GaussianBlur(picture, (3, 3), 0))


def _sharpness(grey: Array, places: Array) -> float:
    """The energy of differences over two pixels, by that over six. No tint or shift changes it."""
    flat, energies = grey.ravel(), []
    for reach in (1, 3):
        steps = np.array([[reach], [reach * grey.shape[1]]])
        energies.append(np.square(flat[places + steps].astype(np.float32) - flat[places - steps]).sum())
    return float(energies[0] / (energies[1] + 1))


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _without_straight_runs(mask: Mask) -> Mask:
    """Padding and a redrawn frame run along the page; writing does not."""
    across, down = (opened(mask, np.ones(shape, np.uint8)) for shape in ((1, _STRAIGHT), (_STRAIGHT, 1)))
    return mask & ~grown(across | down, 2)


def _sums(mask: Mask, boxes: Array) -> Array:
    table, (left, top, right, bottom) = cv2.integral(mask.view(np.uint8)), boxes.T
    return np.asarray(table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left])


def _densest(mask: Mask) -> float:
    if not mask.any():
        return 0
    return float(cv2.boxFilter(mask.view(np.uint8), cv2.CV_16U, (_PATCH, _PATCH), normalize=False).max())


def _writing_beside(output: Picture, transform: Transform, canvas: Canvas, zone: Mask) -> Mask:
    """Edges on the part of the output that lies round the puzzle, at the canvas's scale."""
    covered = transform.covered(output)
    if covered.share_in(canvas.frame.grown(_STRAIGHT / 4)) > 0.999:
        return np.zeros((1, 1), bool)
    around = Box(*np.clip(covered, -canvas.side, 3 * canvas.side).round().tolist())
    size = max(round(around.width), 1), max(round(around.height), 1)
    factor = max(int(abs(np.linalg.det(transform.matrix[:, :2])) ** 0.5), 1)
    matrix = transform.shrunk(factor).matrix @ np.array([[1, 0, around.left], [0, 1, around.top], [0, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    page = cv2.warpAffine(shrink(output, factor), matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    allowed = cv2.fillPoly(zone.astype(np.uint8), [outline(canvas.frame.grown(_RIM_DRIFT)).astype(np.int32)], 1)
    shift = np.array([[1, 0, -around.left], [0, 1, -around.top]])
    beside = cv2.warpAffine(allowed, shift, size) == 0
    return np.asarray(_without_straight_runs(gradient(page) > STRONG_CHANGE) & beside)
