"""Processes that stay, and keep what they have prepared, for any number of calling threads."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from babygen_eval.runtime.workers import sigint_blocked, start_worker

State = TypeVar("State")
Result = TypeVar("Result")

_state: Any = None  # In a worker: what `make_state` returned.


class WorkerDiedError(Exception):
    """The process ended before it answered. Another takes its place."""


class WorkerPool(Generic[State]):
    """Each worker is an executor of its own, since one death would end all the workers of a shared executor."""

    def __init__(self, count: int, make_state: Callable[[], State]) -> None:
        """Returns when each worker has called `make_state`. Raises whatever that raises."""
        self._make_state, self._idle, self._closed = make_state, SimpleQueue[int](), False
        self._workers = [self._start() for _ in range(count)]
        try:
            wait([started for _, started in self._workers])  # Else a late worker's traceback would bury our error.
            for number, (_, started) in enumerate(self._workers):
                _result(started)
                self._idle.put(number)
        except BaseException:
            self.close()
            raise

    def call(self, work: Callable[..., Result], *arguments: object) -> Result:
        """``work(state, *arguments)`` in the next idle worker."""
        number = self._idle.get()
        try:
            executor, started = self._workers[number]
            try:
                future = executor.submit(_work, work, arguments)
            except BrokenProcessPool:  # It died while idle, which is not this call's doing.
                executor, started = self._replace(number)
                future = executor.submit(_work, work, arguments)
            _result(started)
            return _result(future)
        except WorkerDiedError:
            self._replace(number)
            raise
        finally:
            self._idle.put(number)

    def close(self) -> None:
        self._closed = True
        for executor, _ in self._workers:
            executor.shutdown(wait=False, cancel_futures=True)

    def _start(self) -> tuple[ProcessPoolExecutor, Future[None]]:
        executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=start_worker)
        with sigint_blocked():
            return executor, executor.submit(_set_state, self._make_state)

    def _replace(self, number: int) -> tuple[ProcessPoolExecutor, Future[None]]:
        self._workers[number][0].shutdown(wait=False)
        if not self._closed:
            self._workers[number] = self._start()
        return self._workers[number]


def _result(future: Future[Result]) -> Result:
    try:
        return future.result()
    except BrokenProcessPool as error:
        raise WorkerDiedError from error


def _set_state(make_state: Callable[[], object]) -> None:
    global _state
    _state = make_state()


def _work(work: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
    return work(_state, *arguments)
