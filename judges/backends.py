"""A back end turns outputs into observations. The judges never learn which one did."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, Protocol

from babygen_eval.judges.vision.observation import Observation, observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Picture

Pair = tuple[Sheet, Picture]


class Backend(Protocol):
    batch_size: int  # How many pairs it would like at a time. It takes any number.

    def observe(self, pairs: Sequence[Pair]) -> Iterator[Observation | Exception]:
        """One result for each pair, in order. A fault in one output is that output's result."""


class OpenCvBackend:
    batch_size = 1

    def observe(self, pairs: Sequence[Pair]) -> Iterator[Observation | Exception]:
        return (attempt(observe, *pair) for pair in pairs)


@cache
def open_backend(device: str) -> Backend:
    """For a device from `choose_device`. A process has one of each, which remembers how large a batch fits."""
    if device == "cpu":
        return OpenCvBackend()
    from babygen_eval.judges.torch_backend.backend import TorchBackend

    return TorchBackend(device.removeprefix("torch-"))


def attempt(look: Callable[..., Observation], *arguments: Any) -> Observation | Exception:
    try:
        return look(*arguments)
    except Exception as error:
        return error
