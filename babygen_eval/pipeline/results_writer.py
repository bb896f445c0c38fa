"""Hold a results folder during a scoring, and save its rows as they come."""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from babygen_eval.report.publish import publish
from babygen_eval.runtime.progress import Progress, no_progress
from babygen_eval.scoring.continuity import displaced_rounds, gone_rounds
from babygen_eval.scoring.scope import Selection
from babygen_eval.stats.summary import Summary
from babygen_eval.store.locks import lock_as_command, lock_folder
from babygen_eval.store.manifest import Manifest
from babygen_eval.store.merging import merge_scoring, retire_rounds
from babygen_eval.store.official import protect_official_results
from babygen_eval.store.results import open_results
from babygen_eval.store.reviews import read_reviews
from babygen_eval.store.rows import LocatedRow
from babygen_eval.tasks.io.dataset import TaskId

_SAVE_SECONDS = 30.0  # Of work that a crash may cost,
_WORK_PER_SAVE = 20  # unless a run is so large that saving would take more than a twentieth of its time.
_SHARD_WAIT_SECONDS = 3600.0  # For the other shards to save.


class ResultsWriter:
    """Collects the rows of one scoring, and merges them into the folder from time to time."""

    def __init__(
        self, out: Path, manifest: Manifest, selection: Selection, sharded: bool, overwrite: bool, prune: bool
    ) -> None:
        self.manifest = manifest
        self._rows: dict[tuple[str, str, TaskId], LocatedRow] = {}
        self._out, self._sharded = out, sharded
        with self._shard_lock():
            protect_official_results(out, overwrite)
            self.results = open_results(out)
            displaced = displaced_rounds(self.results, selection.rounds, overwrite)
            gone = gone_rounds(self.results, selection)
            self.dropped = sorted({*displaced, *(gone if prune else ())})
            retire_rounds(self.results, self.dropped, gone)
        self._next_save = time.monotonic() + _SAVE_SECONDS

    @property
    def rows(self) -> list[LocatedRow]:
        return list(self._rows.values())

    def add(self, rows: Iterable[LocatedRow]) -> None:
        """Each replaces any earlier row for its model, round and task."""
        self._rows.update(((each.model, each.round, each.row.task_id), each) for each in rows)
        if time.monotonic() > self._next_save:
            with self._shard_lock():
                self._save()

    def publish(
        self, report: bool, overlays: Path | None = None, workers: int = 1, progress: Progress = no_progress
    ) -> Summary:
        """Save the rows, and write what follows from them."""
        with self._shard_lock():
            self._save()
            summary = publish(self.results, report, overlays, workers, progress)
            self.results.apply(read_reviews(self._out))  # A person may have gone on while the pictures were drawn.
            if not self.results.behind:
                return summary
            self._save()
            return publish(self.results, report, None, workers, progress)

    def _save(self) -> None:
        started = time.monotonic()
        if self._sharded:  # The others may have saved since.
            self.results = open_results(self._out)
        merge_scoring(self.results, self.manifest, self._rows.values())
        self._next_save = time.monotonic() + max(_SAVE_SECONDS, _WORK_PER_SAVE * (time.monotonic() - started))

    def _shard_lock(self) -> AbstractContextManager[None]:
        return lock_folder(self._out, _SHARD_WAIT_SECONDS) if self._sharded else nullcontext()


@contextmanager
def open_writer(
    out: Path, manifest: Manifest, selection: Selection, sharded: bool, overwrite: bool, prune: bool
) -> Iterator[ResultsWriter]:
    """One command holds the folder throughout. Shards share it: they judge side by side, and take turns to save."""
    with nullcontext() if sharded else lock_as_command(out):
        yield ResultsWriter(out, manifest, selection, sharded, overwrite, prune)
