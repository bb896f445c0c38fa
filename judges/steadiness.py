"""Which frames of a video could hold its answer. Neither the puzzle nor the key has a say here."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.io.videos import FRAME_RATE

THUMBNAIL_SIDE = 160
_CHANGED = 24  # Colour levels, above a codec's flicker.
_MOST_UPHEAVAL = 0.03  # Share of the picture that may change in a steady frame: a pen moves, the page does not.
_MOST_FADE = 1.5  # Levels of mean brightness a frame.
_BLANK = 2.0  # Deviation of a card in one colour.
_SHORTEST_HOLD = 2  # Frames; what is shown for less is a flash.
_SUDDEN = 8  # A change this many times those before it is something appearing, not a pen moving on.
_STEP_BACK = FRAME_RATE // 2
_MOST_CANDIDATES = 24


@dataclass(frozen=True)
class Motion:
    """One frame against the one before."""

    upheaval: float  # Share that changed by more than a slow drift of the camera explains.
    fade: float
    blank: bool

    @property
    def steady(self) -> bool:
        return self.upheaval <= _MOST_UPHEAVAL and self.fade <= _MOST_FADE and not self.blank


def measure_motion(thumbnails: Iterable[Picture]) -> list[Motion]:
    motions, kernel, before = [], np.ones((3, 3), np.uint8), None
    for frame in thumbnails:
        before = frame if before is None else before
        beyond = cv2.max(
            cv2.subtract(cv2.erode(before, kernel), frame), cv2.subtract(frame, cv2.dilate(before, kernel))
        )
        upheaval = (
            1 - cv2.countNonZero(cv2.inRange(beyond, np.zeros(3), np.full(3, float(_CHANGED)))) / THUMBNAIL_SIDE**2
        )
        mean, deviation = cv2.meanStdDev(frame)
        fade = abs(float(np.mean(mean)) - float(np.mean(cv2.mean(before)[:3])))
        motions.append(Motion(upheaval, fade, bool(np.max(deviation) < _BLANK)))
        before = frame
    return motions


def answer_candidates(motions: list[Motion]) -> list[int]:
    """Frames to try, best first: the end of each steady stretch, latest first, and steps back through it."""
    candidates: list[int] = []
    for steady, group in groupby(range(len(motions)), key=lambda number: motions[number].steady):
        numbers = list(group)
        if steady and len(numbers) >= _SHORTEST_HOLD:
            last = _before_any_flash(motions, numbers)
            step = max(_STEP_BACK, len(numbers) // 8)
            candidates = [*range(last, numbers[0] - 1, -step), *candidates]
    if len(motions) < FRAME_RATE or not candidates:  # Too short, or too restless, to hold still.
        candidates = [*range(len(motions) - 1, -1, -max(len(motions) // 8, 1))]
    if len(candidates) > _MOST_CANDIDATES:  # Keep the latest, and thin out the rest.
        half = _MOST_CANDIDATES // 2
        candidates[half:] = candidates[half :: -(-(len(candidates) - half) // half)]
    return candidates


def _before_any_flash(motions: list[Motion], stretch: list[int]) -> int:
    last = stretch[-1]
    usual = max(motions[number].upheaval for number in stretch[-5:-1])
    return last - 1 if motions[last].upheaval > _SUDDEN * usual + 2 / THUMBNAIL_SIDE**2 else last
