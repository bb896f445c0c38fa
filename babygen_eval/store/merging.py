"""Merge the rows of one scoring into a results folder, dropping nothing that is there."""

import os
from collections.abc import Collection
from pathlib import Path

from babygen_eval.store.manifest import Manifest, relative_path, write_manifest
from babygen_eval.store.results import Results
from babygen_eval.store.reviews import read_reviews, reviewed
from babygen_eval.store.rows import LocatedRow


def merge_scoring(results: Results, manifest: Manifest, rows: Collection[LocatedRow]) -> None:
    """Write the manifest, and each round that has new rows."""
    results.manifest = _merged_manifest(results, manifest)
    write_manifest(results.folder, results.manifest)
    reviews = read_reviews(results.folder)
    for model, round_name, row in rows:
        results.models.setdefault(model, {}).setdefault(round_name, {})[row.task_id] = reviewed(row, reviews)
    for model, round_name in {(model, round_name) for model, round_name, _ in rows}:
        results.save_round(model, round_name)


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
