"""What a generation run leaves beside its outputs.

<name>/run.json                   the model, prompt and settings that the name stands for
<name>/round<N>/requests*.jsonl   every change in a task's state; each shard appends to a file of its own
<name>/round<N>/results.jsonl     the official toolkit's listing, rebuilt when a run ends
<name>/round<N>/drafts/           a reply's other pictures, which are never judged
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue, field_validator

from babygen_eval.store.versioned import CamelCaseModel, read_log, read_record, valid_records
from babygen_eval.tasks.io.dataset import Task, TaskId, normalise_id
from babygen_eval.tasks.io.files import file_hash, intact_rows

RUN_INFO_NAME = "run.json"
LISTING_NAME = "results.jsonl"
DRAFTS_NAME = "drafts"
FORMAT_VERSION = 1

Status = Literal["done", "refused", "error", "pending"]


class Padding(CamelCaseModel):
    """Where the puzzle lay on the white canvas that was sent, in the canvas's pixels."""

    canvas: tuple[int, int]  # Width, height.
    box: tuple[int, int, int, int]  # Left, top, width, height.


class GenerationRecord(CamelCaseModel):
    """The state of one task in one round."""

    format_version: int = FORMAT_VERSION
    task_id: TaskId
    status: Status
    message: str | None = None
    revision: int = 0  # Counts up for each task, so that the latest row is known without trusting any clock.
    empty_replies: int = 0  # Replies so far that held no picture.
    job: dict[str, str] | None = None  # What the provider needs to collect a queued job that is already paid for.
    output: str | None = None  # Relative to the round's folder.
    drafts: list[str] | None = None  # The reply's other pictures, in order; relative too.
    cut_off: bool | None = None  # Whether a token limit ended the reply before its picture.
    model: str | None = None
    served_model: str | None = None  # As the provider names it, perhaps a dated snapshot.
    puzzle_hash: str | None = None  # Of the puzzle that was sent; the first release recorded none.
    prompt: str | None = None
    seed: int | None = None  # None where the provider takes no seed.
    padding: Padding | None = None
    time: str | None = None  # UTC, ISO 8601.
    seconds: float | None = None
    request_id: str | None = None
    cost: float | None = None  # Of this reply, in US dollars, where the provider says.
    usage: dict[str, JsonValue] | None = None

    @field_validator("task_id", mode="before")
    @classmethod
    def _one_spelling(cls, value: object) -> TaskId:
        return normalise_id(value)


class RunInfo(CamelCaseModel):
    """What one folder of outputs was made with."""

    format_version: int = FORMAT_VERSION
    model: str  # PROVIDER:ID.
    media: Literal["image", "video"] = "image"
    prompt: str  # "built-in", or the name of the template's file.
    prompt_hash: str  # Equal for two runs exactly when their wrappers are.
    seed: int | None = 0  # None where the model was sent no seed.
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    step: int | None = None  # Training step of a checkpoint or adapter; 0 for the base of an adapter sweep.
    inherited_outputs: int = 0  # Outputs that were there before, made with an unknown prompt.


def puzzle_hash(task: Task) -> str | None:
    """What tells a task's puzzle from another dataset's under the same id. None if the file cannot be read."""
    try:
        return file_hash(task.image)[:16] if task.image.is_file() else None
    except OSError:
        return None


def read_run_info(model_dir: Path) -> RunInfo | None:
    """None for a folder that `babygen generate` did not write. Raises `InputError` for a damaged file."""
    remedy = "delete it to keep the outputs, whose prompt and settings are then unknown"
    return read_record(model_dir / RUN_INFO_NAME, RunInfo, FORMAT_VERSION, remedy)


def read_generation(round_dir: Path) -> dict[TaskId, GenerationRecord]:
    """The latest state of each task that a run has planned in this round. Torn rows are skipped.

    The official toolkit does not say why a task has no picture, so such a task has no record here.
    """
    latest: dict[TaskId, GenerationRecord] = {}
    for record in (*_listed(round_dir / LISTING_NAME), *read_history(round_dir)):
        if record.task_id not in latest or record.revision >= latest[record.task_id].revision:
            latest[record.task_id] = record
    return latest


def read_history(round_dir: Path) -> Iterator[GenerationRecord]:
    """Every row of every shard's journal."""
    for path in sorted(round_dir.glob("requests*.jsonl")):
        yield from read_log(path, GenerationRecord, FORMAT_VERSION)


def _listed(path: Path) -> Iterator[GenerationRecord]:
    for row in intact_rows(path):
        if isinstance(row.get("generation"), dict):
            yield from valid_records(path, row["generation"], GenerationRecord, FORMAT_VERSION)
        elif row.get("generated_image"):
            official = {"taskId": row.get("taskId"), "status": "done", "output": row["generated_image"]}
            yield from valid_records(path, official, GenerationRecord, FORMAT_VERSION)
