"""A results folder as it is now, while ``score`` and other viewers may be writing to it."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from babygen_eval.stats.summary import Summary
from babygen_eval.store.manifest import MANIFEST_NAME
from babygen_eval.store.results import EVAL_NAME, Results, open_results
from babygen_eval.store.reviews import (
    REVIEWS_NAME,
    Histories,
    Review,
    Reviews,
    latest_reviews,
    read_histories,
    record_review,
)
from babygen_eval.store.rows import LocatedRow, Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.files import Stamp, check_folder, stamp_of
from babygen_eval.view.ids import row_id

_Stamp = frozenset[tuple[Path, Stamp | None]]


@dataclass(frozen=True)
class Snapshot:
    """One consistent reading. It never changes, so any thread may use it."""

    results: Results
    histories: Histories

    @cached_property
    def reviews(self) -> Reviews:
        return latest_reviews(self.histories)

    def history(self, row: Row) -> list[Review]:
        """A row that was copied without the log holds its verdict itself."""
        if (row.task_id, row.output_hash) in self.histories or not (held := row.opinion("human")):
            return self.histories.get((row.task_id, row.output_hash), [])
        fields = {"task_id": row.task_id, "output_hash": row.output_hash, "verdict": held.verdict, "time": ""}
        return [Review.model_validate(fields | {"note": held.explanation})]

    def twins(self, located: LocatedRow) -> list[LocatedRow]:
        """The other rows with the very same output, which a verdict on this one decides too."""
        row, own = located.row, (located.model, located.round)
        return [
            LocatedRow(model, name, other)
            for model, name, rows in self.results.rounds()
            if (model, name) != own and (other := rows.get(row.task_id))
            if row.output_hash and other.output_hash == row.output_hash
        ]

    @cached_property
    def rows_by_id(self) -> dict[str, LocatedRow]:
        return {row_id(each): each for each in self.results.rows()}

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.results)

    @cached_property
    def read_only(self) -> str | None:
        """Why no verdict can be recorded here."""
        rows = (row for _, _, each in self.results.rounds() for row in each.values())
        if any(row.format_version is None for row in rows):
            return "These results were written by the official toolkit, so they are shown read-only."
        if self.results.manifest is None:
            return f"The folder has no {MANIFEST_NAME}, so it is shown read-only; score again to restore it."
        if not os.access(self.results.folder, os.W_OK):
            return "The folder cannot be written, so it is shown read-only."
        return None


class LiveResults:
    _snapshot: Snapshot
    _rows_stamp: _Stamp
    _reviews_stamp: _Stamp

    def __init__(self, folder: Path) -> None:
        check_folder(folder)
        self.folder = folder
        self._lock = threading.RLock()
        self._read_rows()
        if not self._snapshot.results.models:
            raise InputError(f"{folder}: holds no <model>/<round>/{EVAL_NAME}; name the --out folder of babygen score")

    def snapshot(self) -> Snapshot:
        """Read again whatever has changed on disk."""
        with self._lock:
            if self._stamp_rows() != self._rows_stamp:
                self._read_rows()
            elif (stamp := self._stamp(REVIEWS_NAME)) != self._reviews_stamp:
                self._snapshot = _with_reviews(self._snapshot.results, read_histories(self.folder))
                self._reviews_stamp = stamp
            return self._snapshot

    def record(self, row: Row, action: Callable[[list[Review]], list[Review]]) -> list[Review]:
        """Append the lines that `action` makes of the output's history, with no other request in between."""
        with self._lock:
            snapshot = self.snapshot()
            if snapshot.read_only or row.output_hash is None:
                raise InputError(snapshot.read_only or "This row has no output to give a verdict on.")
            added = action(snapshot.history(row))
            for review in added:
                record_review(self.folder, review)
            return added

    @contextmanager
    def rewriting(self) -> Iterator[Snapshot]:
        """For the holder of the folder's lock, whose own writes need not be read back."""
        with self._lock:
            yield self.snapshot()
            self._rows_stamp = self._stamp_rows()

    def _read_rows(self) -> None:
        stamps = self._stamp_rows(), self._stamp(REVIEWS_NAME)  # First, so that a write meanwhile is noticed later.
        self._snapshot = Snapshot(open_results(self.folder), read_histories(self.folder))
        self._rows_stamp, self._reviews_stamp = stamps

    def _stamp_rows(self) -> _Stamp:
        return self._stamp(f"*/*/{EVAL_NAME}") | self._stamp(MANIFEST_NAME)

    def _stamp(self, pattern: str) -> _Stamp:
        return frozenset((path, stamp_of(path)) for path in self.folder.glob(pattern))


def _with_reviews(results: Results, histories: Histories) -> Snapshot:
    """On a copy, as other threads may be reading the last snapshot."""
    models = {model: {name: dict(rows) for name, rows in rounds.items()} for model, rounds in results.models.items()}
    snapshot = Snapshot(replace(results, models=models, behind=set(results.behind)), histories)
    snapshot.results.apply(snapshot.reviews)
    return snapshot
