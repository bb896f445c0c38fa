"""A results folder, read whole: ours or the official toolkit's."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from babygen_eval.store.manifest import Manifest, RoundEntry, read_manifest
from babygen_eval.store.reviews import Reviews, read_reviews, reviewed
from babygen_eval.store.rows import RESULTS_FORMAT, LocatedRow, Row
from babygen_eval.store.versioned import check_format
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskId
from babygen_eval.tasks.io.files import intact_rows, natural_order, write_atomically

EVAL_NAME = "eval.jsonl"
Rows = dict[TaskId, Row]
RoundName = tuple[str, str]  # Model and round.


@dataclass
class Results:
    folder: Path
    manifest: Manifest | None  # None for the official toolkit's results.
    models: dict[str, dict[str, Rows]] = field(default_factory=dict)  # Model, round, task.
    damaged: list[Path] = field(default_factory=list)  # A file once for each row that could not be read.
    behind: set[RoundName] = field(default_factory=set)  # Rounds whose files lack a verdict of the review log.

    @property
    def task_ids(self) -> list[TaskId]:
        """The denominator: the tasks of the latest scoring that a model was asked; else all that have a row."""
        if self.manifest:
            left_out = self.never_requested
            return [task for task in self.manifest.task_ids if task not in left_out]
        return list(dict.fromkeys(task for rounds in self.models.values() for rows in rounds.values() for task in rows))

    @property
    def never_requested(self) -> set[TaskId]:
        """Tasks of the latest scoring that no round has, or was to have."""
        chosen = set(self.manifest.task_ids) if self.manifest else set()
        left_out = chosen
        for model, name, rows in self.rounds():
            entry = self.entry(model, name)
            left_out = left_out.intersection(entry.unrequested if entry else ()) - rows.keys()
        return set() if left_out == chosen else left_out

    def entry(self, model: str, round_name: str) -> RoundEntry | None:
        entry = self.manifest.models.get(model) if self.manifest else None
        return entry.rounds.get(round_name) if entry else None

    def rounds(self) -> list[tuple[str, str, Rows]]:
        """(model, round, rows): sweeps in step order, then the rest by name; round10 after round9."""

        def step(model: str) -> tuple[float, bool]:
            entry = self.manifest.models.get(model) if self.manifest else None
            run = entry.run if entry and entry.run else {}
            number, settings = run.get("step"), run.get("settings")
            if not isinstance(number, int):  # A trainer's last save has none.
                return float("inf"), False
            # The base comes before epoch 0.
            return number, isinstance(settings, dict) and any(n.startswith(("lora", "transformer")) for n in settings)

        return [
            (model, name, self.models[model][name])
            for model in sorted(self.models, key=lambda model: (step(model), natural_order(model)))
            for name in sorted(self.models[model], key=natural_order)
        ]

    def rows(self) -> list[LocatedRow]:
        """The rows for the tasks of the denominator."""
        ids = self.task_ids
        return [
            LocatedRow(model, name, rows[task]) for model, name, rows in self.rounds() for task in ids if task in rows
        ]

    def find(self, model: str, round_name: str, task_id: TaskId) -> Row | None:
        return self.models.get(model, {}).get(round_name, {}).get(task_id)

    def as_saved(self, rows: Iterable[LocatedRow]) -> list[LocatedRow]:
        """Rows that have been merged into these results, as they now stand: with people's verdicts applied."""
        return [LocatedRow(model, name, self.models[model][name][row.task_id]) for model, name, row in rows]

    def data_path(self) -> Path | None:
        return (self.folder / self.manifest.data).resolve() if self.manifest else None

    def key_dir(self) -> Path | None:
        """The ``--key-dir`` of the latest scoring."""
        return (self.folder / self.manifest.key_dir).resolve() if self.manifest and self.manifest.key_dir else None

    def outputs_folder(self, model: str, round_name: str) -> Path | None:
        """Where the round lay when it was scored."""
        entry = self.entry(model, round_name)
        if entry is None or self.manifest is None:
            return None
        return (self.folder / self.manifest.models[model].generated / entry.outputs).resolve()

    def output_path(self, model: str, round_name: str, row: Row, generated: Path | None = None) -> Path | None:
        """Where the row's output lies; `generated` stands in for the folder that was scored, if that has moved."""
        entry = self.manifest.models.get(model) if self.manifest else None
        if entry is None or round_name not in entry.rounds or row.output is None:
            return None
        inner = Path(entry.rounds[round_name].outputs, row.output)
        if inner.is_absolute() or ".." in inner.parts:
            return None
        return (generated or self.folder / entry.generated) / inner

    def apply(self, reviews: Reviews) -> None:
        for model, rounds in self.models.items():
            for name, rows in rounds.items():
                if changed := {task: new for task, row in rows.items() if (new := reviewed(row, reviews)) is not row}:
                    rows.update(changed)
                    self.behind.add((model, name))

    def save_round(self, model: str, round_name: str) -> None:
        rows = self.models[model][round_name]
        ordered = (rows[task] for task in sorted(rows, key=lambda task: (isinstance(task, str), task)))
        lines = (json.dumps(row.stored(), ensure_ascii=False, separators=(",", ":")) + "\n" for row in ordered)
        write_atomically(self.folder / model / round_name / EVAL_NAME, "".join(lines))
        self.behind.discard((model, round_name))


def open_results(folder: Path) -> Results:
    """Read every round, with people's current verdicts applied. A folder with no results gives empty ones."""
    results = Results(folder, read_manifest(folder))
    for path in folder.glob(f"*/*/{EVAL_NAME}"):
        if path.parts[-3] != "__MACOSX":
            rows = {row.task_id: row for row in _read_round(path, results.damaged)}
            results.models.setdefault(path.parts[-3], {})[path.parent.name] = rows
    results.apply(read_reviews(folder))
    return results


def _read_round(path: Path, damaged: list[Path]) -> list[Row]:
    """A torn or damaged row is left out, so that it counts as not scored; of two rows for a task the last holds."""
    rows = []
    for fields in intact_rows(path, lambda _: damaged.append(path)):
        check_format(path, fields, RESULTS_FORMAT)
        try:
            rows.append(Row.parse(fields))
        except (ValidationError, InputError):
            damaged.append(path)
    return [row for row in rows if row.opinions]
