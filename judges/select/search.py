"""Find the shapes in the ink that may be marks, without knowing where the options are.

Each step takes the ink that it explains out of `unread`, so that the plainest reading of a stroke is its only one.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from babygen_eval.judges.select import forms
from babygen_eval.judges.select.boxes import boxes_round
from babygen_eval.judges.select.colours import is_red, is_translucent, is_vivid, same_pen
from babygen_eval.judges.select.ellipses import band_along, fit_rings
from babygen_eval.judges.select.mark import LETTER, Form, Mark
from babygen_eval.judges.select.repainting import ON_PAPER, is_grown_figure
from babygen_eval.judges.strokes import resample, values_at
from babygen_eval.judges.vision.colour import difference, difference_from
from babygen_eval.judges.vision.components import Component, grown, points_of, split
from babygen_eval.judges.vision.geometry import centre_of, overlap, pixel_box, sides_of, window_around, window_of
from babygen_eval.judges.vision.ink import FAINT_CHANGE, WEAK_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.pens import Pen
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import polyline

_LEAST_INK = 20  # Pixels: what shows of the smallest mark.
_LEAST_TINT = 250  # Pixels.
_OPAQUE = 150  # Colour levels. A stroke's blurred edges have at most three times the pixels that change so much.
_WIDEST_PEN = 15  # Pixels. Anything thicker is paint.
_MESH = 8  # Holes in a patch that is many rings run together.
_HIDDEN = 9  # Pixels of a stroke that a printed line of its colour hides.
_SHOWING = 5  # Pixels of a fill that a printed letter shows through.
_AROUND = np.array([(0, 0), (4, 0), (0, 4), (-4, 0), (0, -4)])  # Pixels that an outline stands off the shape it hugs.
_BEYOND_RIM = np.reshape([3, 7], (2, 1, 1))  # Pixels from a tint to its paper, without and with a card's line between.
_NEARLY_ALL = 0.88  # Of an outline that hugs print, or of the paper within a tint.
_FRINGE = 0.7  # Share of a colour that touches another pen, when it is only the blurred edge of that pen.
_SAME_RING = 0.55  # Share of the outer turn of a doubled ring that the inner turn takes in.
_SAME_CENTRE = 0.14  # Of its size: how far apart their centres are. Rings on two adjacent match heads differ more.
_LARGEST_SIGN = 0.45  # Of the puzzle's side. A larger tick, cross or blot is construction lines.
_STAR = 1.3  # Of the width of a star's body: how far from its centre its points reach.
_UNCUT = 0.97  # Share of a fill that shows when no print hides any of it.
_MOST_PENS = 2  # Searched one by one, before all together.
_MOST_PIECES = 130  # In each search, the largest first: more than the largest grid has cells to mark.


def find_marks(seen: Observation, hints: Sequence[Array] = ()) -> list[Mark]:
    """`hints` are polygons round which to look for slender rings, which are hard to come upon unaided."""
    unread = seen.ink.copy()
    marks = _take_tints(seen, unread) + _take_loops(seen, unread, seen.ink, not hints)
    for pen, layer in _layers(seen) if np.count_nonzero(unread) >= _LEAST_INK else ():
        marks += _take_loops(seen, unread, layer, not hints) if layer is not seen.ink or len(seen.pens) > 1 else []
        marks += _take_crossed_fills(seen, unread, layer, pen)
        patches = [patch for patch in split(unread & layer, 3, most=4 * _MOST_PIECES) if _is_penned(patch)]
        # Rings that run together are fitted first without the numbers in them, which would lead the guesses astray.
        meshes = [patch for patch in patches if patch.size > LETTER * seen.canvas.side and len(patch.contours) > 2]
        if meshes and len(patches) > len(meshes) + _MESH:
            marks += _take_tangled_rings(seen, unread, meshes, layer, pen, hints)
            patches = [patch for patch in split(unread & layer, 3, most=_MOST_PIECES) if _is_penned(patch)]
        marks += _take_tangled_rings(seen, unread, patches, layer, pen, hints)
        if layer is seen.ink or is_red(pen.colour):
            marks += _take_signs(seen, unread, layer, pen)
    return _without_second_turns(marks)


def _layers(seen: Observation) -> list[tuple[Pen, Mask]]:
    """Each pen's ink, with the shades and the fringe that compression split off it; then all the ink.

    The last finds a thin or translucent stroke, which takes on the colours beneath it and so falls to many pens.
    """
    layers: dict[Pen, Mask] = {}
    for pen in seen.pens:
        owners = (each for each, layer in layers.items() if same_pen(each.colour, pen.colour) or _fringes(pen, layer))
        first = next(owners, pen)
        layers[first] = layers[first] | pen.mask if first in layers else pen.mask
    ranked = sorted(layers.items(), key=lambda each: (not is_red(each[0].colour), not is_vivid(each[0].colour)))
    return [*(ranked[:_MOST_PENS] if len(ranked) > 1 else ()), (ranked[0][0], seen.ink)]


def _fringes(pen: Pen, layer: Mask) -> bool:
    return bool(np.count_nonzero(grown(layer, 1) & pen.mask) > _FRINGE * pen.area)


def _take_tints(seen: Observation, unread: Mask) -> list[Mark]:
    """Highlights: a translucent colour on all the paper within its outline, though it may not show on the print."""
    changed = np.zeros(unread.shape, bool)
    changed[seen.canvas.inside] = seen.change[seen.canvas.inside] > FAINT_CHANGE
    if np.count_nonzero(changed) < _LEAST_TINT + 3 * np.count_nonzero(seen.change > _OPAQUE):
        return []
    tints = []
    for patch in split(_mended(changed, ~seen.sheet.flat, _HIDDEN), _LEAST_TINT, most=_MOST_PIECES):
        tint = Mark.on(seen, "tint", patch.hull, patch.points)
        highlight = is_translucent(tint.colours) and not forms.is_line(patch) and _covers_paper(patch, seen)
        if highlight and not is_grown_figure(tint):
            tints.append(tint)
            cv2.fillPoly(unread.view(np.uint8), [patch.hull.round().astype(np.int32)], 0)
    return tints


def _covers_paper(patch: Component, seen: Observation) -> bool:
    rim = resample(np.vstack([patch.hull, patch.hull[:1]]), 4)
    outward = np.sign(rim - centre_of(patch.hull)) * _BEYOND_RIM
    papers = np.median(values_at(seen.puzzle, rim + outward), axis=1)
    hull = seen.canvas.fill(polyline(patch.hull))[patch.window]
    within = hull & np.any(
        [difference_from(seen.puzzle[patch.window], each) <= FAINT_CHANGE for each in papers], axis=0
    )
    tinted = patch.mask & (difference(seen.aligned[patch.window], seen.puzzle[patch.window]) > FAINT_CHANGE)
    return bool((within & tinted).sum() > max(_NEARLY_ALL * within.sum(), ON_PAPER * hull.sum()))


def _take_loops(seen: Observation, unread: Mask, layer: Mask, any_shape: bool) -> list[Mark]:
    """Rings that stand alone, and outlines of any shape whose inside runs along the print."""
    marks = []
    for patch in split(unread & layer, _LEAST_INK, most=_MOST_PIECES):
        loop = forms.as_loop(patch)
        if loop is None and any_shape:
            loop = forms.as_numbered_ring(patch)
        if loop is None and any_shape and (hole := forms.only_hole(patch)) is not None:
            hugging = ~values_at(seen.sheet.flat, hole[:, None] + _AROUND).all(axis=1)
            loop = patch.hull if hugging.mean() > _NEARLY_ALL else None
        if loop is not None:
            marks.append(Mark.on(seen, "ring", loop, patch.points, is_loose=True))
            patch.erase(unread)
    return marks


def _take_crossed_fills(seen: Observation, unread: Mask, layer: Mask, pen: Pen) -> list[Mark]:
    """Discs and stars that printed lines of their own colour cut into strips, which would be fitted as rings."""
    ink, marks = unread & layer, []
    for piece in split(_mended(ink, pen.hidden, _HIDDEN), _LEAST_TINT, most=_MOST_PIECES):
        own = piece.points[values_at(ink, piece.points)]
        if len(own) > _UNCUT * piece.area or piece.size > _LARGEST_SIGN * seen.canvas.side:
            continue
        fills = forms.as_fills(piece)
        if len(own) and len(fills) == 1 and sides_of(fills[0])[0] > _WIDEST_PEN and _is_inked(fills[0], piece, seen):
            marks.append(Mark.on(seen, "fill", fills[0], own))
            piece.erase(unread)
    return marks


def _is_inked(fill: Array, piece: Component, seen: Observation) -> bool:
    within = seen.canvas.fill(polyline(fill))
    return bool(np.count_nonzero(within[piece.window] & piece.mask) > _NEARLY_ALL * np.count_nonzero(within))


def _is_penned(patch: Component) -> bool:
    """Whether it is strokes rather than paint. In a mesh of rings, two strokes side by side look like a wider one."""
    return patch.width < _WIDEST_PEN * (2 if len(patch.contours) > _MESH else 1)


def _take_tangled_rings(
    seen: Observation, unread: Mask, patches: list[Component], layer: Mask, pen: Pen, hints: Sequence[Array]
) -> list[Mark]:
    """Boxes and rings that are broken or touch other ink."""
    if sum(patch.area for patch in patches) < _LEAST_INK:
        return []
    points = np.concatenate([patch.points for patch in patches])
    width = len(points) / sum(patch.length for patch in patches)
    if pen.hidden[window_around(points, 2 * _WIDEST_PEN)].mean() > 0.5 and not is_red(pen.colour):
        return []  # The colour of the paper: this is erased print.
    closed_boxes = (box for patch in patches for box in forms.closed_boxes(patch))
    outlines = boxes_round(hints, unread & layer) if hints else list(closed_boxes)[:_MOST_PIECES]
    _erase_strokes(unread, outlines, 3 * width + 2)
    if len(points := points[values_at(unread, points)]) >= _LEAST_INK:
        showing = _showing(seen, pen)
        box = None if hints else forms.as_box(points, layer, showing, width)
        outlines += fit_rings(points, showing, width, hints) if box is None else [box]
        _erase_strokes(unread, outlines, 1.5 * width + 4)
    closed = [loop for patch in patches for loop in forms.enclosed_loops(patch)][:_MOST_PIECES]
    closed = [each for each in closed if len(_ink_along(unread, each, width)) > width * cv2.arcLength(each, True) / 2]
    _erase_strokes(unread, closed, 3 * width + 2)
    strokes = ((outline, _ink_along(layer, outline, width)) for outline in outlines + closed)
    return [Mark.on(seen, "ring", outline, stroke) for outline, stroke in strokes if len(stroke)]


def _showing(seen: Observation, pen: Pen) -> Mask:
    """Where a stroke of this pen could not be overlooked."""
    showing, inside = np.zeros(seen.ink.shape, np.uint8), seen.canvas.inside
    showing[inside] = (seen.visible & ~pen.hidden & (seen.ink | (seen.change <= WEAK_CHANGE)))[inside]
    return cv2.erode(showing, np.ones((3, 3), np.uint8)).view(bool)


def _erase_strokes(ink: Mask, outlines: list[Array], width: float) -> None:
    cv2.polylines(ink.view(np.uint8), [each.round().astype(np.int32) for each in outlines], True, 0, round(width))


def _ink_along(ink: Mask, outline: Array, width: float) -> Array:
    window, band = band_along(outline.round().astype(np.int32), round(2 * width) + 1, ink.shape)
    along = band.view(bool) & ink[window]
    return np.add(points_of(along), (window[1].start, window[0].start)) if along.any() else np.zeros((0, 2), int)


def _take_signs(seen: Observation, unread: Mask, layer: Mask, pen: Pen) -> list[Mark]:
    """Fills, ticks, crosses and arrows; and blots, once all the ink is searched together."""
    marks = _take_broken_ticks(seen, unread, layer, pen)
    ink = unread & layer
    mended = _mended(ink, pen.hidden, _HIDDEN) | _mended(ink, ~seen.sheet.flat, _SHOWING)
    for piece in split(mended, _LEAST_INK, most=_MOST_PIECES):
        for form, outline, points in _shapes_in(piece, seen.canvas.side):
            if (form != "blot" or layer is seen.ink) and len(own := points[values_at(ink, points)]):
                marks.append(Mark.on(seen, form, outline, own))
                piece.erase(unread)
    return marks


def _take_broken_ticks(seen: Observation, unread: Mask, layer: Mask, pen: Pen) -> list[Mark]:
    """On busy print a stroke is ink only here and there. Between, the output still has the pen's colour."""
    ink, ticks = unread & layer, []
    between = grown(ink, _HIDDEN) & ~seen.sheet.flat & (difference(seen.aligned, seen.puzzle) > WEAK_CHANGE)
    between &= difference_from(seen.aligned, pen.colour) < difference_from(seen.puzzle, pen.colour)
    for piece in split(_mended(ink | between, pen.hidden, _SHOWING), _LEAST_INK, most=_MOST_PIECES):
        own = piece.points[values_at(ink, piece.points)]
        is_broken = _LEAST_INK < len(own) < _UNCUT * piece.area
        if is_broken and piece.size < _LARGEST_SIGN * seen.canvas.side and forms.is_tick(piece):
            ticks.append(Mark.on(seen, "tick", piece.hull, own))
            piece.erase(unread)
    return ticks


def _mended(ink: Mask, where: Mask, gap: int) -> Mask:
    window, mended = window_of(pixel_box(ink).grown(gap)), ink.copy()
    closed = cv2.morphologyEx(ink[window].astype(np.uint8), cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
    mended[window] |= closed.view(bool) & where[window]
    return mended


def _shapes_in(patch: Component, side: float) -> list[tuple[Form, Array, Array]]:
    """Each with its outline and its pixels."""
    small = patch.size < _LARGEST_SIGN * side
    if small and forms.is_cross(patch):
        return [("cross", patch.hull, patch.points)]
    if small and forms.is_tick(patch):
        return [("tick", patch.hull, patch.points)]
    if arrow := forms.as_arrow(patch):
        return [("arrow", np.array(arrow), patch.points)]
    if fills := forms.as_fills(patch)[:_MOST_PIECES]:
        near = (np.hypot(*(patch.points - centre_of(fill)).T) < _STAR * sides_of(fill)[1] for fill in fills)
        return [("fill", fill, patch.points[own]) for fill, own in zip(fills, near, strict=True)]
    return [("blot", patch.hull, patch.points)] if small and patch.size >= 2 * forms.SMALLEST_MARK else []


def _without_second_turns(marks: list[Mark]) -> list[Mark]:
    rings = sorted((mark for mark in marks if mark.form == "ring"), key=lambda mark: -mark.area)
    centres, sizes = np.array([ring.centre for ring in rings]), np.array([ring.size for ring in rings])
    kept = []
    for index, ring in enumerate(rings):
        near = np.flatnonzero(np.hypot(*(centres[:index] - ring.centre).T) < _SAME_CENTRE * sizes[:index])
        if all(overlap(rings[other].outline, ring.outline) < _SAME_RING * rings[other].area for other in near):
            kept.append(ring)
    return kept + [mark for mark in marks if mark.form != "ring"]
