"""The models of one or more results folders, joined by task."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import JsonValue

from babygen_eval.stats.accuracy import Group, Groups, groups_of
from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import Rows
from babygen_eval.store.rows import Row
from babygen_eval.tasks.io.dataset import TaskId


@dataclass(frozen=True, eq=False)
class Run:
    """One model in one folder."""

    label: str
    model: str
    folder: str  # As much of its path as tells it from the others.
    summary: Summary  # The folder's.

    @property
    def rounds(self) -> dict[str, Rows]:
        return self.summary.rows[self.model]

    @property
    def flags(self) -> Sequence[str]:
        return self.summary.coverage[self.model].flags

    @property
    def generation(self) -> dict[str, JsonValue]:
        """Its ``run.json``; empty unless ``babygen generate`` made the outputs."""
        manifest = self.summary.results.manifest
        entry = manifest.models.get(self.model) if manifest else None
        return entry.run if entry and entry.run else {}

    @cached_property
    def rows(self) -> list[Row]:
        return [rows[task] for task in self.summary.task_ids for rows in self.rounds.values() if task in rows]

    @cached_property
    def scored(self) -> set[TaskId]:
        return {row.task_id for row in self.rows}

    @cached_property
    def solved(self) -> Counter[TaskId]:
        """Correct rounds of each task."""
        return Counter(row.task_id for row in self.rows if row.verdict == "correct")

    @cached_property
    def solved_at_most(self) -> dict[TaskId, int]:
        """The same, were every ambiguous, error and unscored row correct."""
        failed = Counter(row.task_id for row in self.rows if row.verdict == "incorrect")
        return {task: len(self.rounds) - failed[task] for task in self.scored}

    @cached_property
    def judge_versions(self) -> set[str]:
        return {row.judge_version for row in self.rows if row.judge_version and row.decision.by != "vlm"}

    @cached_property
    def vlm_judges(self) -> set[str | None]:
        """The VLMs that decided a row. None is the official toolkit's, which its rows do not name."""
        return {row.decision.vlm_name for row in self.rows if row.decision.is_vlm_verdict}

    @cached_property
    def own_keys(self) -> dict[TaskId, str | None]:
        """Hashes of the tasks that came with their own key. Made datasets reuse ids, and this tells them apart."""
        return {row.task_id: row.key_hash for row in self.rows if row.key_source == "dataset"}

    def clashes(self, other: "Run") -> set[TaskId]:
        """Ids that stand for another puzzle or key in the other run."""
        return {task for task, key in self.own_keys.items() if other.own_keys.get(task, key) != key}


def runs_of(folders: Mapping[str, Summary]) -> list[Run]:
    """A model whose name is in several folders is labelled ``name (folder)``."""
    uses = Counter(model for summary in folders.values() for model in summary.models)
    return [
        Run(model if uses[model] == 1 else label(model, folder), model, folder, summary)
        for folder, summary in folders.items()
        for model in summary.models
    ]


def label(model: str, folder: str) -> str:
    return f"{model} ({folder})"


def common_groups(runs: Sequence[Run]) -> tuple[dict[Run, Groups], dict[Group, Group]]:
    """Each run's type and subtype for each task, as the first folder names them; and the names that were replaced."""
    groups: dict[Run, Groups] = {}
    renamed: dict[Group, Group] = {}
    for run in runs:
        own = groups_of(run.rows)
        known: Groups = {}
        for earlier in reversed(groups):
            clashes = run.clashes(earlier)
            known |= {task: group for task, group in groups[earlier].items() if task not in clashes}
        changes = {group: known[task] for task, group in own.items() if known.get(task, group) != group}
        groups[run] = {task: known.get(task) or changes.get(group, group) for task, group in own.items()}
        renamed |= changes
    for run in runs:  # A task that only other models of the folder have a row for.
        for other in runs:
            if other.folder == run.folder:
                groups[run] = groups[other] | groups[run]
    return groups, renamed
