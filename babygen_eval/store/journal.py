"""Writing one round of a generation run: outputs, the journal of requests, and the official listing."""

import glob
import hashlib
import json
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from babygen_eval.runtime.shards import Shard
from babygen_eval.store.generation import DRAFTS_NAME, LISTING_NAME, GenerationRecord, read_generation
from babygen_eval.store.layout import find_rounds
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import META_NAME, Task, TaskId
from babygen_eval.tasks.io.files import append_row, intact_rows, write_atomically

_MIN_FREE_BYTES = 64 * 2**20  # Enough for the replies in flight; a reply that cannot be saved is paid for twice.
_CARRIED_OVER = {"task_id", "empty_replies", "job", "model", "puzzle_hash", "prompt", "seed", "padding"}


class Journal:
    """One shard's view of a round's folder. Only that shard changes its tasks, so the view stays true."""

    def __init__(self, folder: Path, tasks: Sequence[Task], shard: Shard) -> None:
        self.folder = folder
        self.records = read_generation(folder)
        # Appends from several machines to one file can interleave on a network disk.
        self._path = folder / ("requests.jsonl" if shard.count == 1 else f"requests.{shard}.jsonl")
        self._outputs: dict[TaskId, str] = {}
        self.output_count = 0  # At the start, counting those of other datasets' tasks.
        for found in find_rounds(folder, tasks)[:1] if folder.is_dir() else []:
            self._outputs = {key: paths[0].relative_to(found.folder).as_posix() for key, paths in found.outputs.items()}
            self.output_count = len(found.outputs) + sum("_task" in path.name for path in found.strays)
        self._lock = threading.Lock()

    def output_of(self, task: Task) -> str | None:
        """The task's file, relative to the round's folder, whoever put it there."""
        return self._outputs.get(task.id)

    def holds_work(self, record: GenerationRecord) -> bool:
        """Whether something that was paid for stands here: an output, a queued job, or replies with no picture."""
        # The record's own file counts too: another dataset would not know it by its name.
        if record.task_id in self._outputs or (record.output and (self.folder / record.output).exists()):
            return True
        return record.status != "done" and bool(record.job or record.empty_replies)

    def mark_planned(self, task_ids: Sequence[TaskId]) -> None:
        """Note tasks as planned. These rows have revision 0, so they never hide what another shard has done."""
        self._append(
            [GenerationRecord(task_id=each, status="pending", message="not requested yet") for each in task_ids]
        )

    def update(self, task_id: TaskId, **changes: Any) -> GenerationRecord:
        """Record a task's next state. What was said of the previous reply is not carried over."""
        before = self.records.get(task_id) or GenerationRecord(task_id=task_id, status="pending")
        kept = before.model_dump(include=_CARRIED_OVER)
        record = GenerationRecord(**(kept | changes), revision=before.revision + 1)
        self._append([record])
        return record

    def save_output(self, task: Task, data: bytes, suffix: str) -> str:
        """Store a reply's bytes. A file that has appeared in the meantime is kept instead."""
        relative = f"images/{task.output_stem}{suffix}"
        if not (self.folder / relative).exists():
            write_atomically(self.folder / relative, data)
        self._outputs[task.id] = relative
        return relative

    def save_draft(self, task: Task, data: bytes, suffix: str) -> str:
        """Named by its content, so that a later reply's drafts never replace an earlier one's."""
        relative = f"{DRAFTS_NAME}/{task.output_stem}-{hashlib.sha256(data).hexdigest()[:8]}{suffix}"
        write_atomically(self.folder / relative, data)
        return relative

    def remove_partial_files(self, task: Task) -> None:
        """Delete the half-written files that a killed run left for this task."""
        stem = glob.escape(task.output_stem)
        for pattern in (f"images/.{stem}.*.part", f"{DRAFTS_NAME}/.{stem}-*.part"):
            for partial in self.folder.glob(pattern):
                partial.unlink(missing_ok=True)

    def check_disk_space(self) -> None:
        if shutil.disk_usage(self.folder).free < _MIN_FREE_BYTES:
            raise InputError(f"{self.folder}: the disk is nearly full; free some space and run the command again")

    def _append(self, records: Sequence[GenerationRecord]) -> None:
        if not records:
            return
        first, *others = (record.stored() for record in records)
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._lock:
            append_row(self._path, first)
            if others:  # Only plans come in thousands, and they are not worth a wait for the disk each.
                with self._path.open("a", encoding="utf-8", newline="\n") as file:
                    file.writelines(json.dumps(row) + "\n" for row in others)
        self.records.update((record.task_id, record) for record in records)


def write_listing(folder: Path, tasks: Sequence[Task]) -> None:
    """Rebuild ``results.jsonl`` from all shards' work. A listing that the official toolkit wrote is copied first."""
    path, journal = folder / LISTING_NAME, Journal(folder, tasks, Shard())
    if any("generation" not in row for row in intact_rows(path)):
        theirs = path.read_bytes()
        write_atomically(folder / "official" / f"results-{hashlib.sha256(theirs).hexdigest()[:8]}.jsonl", theirs)
    rows = []
    for task in tasks:
        record = journal.records.get(task.id)
        row = {
            "taskId": task.id,
            "type": task.type,
            "subtype": task.subtype,
            "image": _as_in_dataset(task.image),
            "generationPrompt": task.prompt,
            "answerImage": task.answer_image and _as_in_dataset(task.answer_image),
            "generated_image": journal.output_of(task),
            "generation": record and record.stored(),
        }
        rows.append(json.dumps(row) + "\n")
    write_atomically(path, "".join(rows))


def _as_in_dataset(path: Path) -> str:
    root = next((folder for folder in path.parents if (folder / META_NAME).is_file()), path.parent.parent)
    return path.relative_to(root).as_posix()
