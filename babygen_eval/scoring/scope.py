"""What one scoring covers: its rounds, and the manifest that records them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from babygen_eval.scoring.versions import judge_version, keys_version
from babygen_eval.store.generation import read_run_info
from babygen_eval.store.layout import RESULTS_FILES, RoundFolder, Survey
from babygen_eval.store.manifest import Manifest, ModelEntry, RoundEntry, relative_path
from babygen_eval.store.options import count_options
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, Task


@dataclass(frozen=True)
class Selection:
    generated: Path
    rounds: list[RoundFolder]  # Those to score, under the name that the results give their model.
    survey: Survey
    notes: list[str]  # On what is passed over.


def select_rounds(generated: Path, dataset: Dataset, models: Sequence[str], name: str | None = None) -> Selection:
    """The rounds of `models`, or of all, that hold something to score. `name` renames the one model among them."""
    survey = Survey(generated, dataset.tasks)
    found = [each for each in survey.rounds if not models or each.model in models]
    rounds = [each for each in found if each.outputs or each.records]
    if absent := sorted(set(models) - {each.model for each in found}):
        raise InputError(f"--only-model {absent[0]}: {generated} holds no such model")
    notes = [f"{folder} cannot be read, and was passed over." for folder in survey.unreadable]
    if not rounds:
        strays = [path.name for each in found for path in each.strays]
        seen = f"; files such as {strays[0]} answer no task of {dataset.source}" if strays else ""
        seen += f"; {survey.unreadable[0]} cannot be read" if survey.unreadable else ""
        example = f"<model>/round1/images/{dataset.tasks[0].output_stem}.png"
        raise InputError(f"{generated}: no outputs found; they are named like {example}{seen}")
    scored_folders = {each.model_folder for each in rounds}
    passed_over = [
        *(each.folder for each in found if each not in rounds and (each.strays or each.folder != each.model_folder)),
        *(
            path
            for each in found
            if each.model_folder not in scored_folders
            for path in survey.skipped.get(each.model_folder, ())
        ),
    ]
    notes += [f"{path} holds no output of this dataset and was not scored." for path in dict.fromkeys(passed_over)]
    if name is not None:
        rounds = _renamed(rounds, name)
    if taken := [each.model_folder for each in rounds if RESULTS_FILES.fullmatch(each.model)]:
        raise InputError(f"{taken[0]}: a file of the results has this name; rename the model's folder")
    return Selection(generated.resolve(), rounds, survey, notes)


def _renamed(rounds: list[RoundFolder], name: str) -> list[RoundFolder]:
    if len(models := dict.fromkeys(each.model for each in rounds)) > 1:
        raise InputError(f"--name is for one model, but there are {', '.join(models)}; choose one with --only-model")
    return [replace(each, model=name) for each in rounds]


def describe_scoring(
    selection: Selection, dataset: Dataset, tasks: Sequence[Task], out: Path, derive: bool, task_filter: str
) -> Manifest:
    models: dict[str, ModelEntry] = {}
    for each in selection.rounds:
        # Paths lead down from here, also when GENERATED is one round's images folder.
        top = selection.generated if each.folder.is_relative_to(selection.generated) else each.folder
        if each.model not in models:
            info = read_run_info(each.model_folder)
            run = info.model_dump(mode="json", by_alias=True) if info else None
            skipped = tuple(path.name for path in selection.survey.skipped.get(each.model_folder, ()))
            models[each.model] = ModelEntry(generated=relative_path(top, out), run=run, skipped=skipped)
        strays = tuple(path.relative_to(each.folder).as_posix() for path in each.strays)
        models[each.model].rounds[each.name] = RoundEntry(
            outputs=relative_path(each.folder, top), strays=strays, unrequested=tuple(each.unrequested(tasks))
        )
    return Manifest(
        data=relative_path(dataset.source, out),
        judge_version=judge_version(),
        keys="derived" if derive else "auto",
        keys_version=keys_version(),
        key_dir=relative_path(dataset.key_dir, out) if dataset.key_dir else None,
        filter=task_filter,
        task_ids=tuple(task.id for task in tasks),
        options=count_options(tasks),
        models=models,
    )
