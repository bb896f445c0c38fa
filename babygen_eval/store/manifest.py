"""``manifest.json``: what a results folder was made from."""

import json
import os
from pathlib import Path

from pydantic import Field, JsonValue

from babygen_eval.store.rows import RESULTS_FORMAT
from babygen_eval.store.versioned import Stored, read_record
from babygen_eval.store.vlm_run import VlmRun
from babygen_eval.tasks.io.dataset import TaskId
from babygen_eval.tasks.io.files import write_atomically

MANIFEST_NAME = "manifest.json"


class RoundEntry(Stored):
    outputs: str  # The round's folder, relative to `Manifest.generated` of its model.
    strays: tuple[str, ...] = ()
    unrequested: tuple[TaskId, ...] = ()  # Tasks that the generator's records show it was never asked.
    gone: bool = False  # A later scoring no longer found the outputs.


class ModelEntry(Stored):
    generated: str  # The GENERATED that it was found in, relative to the results folder.
    rounds: dict[str, RoundEntry] = Field(default_factory=dict)
    run: dict[str, JsonValue] | None = None  # Its run.json, where `babygen generate` made it.
    skipped: tuple[str, ...] = ()  # What its folder holds beside the rounds, and was not scored.


class Manifest(Stored):
    format_version: int = RESULTS_FORMAT
    data: str  # Relative to the results folder.
    judge_version: str
    keys: str  # auto or derived.
    keys_version: str
    key_dir: str | None = None  # Of the latest scoring, relative to the results folder.
    filter: str = ""  # Of the latest scoring, as command-line options.
    task_ids: tuple[TaskId, ...]  # Those chosen for the latest scoring.
    options: dict[str, int | None] | None = None  # See `OptionCounts`. None in results that are older than it.
    vlm: VlmRun | None = None  # Of the latest scoring.
    models: dict[str, ModelEntry] = Field(default_factory=dict)


def read_manifest(results: Path) -> Manifest | None:
    return read_record(results / MANIFEST_NAME, Manifest, RESULTS_FORMAT, "delete it and score again")


def write_manifest(results: Path, manifest: Manifest) -> None:
    write_atomically(results / MANIFEST_NAME, json.dumps(manifest.stored(), indent=1, ensure_ascii=False) + "\n")


def relative_path(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:  # Another drive, on Windows.
        return path.resolve().as_posix()
