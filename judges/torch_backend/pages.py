"""Outputs at about the canvas's scale, without their black bars, and their grey pyramids.

A box is (batch, 2, 2): its first x and y, and those after its last.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, pad

from babygen_eval.judges.vision.bars import BAR_SHARE, BLACK, BLEND, LEAST_LIT
from babygen_eval.judges.vision.canvas import shrink
from babygen_eval.judges.vision.fitting import LEVELS
from babygen_eval.tasks.io.pictures import Picture

_WIDE_BLOCK = 12  # Pixels a side, from which a block's sum needs more than 16 bits.
_COARSEST = 2 ** (LEVELS - 1)


class Pages(NamedTuple):
    reduced: Tensor  # (side, side, 3) uint8
    sizes: Tensor  # (2,) the width and height of each.
    windows: Tensor  # The box within the bars.
    base: Tensor  # (height, width): the pyramid's first level, which begins at the window's corner.
    pyramid: Tensor  # (1, height, width): all its levels, side by side.
    levels: Tensor  # (levels, 2, 2) for all pages: the scale and shift from the base's pixels to `grid_sample`'s.


def make_pages(
    outputs: Sequence[Picture | Tensor], factors: Sequence[int], has_bars: Tensor, device: torch.device
) -> Pages:
    shapes = np.array([output.shape[:2] for output in outputs]) // np.array(factors)[:, None]
    side = int(shapes.max())
    # Each level gets a repeated edge, so that no sample reaches the level beside it.
    widths = [(side // _COARSEST + 2) * _COARSEST >> level for level in range(LEVELS)]
    to_grid = 2 / np.array([sum(widths) - 1, widths[0] - 1])
    levels = [[to_grid / 2**level, to_grid * (sum(widths[:level]), 0) - 1] for level in range(LEVELS)]
    sizes, levels_sent = (torch.from_numpy(np.array(each, np.float32)).to(device) for each in (shapes[:, ::-1], levels))
    reduced = _reduced(outputs, factors, side, device)

    whole = torch.stack([torch.zeros_like(sizes), sizes], 1)
    windows = torch.where(has_bars[:, None, None], whole, _within_bars(reduced, whole))
    grey, blurred = _cropped(reduced.sum(3, dtype=torch.float32) / 3, windows, widths[0])[:, None], list[Tensor]()
    for level in range(LEVELS):
        blurred.append(_blur(grey := _blur(blurred[-1], stride=2) if level else grey))
    pyramid = torch.cat([pad(each, (0, 0, 0, widths[0] - each.shape[2])) for each in blurred], 3)
    return Pages(reduced, sizes, windows, blurred[0][:, 0], pyramid, levels_sent)


def lines_within(boxes: Tensor, count: int) -> Tensor:
    """(batch, 2, count): which columns and which rows lie in each box."""
    places = torch.arange(count, device=boxes.device)
    return (places >= boxes[:, 0, :, None]) & (places < boxes[:, 1, :, None])


def crossing(lines: Tensor) -> Tensor:
    """The map of where those columns and rows cross."""
    return lines[:, 0, None, :] & lines[:, 1, :, None]


def box_of(lines: Tensor) -> Tensor:
    """The box round those columns and rows. Without any, it ends before it begins."""
    places = torch.arange(lines.shape[2], dtype=torch.float32, device=lines.device)
    return torch.stack([torch.where(lines, places, len(places)).amin(2), (lines * (places + 1)).amax(2)], 1)


def _reduced(outputs: Sequence[Picture | Tensor], factors: Sequence[int], side: int, device: torch.device) -> Tensor:
    """Pictures on the host are shrunk there, and travel together. Tensors of one size are shrunk together."""
    groups = defaultdict[tuple[int, ...], list[int]](list)
    for index, (output, factor) in enumerate(zip(outputs, factors, strict=True)):
        groups[(factor, *output.shape) if isinstance(output, Tensor) else ()].append(index)
    places = torch.tensor([index for group in groups.values() for index in group]).to(device)
    reduced = torch.zeros((len(outputs), side, side, 3), dtype=torch.uint8, device=device)
    for (alike, group), slots in zip(groups.items(), places.split(list(map(len, groups.values()))), strict=True):
        if alike:
            shrunk = _shrink(torch.stack([outputs[index] for index in group]).to(device), alike[0])
        else:
            packed = np.zeros((len(group), side, side, 3), np.uint8)
            for page, index in zip(packed, group, strict=True):
                picture = shrink(outputs[index], factors[index])
                page[: len(picture), : picture.shape[1]] = picture
            shrunk = torch.from_numpy(packed).to(device)
        reduced[slots, : shrunk.shape[1], : shrunk.shape[2]] = shrunk
    return reduced


def _shrink(stack: Tensor, factor: int) -> Tensor:
    if factor == 1:
        return stack
    sums = stack.unfold(1, factor, factor).sum(-1, dtype=torch.int16 if factor < _WIDE_BLOCK else torch.int32)
    first, *others = sums.unfold(2, factor, factor).unbind(-1)
    return (sum(others, first + factor**2 // 2) // factor**2).to(torch.uint8)


def _cropped(grey: Tensor, windows: Tensor, side: int) -> Tensor:
    """Each window from the corner, with its edges repeated."""
    first, end = windows.long()[..., None].unbind(1)
    columns, rows = torch.minimum(torch.arange(side, device=grey.device) + first, end - 1).unbind(1)
    grey = grey.gather(1, rows[:, :, None].expand(-1, -1, grey.shape[2]))
    return grey.gather(2, columns[:, None].expand(-1, side, -1))


def _blur(grey: Tensor, stride: int = 1) -> Tensor:
    """OpenCV's 3 x 3 Gaussian. Twice over, with a stride of 2, it is `pyrDown`."""
    return avg_pool2d(avg_pool2d(pad(grey, (1, 1, 1, 1), "replicate"), 2, 1), 2, stride)


def _within_bars(reduced: Tensor, whole: Tensor) -> Tensor:
    dark, lines = reduced.amax(3) < BLACK, lines_within(whole, reduced.shape[1])
    first = _lit_box(dark, lines, lines, whole)
    # Wide bars make every line across them look dark, so an axis without any is measured again between them.
    second = _lit_box(dark, lines, lines_within(first, reduced.shape[1]), whole)
    return torch.where((first == whole).all(1, keepdim=True), second, first)


def _lit_box(dark: Tensor, lines: Tensor, counted: Tensor, whole: Tensor) -> Tensor:
    """The box round the columns and rows that are no bar, going by their `counted` parts."""
    darkness = torch.stack([(dark & counted[:, 1, :, None]).sum(1), (dark & counted[:, 0, None]).sum(2)], 1)
    lit = lines & (darkness < BAR_SHARE * counted.sum(2, keepdim=True, dtype=torch.float32).flip(1))
    enough = lit.sum(2) >= (whole[:, 1] * LEAST_LIT).clamp(min=4 * BLEND)
    box = torch.where(enough[:, None], box_of(lit), whole)
    return box.add((box - whole).sign(), alpha=BLEND)
