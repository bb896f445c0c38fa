"""Decode outputs in threads, one batch ahead of the device that waits for them."""

import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from babygen_eval.tasks.io.pictures import Picture, load_picture
from babygen_eval.tasks.io.videos import is_video

Decoded = Picture | Path | Exception  # A video stays a path.

_THREADS = 2  # Decoding is a tenth of the work; two keep up even with large PNG files.
_BATCH_BYTES = 200 * 2**20  # Of pictures. A batch of 4K outputs is cut short.


def decoded_batches(outputs: Sequence[Picture | Path], batch_size: int) -> Iterator[list[Decoded]]:
    if batch_size == 1:  # There is no device to wait for, and other workers have the other cores.
        yield from ([_decode(output)] for output in outputs)
        return
    waiting, ahead = deque(outputs), deque[Future[Decoded]]()
    # Decoding swaps the process's warning filters, and threads that overlap would leave the wrong ones behind.
    with warnings.catch_warnings(), ThreadPoolExecutor(_THREADS) as pool:

        def keep_ahead(count: int) -> None:
            while waiting and len(ahead) < count:
                ahead.append(pool.submit(_decode, waiting.popleft()))

        while waiting or ahead:
            batch, size = list[Decoded](), 0
            while (waiting or ahead) and len(batch) < batch_size and size < _BATCH_BYTES:
                keep_ahead(_THREADS)
                batch.append(ahead.popleft().result())
                size += batch[-1].nbytes if isinstance(batch[-1], np.ndarray) else 0  # A tensor is there already.
            keep_ahead(len(batch))
            yield batch


def _decode(output: Picture | Path) -> Decoded:
    try:
        return load_picture(output) if isinstance(output, Path) and not is_video(output) else output
    except Exception as error:
        return error
