"""A judging job together with its files, so that a worker needs no shared file system."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from babygen_eval.judges.devices import choose_device
from babygen_eval.runtime.workers import use_one_thread
from babygen_eval.scoring.plan import Job, Output
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.files import frame_files, read_bytes

_MAX_OUTPUT_BYTES = 32 * 2**20  # In one job; one of videos would otherwise be gigabytes.
_MAX_FILE_BYTES = 2**29


@dataclass(frozen=True)
class PackedJob:
    job: Job
    files: dict[Path, bytes]  # A file that is absent here is absent for the worker too.
    folders: dict[Path, list[Path]]  # The outputs that are folders, each with its frames.
    device: str

    @classmethod
    def pack(cls, job: Job, device: str = "cpu") -> "PackedJob":
        """Raises `InputError` or `OSError` for a file that is there, but too large or unreadable."""
        task = job.task
        folders = {output.path: frame_files(output.path) for output in job.outputs if output.path.is_dir()}
        if any(_size(folder) > _MAX_FILE_BYTES for folder in folders):
            raise InputError("a folder of frames is too large to send")
        paths = [task.image, task.answer_image, task.key_file, task.custom_key]
        paths += [output.path for output in job.outputs if output.path not in folders]
        sent = chain((path for path in paths if path and path.exists()), *folders.values())
        return cls(job, {path: read_bytes(path, _MAX_FILE_BYTES) for path in sent}, folders, device)

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))


def split_by_size(job: Job) -> Iterator[Job]:
    outputs: list[Output] = []
    total = 0
    for output in job.outputs:
        size = _size(output.path)
        if outputs and total + size > _MAX_OUTPUT_BYTES:
            yield replace(job, outputs=tuple(outputs))
            outputs, total = [], 0
        outputs.append(output)
        total += size
    yield replace(job, outputs=tuple(outputs))


def _size(output: Path) -> int:
    try:
        return sum(file.stat().st_size for file in (frame_files(output) if output.is_dir() else [output]))
    except OSError:  # Its row will say why.
        return 0


def judge_packed_job(packed: PackedJob) -> list[Row]:
    """On a worker: the rows that the driver would get from the job itself."""
    use_one_thread()
    import cv2

    from babygen_eval.scoring.jobs import run_job

    cv2.setNumThreads(1)  # Ray may have imported OpenCV before the variables were set.
    with tempfile.TemporaryDirectory(prefix="babygen-") as folder:
        copies, task = _TemporaryCopies(Path(folder), packed), packed.job.task
        task = replace(
            task,
            image=copies.make(task.image),
            answer_image=task.answer_image and copies.make(task.answer_image),
            key_file=task.key_file and copies.make(task.key_file),
            custom_key=task.custom_key and copies.make(task.custom_key),
        )
        outputs = tuple(replace(output, path=copies.make(output.path)) for output in packed.job.outputs)
        rows = run_job(replace(packed.job, task=task, outputs=outputs), choose_device(packed.device))
        return [copies.with_original_paths(row) for row in rows]


class _TemporaryCopies:
    def __init__(self, folder: Path, packed: PackedJob) -> None:
        self._folder, self._packed = folder, packed
        self._origins: dict[str, str] = {}

    def make(self, original: Path) -> Path:
        """The copy keeps its name, in a folder of its own."""
        place = self._folder / str(len(self._origins))
        place.mkdir()
        self._origins[f"{place}{os.sep}"] = str(original).removesuffix(original.name)
        copy, files = place / original.name, self._packed.files
        if original in self._packed.folders:
            copy.mkdir()
            for frame in self._packed.folders[original]:
                (copy / frame.name).write_bytes(files[frame])
        elif original in files:
            copy.write_bytes(files[original])
        return copy

    def with_original_paths(self, row: Row) -> Row:
        """Messages about a faulty file must name the user's file, not our copy."""
        opinions = [each.model_copy(update={"explanation": self._restored(each.explanation)}) for each in row.opinions]
        notes = {name: self._restored(text) for name in ("key_warning", "key_conflict") if (text := getattr(row, name))}
        return row.model_copy(update={"opinions": tuple(opinions), **notes})

    def _restored(self, text: str) -> str:
        for place, origin in self._origins.items():
            text = text.replace(place, origin)
        return text
