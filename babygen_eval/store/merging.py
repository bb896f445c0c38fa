"""Merge the rows of one scoring into a results folder, and drop rounds from it."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from babygen_eval.store.manifest import Manifest, ModelEntry, relative_path, write_manifest
from babygen_eval.store.results import EVAL_NAME, Results, RoundName
from babygen_eval.store.reviews import read_reviews, succeeding
from babygen_eval.store.rows import LocatedRow


def merge_scoring(results: Results, manifest: Manifest, rows: Collection[LocatedRow]) -> None:
    """Write the manifest, and each round that has new rows or new verdicts of a person's."""
    results.manifest = _merged_manifest(results, manifest)
    write_manifest(results.folder, results.manifest)
    reviews = read_reviews(results.folder)
    changed = {(model, round_name) for model, round_name, _ in rows} | _drop_unrequested(results, manifest)
    for model, round_name, row in rows:
        stored = results.models.setdefault(model, {}).setdefault(round_name, {})
        stored[row.task_id] = succeeding(stored.get(row.task_id), row, reviews)
    results.apply(reviews)
    for model, round_name in changed | results.behind:
        results.save_round(model, round_name)


def retire_rounds(results: Results, dropped: Collection[RoundName], gone: Collection[RoundName]) -> None:
    """Delete the rows of `dropped`, and mark which of the rest are `gone`. People's verdicts stay in their log."""
    for model, round_name in dropped:
        folder = results.folder / model / round_name
        (folder / EVAL_NAME).unlink()
        del results.models[model][round_name]
        results.behind.discard((model, round_name))
        with suppress(OSError):  # They may hold outputs too.
            folder.rmdir()
            folder.parent.rmdir()
    results.models = {model: rounds for model, rounds in results.models.items() if rounds}
    if results.manifest is None:
        return
    models: dict[str, ModelEntry] = {}
    for model, entry in results.manifest.models.items():
        rounds = {
            name: each.model_copy(update={"gone": (model, name) in gone})
            for name, each in entry.rounds.items()
            if (model, name) not in dropped
        }
        models |= {model: entry.model_copy(update={"rounds": rounds})} if rounds else {}
    if models != results.manifest.models:
        results.manifest = results.manifest.model_copy(update={"models": models})
        write_manifest(results.folder, results.manifest)


def _drop_unrequested(results: Results, manifest: Manifest) -> set[RoundName]:
    """An earlier scoring may have called such a task's output missing. Returns the rounds that have one."""
    found = set()
    for model, entry in manifest.models.items():
        for name, each in entry.rounds.items():
            for task in each.unrequested:
                rows = results.models.setdefault(model, {}).setdefault(name, {})
                if task in rows and rows[task].opinions[0].reason != "generation_failed":
                    del rows[task]
                found.add((model, name))
    return found


def _merged_manifest(results: Results, manifest: Manifest) -> Manifest:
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
