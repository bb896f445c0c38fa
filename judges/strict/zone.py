"""Where an answer's own ink may lie. Ink anywhere else was not asked for."""

import cv2
import numpy as np

from babygen_eval.judges.judgement import Figure
from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.components import grown, split
from babygen_eval.tasks.io.pictures import Mask
from babygen_eval.tasks.keys import Key, LinksKey, PathKey, RegionKey, SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Shape, bounds, outline

_STROKE = 11  # Pixels to either side of a line that was read: a bold pen, and the slack of a simplified outline.
_RING_SLACK = 0.06  # Of a ring's size, besides: its ends overshoot, and its outline is only a hull.
_SPILL = 0.15  # Of a blank's size: writing runs over its frame.


def answer_zone(key: Key, figures: tuple[Figure, ...], canvas: Canvas, ink: Mask, hollow: bool) -> Mask:
    """Round what the judge read. With `hollow`, only the outline of a mark, so that nothing hides inside a ring."""
    zone = np.zeros(canvas.shape, np.uint8)

    def cover(shape: Shape, margin: float, closed: bool = True, filled: bool = True) -> None:
        corners = [outline(shape).round().astype(np.int32)]
        cv2.polylines(zone, corners, closed, 1, round(2 * margin))
        if closed and filled:
            cv2.fillPoly(zone, corners, 1)

    for figure in figures:
        if figure.layer == "read" and figure.form == "area":
            cover(figure.points, _STROKE + _RING_SLACK * bounds(figure.points).size, filled=not hollow)
        elif figure.layer == "expected" and isinstance(key, SelectKey):  # Rings that merge are not each outlined.
            cover(figure.points, _STROKE, filled=False)
        elif figure.form == "line" and (figure.layer == "read" or isinstance(key, PathKey)):
            cover(figure.points, _STROKE + (key.reach if isinstance(key, PathKey) else 0), closed=False)
    match key:
        case PathKey():
            ends = [grown(canvas.fill(end), _STROKE) for end in (key.start_zone, key.end_zone) if end]
            on_line = zone.view(bool)
            for piece in split(ink & np.any(ends, axis=0)) if ends else ():
                if piece.share_in(on_line):  # The line may run on into the figure at its end.
                    on_line |= grown(piece.mask_in(canvas.shape), 2)
        case LinksKey():
            for anchor in key.anchors:
                cover((anchor.point, anchor.point), 2 * _STROKE)
        case TextKey():
            for blank in key.blanks:
                cover(blank.box, _SPILL * blank.box.size + 1)
        case RegionKey():
            for area in key.areas:
                if area.colour or area.pattern:
                    cover(area.shape, _STROKE + (area.slack or 0))
    return zone.view(bool)
