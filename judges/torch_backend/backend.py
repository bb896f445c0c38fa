"""Decide outputs from what a torch device measures. Whatever that leaves open is OpenCV's, from the start."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from babygen_eval.judges.dispatch import LEAST_FIT, decide, judge_by_probes
from babygen_eval.judges.evidence import Evidence, Judged
from babygen_eval.judges.probes.arrays import on_host
from babygen_eval.judges.probes.page import is_plain
from babygen_eval.judges.probes.rule import each_field
from babygen_eval.judges.torch_backend.measuring import Item, Measurer
from babygen_eval.judges.vision.align import as_transform, reduction
from babygen_eval.judges.vision.canvas import WORKING_SIDE
from babygen_eval.judges.vision.fitting import Fit
from babygen_eval.judges.vision.observation import Registration

_GPU_BATCH = 64  # The launches cost the same for any batch.
_CPU_BATCH = 4  # There are no launches to share, and larger tensors only leave the cache.
_SIDES = (48, 2 * WORKING_SIDE)  # After shrinking. A thinner output has no pyramid; a longer one swells every item.
_SPOT_CHECKS = 3  # The first verdicts of a device are compared with OpenCV's.
_log = logging.getLogger(__name__)


class TorchBackend:
    def __init__(self, device: str) -> None:
        self.measure = Measurer(torch.device(device))
        self.batch_size = _CPU_BATCH if self.measure.device.type == "cpu" else _GPU_BATCH
        self._warned, self._trusted, self._checks_left = False, True, _SPOT_CHECKS

    def decide(self, items: Sequence[Item]) -> list[Judged | None]:
        results: list[Judged | None] = [None] * len(items)
        waiting = [index for index, item in enumerate(items) if _is_ordinary(item)]
        waiting.sort(key=lambda index: items[index][0].rule.measure.__module__)
        while (batch := waiting[: self.batch_size]) and self._trusted:
            try:
                for index, judged in zip(batch, self._decide([items[index] for index in batch]), strict=True):
                    results[index] = judged
                    self._spot_check(items[index], judged)
            except Exception as error:
                if _is_out_of_memory(error) and len(batch) > 1:
                    self.batch_size = len(batch) // 2
                    continue
                self._warn((str(error).strip() or type(error).__name__).splitlines()[0])
            del waiting[: len(batch)]
        return results if self._trusted else [None] * len(items)

    def _decide(self, items: list[Item]) -> Iterator[Judged | None]:
        measured = self.measure(items)
        windows, inks = on_host(measured.windows), on_host(measured.ink)
        by_rule = [each for measures in measured.by_rule for each in _by_item(measures)]
        rows = zip(items, _by_item(measured.fits), windows, inks, _by_item(measured.page), by_rule, strict=True)
        for (key, output), (matrix, offsets, score), window, ink, page, measures in rows:
            if not (score >= LEAST_FIT and is_plain(page) and (judgement := decide(key, measures))):
                yield None
                continue
            fit = Fit(matrix.astype(float), offsets if offsets.any() else None, float(score))
            transform = as_transform(fit, reduction(key.sheet, output.shape), tuple(window.ravel().astype(int)))
            height, width = key.sheet.canvas.shape
            mask = np.unpackbits(ink[:height], axis=1, count=width)
            yield Judged(judgement, Evidence.of_ink(key.sheet.canvas, fit.score, transform, mask, judgement))

    def _spot_check(self, item: Item, judged: Judged | None) -> None:
        """A device that computes wrongly must not decide a verdict."""
        if judged and self._checks_left:
            key, output = item
            self._checks_left -= 1
            exact = judge_by_probes(key, Registration(key.sheet, on_host(output)).first)
            if exact and exact.verdict != judged.judgement.verdict:
                self._trusted = False
                self._warn("one of its first verdicts is not the same as OpenCV's")

    def _warn(self, cause: str) -> None:
        if not self._warned:
            _log.warning("warning: OpenCV takes over where torch fails on %s: %s", self.measure.device, cause)
        self._warned = True


def _by_item(tensors: Any) -> list[Any]:
    return [type(tensors)(*row) for row in zip(*each_field(on_host, tensors), strict=True)]


def _is_ordinary(item: Item) -> bool:
    key, output = item
    factor = reduction(key.sheet, output.shape)
    return all(_SIDES[0] <= side // factor <= _SIDES[1] for side in output.shape[:2])


def _is_out_of_memory(error: Exception) -> bool:
    """Only CUDA's allocator has a type for it. MPS, the CPU and the CUDA driver say so in words."""
    said = any(words in str(error) for words in ("out of memory", "can't allocate memory"))
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)
