"""The usual first guesses, as in `vision.starts`."""

import torch
from torch import Tensor

from babygen_eval.judges.torch_backend.pages import Pages, box_of, crossing, lines_within
from babygen_eval.judges.torch_backend.puzzles import Puzzle
from babygen_eval.judges.vision.canvas import MARGIN
from babygen_eval.judges.vision.starts import INSET, LEAST_CONTENT, PLAIN


def usual_starts(puzzles: Puzzle, pages: Pages) -> Tensor:
    """(batch, starts, 2, 3): those of `usual_starts` there, and of `centred_starts`."""
    whole = pages.windows - pages.windows[:, :1]
    content, trimmed = _trim(pages.base, whole)
    outer = torch.where(trimmed, content, whole)
    content, again = _trim(pages.base, torch.stack([outer[:, 0] + INSET, outer[:, 1] - INSET], 1))
    innermost = torch.where(trimmed & again, content, outer)

    size, inner = whole[:, 1], puzzles.inner
    halves = (inner * zoom / 2 for zoom in (size / inner).aminmax(dim=1, keepdim=True))
    letterbox, cover = (torch.stack([size / 2 - half, size / 2 + half], 1) for half in halves)
    padding = torch.maximum(outer[:, 0], size - outer[:, 1])
    targets = torch.stack([innermost, letterbox, whole, outer, cover, torch.stack([padding, size - padding], 1)], 1)
    sources = torch.cat([puzzles.boxes[:, :1], puzzles.boxes[:, 1:].expand(-1, 5, -1, -1)], 1)
    scales = (targets[:, :, 1] - targets[:, :, 0]) / (sources[:, :, 1] - sources[:, :, 0])
    shifts = targets[:, :, 0] - 0.5 - scales * (sources[:, :, 0] + (MARGIN - 0.5))
    return torch.cat([torch.diag_embed(scales), shifts[..., None]], -1)


def _trim(grey: Tensor, box: Tensor) -> tuple[Tensor, Tensor]:
    """What is left of the box without its plain border, and whether that is a new box."""
    xs, ys = torch.stack([box[:, 0], box[:, 1] - 1], 2).long().unbind(1)
    corners = grey.flatten(1).gather(1, xs[:, None].add(ys[:, :, None], alpha=grey.shape[2]).flatten(1))
    median = corners.sort(1).values[:, 1:3].mean(1)
    differs = ((grey - median[:, None, None]).abs_() > PLAIN) & crossing(lines_within(box, grey.shape[2]))
    content = box_of(torch.stack([differs.any(1), differs.any(2)], 1))
    is_new = ((content[:, 1] - content[:, 0]).amin(1) >= LEAST_CONTENT) & (content != box).flatten(1).any(1)
    return content, is_new[:, None, None]
