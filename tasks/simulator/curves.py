"""Curves as (n, 2) arrays of pixel coordinates."""

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array


def travelled(curve: Array) -> Array:
    """The distance along the curve to each of its points."""
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(curve, axis=0), axis=1))])


def resample(curve: Array, step: float) -> Array:
    along = travelled(curve)
    places = np.linspace(0, along[-1], max(2, round(along[-1] / step) + 1))
    return np.column_stack([np.interp(places, along, curve[:, axis]) for axis in (0, 1)])


def smooth(curve: Array, sigma: float) -> Array:
    """Round the corners of an evenly sampled curve by `sigma` samples. The ends stay where they are."""
    margin = int(3 * sigma) + 1
    padded = np.pad(curve, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    smoothed: Array = cv2.GaussianBlur(padded, (1, 2 * margin + 1), 0, sigmaY=sigma)[margin:-margin]
    return smoothed


def wobble(curve: Array, rng: Generator, amount: float, wavelength: float) -> Array:
    """An unsteady hand: no point moves by more than `amount`."""
    phases = travelled(curve)[:, None, None] * 2 * np.pi / (wavelength * rng.uniform(0.7, 2.5, (2, 2)))
    moved: Array = curve + np.sin(phases + rng.uniform(0, 2 * np.pi, (2, 2))).mean(axis=2) * amount / np.sqrt(2)
    return moved


def gaps(points: Array, others: Array) -> Array:
    """The distance from each of `points` to the nearest of `others`."""
    distances = cv2.batchDistance(points.astype(np.float32), others.astype(np.float32), cv2.CV_32F, K=1)[0]
    return np.ravel(distances)


def arrowhead(curve: Array, length: float) -> Array:
    """The two barbs at the curve's last point."""
    along = travelled(curve)
    back = curve[max(0, int(np.searchsorted(along, along[-1] - length)) - 1)] - curve[-1]
    back = back * length / max(float(np.linalg.norm(back)), 1e-6)
    across = back[::-1] * (0.5, -0.5)
    return np.array([curve[-1] + back + across, curve[-1], curve[-1] + back - across])
