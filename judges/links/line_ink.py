"""Pick out the ink that may belong to drawn lines."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.links.anchors import BESIDE, DOT, LARGEST_DOT, Anchors
from babygen_eval.judges.links.pieces import as_points
from babygen_eval.judges.strokes import values_at
from babygen_eval.judges.vision.ink import WEAK_CHANGE, Envelope
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import outline

# Lengths are in canvas pixels, of which the puzzle's longer side has 512.
_REDRAWN = np.ones((9, 9), np.uint8)  # Redrawn print lands within this window of where it was.
_GLOW = np.ones((21, 21), np.uint8)  # Ink with under a third of the strength of other ink in this window is its glow.
_LETTER_HEIGHT = 30  # The tallest caption.
_LETTER_WINDING = 3.2  # A line's outline is twice its span; that of a letter or a word is longer.
_DASH = 20  # The longest dash of a broken line.
_DASH_GAP = 9  # The widest space between dashes.
_FEWEST_DASHES = 8
VISIBLE = 0.4  # Of a line. The rest may be gaps, or hidden by the print.
_RINGED = 0.55  # Of a circle round an anchor. Lines that end there cover less.
_CIRCLE = as_points(np.exp(2j * np.pi * np.arange(48) / 48))
_PINHOLE = 6  # Square pixels. A hole this small would become a loop in the centre line.


@dataclass(frozen=True, eq=False)
class LineInk:
    mask: Mask
    passable: Mask  # On or beside the ink, or on print that may hide it.
    anchored: Mask  # On an anchor's print, or on a ring round it.


def find_line_ink(seen: Observation, anchors: Anchors) -> LineInk:
    """The ink of all colours together, without lettering, haloes and redrawn print, and with dashes run together."""
    mask = _tidied(_new_strokes(seen))
    printed = find_print(seen)
    passable = cv2.dilate(cv2.max(mask, printed), np.ones((3, 3), np.uint8)) > 0
    anchored = cv2.dilate(printed, np.ones((3, 3), np.uint8)) & anchors.mask(mask.shape)
    for point, radius, is_dot in zip(anchors.points, anchors.radii, anchors.is_dot, strict=True):
        centre, radii = point.round().astype(int).tolist(), np.arange(DOT, round(radius) + BESIDE)
        rings = radii[values_at(seen.ink, point + radii[:, None, None] * _CIRCLE).mean(axis=1) > _RINGED]
        outer = int(rings.max(initial=round(radius) if is_dot else 0))
        if outer > LARGEST_DOT / 2:  # A halo is taken out, and lines of other colours stay.
            pen = max(seen.pens, key=lambda pen: values_at(pen.mask, point + np.median(rings) * _CIRCLE).sum())
            halo = cv2.circle(np.zeros_like(mask), centre, outer + BESIDE // 2, (1,), cv2.FILLED).view(bool) & pen.mask
            mask[halo], anchored[halo] = 0, 1
        elif outer:  # A dot, ringed or not, is filled in, so that a line under it is unbroken.
            for layer in (mask, anchored):
                cv2.circle(layer, centre, outer, (1,), cv2.FILLED)
    return LineInk(mask.view(bool), passable, anchored.view(bool))


def _new_strokes(seen: Observation) -> Array:
    """The ink without its glow, and without what has the colour of print nearby."""
    x, y, width, height = cv2.boundingRect(cv2.dilate(seen.ink.view(np.uint8), _REDRAWN))
    strokes, part = np.zeros(seen.ink.shape, np.uint8), np.s_[y : y + height, x : x + width]
    if width:
        envelope, change = seen.sheet.envelope, seen.change[part]
        core = seen.ink[part] & (change >= cv2.dilate(change, _GLOW) // 3)
        widened = Envelope(
            tuple(cv2.erode(plane[part], _REDRAWN) for plane in envelope.low),
            tuple(cv2.dilate(plane[part], _REDRAWN) for plane in envelope.high),
        )
        new = core & (widened.distance(seen.aligned[part]) > WEAK_CHANGE)
        strokes[part] = (cv2.dilate(new.view(np.uint8), _REDRAWN) > 0) & core
    cv2.polylines(strokes, [outline(seen.canvas.frame).astype(np.int32)], True, (0,), 2 * DOT)  # The edge of padding.
    return strokes


def find_print(seen: Observation) -> Array:
    """Nonzero where the puzzle is not bare paper."""
    paper = np.median(seen.puzzle[::8, ::8].reshape(-1, 3), axis=0)
    return cv2.bitwise_not(cv2.inRange(seen.puzzle, paper - WEAK_CHANGE, paper + WEAK_CHANGE))


def _tidied(mask: Array) -> Array:
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes: dict[int, float] = {}
    for index, contour in enumerate(contours):
        if (parent := int(nesting[0, index, 3])) >= 0:
            holes[parent] = holes.get(parent, 0) + cv2.arcLength(contour, True)
            if cv2.contourArea(contour) <= _PINHOLE:
                cv2.fillPoly(mask, [contour], (1,))
    dashes, letters, whole = [], [], 0.0
    for index, contour in enumerate(contours):
        if nesting[0, index, 3] < 0:
            _, _, width, height = cv2.boundingRect(contour)
            span, winding = math.hypot(width, height), cv2.arcLength(contour, True) + holes.get(index, 0)
            if height <= _LETTER_HEIGHT and winding > _LETTER_WINDING * span:
                letters.append(contour)
            elif span <= _DASH:
                dashes.append(contour)
            else:
                whole += span
    if len(dashes) >= max(_FEWEST_DASHES, 2 * len(letters)) and len(dashes) * _DASH > 2 * whole:
        for dash in dashes:  # What looked like letters is then dashes that cross.
            _lengthen(dash, mask)
    else:
        cv2.fillPoly(mask, letters, (0,))
    return mask


def _lengthen(dash: Array, mask: Array) -> None:
    """Draw a dash on to meet the next. A dot has no direction, so it grows all round."""
    (x, y), sides, angle = cv2.minAreaRect(dash)
    if max(sides) < 1.5 * min(sides) + 1:
        cv2.circle(mask, (round(x), round(y)), round((max(sides) + _DASH_GAP) / 2), (1,), cv2.FILLED)
        return
    heading = cmath.rect(1, math.radians(angle + 90 * (sides[1] > sides[0])))
    a, b = (complex(x, y) + way * heading * (max(sides) + _DASH_GAP) / 2 for way in (1, -1))
    cv2.line(mask, (round(a.real), round(a.imag)), (round(b.real), round(b.imag)), (1,), max(round(min(sides)), 2))
