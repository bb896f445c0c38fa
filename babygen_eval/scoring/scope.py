"""What one scoring covers: its rounds, and the manifest that records them."""

from collections.abc import Sequence
from pathlib import Path

from babygen_eval.scoring.versions import judge_version, keys_version
from babygen_eval.store.generation import read_generation, read_run_info
from babygen_eval.store.layout import RESULTS_FILES, RoundFolder, find_rounds
from babygen_eval.store.manifest import Manifest, ModelEntry, RoundEntry, relative_path
from babygen_eval.store.options import count_options
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, Task


def select_rounds(generated: Path, dataset: Dataset, models: Sequence[str]) -> tuple[list[RoundFolder], list[str]]:
    """The rounds of `models`, or of all, that hold something to score; and notes on the others."""
    found = [each for each in find_rounds(generated, dataset.tasks) if not models or each.model in models]
    rounds = [each for each in found if each.outputs or read_generation(each.folder)]
    if absent := sorted(set(models) - {each.model for each in found}):
        raise InputError(f"--only-model {absent[0]}: {generated} holds no such model")
    if taken := [each.model_folder for each in rounds if RESULTS_FILES.fullmatch(each.model)]:
        raise InputError(f"{taken[0]}: a file of the results has this name; rename the model's folder")
    if not rounds:
        strays = [path.name for each in found for path in each.strays]
        seen = f"; files such as {strays[0]} answer no task of {dataset.source}" if strays else ""
        example = f"<model>/round1/images/{dataset.tasks[0].output_stem}.png"
        raise InputError(f"{generated}: no outputs found; they are named like {example}{seen}")
    notes = [
        f"{each.folder} holds no output of this dataset and was not scored."
        for each in found
        if each not in rounds and (each.strays or each.folder != each.model_folder)
    ]
    return rounds, notes


def describe_scoring(
    generated: Path,
    dataset: Dataset,
    tasks: Sequence[Task],
    rounds: Sequence[RoundFolder],
    out: Path,
    derive: bool,
    task_filter: str,
) -> Manifest:
    models: dict[str, ModelEntry] = {}
    for each in rounds:
        # Paths lead down from here, also when GENERATED is one round's images folder.
        top = generated.resolve() if each.folder.is_relative_to(generated.resolve()) else each.folder
        if each.model not in models:
            info = read_run_info(each.model_folder)
            run = info.model_dump(mode="json", by_alias=True) if info else None
            models[each.model] = ModelEntry(generated=relative_path(top, out), run=run)
        strays = tuple(path.relative_to(each.folder).as_posix() for path in each.strays)
        models[each.model].rounds[each.name] = RoundEntry(outputs=relative_path(each.folder, top), strays=strays)
    return Manifest(
        data=relative_path(dataset.source, out),
        judge_version=judge_version(),
        keys="derived" if derive else "auto",
        keys_version=keys_version(),
        filter=task_filter,
        task_ids=tuple(task.id for task in tasks),
        options=count_options(tasks),
        models=models,
    )
