"""Which outputs a command is to generate, and the state of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from babygen_eval.generate.interface import QueuedJob
from babygen_eval.runtime.shards import Shard
from babygen_eval.store.generation import GenerationRecord, Status
from babygen_eval.store.journal import Journal
from babygen_eval.tasks.io.dataset import Task


@dataclass(frozen=True)
class Scope:
    dataset: Sequence[Task]
    chosen: Sequence[Task]  # After the filters, for all shards together.
    rounds: int
    shard: Shard

    @property
    def shard_tasks(self) -> list[Task]:
        return self.shard.select(self.chosen, self.dataset)


@dataclass(frozen=True)
class WorkItem:
    """One task in one round."""

    task: Task
    round: int
    journal: Journal

    @property
    def record(self) -> GenerationRecord | None:
        return self.journal.records.get(self.task.id)

    @property
    def state(self) -> Status:
        """The record's status, unless the folder shows otherwise."""
        if self.journal.output_of(self.task):
            return "done"
        if self.record is None or self.record.status == "done":  # The file has been deleted since.
            return "pending"
        return self.record.status

    @property
    def is_missing(self) -> bool:
        return self.state not in ("done", "refused")

    @property
    def job(self) -> QueuedJob | None:
        return self.record.job if self.record else None

    def update(self, **changes: Any) -> GenerationRecord:
        return self.journal.update(self.task.id, **changes)
