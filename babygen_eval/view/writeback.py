"""Keep the results' files up to date with the review log while a person works."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from babygen_eval.pipeline.reviews import apply_reviews
from babygen_eval.report.publish import REPORT_NAME
from babygen_eval.runtime.progress import Progress, no_progress
from babygen_eval.store.results import Results
from babygen_eval.store.reviews import REVIEWS_NAME, Reviews
from babygen_eval.tasks.errors import InputError
from babygen_eval.view.live import LiveResults
from babygen_eval.view.sources import Sources

_RETRY_SECONDS = 1.0  # Between tries while another command holds the folder.


class WriteBack:
    """Works in a thread, so that a key press never waits for the disk or for a running ``score``."""

    def __init__(self, live: LiveResults, sources: Sources) -> None:
        self.problem: str | None = None  # Why the files are behind the log.
        self._live, self._sources = live, sources
        self._wanted, self._stopping = threading.Event(), threading.Event()
        self._asked = False
        snapshot = live.snapshot()
        # An earlier viewer was killed, or stopped while a command held the folder.
        if (snapshot.results.behind and not snapshot.read_only) or self._older_than_log("summary.json"):
            self.request()
        self._thread = threading.Thread(target=self._write_when_asked, daemon=True)
        self._thread.start()

    def request(self) -> None:
        self._asked = True
        self._wanted.set()

    def finish(self, progress: Progress = no_progress) -> str | None:
        """Write everything once more, with the slow report. Returns what is still out of date, if anything is."""
        self._stopping.set()
        self._wanted.set()
        self._thread.join()
        if not (self._asked or self._older_than_log(REPORT_NAME)):
            return None
        has_report = (self._live.folder / REPORT_NAME).exists()
        can_draw = self._sources.has_outputs(self._live.snapshot().results)
        self._write(has_report and can_draw, progress)
        if self.problem is None and has_report and not can_draw:
            return f"{REPORT_NAME} lacks the new verdicts: without the outputs, redrawing it would lose its pictures."
        return self.problem

    def _write_when_asked(self) -> None:
        while self._wanted.wait() and not self._stopping.is_set():
            self._wanted.clear()
            self._write()
            if self.problem:
                self._stopping.wait(_RETRY_SECONDS)
            if self.problem or self._stopping.is_set():
                self._wanted.set()

    def _write(self, report: bool = False, progress: Progress = no_progress) -> None:
        try:
            apply_reviews(self._live.folder, self._current, report, progress)
            self.problem = None
        except (InputError, OSError) as error:
            self.problem = f"Your verdicts are saved in {REVIEWS_NAME}, but are not yet in the summaries ({error})."

    @contextmanager
    def _current(self) -> Iterator[tuple[Results, Reviews]]:
        with self._live.rewriting() as snapshot:
            yield self._sources.relocated(snapshot.results), snapshot.reviews

    def _older_than_log(self, name: str) -> bool:
        log, path = self._live.folder / REVIEWS_NAME, self._live.folder / name
        if self._live.snapshot().read_only or not (log.exists() and path.exists()):
            return False
        return path.stat().st_mtime_ns < log.stat().st_mtime_ns
