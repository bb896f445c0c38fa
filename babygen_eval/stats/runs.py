"""The models of one or more results folders, each with the tasks that it is measured on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from babygen_eval.stats.summary import Summary, summarise
from babygen_eval.store.results import EVAL_NAME, Results, Rows, open_results
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, TaskId
from babygen_eval.tasks.io.files import check_folder

Group = tuple[str, str]  # Type and subtype.


@dataclass(frozen=True, eq=False)
class Folder:
    name: str  # As much of the path as tells it from the others.
    results: Results
    task_ids: list[TaskId]  # The denominator.
    summary: Summary
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Run:
    """One model in one folder."""

    label: str
    model: str
    folder: Folder

    @property
    def rounds(self) -> dict[str, Rows]:
        return self.folder.results.models[self.model]

    @property
    def summary(self) -> Summary:
        summary: Summary = self.folder.summary["models"][self.model]
        return summary

    @cached_property
    def by_task(self) -> dict[TaskId, list[Row]]:
        """Each task's rows in round order; fewer than the rounds where some were not scored."""
        rounds = [self.rounds[name] for name in self.summary["rounds"]]
        return {task: [rows[task] for rows in rounds if task in rows] for task in self.folder.task_ids}

    @cached_property
    def rows(self) -> list[Row]:
        return [row for rows in self.by_task.values() for row in rows]

    @cached_property
    def solved(self) -> dict[TaskId, int]:
        """Correct rounds of each task."""
        return {task: sum(row.verdict == "correct" for row in rows) for task, rows in self.by_task.items()}

    @cached_property
    def solved_at_most(self) -> dict[TaskId, int]:
        """The same, were every ambiguous, error and unscored row correct."""
        rounds = len(self.rounds)
        return {task: rounds - sum(row.verdict == "incorrect" for row in rows) for task, rows in self.by_task.items()}

    @cached_property
    def own_keys(self) -> dict[TaskId, str | None]:
        """Hashes of the tasks that came with their own key. Made datasets reuse ids, and this tells them apart."""
        return {row.task_id: row.key_hash for row in self.rows if row.key_source == "dataset"}

    def clashes(self, other: "Run") -> set[TaskId]:
        """Ids that stand for another puzzle or key in the other run."""
        return {task for task, key in self.own_keys.items() if other.own_keys.get(task, key) != key}


def check_folders(paths: Sequence[Path]) -> None:
    for index, path in enumerate(paths):
        check_folder(path)
        if not holds_results(path):
            above = [parent for parent in path.resolve().parents[:2] if any(path.glob(f"**/{EVAL_NAME}"))]
            hint = next((f"; did you mean {parent}?" for parent in above if holds_results(parent)), "")
            raise InputError(f"{path}: holds no <model>/<round>/{EVAL_NAME}{hint}")
        if any(path.samefile(earlier) for earlier in paths[:index]):
            raise InputError(f"{path}: named twice")


def holds_results(path: Path) -> bool:
    return any(path.glob(f"*/*/{EVAL_NAME}"))


def open_runs(paths: Sequence[Path], dataset: Dataset | None = None) -> list[Run]:
    """A model whose name is in several folders is labelled ``name (folder)``."""
    folders = [_open_folder(path, name, dataset) for path, name in zip(paths, _short_names(paths), strict=True)]
    uses = Counter(model for folder in folders for model in folder.summary["models"])
    return [
        Run(model if uses[model] == 1 else label(model, folder.name), model, folder)
        for folder in folders
        for model in folder.summary["models"]
    ]


def label(model: str, folder: str) -> str:
    return f"{model} ({folder})"


def folders_of(runs: Sequence[Run]) -> list[Folder]:
    return list(dict.fromkeys(run.folder for run in runs))


def common_groups(runs: Sequence[Run]) -> tuple[dict[Run, dict[TaskId, Group]], dict[Group, Group]]:
    """Each run's type and subtype for each task, as the first folder names them; and the names that were replaced."""
    groups: dict[Run, dict[TaskId, Group]] = {}
    renamed: dict[Group, Group] = {}
    for run in runs:
        own = {row.task_id: (row.type, row.subtype) for row in run.rows}
        known: dict[TaskId, Group] = {}
        for earlier in reversed(groups):
            clashes = run.clashes(earlier)
            known |= {task: group for task, group in groups[earlier].items() if task not in clashes}
        changes = {group: known[task] for task, group in own.items() if known.get(task, group) != group}
        groups[run] = {task: known.get(task) or changes.get(group, group) for task, group in own.items()}
        renamed |= changes
    for run in runs:  # A task that only other models of the folder have a row for.
        for other in runs:
            if other.folder is run.folder:
                groups[run] = groups[other] | groups[run]
    return groups, renamed


def _open_folder(path: Path, name: str, dataset: Dataset | None) -> Folder:
    results = open_results(path)
    if not results.rows():
        raise InputError(f"{path}: its {EVAL_NAME} files hold no readable row")
    ids = results.task_ids
    notes = [
        f"{file}: {count} damaged row(s) could not be read, and are left out."
        for file, count in sorted(Counter(results.damaged).items())
    ]
    if dataset:
        listed = [task.id for task in dataset.tasks]
        unlisted = set(ids) - set(listed)
        if len(unlisted) == len(ids):
            raise InputError(f"{path}: none of its tasks is in {dataset.source}")
        if results.manifest is None:  # The official toolkit divides by the whole dataset.
            ids = listed
            if unlisted:
                notes.append(f"{name}: {len(unlisted)} task(s) are not in --data, and are left out.")
        elif set(ids) != set(listed):
            notes.append(f"{name}: measured on the {len(ids)} task(s) that it was scored on, not on those of --data.")
    elif results.manifest is None:
        notes.append(f"{name}: accuracy is over the {len(ids)} task(s) that have a row; --data gives the full count.")
    return Folder(name, results, ids, summarise(results, ids), notes)


def _short_names(paths: Sequence[Path]) -> list[str]:
    parts = [path.resolve().parts for path in paths]
    depths = range(1, max(map(len, parts)) + 1)
    choices = [["/".join(each[-depth:]) for each in parts] for depth in depths]
    return next((names for names in choices if len(set(names)) == len(names)), choices[-1])
