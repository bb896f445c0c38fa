"""Carry people's verdicts from the review log into ``eval.jsonl``, the summaries and the report.

The log alone is the truth. These files are rewritten only under the folder's lock, from what is on disk at that time.
"""

import threading

from babygen_eval.report.publish import REPORT_NAME, publish
from babygen_eval.runtime.progress import Progress
from babygen_eval.store.locks import lock_folder
from babygen_eval.store.official import official_files
from babygen_eval.store.reviews import REVIEWS_NAME
from babygen_eval.tasks.errors import InputError
from babygen_eval.view.live import LiveResults
from babygen_eval.view.sources import Sources

_RETRY = 1.0  # Seconds between tries while another command holds the folder.


class WriteBack:
    """Works in a thread, so that a key press never waits for the disk or for a running ``score``."""

    def __init__(self, live: LiveResults, sources: Sources) -> None:
        self.problem: str | None = None  # Why the files are behind the log.
        self._live, self._sources = live, sources
        self._wanted, self._stopping = threading.Event(), threading.Event()
        self._asked = False
        if self._older_than_log("summary.json"):  # An earlier viewer was killed before it could write.
            self.request()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)
        self._thread.start()

    def request(self) -> None:
        self._asked = True
        self._wanted.set()

    def finish(self, progress: Progress = lambda *_: None) -> str | None:
        """Write everything once more, with the slow report. Returns what is still out of date, if anything is."""
        self._stopping.set()
        self._wanted.set()
        self._thread.join()
        if not (self._asked or self._older_than_log(REPORT_NAME)):
            return None
        has_report = (self._live.folder / REPORT_NAME).exists()
        can_draw = self._sources.has_outputs(self._live.now().results)
        self._write(has_report and can_draw, progress)
        if self.problem is None and has_report and not can_draw:
            return f"{REPORT_NAME} lacks the new verdicts: without the outputs, redrawing it would lose its pictures."
        return self.problem

    def _keep_up(self) -> None:
        while self._wanted.wait() and not self._stopping.is_set():
            self._wanted.clear()
            self._write()
            if self.problem:
                self._stopping.wait(_RETRY)
            if self.problem or self._stopping.is_set():
                self._wanted.set()

    def _write(self, report: bool = False, progress: Progress = lambda *_: None) -> None:
        folder = self._live.folder
        try:
            with lock_folder(folder):
                if foreign := official_files(folder):
                    raise InputError(f"{foreign[0]}: written by another tool")
                with self._live.rewriting() as now:
                    for model, name, rows in now.results.rounds():
                        if any((row.task_id, row.output_hash) in now.reviews for row in rows.values()):
                            now.results.save_round(model, name)
                publish(self._sources.relocated(now.results), report, progress=progress)
            self.problem = None
        except (InputError, OSError) as error:
            self.problem = f"Your verdicts are saved in {REVIEWS_NAME}, but are not yet in the summaries ({error})."

    def _older_than_log(self, name: str) -> bool:
        log, path = self._live.folder / REVIEWS_NAME, self._live.folder / name
        if self._live.now().read_only or not (log.exists() and path.exists()):
            return False
        return path.stat().st_mtime_ns < log.stat().st_mtime_ns
