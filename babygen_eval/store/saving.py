"""Merge the rows of one scoring into a results folder, dropping nothing that is there."""

import json
import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from babygen_eval.scoring.plan import Placed
from babygen_eval.scoring.versions import judge_version, keys_version
from babygen_eval.store.generation import read_run_info
from babygen_eval.store.layout import RoundFolder
from babygen_eval.store.manifest import MANIFEST_NAME, Manifest, ModelEntry, RoundEntry, relative_path, write_manifest
from babygen_eval.store.results import EVAL_NAME, Results
from babygen_eval.store.reviews import read_reviews, reviewed
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, Task
from babygen_eval.tasks.io.files import intact_rows, read_text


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
        models=models,
    )


def foreign_files(out: Path) -> list[Path]:
    """Results that the official toolkit wrote here."""
    rounds = sorted(out.glob(f"*/*/{EVAL_NAME}"))
    began_here = (out / MANIFEST_NAME).exists()
    files = [path for path in rounds if not _is_our_round(path, began_here)]
    summary = out / "summary.json"
    if not (_is_our_summary(summary) if summary.exists() else began_here):
        files += [path for path in (summary, out / "summary.txt") if path.exists()]
    return files


def make_room(out: Path, overwrite: bool) -> None:
    """Refuse a folder with another tool's results, or with `overwrite` set those aside as ``*.official``."""
    for path in foreign_files(out):
        if not overwrite:
            raise InputError(f"{path}: written by another tool; choose another --out, or pass --overwrite")
        keep_as_official(path)


def keep_as_official(path: Path) -> None:
    names = (path.with_name(f"{path.name}.official{number or ''}") for number in count())
    path.rename(next(name for name in names if not name.exists()))


def save(results: Results, manifest: Manifest, rows: Sequence[Placed]) -> Results:
    """Write the manifest, and each round that has new rows."""
    results.manifest = _merged(results, manifest)
    write_manifest(results.folder, results.manifest)
    reviews = read_reviews(results.folder)
    for model, round_name, row in rows:
        results.models.setdefault(model, {}).setdefault(round_name, {})[row.task_id] = reviewed(row, reviews)
    for model, round_name in {(model, round_name) for model, round_name, _ in rows}:
        results.save_round(model, round_name)
    return results


def _merged(results: Results, manifest: Manifest) -> Manifest:
    """Models and rounds of earlier scorings stay, with their outputs' places restated where the root differs."""
    models = dict(results.manifest.models) if results.manifest else {}
    for name, new in manifest.models.items():
        old = models.get(name)
        if old and old.rounds.keys() - new.rounds.keys():
            folders = {
                round_name: ((results.folder / entry.generated / each.outputs).resolve(), each)
                for entry in (old, new)
                for round_name, each in entry.rounds.items()
            }
            top = Path(os.path.commonpath([(results.folder / entry.generated).resolve() for entry in (old, new)]))
            rounds = {
                round_name: each.model_copy(update={"outputs": relative_path(folder, top)})
                for round_name, (folder, each) in folders.items()
            }
            new = new.model_copy(update={"generated": relative_path(top, results.folder), "rounds": rounds})
        models[name] = new
    return manifest.model_copy(update={"models": models})


def _is_our_round(path: Path, began_here: bool) -> bool:
    first = next(intact_rows(path), None)
    if first is None:  # The manifest is written before any row.
        return began_here or not path.stat().st_size
    return "formatVersion" in first


def _is_our_summary(path: Path) -> bool:
    try:
        return "format_version" in json.loads(read_text(path))
    except (InputError, ValueError, TypeError):
        return False
