"""Among many like marks, find those that a number, a neighbour or a printed line has put out of shape.

Every option is searched alike, for ink that holds the whole of the usual mark.
"""

import cv2
import numpy as np

from babygen_eval.judges.select.assignment import Placement, place
from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.select.mark import CROWD, LIKE, SIGNS, Mark, ink_besides, usual_mark
from babygen_eval.judges.strokes import resample, values_at
from babygen_eval.judges.vision.components import points_of
from babygen_eval.judges.vision.geometry import window_around
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask

_PAIR = 1.8  # Of the usual sign's size: anything larger may be two that touch.
_SAMPLES = 64
_PLAY = np.linspace(-0.18, 0.18, 13)  # Of an option's size: how far off its centre a mark is looked for.
_SHIFTS = np.stack(np.meshgrid(_PLAY, _PLAY), axis=2).reshape(-1, 1, 2)
_SCALES = np.linspace(0.75, 1.7, 20)  # Of rings, which vary more than signs do.
_WIDEST = 1.15  # Of its option's size, or the usual ring's if that is larger.
_WHOLE = 0.88  # Share of a mark that is inked or lies on print of the pen's colour. A ring may be left open.
_OWN = 0.5  # Of the part that shows, the share that is no other mark's ink. Neighbours can hem a place in.
_SHOWN = 0.2  # The same, of the whole shape.
_PAINTED = 0.92  # Share of the shape's hull under ink, from which any stroke would fit there.


def with_fellows(placements: list[Placement], layout: Layout, seen: Observation) -> list[Placement]:
    """Each mark so found stands for whatever else was read on its option."""
    signs = [each for each in placements if each.targets and each.mark.form in SIGNS]
    if layout.sticks or len(signs) < CROWD or not seen.pens:  # Pale highlights are not ink, and have no pen.
        return placements
    usual = usual_mark([each.mark for each in signs])
    kept = [each for each in signs if each.mark.form == usual.form and each.mark.size > LIKE * usual.size]
    kept = [each for each in kept if usual.form == "ring" or each.mark.size < _PAIR * usual.size]
    alike = sorted((each.mark for each in kept if each.mark.is_like(usual)), key=lambda mark: len(mark.ink))
    if len(alike) < CROWD:
        return placements
    model, marked = alike[len(alike) // 2], {target for each in kept for target in each.targets}
    own = ink_besides(seen, (each.mark for each in kept))
    pen = min(seen.pens, key=lambda pen: np.abs(np.subtract(pen.colour, model.colour)).sum())
    possible = seen.ink | pen.hidden
    fellows = (_fellow(model, target, own, possible, seen) for target in layout.targets if target not in marked)
    found = [place(mark, layout) for mark in fellows if mark]
    taken = {each.targets for each in found if len(each.targets) == 1}
    return [each for each in placements if each in kept or each.targets not in taken] + found


def _fellow(model: Mark, target: Target, own: Mask, possible: Mask, seen: Observation) -> Mark | None:
    size, is_ring = target.figure.size, model.form == "ring"
    reach = max(model.size, size if is_ring else 0) / 2 + 2
    if np.count_nonzero(own[window_around(target.centre[None], reach)]) < len(model.ink) / 8:
        return None
    outline = model.outline - model.centre
    if is_ring:
        shape = resample(np.vstack([outline, outline[:1]]), cv2.arcLength(model.outline, True) / _SAMPLES)
    else:
        shape = model.ink[:: len(model.ink) // _SAMPLES + 1] - model.centre
    # A sign is tried a little smaller, as no two are quite the same.
    scales = _SCALES[_WIDEST * max(size / model.size, 1) >= _SCALES] if is_ring else np.array([0.9])
    centres = target.centre + _SHIFTS * size
    trials = centres + scales[:, None, None, None] * shape
    whole, shown = (values_at(mask, trials).mean(axis=2) for mask in (possible, seen.ink))
    owned = values_at(own, trials)
    worth = owned.mean(axis=2)
    worth *= (whole >= _WHOLE) & (worth >= np.maximum(_OWN * (1 - whole + shown), _SHOWN))
    if is_ring:  # Printed lines and one side of a neighbour must not make up a box.
        quarters = (shape > 0) @ (1, 2)
        worth *= np.all([owned[..., quarters == quarter].any(axis=2) for quarter in range(4)], axis=0)
    if not worth.any():
        return None
    scale, shift = np.nonzero(worth == worth.max())
    hull = (centres[shift].mean(axis=0) + outline * (scales[scale].mean() if is_ring else 1)).astype(np.float32)
    if model.form in ("ring", "tick") and _inked(hull, seen.ink).mean() > _PAINTED:
        return None
    window = window_around(hull, 3 if is_ring else (model.ink.max(axis=0) - model.outline.max(axis=0)).max() + 1)
    if not own[window].any():
        return None
    ink = points_of(own[window]) + np.array((window[1].start, window[0].start))
    return Mark.on(seen, model.form, hull, ink)


def _inked(hull: Array, ink: Mask) -> Mask:
    within = np.zeros(ink.shape, np.uint8)
    cv2.fillPoly(within, [hull.round().astype(np.int32)], 1)
    return np.asarray(ink[within.view(bool)])
