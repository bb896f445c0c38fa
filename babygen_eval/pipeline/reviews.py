"""Carry people's verdicts from the review log into ``eval.jsonl``, the summaries and the report.

The log alone is the truth. These files are rewritten only under the folder's lock, from what is on disk at that time.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from babygen_eval.report.publish import publish
from babygen_eval.runtime.progress import Progress
from babygen_eval.store.locks import lock_as_viewer
from babygen_eval.store.official import official_files
from babygen_eval.store.results import Results
from babygen_eval.store.reviews import Reviews
from babygen_eval.tasks.errors import InputError


def apply_reviews(
    folder: Path,
    read_current: Callable[[], AbstractContextManager[tuple[Results, Reviews]]],
    report: bool,
    progress: Progress,
) -> None:
    """`read_current` gives the folder's rows and reviews, which the caller may have in memory already.

    Its block lasts while rows are rewritten, and not for the slow report. Raises `InputError` if the folder is busy.
    """
    with lock_as_viewer(folder):
        if official := official_files(folder):
            raise InputError(f"{official[0]}: written by another tool")
        with read_current() as (results, reviews):
            for model, round_name, rows in results.rounds():
                if any((row.task_id, row.output_hash) in reviews for row in rows.values()):
                    results.save_round(model, round_name)
        publish(results, report, progress=progress)
