"""`vision.ink.measure_change` for a batch: how far each pixel lies from the print, and from any padding."""

import torch
from torch import Tensor

from babygen_eval.judges.torch_backend.arrays import TorchArrays
from babygen_eval.judges.torch_backend.puzzles import Puzzle
from babygen_eval.judges.torch_backend.warp import median
from babygen_eval.judges.vision.ink import OPPONENT_GAIN, WEAK_CHANGE


def measure_change(arrays: TorchArrays, puzzles: Puzzle, aligned: Tensor, visible: Tensor) -> Tensor:
    planes, borders = _planes(aligned), puzzles.borders
    strips, low, high, shown = (
        arrays.at(each, borders.xs, borders.ys) for each in (planes, puzzles.low, puzzles.high, visible)
    )
    changed = shown & (_distance(strips, low, high) > WEAK_CHANGE)
    padding = median(strips.flatten(2, 3).mT, changed.flatten(2)[:, :, None]).mT.to(torch.uint8)
    padded = (borders.lines & (changed.any(2).sum(2) > borders.least)[..., None])[..., None]
    # (batch, columns or rows, SIDE, planes): the padding's colour joins the range on the lines that it runs along.
    lowest = torch.where(padded, padding, 255).unflatten(1, (2, 2)).amin(2)
    highest = (padded * padding).unflatten(1, (2, 2)).amax(2)
    low = puzzles.low.clamp(max=lowest[:, 0, None]).clamp_(max=lowest[:, 1, :, None])
    high = puzzles.high.clamp(min=highest[:, 0, None]).clamp_(min=highest[:, 1, :, None])
    return _distance(planes, low, high).mul_(visible)


def _planes(pictures: Tensor) -> Tensor:
    red, green, blue = pictures.short().unbind(-1)
    yellow = (red + green) >> 1
    return torch.stack([red, green, blue, (red - green + 256) >> 1, (yellow - blue + 256) >> 1], -1)


def _distance(planes: Tensor, low: Tensor, high: Tensor) -> Tensor:
    excess = planes.clamp(low, high).sub_(planes).abs_()
    opponent = excess[..., 3:].amax(-1).float().mul_(OPPONENT_GAIN).round_()
    return opponent.clamp_(min=excess[..., :3].amax(-1)).clamp_(max=255).to(torch.uint8)
