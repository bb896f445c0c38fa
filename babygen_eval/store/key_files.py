"""The files that may hold a task's key, and ``--key-dir``: a folder of custom keys, each named ``TASK.json``."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from babygen_eval.store.rows import KeySource
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, Task, TaskId
from babygen_eval.tasks.io.files import check_folder
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys import Key, TextKey
from babygen_eval.tasks.keys.fingerprint import matches
from babygen_eval.tasks.keys.storage import bundled_key_file, load_key
from babygen_eval.tasks.keys.text import CHARACTERS

DEFAULT_KEY_DIR = "keys"  # In a results folder: where the viewer saves keys if no folder is named.


def key_files(task: Task, derive: bool = False) -> dict[KeySource, Path]:
    """In order of rank. A custom key outranks even the wish to `derive` one."""
    files: dict[KeySource, Path | None] = {"custom": task.custom_key}
    if not derive:
        files |= {"dataset": task.key_file, "bundled": bundled_key_file(task.id)}
    return {source: path for source, path in files.items() if path}


def fits(key: Key, puzzle: Picture) -> bool:
    return key.fingerprint is None or matches(key.fingerprint, puzzle)


def keys_in(folder: Path) -> dict[str, Path]:
    """By the task id that each is named after. A folder that is not there has none."""
    return {path.stem: path for path in sorted(folder.glob("[!.]*.[jJ][sS][oO][nN]"))}


def key_path(folder: Path, task_id: TaskId) -> Path:
    return folder / f"{task_id}.json"


def with_custom_keys(tasks: Iterable[Task], folder: Path | None) -> tuple[Task, ...]:
    files = keys_in(folder) if folder else {}
    return tuple(replace(task, custom_key=files.get(str(task.id))) for task in tasks)


def with_key_dir(dataset: Dataset, folder: Path | None) -> Dataset:
    """Raises `InputError` for a faulty key, so that a slip in editing one costs no stored row."""
    if folder is None:
        return dataset
    check_folder(folder)
    tasks = with_custom_keys(dataset.tasks, folder)
    for path in filter(None, (task.custom_key for task in tasks)):
        load_custom_key(path)
    return replace(dataset, tasks=tasks, key_dir=folder)


def load_custom_key(path: Path) -> Key:
    key = load_key(path)
    if isinstance(key, TextKey):
        for blank in key.blanks:
            if not set(unicodedata.normalize("NFKC", blank.answer)) <= set(CHARACTERS[key.alphabet]):
                raise InputError(
                    f"{path}: no output could be right, as the answer {blank.answer!r} of blank {blank.name} "
                    f"is not in the key's alphabet, {key.alphabet}"
                )
    return key


def unused_keys(folder: Path, tasks: Sequence[Task]) -> list[str]:
    """A note on the files that are no task's key."""
    used = {task.custom_key for task in tasks}
    if strays := sorted(path.name for path in folder.glob("[!.]*") if path.is_file() and path not in used):
        return [f"{len(strays)} file(s) in {folder}, such as {strays[0]}, are named TASK.json for no task of the data."]
    return [] if any(used) else [f"{folder} holds no key."]
