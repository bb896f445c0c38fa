"""The few array operations that NumPy and torch spell differently. Every array's first axis is the batch."""

from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array

Batch = Any  # A NumPy array or a tensor.

NOWHERE = 2**30  # The minimum of an empty group; its maximum is the negative of this.


class Pixels(NamedTuple):
    """(batch, n) each. Lists are filled up to one length with pixels at (0, 0) that are not `real`."""

    xs: Batch
    ys: Batch
    real: Batch


class Arrays(Protocol):
    """Groups are (batch, ...) integers from 0. An entry whose group is `count` or more is left out."""

    @property
    def xp(self) -> Any:
        """`numpy` or `torch`, for what both call alike: `where`, `amax`, `stack`, `arctan2`, `sqrt`."""

    def ints(self, values: Batch) -> Batch:
        """As int64, rounded towards zero."""

    def floats(self, values: Batch) -> Batch:
        """As float32. Convert before dividing, since torch would choose whatever type a trainer has made default."""

    def arange(self, count: int) -> Batch: ...

    def at(self, maps: Batch, xs: Batch, ys: Batch) -> Batch:
        """(batch, *points, *channels) of (batch, height, width, *channels), at places within the canvas."""

    def pick(self, rows: Batch, indices: Batch) -> Batch:
        """(batch, *indices, *columns) of (batch, n, *columns)."""

    def count(self, masks: Batch) -> Batch:
        """(batch,) how many entries of each are true."""

    def sums(self, groups: Batch, count: int, values: Batch | None = None) -> Batch:
        """(batch, count) of whole numbers, whose sum is the same in any order. Without `values`, each group's size."""

    def minima(self, groups: Batch, count: int, values: Batch) -> Batch:
        """(batch, count) of int64 values."""

    def maxima(self, groups: Batch, count: int, values: Batch) -> Batch: ...

    def dilate(self, maps: Batch, side: int) -> Batch:
        """The greatest value in a square of an odd `side`, for bool or uint8 (batch, height, width, *channels)."""

    def listed(self, masks: Batch, most: int) -> Pixels:
        """The first `most` true pixels of each mask, row by row."""


class NumpyArrays:
    xp = np

    def ints(self, values: Batch) -> Batch:
        return values.astype(np.int64, copy=False)

    def floats(self, values: Batch) -> Batch:
        return values.astype(np.float32, copy=False)

    def arange(self, count: int) -> Batch:
        return np.arange(count)

    def at(self, maps: Batch, xs: Batch, ys: Batch) -> Batch:
        return self.pick(maps.reshape(len(maps), -1, *maps.shape[3:]), ys * maps.shape[2] + xs)

    def pick(self, rows: Batch, indices: Batch) -> Batch:
        return _stack([each.take(chosen, axis=0) for each, chosen in zip(rows, indices, strict=True)])

    def count(self, masks: Batch) -> Batch:
        return np.array([np.count_nonzero(mask) for mask in masks])

    def sums(self, groups: Batch, count: int, values: Batch | None = None) -> Batch:
        weights = [None] * len(groups) if values is None else values.reshape(len(groups), -1)
        rows = zip(groups.reshape(len(groups), -1), weights, strict=True)
        return self.ints(_stack([np.bincount(*row, minlength=count)[:count] for row in rows]))

    def minima(self, groups: Batch, count: int, values: Batch) -> Batch:
        return _reduced(np.minimum, NOWHERE, groups, count, values)

    def maxima(self, groups: Batch, count: int, values: Batch) -> Batch:
        return _reduced(np.maximum, -NOWHERE, groups, count, values)

    def dilate(self, maps: Batch, side: int) -> Batch:
        square = np.ones((side, side), np.uint8)
        return _stack([cv2.dilate(each.view(np.uint8), square) for each in maps]).view(maps.dtype)

    def listed(self, masks: Batch, most: int) -> Pixels:
        found = [np.flatnonzero(mask)[:most] for mask in masks]
        sizes = np.array([len(each) for each in found])
        places = np.zeros((len(masks), max(sizes.max(), 1)), np.int64)
        for row, each in zip(places, found, strict=True):
            row[: len(each)] = each
        ys = places // masks.shape[2]
        return Pixels(places - ys * masks.shape[2], ys, np.arange(places.shape[1]) < sizes[:, None])


NUMPY: Arrays = NumpyArrays()


def column_sums(arrays: Arrays, groups: Batch, count: int, rows: Batch) -> Batch:
    """(batch, count, columns): each group's sums of (batch, n, columns)."""
    columns = rows.shape[2]
    slots = groups[..., None] * columns + arrays.arange(columns)
    return arrays.sums(slots, count * columns, rows).reshape(-1, count, columns)


def on_host(array: Batch) -> Array:
    return array if isinstance(array, np.ndarray) else np.asarray(array.cpu())


def _stack(arrays: list[Batch]) -> Batch:
    return arrays[0][None] if len(arrays) == 1 else np.stack(arrays)  # The CPU's batches hold one, which needs no copy.


def _reduced(reduction: np.ufunc, empty: int, groups: Batch, count: int, values: Batch) -> Batch:
    results = np.full((len(groups), count + 1), empty, np.int64)
    for result, each, row in zip(results, np.minimum(groups, count), values, strict=True):
        reduction.at(result, each.ravel(), row.ravel())
    return results[:, :count]
