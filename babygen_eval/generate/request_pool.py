"""Threads that share one queue of requests, and stop together."""

import queue
import threading
from collections.abc import Sequence

from babygen_eval.generate.providers import HOSTED
from babygen_eval.generate.requester import Requester
from babygen_eval.generate.runs import Run
from babygen_eval.generate.scope import WorkItem
from babygen_eval.generate.status import Listener
from babygen_eval.runtime.rate_limit import RateLimiter, StoppedError

_MAX_CONSECUTIVE_FAILURES = 20  # By then the fault is not the puzzles', and each try may be billed.


class RequestPool:
    """Unlike an executor's, its threads are daemons, so that a second Ctrl-C can abandon a slow reply."""

    def __init__(self, requester: Requester, limiter: RateLimiter, run: Run, listener: Listener) -> None:
        self._requester, self._limiter, self._run, self._listener = requester, limiter, run, listener
        self._batches: queue.SimpleQueue[Sequence[WorkItem]] = queue.SimpleQueue()
        self._faults: list[Exception] = []
        self._consecutive_failures = 0
        self._warned: set[str] = set()
        self._lock = threading.Lock()

    def complete(self, items: Sequence[WorkItem], concurrency: int) -> None:
        """Raises the first fault that stopped a thread."""
        spec = self._run.spec
        for start in range(0, len(items), spec.batch_size):
            self._batches.put(items[start : start + spec.batch_size])
        if spec.provider in HOSTED or concurrency > 1:
            self._work_in_threads(min(concurrency, len(items)))
        else:
            self._work()  # On this thread, Ctrl-C reaches a local model in the middle of a long clip.
        if self._faults:
            raise self._faults[0]

    def _work_in_threads(self, count: int) -> None:
        finished = [threading.Event() for _ in range(count)]  # An interrupted `join` can lose track of its thread.
        started = []

        def work(done: threading.Event) -> None:
            try:
                self._work()
            finally:
                done.set()

        try:
            for done in finished:
                threading.Thread(target=work, args=(done,), daemon=True).start()
                started.append(done)
            _wait_for(started)
        except KeyboardInterrupt:
            self._limiter.stop()
            self._listener.warn("stopping once the replies on their way are saved; Ctrl-C again abandons them")
            _wait_for(started)
            raise

    def _work(self) -> None:
        try:
            while True:
                batch = self._batches.get_nowait()
                self._requester.complete(batch, self._warn_once)
                for item in batch:
                    self._note_finished(item)
        except (queue.Empty, StoppedError):
            return
        except Exception as fault:
            self._faults.append(fault)
            self._limiter.stop()

    def _warn_once(self, message: str) -> None:
        with self._lock:
            if message not in self._warned:
                self._warned.add(message)
                self._listener.warn(f"{self._run.name}: {message}")

    def _note_finished(self, item: WorkItem) -> None:
        with self._lock:
            self._listener.item_finished(self._run.name, item)
            was_sent = item.journal.records[item.task.id].model is not None  # Not so for an unreadable puzzle.
            self._consecutive_failures = self._consecutive_failures + was_sent if item.state == "error" else 0
            if self._consecutive_failures == _MAX_CONSECUTIVE_FAILURES and not self._batches.empty():
                self._limiter.stop()
                self._listener.warn(f"{self._run.name}: stopping after {_MAX_CONSECUTIVE_FAILURES} failures in a row")


def _wait_for(events: Sequence[threading.Event]) -> None:
    for event in events:
        while not event.wait(0.2):  # Windows delivers Ctrl-C only between waits.
            pass
