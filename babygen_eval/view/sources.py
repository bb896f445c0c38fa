"""Where the puzzles and outputs of a results folder are now. Either may have moved or be gone."""

from dataclasses import replace
from pathlib import Path

from babygen_eval.store.layout import find_rounds
from babygen_eval.store.manifest import ModelEntry
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, Task, TaskId, load_dataset
from babygen_eval.view.key_folder import KeyFolder, check_key_dir
from babygen_eval.view.media import Media


class Sources:
    def __init__(
        self,
        results: Results,
        dataset: Dataset | None = None,
        generated: Path | None = None,
        key_dir: Path | None = None,
    ) -> None:
        """`dataset`, `generated` and `key_dir` stand in for those that the manifest names."""
        check_key_dir(key_dir)
        self.key_dir = key_dir
        if generated and not generated.is_dir():
            raise InputError(f"--generated {generated}: no such folder")
        self._generated = generated.resolve() if generated else None
        self._follows_manifest = dataset is None
        self._data_path: Path | None = None
        self._tasks = {task.id: task for task in dataset.tasks} if dataset else {}
        self._official: dict[tuple[str, str, TaskId], Path] = {}
        if generated and results.manifest is None:  # Such rows do not name their outputs.
            if dataset is None:
                raise InputError("--generated needs --data here, because these results do not name their outputs")
            for each in find_rounds(generated, dataset.tasks):
                found = {task: paths[0] for task, paths in each.outputs.items() if len(paths) == 1}
                self._official |= {(each.model, each.name, task): path for task, path in found.items()}

    def tasks(self, results: Results) -> dict[TaskId, Task]:
        if self._follows_manifest and (path := results.data_path()) and path != self._data_path:
            try:
                self._tasks = {task.id: task for task in load_dataset(path).tasks}
            except InputError:
                self._tasks = {}
            self._data_path = path
        return self._tasks

    def keys(self, results: Results) -> KeyFolder:
        return KeyFolder(self.key_dir, results, self.tasks(results))

    def media(self, results: Results, located: LocatedRow, keys: KeyFolder) -> Media:
        return Media(located.row, keys.task(located.row.task_id), self.output(results, located), keys.derive)

    def output(self, results: Results, located: LocatedRow) -> Path | None:
        if results.manifest is None:
            return self._official.get((located.model, located.round, located.row.task_id))
        return self.relocated(results).output_path(located.model, located.round, located.row)

    def relocated(self, results: Results) -> Results:
        """The results with their outputs under ``--generated``. Its manifest is not for writing."""
        if self._generated is None or results.manifest is None:
            return results
        models = {name: _moved(name, model, self._generated) for name, model in results.manifest.models.items()}
        return replace(results, manifest=results.manifest.model_copy(update={"models": models}))

    def has_outputs(self, results: Results) -> bool:
        relocated = self.relocated(results)
        paths = (relocated.output_path(*each) for each in relocated.rows())
        return bool(self._official) or any(path and path.exists() for path in paths)

    def notes(self, results: Results) -> list[str]:
        """What cannot be shown or is out of date, and the option that would help."""
        notes = []
        if self.tasks(results).keys().isdisjoint(results.task_ids):
            notes.append("The puzzles were not found; pass --data to see them.")
        if not self.has_outputs(results):
            notes.append("The outputs were not found; pass --generated to see them.")
        keys = self.keys(results)
        if due := sum(keys.is_due(each.row) for each in results.rows()):
            notes.append(
                f"{due} output(s) are due for scoring again, as their key has changed. "
                f"Run the same babygen score with {keys.option}"
            )
        return notes


def _moved(name: str, model: ModelEntry, generated: Path) -> ModelEntry:
    """A model or round that was scored alone lies deeper under the root than its manifest entry says."""
    for top in (generated / name / next(iter(model.rounds), ""), generated / name, generated):
        if any((top / each.outputs).is_dir() for each in model.rounds.values()):
            return model.model_copy(update={"generated": str(top)})
    return model
