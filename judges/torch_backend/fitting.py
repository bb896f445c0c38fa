"""`vision.fitting` for every output at once. The first two axes are the batch and each output's starts."""

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, pad

from babygen_eval.judges.torch_backend.pages import Pages
from babygen_eval.judges.torch_backend.puzzles import Puzzle
from babygen_eval.judges.vision.fitting import LEVELS, OUTLIER


class Fitter:
    """Gauss-Newton steps from several starts, each read at the pyramid's levels that suit its scale."""

    def __init__(self, puzzles: Puzzle, pages: Pages, starts: Tensor) -> None:
        self._puzzles, self._pyramid = puzzles, pages.pyramid
        self._last = (pages.windows[:, 1] - pages.windows[:, 0] - 1)[:, None, None]
        self._first, self._outlier = starts.new_zeros(()), starts.new_full((), OUTLIER**2)
        octaves = (starts[..., 0, 0] * starts[..., 1, 1]).abs_().log2_().div_(2).round_().nan_to_num_(0)
        levels = (octaves[..., None] + torch.arange(LEVELS, device=starts.device)).clamp_(0, LEVELS - 1).long()
        self._scales, self._shifts = pages.levels[levels].unbind(3)

    def fit_affine(self, level: int, matrix: Tensor, steps: int) -> Tensor:
        edges = self._puzzles.edges(level)
        for _ in range(steps):
            residuals, weights = self._residuals(level, matrix, edges.points)
            weighted = edges.jacobian * weights[:, :, None]
            # Unlike `solve`, `inv_ex` does not wait for the device to report errors.
            inverse = torch.linalg.inv_ex(weighted @ edges.jacobian.mT + edges.damping).inverse
            step = (inverse @ (weighted @ residuals[..., None])).view(len(matrix), -1, 3) @ self._puzzles.to_basis
            flat = matrix.flatten(0, 1)  # Broadcasting would cost a copy for each product.
            matrix = torch.baddbmm(flat, flat[..., :2], step.view_as(flat)).view_as(matrix)
        return matrix

    def fit_bend(self, level: int, matrix: Tensor, offsets: Tensor, steps: int) -> Tensor:
        """For one start. `offsets` are (batch, 2, knots, knots)."""
        spline = self._puzzles.spline(level)
        for _ in range(steps):
            residuals, weights = self._residuals(level, matrix, self._bent(level, offsets))
            pull = (spline.pull * (residuals * weights)) @ spline.across.mT
            offsets = (spline.update @ torch.cat([offsets.flatten(1), pull.flatten(1)], 1)[..., None]).view_as(offsets)
        return offsets

    def score(self, level: int, matrix: Tensor, offsets: Tensor | None = None) -> Tensor:
        """Correlation of the samples, less the share that falls outside the output."""
        points = self._puzzles.edges(level).points if offsets is None else self._bent(level, offsets)
        (seen, wanted), norms, _, count = self._sample(level, matrix, points)
        in_view = count[..., 0] / self._puzzles.sample_counts[:, level, None]
        return ((seen * wanted).sum(-1) / norms.prod(0)[..., 0] * in_view.sqrt()).nan_to_num(-1)

    def _bent(self, level: int, offsets: Tensor) -> Tensor:
        spline = self._puzzles.spline(level)
        shifts = ((offsets.flatten(1, 2) @ spline.across).unflatten(1, (2, -1)) * spline.down).sum(2)
        return self._puzzles.edges(level).points + pad(shifts.mT, (0, 1))[:, None]

    def _residuals(self, level: int, matrix: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
        """The puzzle less the output, at one brightness and contrast; and their weights, over `OUTLIER**2`."""
        (seen, wanted), (seen_norm, wanted_norm), inside, _ = self._sample(level, matrix, points)
        residuals = torch.addcmul(wanted, seen, wanted_norm / seen_norm, value=-1)
        return residuals, inside / torch.addcmul(self._outlier, residuals, residuals)

    def _sample(self, level: int, matrix: Tensor, points: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The output's and the puzzle's values less their means, and their norms; which are in view, and how many."""
        places = (points[..., None, :] * matrix[:, :, None]).sum(-1)
        within = places.clamp(self._first, self._last)
        inside = (within == places).all(-1)
        grid = torch.addcmul(self._shifts[:, :, level, None], within, self._scales[:, :, level, None])
        seen = grid_sample(self._pyramid, grid, align_corners=True)[:, 0]
        values = torch.stack([seen, self._puzzles.edges(level).values.expand_as(seen), inside]).mul_(inside)
        sums = values.sum(-1, keepdim=True)
        values = values[:2].addcdiv_(sums[:2], count := sums[2], value=-1).mul_(inside)
        return values, torch.linalg.vector_norm(values, dim=-1, keepdim=True), inside, count
