"""From outputs to their measures, all on the device."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.probes.page import PageMeasures, PageProbes, measure_page
from babygen_eval.judges.probes.rule import CompiledKey, each_field
from babygen_eval.judges.torch_backend.align import Fits, align
from babygen_eval.judges.torch_backend.arrays import TorchArrays
from babygen_eval.judges.torch_backend.change import measure_change
from babygen_eval.judges.torch_backend.ink import find_ink
from babygen_eval.judges.torch_backend.pages import crossing, make_pages
from babygen_eval.judges.torch_backend.puzzles import Puzzle
from babygen_eval.judges.torch_backend.resident import gather, send
from babygen_eval.judges.torch_backend.warp import warp
from babygen_eval.judges.vision.align import reduction
from babygen_eval.tasks.io.pictures import Picture

Item = tuple[CompiledKey, Picture | Tensor]


class Resident(NamedTuple):
    """All that stays on the device for one key."""

    puzzle: Puzzle
    page: PageProbes
    probes: tuple[Any, ...]


class Measured(NamedTuple):
    fits: Fits
    windows: Tensor
    ink: Tensor  # (SIDE, SIDE / 8): one bit a pixel, for the overlay.
    page: PageMeasures
    by_rule: list[tuple[Any, ...]]  # For each run of items with one rule.


class Measurer:
    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._resident = WeakKeyDictionary[CompiledKey, Resident]()

    def __call__(self, items: Sequence[Item]) -> Measured:
        """Nothing here waits for a result. Items of one rule should be neighbours."""
        with torch.inference_mode(), torch.autocast(self._autocast_type, enabled=False):
            residents = [self._hold(key) for key, _ in items]
            arrays, puzzles = TorchArrays(self.device), gather([each.puzzle for each in residents])
            factors = [reduction(key.sheet, output.shape) for key, output in items]
            pages = make_pages([output for _, output in items], factors, puzzles.has_bars, self.device)
            fits = align(puzzles, pages)
            pictures, visible = warp(puzzles, pages, fits)
            change = measure_change(arrays, puzzles, pictures, visible)
            aligned = Aligned(
                puzzles.picture, pictures, visible, change, *find_ink(arrays, change, crossing(puzzles.frame))
            )
            by_rule = []
            for rule, run in groupby(range(len(items)), key=lambda index: items[index][0].rule):
                indices = list(run)
                part = slice(indices[0], indices[-1] + 1)
                probes = gather([each.probes for each in residents[part]])
                by_rule.append(rule.measure(arrays, _part_of(aligned, part), probes))
            page = measure_page(arrays, aligned, gather([each.page for each in residents]))
            return Measured(fits, pages.windows, _packed(arrays, aligned.inked), page, by_rule)

    @property
    def _autocast_type(self) -> str:
        return self.device.type if torch.amp.is_autocast_available(self.device.type) else "cpu"

    def _hold(self, key: CompiledKey) -> Resident:
        if key not in self._resident:
            arrays = Resident(Puzzle.of(key.sheet), key.page, key.probes)
            self._resident[key] = send(arrays, key.sheet.canvas.shape, self.device)
        return self._resident[key]


def _part_of(arrays: Any, part: slice) -> Any:
    return each_field(lambda each: _part_of(each, part) if isinstance(each, tuple) else each[part], arrays)


def _packed(arrays: TorchArrays, masks: Tensor) -> Tensor:
    bits = (128 >> arrays.arange(8)).to(torch.uint8)
    return (masks.unflatten(2, (-1, 8)) * bits).sum(3, dtype=torch.uint8)
