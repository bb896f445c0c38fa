"""When the next request may go, for all threads together."""

import threading
import time


class StoppedError(Exception):
    """The run is stopping, so nothing more is to be sent."""


class RateLimiter:
    """Spaces requests out. Once stopped, it raises `StoppedError` in every thread that waits or comes to wait."""

    def __init__(self, per_minute: float | None) -> None:
        self.answers = 0  # Requests that got through, by which a waiting thread tells a queue from a standstill.
        self._interval = 60 / per_minute if per_minute else 0.0
        self._next_slot = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def acquire(self) -> None:
        """Wait until a request may be sent."""
        while True:
            self.sleep(max(self._next_slot - time.monotonic(), 0))
            with self._lock:
                now = time.monotonic()
                if now >= self._next_slot:
                    self._next_slot = now + self._interval
                    return

    def count_answer(self) -> None:
        with self._lock:
            self.answers += 1

    def pause(self, seconds: float) -> None:
        """Keep every thread back: a limit that one of them has met applies to all."""
        with self._lock:
            self._next_slot = max(self._next_slot, time.monotonic() + seconds)

    def stop(self) -> None:
        self._stopped.set()

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise StoppedError

    def raise_if_stopped(self) -> None:
        self.sleep(0)
