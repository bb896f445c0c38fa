"""The first try of `vision.align`, in a fixed number of steps: the usual starts, and the best of them refined."""

from typing import NamedTuple

import torch
from torch import Tensor

from babygen_eval.judges.torch_backend.fitting import Fitter
from babygen_eval.judges.torch_backend.pages import Pages
from babygen_eval.judges.torch_backend.puzzles import Puzzle
from babygen_eval.judges.torch_backend.starts import usual_starts
from babygen_eval.judges.vision.align import KNOTS, LEAST_SCALE, MAX_SKEW, RIGID

_COARSE_STEPS, _MIDDLE_STEPS, _FINE_STEPS = 6, 5, 1
_BEND_STEPS = {2: 4, 1: 3, 0: 2}  # By level.
_NO_FIT = -1.0


class Fits(NamedTuple):
    matrix: Tensor  # (2, 3) from the canvas to the pyramid's base.
    offsets: Tensor  # (2, knots, knots), all zero for a rigid fit.
    score: Tensor


def align(puzzles: Puzzle, pages: Pages) -> Fits:
    starts = usual_starts(puzzles, pages)
    fitter = Fitter(puzzles, pages, starts)
    coarse = fitter.fit_affine(3, starts, _COARSE_STEPS)
    best = _if_upright(coarse, fitter.score(3, coarse)).argmax(1)
    matrix = coarse.gather(1, best.view(-1, 1, 1, 1).expand(-1, 1, 2, 3))

    fitter = Fitter(puzzles, pages, matrix)
    matrix = fitter.fit_affine(2, matrix, _MIDDLE_STEPS)
    rigid = fitter.fit_affine(0, matrix, _FINE_STEPS)
    offsets = matrix.new_zeros((len(matrix), 2, KNOTS, KNOTS))
    for level, steps in _BEND_STEPS.items():
        offsets = fitter.fit_bend(level, matrix, offsets, steps)
    rigid_score, bent_score = fitter.score(0, rigid), fitter.score(0, matrix, offsets)
    bent = (rigid_score < RIGID) & (bent_score > rigid_score)
    matrix = torch.where(bent[..., None, None], matrix, rigid)
    score = _if_upright(matrix, torch.where(bent, bent_score, rigid_score))
    return Fits(matrix[:, 0], torch.where(bent[..., None, None], offsets, 0), score[:, 0])


def _if_upright(matrix: Tensor, score: Tensor) -> Tensor:
    """A fit that has run away holds NaN, which is not upright either."""
    scales, leans = (each.diagonal(dim1=-2, dim2=-1) for each in (matrix, matrix[..., :2].flip(-1)))
    return torch.where(((scales > LEAST_SCALE) & (leans.abs() < MAX_SKEW * scales)).all(-1), score, _NO_FIT)
