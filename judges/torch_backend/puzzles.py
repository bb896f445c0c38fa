"""What aligning and comparing need of a puzzle, in shapes that are the same for all puzzles."""

from typing import NamedTuple

import numpy as np

from babygen_eval.judges.probes.arrays import Batch
from babygen_eval.judges.torch_backend.resident import SIDE, padded
from babygen_eval.judges.vision.align import KNOTS
from babygen_eval.judges.vision.canvas import MARGIN, WORKING_SIDE, Canvas, spline_basis
from babygen_eval.judges.vision.fitting import BEND_STRIDE, OUTLIER, SAMPLES, Samples
from babygen_eval.judges.vision.ink import RIM
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.judges.vision.tint import BLOCK
from babygen_eval.tasks.io.pictures import Array

BORDER_STRIDE = 4  # Pixels between the samples along a side.
_FAR = 1e6  # Samples that only fill a list up lie here, outside any output.


class Edges(NamedTuple):
    """One level's `vision.fitting.Samples`. A first axis of 1 stands for the several starts of one output."""

    points: Batch  # (1, n, 3) homogeneous.
    values: Batch  # (1, n)
    jacobian: Batch  # (1, 6, n) of an affine map.
    damping: Batch  # (1, 6, 6)


class Spline(NamedTuple):
    """The bend at one level's samples."""

    across: Batch  # (knots, n) and
    down: Batch  # (1, knots, n): the basis is their product.
    pull: Batch  # (2 * knots, n) the slopes times `down`.
    update: Batch  # (2 * knots**2, 4 * knots**2), from the offsets and the residuals' pull to the next offsets.


class Borders(NamedTuple):
    """The strips where padding may lie: left, right, top and bottom."""

    xs: Batch  # (4, depth, length) samples.
    ys: Batch
    least: Batch  # (4,) places along the side that padding takes, at the least.
    lines: Batch  # (4, SIDE) which columns or rows are the strip's.


class Puzzle(NamedTuple):
    picture: Batch
    low: Batch  # The envelope, with its five planes last.
    high: Batch
    extent: Batch  # (2, SIDE) which columns and rows are the canvas's,
    frame: Batch  # and which the puzzle's.
    inner: Batch  # (2,) its width and height.
    has_bars: Batch
    boxes: Batch  # (2, 2, 2) the corners of its innermost content, then of all of it.
    to_basis: Batch  # (3, 3) from the canvas to the Jacobians' coordinates.
    sample_counts: Batch  # (4,) by level.
    edges_0: Edges
    edges_1: Edges
    edges_2: Edges
    edges_3: Edges
    spline_0: Spline
    spline_1: Spline
    spline_2: Spline
    rows: Batch  # (1, SIDE, knots) the spline's basis on the canvas.
    columns: Batch  # (1, knots, SIDE)
    swatches: Batch  # (4, blocks): red, green, blue and weight.
    borders: Borders

    @classmethod
    def of(cls, sheet: Sheet) -> "Puzzle":
        canvas, places = sheet.canvas, np.arange(SIDE)
        (height, width), inner = canvas.shape, np.array(canvas.inner)
        swatches = np.column_stack([sheet.swatches.colours, sheet.swatches.weights]).reshape(*inner[::-1] // BLOCK, 4)
        levels = [sheet.samples(level) for level in range(4)]
        return cls(
            sheet.picture,
            np.dstack(sheet.envelope.low),
            np.dstack(sheet.envelope.high),
            places < inner[:, None] + 2 * MARGIN,
            (places >= MARGIN) & (places < inner[:, None] + MARGIN),
            inner.astype(np.float32),
            sheet.has_bars,
            np.array([sheet.content_boxes[-1], sheet.content_boxes[0]], np.float32).reshape(2, 2, 2),
            levels[0].affine_terms[1],
            np.array([len(each.values) for each in levels], np.float32),
            _edges(levels[0]),
            _edges(levels[1]),
            _edges(levels[2]),
            _edges(levels[3]),
            _spline(levels[0]),
            _spline(levels[1]),
            _spline(levels[2]),
            spline_basis(places, height, KNOTS)[None],
            spline_basis(places, width, KNOTS).T[None],
            padded(swatches, WORKING_SIDE // BLOCK, WORKING_SIDE // BLOCK).reshape(-1, 4).T,
            _borders(canvas),
        )

    def edges(self, level: int) -> Edges:
        return (self.edges_0, self.edges_1, self.edges_2, self.edges_3)[level]

    def spline(self, level: int) -> Spline:
        return (self.spline_0, self.spline_1, self.spline_2)[level]


def _edges(samples: Samples) -> Edges:
    jacobian, _, damping = samples.affine_terms
    points = padded(samples.points.T, SAMPLES[samples.level], value=_FAR)
    homogeneous = np.pad(points, ((0, 0), (0, 1)), constant_values=1)
    values, jacobian = _full(samples, samples.values[None]), _full(samples, jacobian)
    return Edges(homogeneous[None], values, jacobian[None], damping[None] / OUTLIER**2)


def _spline(samples: Samples) -> Spline:
    across, down, inverse, stiffness = samples.bending(KNOTS)
    pull = (samples.slopes[:, None] * down).reshape(2 * KNOTS, -1) * OUTLIER**2
    update = np.hstack([np.eye(len(inverse)) - BEND_STRIDE * inverse @ stiffness, BEND_STRIDE * inverse])
    return Spline(_full(samples, across), _full(samples, down)[None], _full(samples, pull), update)


def _full(samples: Samples, rows: Array) -> Array:
    return padded(rows, len(rows), SAMPLES[samples.level])


def _borders(canvas: Canvas) -> Borders:
    (height, width), depth, places = canvas.shape, MARGIN + RIM, np.arange(SIDE)
    inward, along = np.meshgrid(np.arange(0, depth, 2), places[::BORDER_STRIDE], indexing="ij")
    xs = np.stack([inward, width - depth + inward, along, along])
    ys = np.stack([along, along, inward, height - depth + inward])
    lines = np.stack([places < depth, places >= width - depth, places < depth, places >= height - depth])
    return Borders(xs, ys, np.repeat([height, width], 2) // (2 * BORDER_STRIDE), lines)
