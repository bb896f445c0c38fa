"""Lay fitted outputs on their canvases, in the puzzles' colours."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample

from babygen_eval.judges.torch_backend.align import Fits
from babygen_eval.judges.torch_backend.pages import Pages, crossing
from babygen_eval.judges.torch_backend.puzzles import Puzzle
from babygen_eval.judges.torch_backend.resident import SIDE
from babygen_eval.judges.vision.canvas import MARGIN
from babygen_eval.judges.vision.tint import (
    BLOCK,
    GAIN_RANGE,
    INKED,
    LIFT,
    MEDIAN_STRIDE,
    MOST_OFFSET,
    PRIOR,
    TOLERANCES,
)


def warp(puzzles: Puzzle, pages: Pages, fits: Fits) -> tuple[Tensor, Tensor]:
    """(batch, SIDE, SIDE, 3) uint8 pictures, and where they are visible."""
    places = _places(puzzles, pages, fits)
    sizes, (first, end) = pages.sizes[..., None, None], pages.windows[..., None, None].unbind(1)
    # Bars hide the puzzle; beyond its frame they can still hold ink.
    in_window, on_page = (((places > low - 1) & (places < high)).all(1) for low, high in ((first, end), (0, sizes)))
    visible = torch.where(crossing(puzzles.frame), in_window, on_page) & crossing(puzzles.extent)
    grid = places.clamp_(min=0).clamp_(max=sizes - 1).mul_(2 / (pages.reduced.shape[1] - 1)).sub_(1)
    warped = grid_sample(pages.reduced.permute(0, 3, 1, 2).float(), grid.permute(0, 2, 3, 1), align_corners=True)
    gain, offset = (each[..., None] for each in _tint(puzzles.swatches, warped, visible))
    corrected = warped.sub_(offset).div_(gain).nan_to_num_(0).round_().clamp_(0, 255)
    return corrected.permute(0, 2, 3, 1).to(torch.uint8, memory_format=torch.contiguous_format), visible


def _places(puzzles: Puzzle, pages: Pages, fits: Fits) -> Tensor:
    """(batch, 2, SIDE, SIDE): x and y in the reduced output."""
    xs, ys = (puzzles.rows @ (fits.offsets @ puzzles.columns)).split(1, 1)
    steps = torch.arange(SIDE, device=xs.device)
    by_x, by_y, shift = fits.matrix[..., None, None].unbind(2)
    places = torch.addcmul(shift + pages.windows[:, 0, :, None, None], by_x, xs.add_(steps))
    return places.addcmul_(by_y, ys.add_(steps[:, None])).nan_to_num_(0)


def _tint(swatches: Tensor, warped: Tensor, visible: Tensor) -> tuple[Tensor, Tensor]:
    """(batch, 3, 1) gain and offset, as `Swatches.correct` finds them."""
    printed, seen = swatches[:, :3], _blocks(warped)
    base = swatches[:, 3:] * (_blocks(visible[:, None].float()) >= 0.5)
    gain = median(((seen + LIFT) / (printed + LIFT))[..., ::MEDIAN_STRIDE], base[..., ::MEDIAN_STRIDE] > 0)
    gain, offset = gain.clamp_(*GAIN_RANGE), 0
    terms = torch.stack([printed, seen, printed * seen, printed * printed])
    for scale in TOLERANCES:
        residuals = torch.addcmul(seen - offset, gain, printed, value=-1)
        weights = base / residuals.square_().sum(1, keepdim=True).add_((scale * INKED) ** 2).square_()
        x, y, xy, xx = (terms * weights).sum(3, keepdim=True) / (weights.sum(2, keepdim=True) * (1 + PRIOR))
        slope = xy.addcmul(x, y, value=-1).add_(1) / xx.addcmul(x, x, value=-1).add_(1)
        offset = y.addcmul(slope.clamp_(*GAIN_RANGE), x, value=-1).clamp_(-MOST_OFFSET, MOST_OFFSET)
        gain = ((y - offset + 1) / (x + 1)).clamp_(*GAIN_RANGE)
    return gain, offset


def _blocks(planes: Tensor) -> Tensor:
    return avg_pool2d(planes[..., MARGIN:-MARGIN, MARGIN:-MARGIN], BLOCK).flatten(2)


def median(values: Tensor, usable: Tensor) -> Tensor:
    """Along the last axis. `nanmedian` is refused on CUDA once a trainer asks for deterministic algorithms."""
    middle = (usable.sum(-1, keepdim=True) // 2).clamp_(max=values.shape[-1] - 1)
    return torch.where(usable, values, 255).sort(-1).values.gather(-1, middle.expand(*values.shape[:-1], 1))
