"""First guesses at where the puzzle lies in an output. Each is a (2, 3) matrix from canvas to output pixels."""

from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.judges.vision.lattice import texture_profile, textured_box
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box

PLAIN = 24  # Grey levels within which a row or column counts as blank border.
LEAST_CONTENT = 8  # Pixels; a smaller box is a speck.
INSET = 2  # Pixels inside a border that are blurred with it.
_SPANS = np.geomspace(0.4, 1.3, 160)  # Of the output, on one axis. A step moves no row of forty off its place.
_SEARCH_LEVEL = 3
_MIN_FEATURE_MATCHES = 8
_RANSAC_TRIES = 300  # Enough when a quarter of the matches agree.
_ENOUGH_FEATURES = 40


def content_boxes(grey: Array) -> list[Box]:
    """The whole picture, then what is left as each plain border (padding, then paper) is trimmed."""
    left, top, right, bottom = 0, 0, grey.shape[1], grey.shape[0]
    boxes = [Box(left, top, right, bottom)]
    for _ in range(2):
        part = grey[top:bottom, left:right]
        border = median(float(part[row, column]) for row in (0, -1) for column in (0, -1))
        plain = cv2.inRange(part, np.array([border - PLAIN]), np.array([border + PLAIN]))
        x, y, width, height = cv2.boundingRect(cv2.bitwise_not(plain))
        if min(width, height) < LEAST_CONTENT or (height, width) == part.shape:
            break
        boxes.append(Box(left + x, top + y, left + x + width, top + y + height))
        left, top, right, bottom = np.add(boxes[-1], (INSET, INSET, -INSET, -INSET)).tolist()
    return boxes


def usual_starts(canvas: Canvas, puzzle_boxes: list[Box], output: Array) -> list[Array]:
    """Letterboxed, stretched, and content box to content box."""
    boxes = content_boxes(output)
    pairs = [(puzzle_boxes[-1], boxes[-1]), (puzzle_boxes[0], _centred(canvas, boxes[0], cover=False))]
    pairs += [(puzzle_boxes[0], box) for box in boxes[:2]]
    return [_box_to_box(canvas, *pair) for pair in pairs]


def centred_starts(canvas: Canvas, output: Array) -> list[Array]:
    """Cropped to fill; and within padding that is alike on both sides, though a label lies in one."""
    whole, *within = content_boxes(output)
    boxes = [_centred(canvas, whole, cover=True)]
    for box in within[:1]:
        across, down = max(box.left, whole.right - box.right), max(box.top, whole.bottom - box.bottom)
        boxes.append(whole.grown(-across, -down))
    usable = (box for box in boxes if min(box.width, box.height) >= LEAST_CONTENT)
    return [_box_to_box(canvas, Box(0, 0, *canvas.inner), box) for box in usable]


def stretched_start(canvas: Canvas, output: Array) -> Array:
    return _box_to_box(canvas, Box(0, 0, *canvas.inner), Box(0, 0, *output.shape[1::-1]))


def lattice_starts(canvas: Canvas, puzzle_grid: Box | None, output: Array) -> list[Array]:
    """Grid to grid; and in case a caption has passed for a row, each end held with the scale that the width gives."""
    found = textured_box(output)
    if puzzle_grid is None or found is None:
        return []
    height = found.width * puzzle_grid.height / puzzle_grid.width
    boxes = [found, found._replace(bottom=found.top + height), found._replace(top=found.bottom - height)]
    return [_box_to_box(canvas, puzzle_grid, box) for box in boxes]


def profile_start(canvas: Canvas, puzzle: Array, output: Array) -> Array:
    """Each axis by itself: the scale and shift that lay the puzzle's rows, or its columns, on the output's."""
    left, right = _best_span(texture_profile(puzzle.T), texture_profile(output.T))
    top, bottom = _best_span(texture_profile(puzzle), texture_profile(output))
    return _box_to_box(canvas, Box(0, 0, *canvas.inner), Box(left, top, right, bottom))


def _best_span(ours: Array, theirs: Array) -> tuple[int, int]:
    reach = len(theirs) // 4 + 1
    padded, found = np.pad(theirs, reach)[None], []
    for length in np.unique(np.ceil(_SPANS * len(theirs))).astype(int).tolist():
        scores = cv2.matchTemplate(padded, cv2.resize(ours[None], (length, 1)), cv2.TM_CCOEFF_NORMED)[0]
        found.append((float(scores.max()), int(scores.argmax()) - reach, length))
    _, start, length = max(found)
    return start, start + length


def unusual_starts(canvas: Canvas, puzzle_boxes: list[Box], puzzle: list[Array], output: list[Array]) -> list[Array]:
    """Other pairs of content boxes, and the best places in a coarse search over scales."""
    boxes = content_boxes(output[0])
    pairs = [(inner, outer) for inner in puzzle_boxes[1:] for outer in boxes]
    pairs += [(puzzle_boxes[0], box) for box in _search(canvas, puzzle[_SEARCH_LEVEL - 1], output[_SEARCH_LEVEL])]
    return [_box_to_box(canvas, *pair) for pair in pairs]


class Features(NamedTuple):
    """SIFT features of one pyramid level."""

    level: int
    points: Array  # (n, 2) pixels of the pyramid's base.
    codes: Array

    @classmethod
    def of(cls, pyramid: list[Array], level: int) -> "Features":
        found, codes = cv2.SIFT.create(600).detectAndCompute(pyramid[level].astype(np.uint8), None)
        return cls(level, np.array([each.pt for each in found]) * 2**level, codes)


def puzzle_features(pyramid: list[Array]) -> Features:
    """Half the size is a quarter of the cost, and enough for all but fine print."""
    coarse = Features.of(pyramid, 1)
    return coarse if len(coarse.points) >= _ENOUGH_FEATURES else Features.of(pyramid, 0)


class Matches(NamedTuple):
    start: Array | None  # If they agree on one.
    found: float  # Share of the puzzle's features that are anywhere in the output.


def match_features(canvas: Canvas, ours: Features, output: list[Array]) -> Matches:
    theirs = Features.of(output, ours.level)
    if min(len(ours.points), len(theirs.points)) < _MIN_FEATURE_MATCHES:
        return Matches(None, 0.0)
    nearest = cv2.BFMatcher().knnMatch(ours.codes, theirs.codes, k=2)
    found = sum(best.distance < 130 for best, _ in nearest) / len(nearest)  # Descriptors have length 512.
    distinct = [best for best, second in nearest if best.distance < 0.8 * second.distance]
    if len(distinct) < _MIN_FEATURE_MATCHES:
        return Matches(None, found)
    sources = ours.points[[match.queryIdx for match in distinct]] + canvas.margin
    targets = theirs.points[[match.trainIdx for match in distinct]]
    matrix, agreeing = cv2.estimateAffine2D(sources, targets, ransacReprojThreshold=5, maxIters=_RANSAC_TRIES)
    return Matches(matrix if matrix is not None and agreeing.sum() >= _MIN_FEATURE_MATCHES else None, found)


def _search(canvas: Canvas, puzzle: Array, output: Array) -> list[Box]:
    height, width = output.shape
    reach = max(height, width) // 4
    padded = cv2.copyMakeBorder(output, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    letterbox = _centred(canvas, Box(0, 0, width, height), cover=False)
    found = []
    for across, down in {(letterbox.width, letterbox.height), (width, height)}:
        for zoom in np.geomspace(0.5, 1.4, 16):
            size = max(round(across * zoom), 4), max(round(down * zoom), 4)
            if size[0] <= padded.shape[1] and size[1] <= padded.shape[0]:
                scores = cv2.matchTemplate(
                    padded, cv2.resize(puzzle, size, interpolation=cv2.INTER_AREA), cv2.TM_CCOEFF_NORMED
                )
                _, score, _, (x, y) = cv2.minMaxLoc(scores)
                corners = np.array([x, y, x + size[0], y + size[1]]) - reach
                found.append((score, Box(*(corners * 2**_SEARCH_LEVEL))))
    return [box for _, box in sorted(found, reverse=True)[:3]]


def _centred(canvas: Canvas, within: Box, cover: bool) -> Box:
    scales = within.width / canvas.inner[0], within.height / canvas.inner[1]
    half_width, half_height = np.array(canvas.inner) * (max(scales) if cover else min(scales)) / 2
    x, y = within.centre
    return Box(x - half_width, y - half_height, x + half_width, y + half_height)


def _box_to_box(canvas: Canvas, source: Box, target: Box) -> Array:
    across, down = target.width / source.width, target.height / source.height
    return np.array(
        [
            [across, 0, target.left - 0.5 - across * (source.left + canvas.margin - 0.5)],
            [0, down, target.top - 0.5 - down * (source.top + canvas.margin - 0.5)],
        ]
    )
