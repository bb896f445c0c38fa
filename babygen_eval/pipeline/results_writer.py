"""Hold a results folder during a scoring, and save its rows as they come."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from babygen_eval.report.publish import publish
from babygen_eval.runtime.workers import Progress
from babygen_eval.scoring.plan import Placed
from babygen_eval.stats.summary import Summary
from babygen_eval.store.locks import exclusive
from babygen_eval.store.manifest import Manifest
from babygen_eval.store.results import open_results
from babygen_eval.store.saving import make_room, save

_SAVE_EVERY = 30.0  # Seconds of judging that a crash may cost,
_WORK_PER_SAVE = 20  # unless a run is so large that saving would take more than a twentieth of its time.
_SHARD_PATIENCE = 3600.0  # Seconds that a shard waits for the others to save.


class Keeper:
    def __init__(self, out: Path, manifest: Manifest, shared: bool, overwrite: bool) -> None:
        self.manifest = manifest
        self.rows: list[Placed] = []
        self._out, self._shared = out, shared
        with self._turn():
            make_room(out, overwrite)
            self.results = open_results(out)
        self._due = time.monotonic() + _SAVE_EVERY

    def add(self, rows: list[Placed]) -> None:
        self.rows += rows
        if time.monotonic() > self._due:
            with self._turn():
                self._save()

    def publish(
        self, report: bool, overlays: Path | None = None, workers: int = 1, progress: Progress = lambda *_: None
    ) -> Summary:
        with self._turn():
            self._save()
            return publish(self.results, report, overlays, workers, progress)

    def _save(self) -> None:
        started = time.monotonic()
        self.results = save(open_results(self._out) if self._shared else self.results, self.manifest, self.rows)
        self._due = time.monotonic() + max(_SAVE_EVERY, _WORK_PER_SAVE * (time.monotonic() - started))

    def _turn(self) -> AbstractContextManager[None]:
        return exclusive(self._out, _SHARD_PATIENCE) if self._shared else nullcontext()


@contextmanager
def keeping(out: Path, manifest: Manifest, shared: bool, overwrite: bool) -> Iterator[Keeper]:
    """One command holds the folder throughout. Shards share it: they judge side by side, and take turns to save."""
    with nullcontext() if shared else exclusive(out):
        yield Keeper(out, manifest, shared, overwrite)
