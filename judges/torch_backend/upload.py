"""All that a batch sends to the device. It goes before any work is queued, so that no copy waits for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from babygen_eval.judges.vision.align import KNOTS, reduction
from babygen_eval.judges.vision.canvas import MARGIN, knot_places, spline_basis
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.judges.vision.tint import BLOCK
from babygen_eval.tasks.io.pictures import Array, Picture


@dataclass(frozen=True)
class Samples:
    """One level's `vision.fitting.Samples`. The second axis is for the several starts of one item."""

    level: int
    real: Tensor  # (batch, 1, n): 1, or 0 where a shorter list has been filled up.
    points: Tensor  # (batch, 1, 2, n)
    values: Tensor  # (batch, 1, n)
    slopes: Tensor  # (batch, 1, 2, n)


@dataclass(frozen=True)
class Bending:
    across: Tensor  # (batch, 1, knots, n): the spline's basis at the samples is the product of these two.
    down: Tensor
    inverse: Tensor  # (batch, 1, 2 * knots**2, 2 * knots**2)
    stiffness: Tensor


@dataclass(frozen=True)
class Sheets:
    """Each item's puzzle. The first axis is the batch."""

    inner: Tensor  # (2,) int32 width and height.
    has_bars: Tensor
    content: Tensor  # (4,) the innermost content box.
    samples: list[Samples]  # By level.
    bending: list[Bending]
    knots: Tensor  # (2, knots, knots) their places on the canvas, x then y.
    rows: Tensor  # (knots, height) the spline's basis.
    columns: Tensor  # (knots, width)
    swatches: Tensor  # (4, height, width) of blocks: red, green, blue and weight.
    low: Tensor  # (5, height, width) uint8: the envelope.
    high: Tensor


@dataclass(frozen=True)
class Outputs:
    stacks: list[tuple[Tensor, int]]  # Runs of one size, (n, height, width, 3) uint8, each with its factor.
    factors: Tensor  # (batch,) float32
    sizes: Tensor  # (batch, 2) int32 width and height after shrinking.


def upload_outputs(pairs: Sequence[tuple[Sheet, Picture]], device: torch.device) -> Outputs:
    """Neighbours of one size and factor travel together."""
    factors = np.array([reduction(*pair) for pair in pairs])
    pictures = [output for _, output in pairs]
    runs = groupby(zip(pictures, factors.tolist(), strict=True), key=lambda each: (each[0].shape, each[1]))
    stacks = [(_send(np.stack([picture for picture, _ in run]), device), factor) for (_, factor), run in runs]
    sizes = np.array([picture.shape[1::-1] for picture in pictures]) // factors[:, None]
    return Outputs(stacks, _send(factors.astype(np.float32), device), _send(sizes.astype(np.int32), device))


def upload_sheets(sheets: Sequence[Sheet], device: torch.device) -> Sheets:
    """A puzzle travels once, however many of the outputs answer it."""
    distinct = list(dict.fromkeys(sheets))
    index = _send(np.array([distinct.index(sheet) for sheet in sheets], np.int64), device)
    described = [_describe(sheet) for sheet in distinct]
    sent = {name: _send(_stacked([each[name] for each in described]), device) for name in described[0]}
    own = {name: tensor.index_select(0, index) for name, tensor in sent.items()}
    samples, bending = [], []
    for level in range(4):
        rows = own.pop(f"samples {level}")[:, None]
        samples.append(Samples(level, rows[:, :, 0], rows[:, :, 1:3], rows[:, :, 3], rows[:, :, 4:]))
    for level in range(3):
        bending.append(
            Bending(*(part for name in ("bases", "normal") for part in own.pop(f"{name} {level}").split(1, 1)))
        )
    return Sheets(samples=samples, bending=bending, **own)


def _describe(sheet: Sheet) -> dict[str, Array]:
    height, width = sheet.canvas.shape
    assert sheet.canvas.margin == MARGIN
    swatches = np.vstack([sheet.swatches.colours.T, sheet.swatches.weights])
    arrays = {
        "inner": np.array(sheet.canvas.inner, np.int32),
        "has_bars": np.array(sheet.has_bars),
        "content": np.array(sheet.content_boxes[-1], np.float32),
        "knots": np.array(np.meshgrid(knot_places(width, KNOTS), knot_places(height, KNOTS)), np.float32),
        "rows": spline_basis(np.arange(height), height, KNOTS).T,
        "columns": spline_basis(np.arange(width), width, KNOTS).T,
        "swatches": swatches.reshape(4, sheet.canvas.inner[1] // BLOCK, sheet.canvas.inner[0] // BLOCK),
        "low": np.stack(sheet.envelope.low),
        "high": np.stack(sheet.envelope.high),
    }
    for level in range(4):
        taken = sheet.samples(level)
        rows = [np.ones_like(taken.values), taken.points, taken.values, taken.slopes]
        arrays[f"samples {level}"] = np.vstack(rows, dtype=np.float32)
    for level in range(3):
        across, down, *normal = sheet.samples(level).bending(KNOTS)
        arrays[f"bases {level}"] = np.stack([across, down])
        arrays[f"normal {level}"] = np.stack(normal)
    return arrays


def _stacked(arrays: list[Array]) -> Array:
    """Filled up with zeros to the largest shape."""
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    stack = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for index, array in enumerate(arrays):
        stack[(slice(index, index + 1), *map(slice, array.shape))] = array
    return stack


def _send(array: Array, device: torch.device) -> Tensor:
    return torch.from_numpy(array).to(device)
