"""`vision.ink.find_ink` for a batch: hysteresis over exact connected pieces, in a fixed number of steps."""

import torch
from torch import Tensor

from babygen_eval.judges.probes.arrays import Pixels
from babygen_eval.judges.probes.batch import MOST_INK, MOST_PIECES, Ink, by_size
from babygen_eval.judges.torch_backend.arrays import TorchArrays
from babygen_eval.judges.vision.ink import LEAST_STRONG_PIXELS, STRONG_CHANGE, WEAK_CHANGE

_JUMPS = (10, 5, 4, 3, 2, 2)  # By round. The first must follow a stroke down the whole canvas; few need the last.


def find_ink(arrays: TorchArrays, change: Tensor, on_puzzle: Tensor) -> tuple[Tensor, Ink, Tensor]:
    """The ink as a map and as a list, and whether those are whole and exact."""
    weak, width = (change > WEAK_CHANGE).flatten(1), change.shape[2]
    running_count = weak.cumsum(1)
    xs, ys, real = pixels = arrays.listed_by(running_count, MOST_INK, width)
    places = xs.add(ys, alpha=width)
    roots, is_exact = _connect(arrays, pixels, places, weak, running_count, width)

    strong = ((change > STRONG_CHANGE) & on_puzzle).flatten(1).gather(1, places) & real
    kept = arrays.sums(roots, MOST_INK, strong) >= LEAST_STRONG_PIXELS
    numbers, real = kept.cumsum(1), kept.gather(1, roots) & real
    pieces = by_size(arrays, torch.where(real, numbers.gather(1, roots) - 1, MOST_PIECES))
    inked = real.gather(1, (running_count - 1).clamp_(0, MOST_INK - 1)) & weak
    is_whole = (running_count[:, -1] < MOST_INK) & (numbers[:, -1] <= MOST_PIECES)
    return inked.view_as(change), Ink(xs * real, ys * real, real, pieces), is_whole & is_exact


def _connect(
    arrays: TorchArrays, pixels: Pixels, places: Tensor, mask: Tensor, running_count: Tensor, width: int
) -> tuple[Tensor, Tensor]:
    """The first listed pixel of each one's piece, by hooking and pointer jumping (Shiloach and Vishkin, 1982)."""
    own, sideways = arrays.arange(MOST_INK), arrays.arange(3)[:, None] - 1
    above = places[:, None] + (sideways - width)
    column = pixels.xs[:, None] + sideways
    exists = (above >= 0) & (column >= 0) & (column < width) & pixels.real[:, None]
    above = above.clamp_(min=0)
    linked = exists & arrays.pick(mask, above)
    neighbours = torch.where(linked, (arrays.pick(running_count, above) - 1).clamp_(max=MOST_INK - 1), own)

    continues = (places - places.roll(1, 1) == 1) & (pixels.xs > 0)
    roots = (own * ~continues).cummax(1).values  # Each run along a row starts as one piece.
    for jumps in _JUMPS:
        ours, theirs = roots[:, None], arrays.pick(roots, neighbours)
        later, earlier = torch.maximum(ours, theirs).flatten(1), torch.minimum(ours, theirs).flatten(1)
        roots = roots.scatter_reduce(1, later, earlier, "amin")
        for _ in range(jumps):
            roots = roots.gather(1, roots)
    joined = (arrays.pick(roots, neighbours) == roots[:, None]).all(1) & (~continues | (roots == roots.roll(1, 1)))
    return roots, joined.all(1)
