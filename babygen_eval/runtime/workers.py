"""Spread work over processes, surviving the death of any of them."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From malloc.h.
_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")  # Not torch's.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread() -> None:
    """Judging works on small arrays, where threads cost more than they give. Call before numpy is imported."""
    for name in _THREAD_VARIABLES:
        os.environ.setdefault(name, "1")


def keep_freed_memory() -> None:
    """glibc hands each freed picture back to the system, and faulting the next one in costs a fifteenth of judging."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_TRIM_THRESHOLD, 96 * 2**20)
        mallopt(_M_MMAP_THRESHOLD, 16 * 2**20)


def map_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[tuple[Item, Result | None]]:
    """Each item with its result, in any order; None for an item that kills its worker even when run alone."""
    if min(workers, len(items)) <= 1:
        yield from ((item, work(item)) for item in items)
        return
    waiting = deque(items)
    while waiting:
        suspects: list[Item] = []
        yield from _until_broken(work, waiting, min(workers, len(waiting)), suspects)
        for item in suspects:
            lost_alone: list[Item] = []
            yield from _until_broken(work, deque([item]), 1, lost_alone)
            yield from ((each, None) for each in lost_alone)


def _until_broken(
    work: Callable[[Item], Result], waiting: deque[Item], workers: int, lost: list[Item]
) -> Iterator[tuple[Item, Result]]:
    """Work through `waiting`. If a worker dies, stop, and put the items that were under way in `lost`."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=start_worker)
    running: dict[Future[Result], Item] = {}
    try:
        while waiting or running:
            while waiting and len(running) < 2 * workers:
                with sigint_blocked():
                    future = pool.submit(work, waiting[0])
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = future.result()
                yield running.pop(future), result
    except BrokenProcessPool:
        lost.extend(running.values())
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def sigint_blocked() -> Iterator[None]:
    """A worker that starts meanwhile inherits the block, so Ctrl-C prints no traceback while it is still importing."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def start_worker() -> None:
    use_one_thread()
    keep_freed_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
