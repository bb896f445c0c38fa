"""Separate new ink, of any colour, from the puzzle's own print.

A pixel has changed by as much as it lies outside the range of colours that the puzzle has round it. That range
absorbs blur, ringing and a pixel or two of misalignment. It also hides ink that has the colour of nearby print.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

STRONG_CHANGE = 64  # Colour levels. Repainting and JPEG stay below this; every stroke reaches it somewhere.
WEAK_CHANGE = 34  # Enough to continue a stroke that is strong elsewhere.
FAINT_CHANGE = 17  # Visible, and more than compression leaves on flat print.
OPPONENT_GAIN = 1.4  # The opponent planes are halved to fit a byte; this gives most of that back.
LEAST_STRONG_PIXELS = 5  # Fewer is a speck.
RIM = 4  # Pixels inside the puzzle's frame that may blend with the padding.
_WHITE_RIM = 20  # Pixels inside it that a slight zoom may crop and replace with white.
_LEAST_SHADE = 0.05  # Share of the puzzle. A translucent disc on an option covers less.

_BROAD = np.ones((11, 11), np.uint8)  # Wider than a pen.
_WIDE, _NARROW = np.ones((5, 5), np.uint8), np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Envelope:
    """Lowest and highest nearby values of five planes: red, green, blue, and two opponent colours."""

    low: tuple[Array, ...]
    high: tuple[Array, ...]

    @classmethod
    def of(cls, picture: Picture, wide: Array = _WIDE) -> "Envelope":
        # Colour is kept tighter than brightness: red between black and white print is inside the RGB range.
        pairs = list(zip(_planes(picture), (wide, wide, wide, _NARROW, _NARROW), strict=True))
        return cls(tuple(cv2.erode(*pair) for pair in pairs), tuple(cv2.dilate(*pair) for pair in pairs))

    @classmethod
    def around(cls, picture: Picture, canvas: Canvas) -> "Envelope":
        envelope = cls.of(picture)
        # Round the puzzle, white paper is as likely as more of its edge.
        for strip in _border_strips(canvas, _WHITE_RIM):
            for low, high, white in zip(envelope.low, envelope.high, (255, 255, 255, 128, 128), strict=True):
                low[strip], high[strip] = np.minimum(low[strip], white), np.maximum(high[strip], white)
        return envelope

    def distance(self, picture: Picture) -> Array:
        """(height, width) uint8: how far each pixel lies outside."""
        excess = list(map(_excess, _planes(picture), self.low, self.high))
        opponent = cv2.convertScaleAbs(cv2.max(excess[3], excess[4]), alpha=OPPONENT_GAIN)
        return cv2.max(cv2.max(excess[0], excess[1]), cv2.max(excess[2], opponent))

    def holds(self, colour: tuple[int, int, int], within: int = STRONG_CHANGE) -> Mask:
        """Where a stroke of this colour would not show."""
        inside = np.full(self.low[0].shape, True)
        values = _planes(np.array([[colour]], np.uint8))
        for index, (value, low, high) in enumerate(zip(values, self.low, self.high, strict=True)):
            slack = within if index < 3 else round(within / OPPONENT_GAIN)
            inside &= (low <= min(value.item() + slack, 255)) & (high >= max(value.item() - slack, 0))
        return inside


def measure_change(envelope: Envelope, aligned: Picture, visible: Mask, canvas: Canvas) -> Array:
    """Distance from the envelope, leaving out what the output does not show and the padding round the puzzle."""
    change = envelope.distance(aligned) * visible
    _discount_padding(change, envelope, aligned, visible, canvas)
    return change


def colourless(envelope: Envelope, aligned: Picture, change: Array) -> Mask:
    """Where the change adds little colour: black, white or grey has been mixed with the print."""
    added = [
        _excess(plane, np.minimum(low, 128), np.maximum(high, 128))
        for plane, low, high in zip(_planes(aligned)[3:], envelope.low[3:], envelope.high[3:], strict=True)
    ]
    return np.asarray(cv2.convertScaleAbs(cv2.max(*added), alpha=2 * OPPONENT_GAIN) <= change)


def _discount_padding(change: Array, envelope: Envelope, aligned: Picture, visible: Mask, canvas: Canvas) -> None:
    """Lower `change` in place where one colour runs along a side of the puzzle."""
    for strip in _border_strips(canvas, RIM):
        changed = change[strip] > WEAK_CHANGE
        length = max(changed.shape)
        if np.count_nonzero(changed) > length / 2:  # Padding runs along a side; less than this is ink at most.
            rows, columns = np.nonzero(visible[strip][::2, ::2] & changed[::2, ::2])
            if len(rows) and len(np.unique(columns if changed.shape[1] == length else rows)) > length / 4:
                padding = np.median(aligned[strip][::2, ::2][rows, columns], axis=0)
                change[strip] = np.minimum(change[strip], _beyond_padding(envelope, aligned, strip, padding))


def find_ink(change: Array, canvas: Canvas) -> Mask:
    """Hysteresis: the weakly changed pixels that hang together with strongly changed ones on the puzzle.

    What lies wholly beyond the puzzle's frame is a caption or a watermark.
    """
    weak, strong = change > WEAK_CHANGE, np.zeros(change.shape, bool)
    strong[canvas.inside] = change[canvas.inside] > STRONG_CHANGE
    if np.count_nonzero(weak) > _LEAST_SHADE * np.prod(canvas.inner):
        weak &= ~_shade(change, canvas)
    x, y, width, height = cv2.boundingRect(weak.view(np.uint8))
    ink = np.zeros(change.shape, bool)
    if width:
        part = np.s_[y : y + height, x : x + width]
        count, labels = cv2.connectedComponents(weak[part].view(np.uint8))
        places = np.flatnonzero(weak[part])  # Indexing by a mask is several times slower.
        pieces: Array = labels.take(places)
        kept: Array = np.bincount(pieces.compress(strong[part].take(places)), minlength=count) >= LEAST_STRONG_PIXELS
        found = np.zeros(labels.shape, bool)
        found.put(places, kept.take(pieces))
        ink[part] = found
    return ink


def _shade(change: Array, canvas: Canvas) -> Mask:
    """Large areas of weak change, such as a whitened background, which would join any stroke that crosses them."""
    faint = cv2.inRange(change, np.array([FAINT_CHANGE]), np.array([STRONG_CHANGE]))
    broad: Array = cv2.morphologyEx(faint, cv2.MORPH_OPEN, _BROAD)
    if np.count_nonzero(broad & (change > WEAK_CHANGE)) < _LEAST_SHADE * np.prod(canvas.inner):
        return np.zeros(change.shape, bool)
    return cv2.bitwise_and(cv2.dilate(broad, _BROAD), faint) > 0


def _border_strips(canvas: Canvas, rim: int) -> list[tuple[slice, slice]]:
    edge = canvas.margin + rim
    return [np.s_[:edge, :], np.s_[-edge:, :], np.s_[:, :edge], np.s_[:, -edge:]]


def _beyond_padding(envelope: Envelope, aligned: Picture, strip: tuple[slice, slice], padding: Array) -> Array:
    values = [plane.item() for plane in _planes(padding.astype(np.uint8)[None, None])]
    low = tuple(np.minimum(plane[strip], value) for plane, value in zip(envelope.low, values, strict=True))
    high = tuple(np.maximum(plane[strip], value) for plane, value in zip(envelope.high, values, strict=True))
    return Envelope(low, high).distance(aligned[strip])


def _excess(plane: Array, low: Array, high: Array) -> Array:
    return cv2.max(cv2.subtract(low, plane), cv2.subtract(plane, high))


def _planes(picture: Picture) -> tuple[Array, ...]:
    red, green, blue = cv2.split(picture)
    yellow = cv2.addWeighted(red, 0.5, green, 0.5, 0)
    return red, green, blue, cv2.addWeighted(red, 0.5, green, -0.5, 128), cv2.addWeighted(yellow, 0.5, blue, -0.5, 128)
