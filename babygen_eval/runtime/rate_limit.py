"""When the next request may go, for all threads together."""

import threading
import time


class StoppedError(Exception):
    """The run is stopping, so nothing more is to be sent."""


class Pacer:
    def __init__(self, per_minute: float | None) -> None:
        self._interval = 60 / per_minute if per_minute else 0.0
        self._next_turn = 0.0
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()

    def hold(self, seconds: float) -> None:
        """Keep every thread back: a limit that one of them has met applies to all."""
        with self._lock:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)

    def take_turn(self) -> None:
        while True:
            self.sleep(max(self._next_turn - time.monotonic(), 0))
            with self._lock:
                now = time.monotonic()
                if now >= self._next_turn:
                    self._next_turn = now + self._interval
                    return

    def sleep(self, seconds: float) -> None:
        """Raises `StoppedError` as soon as the run stops."""
        if self._stopped.wait(seconds):
            raise StoppedError
