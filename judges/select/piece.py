"""Match a piece that was painted into a completion puzzle's hole with the printed options."""

from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.vision.geometry import pixel_box
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask, Picture, resize
from babygen_eval.tasks.keys.geometry import Box, Shape, bounds
from babygen_eval.tasks.keys.select import SelectKey

_PAINTED = 0.06  # Share of the hole that a line drawing covers. Less is a stray stroke.
_OF_ALL_INK = 0.25  # With less of the new ink than this in the hole, the whole page was repainted.
_SIDE = 48  # Pixels at which pieces are compared: enough for a 10 x 10 pattern, and forgiving of repainting.
_SLACK = 3  # Pixels, of those, by which a piece may be out of place.
_CLEAR_LEAD = 0.75  # The best option's difference over the next one's, below which the match is plain.
_ALIKE = 40.0  # Root mean square colour difference up to which a piece is a copy of an option.
_FOREIGN = 0.6  # Share of the paint in colours that no option has, from which it is no piece at all.


@dataclass(frozen=True)
class Piece:
    target: Target | None  # The one that it copies, if that is plain.
    foreign: bool = False  # Plainly none of them.


def match_piece(layout: Layout, seen: Observation, paint: Mask) -> Piece | None:
    """What the `paint` in the hole shows; None if there is no hole, or it is not painted in."""
    if not layout.hole or not (framings := _framings(layout.hole, seen, paint)):
        return None
    hole = seen.canvas.fill(layout.hole)
    options = [target for target in layout.targets if not target.is_example]
    pictures = [_crop(seen.puzzle, option.figure) for option in options]
    if _foreign_share(seen.aligned[paint & hole], [*pictures, _crop(seen.puzzle, bounds(layout.hole))]) > _FOREIGN:
        return Piece(None, foreign=True)
    differences = [
        min(_difference(_crop(seen.aligned, box), _crop(hole, box), picture) for box in framings)
        for picture in pictures
    ]
    best, *others = np.argsort(differences, kind="stable").tolist()
    plain = differences[best] < _ALIKE and all(differences[best] < _CLEAR_LEAD * differences[each] for each in others)
    return Piece(options[best] if plain else None)


def piece_crops(key: SelectKey, seen: Observation) -> tuple[Picture, Picture] | None:
    """The painted piece and the right option's picture at one size; None if no hole is painted in.

    The key is in canvas pixels. Whatever lies outside an irregular hole is made the same in both.
    """
    if not key.hole or not (framings := _framings(key.hole, seen, seen.ink)):
        return None
    hole = seen.canvas.fill(key.hole)
    right = _crop(seen.puzzle, bounds(next(option for option in key.all_options() if option.role == "right").figure))
    box = min(framings, key=lambda box: _difference(_crop(seen.aligned, box), _crop(hole, box), right))
    painted = _crop(seen.aligned, box)
    right = resize(right, painted.shape[1], painted.shape[0])
    return np.where(_crop(hole, box)[..., None], painted, right), right


def _framings(gap: Shape, seen: Observation, paint: Mask) -> list[Box]:
    """A piece fills its hole, or stands inside it with a margin."""
    hole = seen.canvas.fill(gap)
    inside = paint & hole
    if np.count_nonzero(inside) <= max(_PAINTED * np.count_nonzero(hole), _OF_ALL_INK * np.count_nonzero(paint)):
        return []
    return [bounds(gap), pixel_box(inside)]


def _crop(array: Array, box: Box) -> Array:
    height, width = array.shape[:2]
    left, top = min(max(round(box.left), 0), width - 1), min(max(round(box.top), 0), height - 1)
    return array[top : max(round(box.bottom), top + 1), left : max(round(box.right), left + 1)]


def _difference(piece: Picture, inside: Mask, option: Picture) -> float:
    """Root mean square colour difference within the hole, at the best small shift."""
    inner = np.s_[_SLACK:-_SLACK, _SLACK:-_SLACK]
    piece, option = (cv2.blur(resize(each, _SIDE, _SIDE).astype(np.float32), (3, 3)) for each in (piece, option))
    weights = (resize(inside.astype(np.float32), _SIDE, _SIDE)[inner] > 0.9).astype(np.float32)
    errors = cv2.matchTemplate(option, piece[inner], cv2.TM_SQDIFF, mask=weights)
    return float(np.sqrt(max(errors.min(), 0) / max(3 * weights.sum(), 1)))


def _foreign_share(colours: Array, pictures: list[Picture]) -> float:
    palette = np.unique(np.concatenate([each[::2, ::2].reshape(-1, 3) for each in pictures]) // 16, axis=0) * 16 + 8
    away = np.abs(colours[:: len(colours) // 200 + 1, None].astype(int) - palette).max(axis=2).min(axis=1)
    return float((away > _ALIKE).mean())
