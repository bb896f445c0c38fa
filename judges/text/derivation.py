"""Derive a key from an answer image: find the blanks that were written in, and read them."""

import re

import cv2
import numpy as np

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.text.reading import Reading, read_blanks, read_cells
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.geometry import pixel_box, window_of
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, enclosing
from babygen_eval.tasks.keys.text import Alphabet, Blank, TextKey

# Lengths are shares of the puzzle's longer side.
_MARK_SIZES = (0.012, 0.35)  # Smaller is a speck, and larger a drawing.
_BLANK_SIZES = (0.035, 0.4)
_DASH_GAPS = (0, 0.006, 0.012, 0.02)  # Half the gap between a frame's dashes; tried in turn until the frame closes.

_MAX_MARKS = 300  # A full sudoku has 81.
_EDGE = 18  # Colour levels across a frame, which may be a hairline or white against pale grey.
_MIN_FILL = 0.72  # Of its bounding box: a circle fills 0.785.
_MIN_CONVEXITY = 0.94  # Boxes and circles have 1; the patches of a drawing seldom come near.
_LIKE_HEIGHT = 0.65  # One writer's characters differ by less.
_LIKE_CELL = 0.15  # The cells of one grid differ in size by less.
_SPACING = (0.8, 0.3)  # In heights: marks this near a word, beside it and above it, belong to it.
_ROOM = (0.55, 5)  # A blank is this many times as high as the writing in it is large.


def derive(answer: Observation, prompt: str) -> TextKey:
    """Where some writing is framed, writing that is out of line with it is taken for captions and working."""
    marks = _marks(answer)
    if len(marks) > _MAX_MARKS:
        raise UnusableAnswerError("it is marked all over")
    alphabet = _alphabet(prompt)
    frames, cells = _frames(answer, marks)
    printed = read_cells([answer.puzzle[window_of(cell)] for cell in cells], alphabet)
    givens = {cell: reading for cell, reading in zip(cells, printed, strict=True) if reading.sure}
    # A given that the answer image draws anew is no blank.
    marks = [mark for mark in marks if not any(cell.contains(mark.centre) for cell in givens)]
    frames = [frame for frame in frames if frame not in givens]
    found = _read_boxes(answer, frames + _unframed(marks, frames), alphabet, [*givens])
    if any(frame in found for frame in frames):
        found = {box: reading for box, reading in found.items() if box in frames or "?" not in reading.text}
    else:
        found = _read_boxes(answer, _words(marks), alphabet, [*givens])
    if not found:
        raise UnusableAnswerError("it shows no writing")
    if not all(reading.sure for reading in found.values()):
        raise UnusableAnswerError("some of its writing cannot be read with confidence")
    size = answer.sheet.size
    return TextKey(size=size, derived=True, alphabet=alphabet, blanks=_numbered(found), givens=_numbered(givens))


def _alphabet(prompt: str) -> Alphabet:
    words = prompt.casefold()
    if re.search(r"<.*>|>.*<|\b(greater|less)[ -]than\b|大于|小于", words):
        return "signs"
    numeric = re.search(r"\b(numbers?|digits?|count|how many|sum|total|angles?|value|result|sudoku)\b|数", words)
    if re.search(r"\bletters?\b|字母", words):
        return "alphanumeric" if numeric else "letters"
    return "digits" if numeric else "alphanumeric"


def _read_boxes(answer: Observation, boxes: list[Box], alphabet: Alphabet, givens: list[Box]) -> dict[Box, Reading]:
    """The boxes that hold writing."""
    found = read_blanks(answer, boxes, alphabet, givens)
    return {box: reading for box, (writing, reading) in found.items() if not writing.beside}


def _numbered(found: dict[Box, Reading]) -> tuple[Blank, ...]:
    """In reading order."""
    rows = {box: min(other.top for other in found if other.top <= box.centre.y <= other.bottom) for box in found}
    boxes = sorted(found, key=lambda box: (rows[box], box.left))
    return tuple(Blank(name=str(number), box=box, answer=found[box].text) for number, box in enumerate(boxes, 1))


def _marks(answer: Observation) -> list[Box]:
    _, _, stats, _ = cv2.connectedComponentsWithStats(answer.ink.view(np.uint8))
    least, most = (share * answer.canvas.side for share in _MARK_SIZES)
    return [Box(x, y, x + w, y + h) for x, y, w, h, _ in stats[1:].tolist() if least < max(w, h) < most]


def _frames(answer: Observation, marks: list[Box]) -> tuple[list[Box], list[Box]]:
    """For each mark, the smallest printed box or circle that it is centred in; and all unbroken ones of those sizes."""
    room = cv2.distanceTransform((gradient(answer.puzzle, 2) <= _EDGE).view(np.uint8), cv2.DIST_L2, 3)
    found = [_cells(room, closing * answer.canvas.side, answer.canvas.side) for closing in _DASH_GAPS]
    frames: list[Box] = []
    for cells in found:
        for mark in marks:
            size = mark.size
            fitting = [
                cell for cell in cells if cell.contains(mark.centre) and _ROOM[0] < cell.height / size < _ROOM[1]
            ]
            if fitting and not any(frame.contains(mark.centre) for frame in frames):
                frames.append(min(fitting, key=lambda cell: cell.area))
    return frames, [cell for cell in found[0] if any(_alike(cell, frame) for frame in frames)]


def _cells(room: Array, closing: float, side: int) -> list[Box]:
    """Plain areas shaped like a blank, once gaps of twice `closing` in the print are closed."""
    contours, tree = cv2.findContours((room > closing).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    cells = []
    for contour, links in zip(contours, tree[0] if contours else (), strict=True):
        box = (tight := pixel_box(contour)).grown(round(closing) + 1)
        if links[3] < 0 and all(_BLANK_SIZES[0] < each / side < _BLANK_SIZES[1] for each in (box.width, box.height)):
            hull = cv2.contourArea(cv2.convexHull(contour))
            if hull > _MIN_FILL * tight.grown(-0.5).area and cv2.contourArea(contour) > _MIN_CONVEXITY * hull:
                cells.append(box)
    return cells


def _alike(one: Box, other: Box) -> bool:
    return max(abs(one.width / other.width - 1), abs(one.height / other.height - 1)) < _LIKE_CELL


def _unframed(marks: list[Box], frames: list[Box]) -> list[Box]:
    """Blanks whose frame was not found: writing as high as the framed writing, in a row or column with it."""
    framed = [mark for mark in marks if any(frame.contains(mark.centre) for frame in frames)]
    height = max((mark.height for mark in framed), default=0)
    loose = [mark for mark in marks if all(mark.gap(frame) > 0 for frame in frames)]
    return [
        word
        for word in _words([mark for mark in loose if _LIKE_HEIGHT < mark.height / max(height, 1) < 1 / _LIKE_HEIGHT])
        if any(frame.left < word.centre.x < frame.right or frame.top < word.centre.y < frame.bottom for frame in frames)
    ]


def _words(marks: list[Box]) -> list[Box]:
    """Boxes round writing that has no frame, with room for another hand's."""
    words: list[Box] = []
    for mark in sorted(marks, key=lambda mark: -mark.height):
        near = [word for word in words if word.grown(*(share * word.height for share in _SPACING)).gap(mark) == 0]
        words = [*(word for word in words if word not in near), enclosing([*near, mark])]
    return [word.grown(round(word.height / 2)) for word in words]
