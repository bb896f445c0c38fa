"""Named tuples of arrays that are sent to the device once, and gathered there into each batch."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch

from babygen_eval.judges.vision.canvas import MARGIN, WORKING_SIDE
from babygen_eval.tasks.io.pictures import Array

SIDE = WORKING_SIDE + 2 * MARGIN  # Of every map on the device: the largest canvas.

Tree = TypeVar("Tree", bound=tuple[Any, ...])


def send(arrays: Tree, canvas: tuple[int, int], device: torch.device) -> Tree:
    """Arrays that begin with the `canvas`'s shape are maps, which all get one size."""

    def sent(array: Any) -> Any:
        if isinstance(array, tuple):
            return send(array, canvas, device)
        array = np.asarray(array)
        if array.shape[:2] == canvas:
            array = padded(array, SIDE, SIDE)
        return torch.from_numpy(np.array(array, np.float32 if array.dtype.kind == "f" else None, order="C")).to(device)

    return type(arrays)(*map(sent, arrays))


def gather(items: Sequence[Tree]) -> Tree:
    """With a first axis for the items. Shorter lists are filled up with zeros."""

    def gathered(parts: Any) -> Any:
        if isinstance(parts[0], tuple):
            return gather(parts)
        if len({part.shape for part in parts}) == 1:
            return torch.stack(parts)
        longest = max(parts, key=len)
        zeros = torch.zeros_like(longest)
        fillers = {length: zeros[length:] for length in set(map(len, parts))}
        return torch.cat([each for part in parts for each in (part, fillers[len(part)])]).view(-1, *longest.shape)

    return type(items[0])(*map(gathered, zip(*items, strict=True)))


def padded(array: Array, *shape: int, value: float = 0) -> Array:
    """Filled up so that its first axes have these lengths."""
    larger = np.full((*shape, *array.shape[len(shape) :]), value, array.dtype)
    larger[*map(slice, array.shape)] = array
    return larger
