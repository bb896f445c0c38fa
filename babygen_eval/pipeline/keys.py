"""The keys that a scoring would use, as files that a person can edit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from babygen_eval.runtime.progress import Progress
from babygen_eval.runtime.workers import map_in_processes, usable_cores
from babygen_eval.scoring.answers import prepare_task
from babygen_eval.store.key_files import key_files, key_path
from babygen_eval.store.rows import KeySource
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import read_text, write_atomically
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.keys.fingerprint import fingerprint
from babygen_eval.tasks.keys.storage import format_key

_REPAY_A_WORKER = 20  # Tasks that take as long as starting a process.


@dataclass(frozen=True)
class KeyInForce:
    text: str  # JSON, in the puzzle's own pixels.
    source: KeySource
    warning: str | None
    conflict: str | None  # What the key says against the answer image,
    rival: str | None  # and the key that this image gives, as JSON.


@dataclass
class Exported:
    written: int = 0
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def key_in_force(task: Task, derive: bool) -> KeyInForce:
    """Raises `InputError` if the task has none."""
    prepared = prepare_task(task, derive)
    sheet, path = prepared.sheet, key_files(task).get(prepared.source)

    def as_text(derived: Key) -> str:
        return format_key(sheet.canvas.lift(derived).model_copy(update={"fingerprint": fingerprint(sheet.original)}))

    text = read_text(path) if path else as_text(prepared.key)
    rival = as_text(prepared.rival) if prepared.rival else None
    return KeyInForce(text, prepared.source, prepared.warning, prepared.conflict, rival)


def export_keys(
    tasks: Sequence[Task], out: Path, derive: bool, overwrite: bool, workers: int | None, progress: Progress
) -> Exported:
    """A file that is already there may hold a person's edits, and stays unless `overwrite`."""
    workers = workers or min(usable_cores(), len(tasks) // _REPAY_A_WORKER)
    found: dict[Task, KeyInForce | str] = {}
    for task, key in map_in_processes(partial(_key_or_why_not, derive=derive), tasks, workers):
        found[task] = key or f"The worker process died on task {task.id}."
        progress("Reading keys", len(found), len(tasks))
    exported = Exported()
    for task in tasks:
        key, path = found[task], key_path(out, task.id)
        if isinstance(key, str):
            exported.errors.append(key)
        elif path.exists() and not overwrite and read_text(path) != key.text:
            exported.notes.append(f"{path} differs from the task's key, and stays; --overwrite replaces it.")
        else:
            write_atomically(path, key.text)
            exported.written += 1
            exported.notes += [key.warning] if key.warning else []
            if key.conflict:
                exported.notes.append(f"{path} is in conflict with the answer image, and will overrule it.")
    return exported


def _key_or_why_not(task: Task, derive: bool) -> KeyInForce | str:
    try:
        return key_in_force(task, derive)
    except InputError as error:
        return str(error)
