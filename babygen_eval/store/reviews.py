"""People's verdicts. They are stored apart, in a log that only grows, so that no scoring can overwrite one."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from babygen_eval.judges.judgement import Judgement
from babygen_eval.store.rows import RESULTS_FORMAT, Opinion, Row
from babygen_eval.store.versioned import Stored, read_log, timestamp
from babygen_eval.tasks.io.dataset import TaskId
from babygen_eval.tasks.io.files import append_row

REVIEWS_NAME = "reviews.jsonl"


class Review(Stored):
    format_version: int = RESULTS_FORMAT
    task_id: TaskId
    output_hash: str  # The verdict is on this picture, whichever model or round it lies under.
    verdict: Literal["correct", "incorrect"] | None = None  # None withdraws the earlier verdict.
    note: str = ""
    blind: bool = False  # Given in an audit, without seeing the judge's verdict.
    time: str = Field(default_factory=timestamp)


Reviews = dict[tuple[TaskId, str | None], Review]


def read_reviews(results: Path, blind: bool | None = None) -> Reviews:
    """The latest review of each output; with `blind`, the latest of those given in, or outside, an audit."""
    latest: Reviews = {}
    for review in read_log(results / REVIEWS_NAME, Review, RESULTS_FORMAT):
        if blind in (None, review.blind):
            latest[review.task_id, review.output_hash] = review
    return latest


def record_review(results: Path, review: Review) -> None:
    append_row(results / REVIEWS_NAME, review.stored())


def reviewed(row: Row, reviews: Reviews) -> Row:
    """The row with the person's current verdict on its output, if there is one."""
    review = reviews.get((row.task_id, row.output_hash))
    if review is None:
        return row  # A row that was copied without the log keeps the verdict that it holds.
    if review.verdict is None:
        return row.with_opinion("human", None)
    explanation = review.note or f"A person marked this {review.verdict}."
    said = Judgement(review.verdict, "reviewed", explanation, float(review.verdict == "correct"))
    return row.with_opinion("human", Opinion.of("human", said))
