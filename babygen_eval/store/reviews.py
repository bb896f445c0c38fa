"""People's verdicts. They are stored apart, in a log that only grows, so that no scoring can overwrite one."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from babygen_eval.judges.judgement import Judgement
from babygen_eval.store.rows import RESULTS_FORMAT, EarlierReview, Opinion, Row
from babygen_eval.store.versioned import Stored, read_log, timestamp
from babygen_eval.tasks.io.dataset import TaskId
from babygen_eval.tasks.io.files import append_row

REVIEWS_NAME = "reviews.jsonl"


class Review(Stored):
    format_version: int = RESULTS_FORMAT
    task_id: TaskId
    output_hash: str  # The verdict is on this picture, whichever model or round it lies under.
    verdict: Literal["correct", "incorrect"] | None = None  # None withdraws the earlier verdict, or is a note alone.
    note: str = ""
    blind: bool = False  # Given in an audit, without seeing the judge's verdict.
    time: str = Field(default_factory=timestamp)
    id: str | None = None  # Of one decision. A line that restates it, with a new note or after an undo, keeps it.


Output = tuple[TaskId, str | None]  # A task, and the hash of an output.
Reviews = dict[Output, Review]
Histories = dict[Output, list[Review]]


def read_histories(results: Path) -> Histories:
    """Every review of each output, oldest first."""
    histories: Histories = {}
    for review in read_log(results / REVIEWS_NAME, Review, RESULTS_FORMAT):
        histories.setdefault((review.task_id, review.output_hash), []).append(review)
    return histories


def latest_reviews(histories: Histories) -> Reviews:
    return {output: history[-1] for output, history in histories.items()}


def read_reviews(results: Path) -> Reviews:
    return latest_reviews(read_histories(results))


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


def succeeding(old: Row | None, new: Row, reviews: Reviews) -> Row:
    """The new row, which remembers what a person said of an output that it replaces."""
    if old is None:
        return new
    earlier, review = old.earlier_review, reviews.get((old.task_id, old.output_hash))
    if old.output_hash != new.output_hash and review and (review.verdict or review.note):
        earlier = EarlierReview.model_validate(review.model_dump(include=set(EarlierReview.model_fields)))
    if earlier and earlier.output_hash == new.output_hash:  # The file is back, and so is its verdict.
        earlier = None
    return new if earlier == new.earlier_review else new.model_copy(update={"earlier_review": earlier})
