"""Decide, without opening a picture, which rows stand and which outputs must be judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from babygen_eval.judges.judgement import Judgement, Reason
from babygen_eval.scoring.versions import judge_version, key_hash
from babygen_eval.store.generation import GenerationRecord, read_generation
from babygen_eval.store.layout import RoundFolder
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Opinion, Row
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import file_hash

_JOB_SIZE = 48  # Outputs that share one preparation of their puzzle; more would make progress and retries coarse.


@dataclass(frozen=True)
class Output:
    model: str
    round: str
    path: Path
    name: str  # Relative to the round's folder.
    hash: str


@dataclass(frozen=True)
class Job:
    """Some outputs of one task, with all that a worker needs to make their rows."""

    task: Task
    derive: bool
    key_hash: str
    judge_version: str
    outputs: tuple[Output, ...]

    def row(self, output: Output, judgement: Judgement, **fields: Any) -> Row:
        versions = {"output_hash": output.hash, "key_hash": self.key_hash, "judge_version": self.judge_version}
        return make_row(self.task, judgement, output=output.name, **versions, **fields)

    def failed(self, reason: Reason, explanation: str) -> list[Row]:
        return [self.row(output, Judgement("error", reason, explanation)) for output in self.outputs]


@dataclass
class Plan:
    settled: list[LocatedRow] = field(default_factory=list)  # These need no judging: unchanged, or with no output.
    jobs: list[Job] = field(default_factory=list)
    reused: int = 0  # How many of the settled rows are unchanged ones.


def plan_scoring(results: Results, rounds: Sequence[RoundFolder], tasks: Sequence[Task], derive: bool) -> Plan:
    plan = Plan()
    records = [read_generation(each.folder) for each in rounds]
    for task in tasks:
        current = key_hash(task, derive), judge_version()
        waiting = []
        for each, generation in zip(rounds, records, strict=True):
            found = _find_output(each, task, generation.get(task.id))
            stored = results.find(each.model, each.name, task.id)
            if isinstance(found, Judgement):
                plan.settled.append(LocatedRow(each.model, each.name, make_row(task, found)))
            elif stored and _still_holds(stored, found, current):
                renamed = {"type": task.type, "subtype": task.subtype, "output": found.name}
                plan.settled.append(LocatedRow(each.model, each.name, stored.model_copy(update=renamed)))
                plan.reused += 1
            else:
                waiting.append(found)
        for first in range(0, len(waiting), _JOB_SIZE):
            plan.jobs.append(Job(task, derive, *current, tuple(waiting[first : first + _JOB_SIZE])))
    return plan


def make_row(task: Task, judgement: Judgement, **fields: Any) -> Row:
    opinion = Opinion.of("cv", judgement)
    return Row(task_id=task.id, type=task.type, subtype=task.subtype, kind=task.kind, opinions=(opinion,), **fields)


def _still_holds(row: Row, output: Output, current: tuple[str, str]) -> bool:
    unchanged = row.output_hash == output.hash and (row.key_hash, row.judge_version) == current
    return unchanged and row.opinions[0].verdict != "error"  # An error may have been passing: look again.


def _find_output(found: RoundFolder, task: Task, record: GenerationRecord | None) -> Output | Judgement:
    """The task's one output, or the judgement that its absence earns."""
    paths = found.outputs.get(task.id, [])
    names = [path.relative_to(found.folder).as_posix() for path in paths]
    if len(paths) > 1:
        return Judgement(
            "error", "duplicate_outputs", f"{' and '.join(names)} answer the same task, {task.id}; keep one."
        )
    if paths:
        try:
            if not (paths[0].is_file() or paths[0].is_dir()):
                return Judgement("error", "unreadable_output", f"{paths[0]}: a broken link, or not a file")
            return Output(found.model, found.name, paths[0], names[0], file_hash(paths[0]))
        except OSError as error:
            return Judgement("error", "unreadable_output", f"{paths[0]}: {error.strerror}")
    said = f": {record.message}" if record and record.message else "."
    if record and record.status == "refused":
        return Judgement("incorrect", "refused", f"The model returned no picture{said}")
    if record and record.status in ("error", "pending"):
        state = "failed" if record.status == "error" else "was not finished"
        return Judgement("error", "generation_failed", f"The request {state}{said}")
    return Judgement("incorrect", "missing_output", f"There is no output for task {task.id}.")
