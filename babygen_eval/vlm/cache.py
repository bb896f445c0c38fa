"""Verdicts that have been paid for, in a log that only grows."""

import threading
from pathlib import Path

from pydantic import StrictBool

from babygen_eval.judges.judgement import Verdict
from babygen_eval.store.rows import RESULTS_FORMAT
from babygen_eval.store.versioned import Stored, read_log
from babygen_eval.tasks.io.files import append_row

CACHE_NAME = "vlm-cache.jsonl"


class CachedReply(Stored):
    format_version: int = RESULTS_FORMAT
    question: str  # A digest of the three pictures, the model, the rubric, the protocol and the token limit.
    model: str
    match: StrictBool
    seen: str = ""
    host: str | None = None  # That answered. The first release recorded neither this nor the next.
    authors_reading: Verdict | None = None
    served_model: str | None = None  # As the reply names it, often with a date.
    dropped: tuple[str, ...] = ()  # Options that the endpoint would not take.


class ReplyCache:
    def __init__(self, results: Path) -> None:
        self._path = results / CACHE_NAME
        self._entries = {entry.question: entry for entry in read_log(self._path, CachedReply, RESULTS_FORMAT)}
        self._lock = threading.Lock()

    def get(self, question: str) -> CachedReply | None:
        return self._entries.get(question)

    def add(self, entry: CachedReply) -> None:
        with self._lock:
            append_row(self._path, entry.stored())
            self._entries[entry.question] = entry
