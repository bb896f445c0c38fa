"""`probes.arrays.Arrays` for tensors."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from babygen_eval.judges.probes.arrays import NOWHERE, Pixels


class TorchArrays:
    xp = torch

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._ranges: dict[int, Tensor] = {}

    def ints(self, values: Tensor) -> Tensor:
        return values.long()

    def floats(self, values: Tensor) -> Tensor:
        return values.float()

    def arange(self, count: int) -> Tensor:
        if count not in self._ranges:
            self._ranges[count] = torch.arange(count, device=self.device)
        return self._ranges[count]

    def at(self, maps: Tensor, xs: Tensor, ys: Tensor) -> Tensor:
        return self.pick(maps.flatten(1, 2), xs.long().add(ys, alpha=maps.shape[2]))

    def pick(self, rows: Tensor, indices: Tensor) -> Tensor:
        batch, _, *columns = rows.shape
        spread = indices.long().reshape(batch, -1, *[1] * len(columns)).expand(-1, -1, *columns)
        return rows.gather(1, spread).reshape(*indices.shape, *columns)

    def count(self, masks: Tensor) -> Tensor:
        return masks.flatten(1).sum(1)

    def sums(self, groups: Tensor, count: int, values: Tensor | None = None) -> Tensor:
        values = torch.ones_like(groups) if values is None else values
        totals = torch.zeros((len(groups), count + 1), dtype=torch.int64, device=self.device)
        return totals.scatter_add_(1, _slots(groups, count), values.long().flatten(1))[:, :count]

    def minima(self, groups: Tensor, count: int, values: Tensor) -> Tensor:
        return self._reduced("amin", NOWHERE, groups, count, values)

    def maxima(self, groups: Tensor, count: int, values: Tensor) -> Tensor:
        return self._reduced("amax", -NOWHERE, groups, count, values)

    def dilate(self, maps: Tensor, side: int) -> Tensor:
        # Pooling would take floats, and four times the memory traffic.
        padded = pad(maps.view(torch.uint8), (0, 0) * (maps.ndim - 3) + (side // 2,) * 4)
        return padded.unfold(1, side, 1).amax(-1).unfold(2, side, 1).amax(-1).view(maps.dtype)

    def listed(self, masks: Tensor, most: int) -> Pixels:
        return self.listed_by(masks.flatten(1).cumsum(1), most, masks.shape[2])

    def listed_by(self, running_count: Tensor, most: int, width: int) -> Pixels:
        """The pixels at which a count along the rows rises."""
        wanted = self.arange(most).expand(len(running_count), -1).contiguous()
        real = wanted < running_count[:, -1:]
        places = torch.searchsorted(running_count, wanted, right=True) * real
        return Pixels(places % width, places // width, real)

    def _reduced(self, reduction: str, empty: int, groups: Tensor, count: int, values: Tensor) -> Tensor:
        results = torch.full((len(groups), count + 1), empty, dtype=torch.int64, device=self.device)
        return results.scatter_reduce_(1, _slots(groups, count), values.long().flatten(1), reduction)[:, :count]


def _slots(groups: Tensor, count: int) -> Tensor:
    return groups.long().clamp(max=count).flatten(1)
