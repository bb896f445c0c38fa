"""Spread a trainer's batches over worker processes, and go on when one of them dies."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import cv2

from babygen_eval.runtime.worker_pool import WorkerDiedError, WorkerPool
from babygen_eval.scoring.rewards import Rewarded, Rewarder, RewardSettings, failed
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.procedural.naming import Source

Result = TypeVar("Result")
Item = tuple[Source, Any]

_CPU_CHUNK, _DEVICE_CHUNK = 8, 32  # Images at a time. Small chunks keep every core busy to the end of a batch.


class RewardWorkers:
    def __init__(self, settings: RewardSettings, count: int) -> None:
        try:
            self._pool = WorkerPool(count, partial(_start, settings))
        except WorkerDiedError:
            raise InputError(
                "a worker process ended as it started; a script that starts workers must do so under "
                '`if __name__ == "__main__":`'
            ) from None
        self._settings, self._count, self._threads = settings, count, ThreadPoolExecutor(count)

    def reward(self, items: Sequence[Item], work: Callable[..., list[Rewarded]] = Rewarder.reward) -> list[Rewarded]:
        """In the items' order. An image that kills a worker even when judged alone is an `error`."""

        def reward_chunk(chunk: Sequence[Item]) -> list[Rewarded]:
            try:
                return self._pool.call(work, chunk) if chunk[1:] else self._call_twice(work, chunk)
            except WorkerDiedError:
                if chunk[1:]:
                    return [each for item in chunk for each in reward_chunk([item])]
                return [failed("judge_failed", "A worker process died twice on this image.", self._settings)]

        chunks = self._chunks([source for source, _ in items])
        done = self._threads.map(reward_chunk, ([items[index] for index in chunk] for chunk in chunks))
        by_index = {index: each for pair in zip(chunks, done, strict=True) for index, each in zip(*pair, strict=True)}
        return [by_index[index] for index in range(len(items))]

    def map(self, work: Callable[[Rewarder, Source], Result], sources: Sequence[Source]) -> list[Result]:
        return list(self._threads.map(partial(self._call_twice, work), sources))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()

    def _call_twice(self, work: Callable[..., Result], argument: object) -> Result:
        """The first death may have had a cause outside."""
        try:
            return self._pool.call(work, argument)
        except WorkerDiedError:
            return self._pool.call(work, argument)

    def _chunks(self, sources: list[Source]) -> list[list[int]]:
        """Of indices. The images of one task stay together, so that few workers have to prepare it."""
        groups = defaultdict[Source, list[int]](list)
        for index, source in enumerate(sources):
            groups[source].append(index)
        order = [index for group in groups.values() for index in group]
        most = _CPU_CHUNK if self._settings.device == "cpu" else _DEVICE_CHUNK
        size = max(min(math.ceil(len(order) / self._count), most), 1)
        return [order[first : first + size] for first in range(0, len(order), size)]


def _start(settings: RewardSettings) -> Rewarder:
    cv2.setNumThreads(1)  # A trainer's script, which each worker imports first, may have started OpenCV already.
    return Rewarder(settings)
