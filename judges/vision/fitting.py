"""Robust Gauss-Newton registration on a sparse sample of the puzzle's edges.

This is Lucas-Kanade with the template's gradients, so everything but the output's samples is prepared once a puzzle.
"""

import math
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas, spline_basis
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

LEVELS = 5  # 512, 256, 128, 64 and 32 pixels.
_RIMS = (4, 3, 2, 1, 1)  # Pixels at the edge of each level, which blend with whatever padding the output has.
SAMPLES = (3000, 2400, 1600, 1200, 800)
_SETTLED = 0.04  # A step of less than this share of a level's pixel ends the iteration.
OUTLIER = 0.6  # Residuals beyond this share of the puzzle's contrast are mostly ink, and lose their pull.
_AFFINE_STEPS, _BEND_STEPS = 12, 8  # At most, on one level.
_PATIENCE = 4  # Steps in which a start that can converge shows it.
_DAMPING = 1e-3  # Of the mean pull; holds still what the edges leave open, such as a shift along stripes.
BEND_STRIDE = 1.3  # The unweighted normal matrix makes steps too short.
_STIFFNESS = 0.02  # Resistance to bending, against the mean pull of the edges on one knot.
_MOSTLY = 0.6  # A sample counts when this share of what it averages is not masked.
_ENOUGH_LEFT = 0.3  # With fewer samples unmasked than this, a good correlation proves less.
_OVERLAP = 3  # A cubic spline's knot shares samples with this many on each side.


def grey_pyramid(picture: Picture) -> list[Array]:
    """Floats, but for the base: it is the dearest level, and the one whose contrast can spare the fractions."""
    grey = _grey(picture)
    return [_blurred(grey), *_pyramid(cv2.pyrDown(grey).astype(np.float32), LEVELS - 1)]


def masked_pyramid(picture: Picture, ignored: Mask) -> list[Array]:
    """Two channels: the grey of the pixels that count, times their share, and that share."""
    counted = (~ignored).astype(np.float32)
    return _pyramid(cv2.merge([_grey(picture) * counted, counted]), LEVELS)


def _grey(picture: Picture) -> Array:
    """The channels' mean, which unlike luma keeps yellow apart from white."""
    red, green, blue = cv2.split(picture)
    return cv2.addWeighted(cv2.addWeighted(red, 0.5, green, 0.5, 0), 2 / 3, blue, 1 / 3, 0)


def _pyramid(base: Array, count: int) -> list[Array]:
    levels = [base]
    while len(levels) < count:
        levels.append(cv2.pyrDown(levels[-1]))
    return list(map(_blurred, levels))


def _blurred(level: Array) -> Array:
    return cv2.GaussianBlur(level, (3, 3), 0)


class Bending(NamedTuple):
    across: Array  # (knots, n): the spline's basis at the samples is the product of these two.
    down: Array
    inverse: Array  # Of the normal matrix.
    stiffness: Array


@dataclass
class Samples:
    """Points of one pyramid level of the puzzle."""

    canvas: Canvas
    level: int
    points: Array  # (2, n) canvas pixels.
    values: Array  # (n,) with mean 0 and deviation 1.
    slopes: Array  # (2, n) change of value per canvas pixel.
    _bends: dict[int, Bending] = field(default_factory=dict)

    @classmethod
    def take(cls, grey: Array, level: int, canvas: Canvas) -> "Samples":
        across, down = (cv2.Sobel(grey, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        # The root spreads samples over faint edges too; the constant keeps some blank paper, which a shift would hit.
        weights = np.sqrt(np.sqrt(across * across + down * down))  # `cv2.magnitude` rounds differently from run to run.
        weights += 0.15 * weights.mean() + 1e-3
        rim = _RIMS[level]
        if min(grey.shape) > 4 * rim:
            weights[:rim] = weights[-rim:] = weights[:, :rim] = weights[:, -rim:] = 0
        total = cv2.integral(weights.reshape(1, -1), sdepth=cv2.CV_64F)[1, 1:]  # A quicker `cumsum`.
        count = SAMPLES[level]
        jitter = np.random.default_rng(0).random(count)  # Even steps would beat against a printed grid.
        chosen = np.searchsorted(total, (np.arange(count) + jitter) * (total[-1] / count))
        chosen = chosen[np.diff(chosen, prepend=-1) > 0]
        rows, columns = np.divmod(chosen, grey.shape[1])
        values = grey.take(chosen).astype(np.float32)
        spread = max(float(values.std()), 1e-3)
        points = (np.stack([columns, rows]) * 2**level + canvas.margin).astype(np.float32)
        slopes = np.stack([across.take(chosen), down.take(chosen)]) / spread / 2**level
        return cls(canvas, level, points, (values - values.mean()) / spread, slopes)

    def outside(self, ignored: Mask) -> "Samples":
        """The samples that a mask of the canvas leaves."""
        columns, rows = self.points.astype(int)
        kept = ~ignored[rows, columns]
        # Indexing would interleave the two rows, which slows every step of a fit.
        points, values, slopes = (each.compress(kept, axis=-1) for each in (self.points, self.values, self.slopes))
        return Samples(self.canvas, self.level, points, values, slopes)

    @cached_property
    def mean(self) -> float:
        """Of the values; not 0 once some are left out."""
        return float(self.values.mean())

    @cached_property
    def affine_terms(self) -> tuple[Array, Array, Array]:
        """The Jacobian in centred coordinates, the map from the canvas to those, and the damping matrix."""
        half = self.canvas.side / 2
        centre = np.array(self.canvas.frame.centre, np.float32)
        basis = np.vstack([(self.points - centre[:, None]) / half, np.ones((1, len(self.values)), np.float32)])
        jacobian = np.vstack([basis * self.slopes[0], basis * self.slopes[1]])
        to_basis = np.array([[1 / half, 0, -centre[0] / half], [0, 1 / half, -centre[1] / half], [0, 0, 1]])
        return jacobian, to_basis, np.eye(6) * (_DAMPING * float((jacobian * jacobian).sum()) / 6 + 1e-9)

    def bending(self, knots: int) -> Bending:
        if knots not in self._bends:
            height, width = self.canvas.shape
            across = np.ascontiguousarray(spline_basis(self.points[0], width, knots).T)
            down = np.ascontiguousarray(spline_basis(self.points[1], height, knots).T)
            normal = _normal_matrix(self.slopes, across, down)
            stiffness = _membrane(knots) * (_STIFFNESS * np.trace(normal) / len(normal) + 1e-9)
            inverse = cv2.invert((normal + stiffness).astype(np.float32), flags=cv2.DECOMP_CHOLESKY)[1]
            self._bends[knots] = Bending(across, down, inverse, stiffness.astype(np.float32))
        return self._bends[knots]


def _normal_matrix(slopes: Array, across: Array, down: Array) -> Array:
    """J'J for unknowns in the order (axis, row, column), summed only over pairs of knots that share samples."""
    knots = len(across)
    first, second = np.nonzero(np.triu(np.tri(knots, k=_OVERLAP)))
    pairs = len(first)
    slots = np.full((knots, knots), pairs)  # The slot after the last holds zero.
    slots[first, second] = slots[second, first] = np.arange(pairs)
    by_row = (slopes[:, None] * slopes)[:, :, None] * (down[first] * down[second])
    sums = np.zeros((2, 2, pairs + 1, pairs + 1))
    sums[..., :pairs, :pairs] = by_row @ (across[first] * across[second]).T
    blocks = sums[:, :, slots[:, None, :, None], slots[None, :, None, :]]
    return blocks.transpose(0, 2, 3, 1, 4, 5).reshape(2 * knots**2, -1)


@cache
def _membrane(knots: int) -> Array:
    step = np.diff(np.eye(knots), axis=0)
    chain, identity = step.T @ step, np.eye(knots)
    return np.kron(np.eye(2), np.kron(chain, identity) + np.kron(identity, chain) + 0.01 * np.eye(knots**2))


@dataclass(frozen=True)
class Fit:
    matrix: Array  # (2, 3), canvas to the pixels of the pyramid's base.
    offsets: Array | None = None  # (2, knots * knots)
    score: float = 0.0  # Correlation of the samples, less the share that falls outside the output.


def fit_affine(
    samples: Samples, pyramid: list[Array], matrix: Array, steps: int = _AFFINE_STEPS, least: float = -1
) -> Fit:
    """Gives up if the score is still under `least` after a few steps."""
    jacobian, to_basis, damping = samples.affine_terms
    score = 0.0
    for taken in range(steps):
        residuals, weights, score = _compare(samples, pyramid, matrix, samples.points)
        if taken >= _PATIENCE and score < least:
            break
        weighted = jacobian * weights
        pull = (weighted @ residuals).astype(np.float64)[:, None]
        step: Array = cv2.solve(weighted @ jacobian.T + damping, pull)[1].reshape(2, 3)
        matrix = matrix - matrix[:, :2] @ step @ to_basis
        if np.abs(step).max() < _SETTLED * 2**samples.level:
            break
    return Fit(matrix, None, score)


def fit_bend(samples: Samples, pyramid: list[Array], fit: Fit, knots: int) -> Fit:
    across, down, inverse, stiffness = samples.bending(knots)
    offsets = np.zeros((2, knots**2), np.float32) if fit.offsets is None else fit.offsets
    score = 0.0
    for _ in range(_BEND_STEPS):
        shifts = np.einsum("arn,rn->an", (offsets.reshape(-1, knots) @ across).reshape(2, knots, -1), down)
        residuals, weights, score = _compare(samples, pyramid, fit.matrix, samples.points + shifts)
        pull = ((samples.slopes * (residuals * weights))[:, None] * down).reshape(2 * knots, -1) @ across.T
        step = inverse @ (pull.ravel() + stiffness @ offsets.ravel())
        offsets = offsets - BEND_STRIDE * step.reshape(2, -1)
        if np.abs(step).mean() < _SETTLED * 2**samples.level:
            break
    return Fit(fit.matrix, offsets, score)


def _compare(samples: Samples, pyramid: list[Array], matrix: Array, points: Array) -> tuple[Array, Array, float]:
    """Residuals, their weights and the score, with the output's brightness and contrast matched to the puzzle's."""
    (across, lean, _), (tilt, down, _) = matrix.tolist()
    octaves = math.log2(abs(across * down - lean * tilt) + 1e-9) / 2
    level = min(max(samples.level + round(octaves), 0), LEVELS - 1)
    grey, scaled = pyramid[level], (matrix / 2**level).astype(np.float32)
    places = scaled[:, :2] @ points + scaled[:, 2:]
    seen = cv2.remap(grey, places[:1], places[1:], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
    seen = seen.astype(np.float32, copy=False)
    (left, top), (right, bottom) = places.min(axis=1).tolist(), places.max(axis=1).tolist()
    if grey.ndim == 2 and min(left, top) > -1 and right < grey.shape[1] and bottom < grey.shape[0]:  # The usual case.
        return _match(seen - seen.sum() / len(seen), samples.values - samples.mean, len(seen))
    xs, ys = places
    inside = ((xs > -1) & (ys > -1) & (xs < grey.shape[1]) & (ys < grey.shape[0])).astype(np.float32)
    in_view = int(np.count_nonzero(inside)) / len(inside)
    if seen.ndim == 2:
        seen, counted = seen[:, 0] / (seen[:, 1] + 1e-3), seen[:, 1]
        inside *= counted > _MOSTLY
        in_view *= min(float(inside.mean()) / _ENOUGH_LEFT, 1)
    count = max(float(inside.sum()), 1)
    seen, wanted = ((each - float(each @ inside) / count) * inside for each in (seen, samples.values))
    residuals, weights, correlation = _match(seen, wanted, count)
    return residuals, weights * inside, correlation * in_view**0.5


def _match(seen: Array, wanted: Array, count: float) -> tuple[Array, Array, float]:
    """Residuals, weights and correlation of two rows of values, each with mean 0."""
    energy = float(wanted @ wanted) + 1e-6
    seen = seen * (energy / (float(seen @ seen) + count)) ** 0.5
    residuals = seen - wanted
    return residuals, OUTLIER**2 / (OUTLIER**2 + residuals * residuals), float(seen @ wanted) / energy
