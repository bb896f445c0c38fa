"""The folder that the viewer saves keys in, and which rows were judged by another key than it now holds."""

import hashlib
import shlex
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from babygen_eval.scoring.versions import key_hash
from babygen_eval.store.key_files import DEFAULT_KEY_DIR, key_path, keys_in
from babygen_eval.store.results import Results
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task, TaskId
from babygen_eval.tasks.io.files import MAX_TEXT_BYTES, Stamp, read_bytes, stamp_of, write_atomically

NO_FILE = "none"  # The revision of a task that has no custom key.


class KeyFolder:
    """As it is now: make one for each request."""

    def __init__(self, named: Path | None, results: Results, tasks: dict[TaskId, Task]) -> None:
        self.path = named or results.key_dir() or results.folder / DEFAULT_KEY_DIR
        self.derive = results.manifest is not None and results.manifest.keys == "derived"
        self._tasks, self._files = tasks, keys_in(self.path)
        self._hashes: dict[TaskId, str | None] = {}

    @property
    def option(self) -> str:
        return f"--key-dir {shlex.quote(str(self.path.resolve()))}"

    def task(self, task_id: TaskId) -> Task | None:
        """With its custom key."""
        task = self._tasks.get(task_id)
        return task and replace(task, custom_key=self._files.get(str(task_id)))

    def is_due(self, row: Row) -> bool:
        """Whether a custom key was added, changed or removed since the row was judged."""
        if not row.key_hash or not (row.key_source == "custom" or str(row.task_id) in self._files):
            return False
        if row.task_id not in self._hashes:
            task = self.task(row.task_id)
            self._hashes[row.task_id] = _key_hash(task, self.derive, stamp_of(self.file(task.id))) if task else None
        return self._hashes[row.task_id] not in (None, row.key_hash)

    def file(self, task_id: TaskId) -> Path:
        return self._files.get(str(task_id)) or key_path(self.path, task_id)

    def read(self, task_id: TaskId) -> bytes | None:
        return read_bytes(self.file(task_id), MAX_TEXT_BYTES) if str(task_id) in self._files else None

    def write(self, task_id: TaskId, content: bytes | None) -> None:
        """None removes the key."""
        if content is None:
            self.file(task_id).unlink(missing_ok=True)
        else:
            write_atomically(self.file(task_id), content)


def check_key_dir(named: Path | None) -> None:
    """It need not exist yet."""
    if named and named.exists() and not named.is_dir():
        raise InputError(f"--key-dir {named}: not a folder")


def revision_of(content: bytes | None) -> str:
    return NO_FILE if content is None else hashlib.sha256(content).hexdigest()[:12]


@lru_cache(2**16)  # Every page asks, and hashing reads the pictures.
def _key_hash(task: Task, derive: bool, _stamp: Stamp | None) -> str:
    return key_hash(task, derive)
