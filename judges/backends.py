"""A back end decides what it can of a batch on its device. The CPU has none: it takes outputs one by one."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

from babygen_eval.judges.evidence import Judged
from babygen_eval.judges.probes.arrays import Batch
from babygen_eval.judges.probes.rule import CompiledKey


class Backend(Protocol):
    batch_size: int  # How many outputs it would like at a time. It takes any number.

    def decide(self, items: Sequence[tuple[CompiledKey, Batch]]) -> list[Judged | None]:
        """For pictures as arrays or tensors, in order; None for each that the CPU must judge."""


@cache
def open_backend(device: str) -> Backend | None:
    """For a device from `choose_device`. A process has one of each, which holds the keys that it has met."""
    if device == "cpu":
        return None
    from babygen_eval.judges.torch_backend.backend import TorchBackend

    return TorchBackend(device.removeprefix("torch-"))
