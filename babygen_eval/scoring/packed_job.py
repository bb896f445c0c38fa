"""A judging job together with its files, so that a worker needs no shared file system."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from babygen_eval.judges.devices import choose_device
from babygen_eval.runtime.workers import use_one_thread
from babygen_eval.scoring.plan import Job, Output
from babygen_eval.store.rows import Row
from babygen_eval.tasks.io.files import read_bytes

_MAX_OUTPUT_BYTES = 32 * 2**20  # In one job; one of videos would otherwise be gigabytes.
_MAX_FILE_BYTES = 2**29


@dataclass(frozen=True)
class PackedJob:
    job: Job
    files: dict[Path, bytes]  # A file that is absent here is absent for the worker too.
    device: str

    @classmethod
    def pack(cls, job: Job, device: str = "cpu") -> "PackedJob":
        """Raises `InputError` or `OSError` for a file that is there, but too large or unreadable."""
        task = job.task
        paths = [task.image, task.answer_image, task.key_file, *(output.path for output in job.outputs)]
        files = {path: read_bytes(path, _MAX_FILE_BYTES) for path in paths if path and path.exists()}
        return cls(job, files, device)

    @property
    def size(self) -> int:
        return sum(map(len, self.files.values()))


def split_by_size(job: Job) -> Iterator[Job]:
    outputs: list[Output] = []
    total = 0
    for output in job.outputs:
        size = output.path.stat().st_size if output.path.is_file() else 0
        if outputs and total + size > _MAX_OUTPUT_BYTES:
            yield replace(job, outputs=tuple(outputs))
            outputs, total = [], 0
        outputs.append(output)
        total += size
    yield replace(job, outputs=tuple(outputs))


def judge_packed_job(packed: PackedJob) -> list[Row]:
    """On a worker: the rows that the driver would get from the job itself."""
    use_one_thread()
    import cv2

    from babygen_eval.scoring.jobs import run_job

    cv2.setNumThreads(1)  # Ray may have imported OpenCV before the variables were set.
    with tempfile.TemporaryDirectory(prefix="babygen-") as folder:
        copies, task = _TemporaryCopies(Path(folder), packed.files), packed.job.task
        task = replace(
            task,
            image=copies.make(task.image),
            answer_image=task.answer_image and copies.make(task.answer_image),
            key_file=task.key_file and copies.make(task.key_file),
        )
        outputs = tuple(replace(output, path=copies.make(output.path)) for output in packed.job.outputs)
        rows = run_job(replace(packed.job, task=task, outputs=outputs), choose_device(packed.device))
        return [copies.with_original_paths(row) for row in rows]


class _TemporaryCopies:
    def __init__(self, folder: Path, files: dict[Path, bytes]) -> None:
        self._folder, self._files = folder, files
        self._origins: dict[str, str] = {}

    def make(self, original: Path) -> Path:
        """The copy keeps its name, in a folder of its own."""
        place = self._folder / str(len(self._origins))
        place.mkdir()
        self._origins[f"{place}{os.sep}"] = str(original).removesuffix(original.name)
        if original in self._files:
            (place / original.name).write_bytes(self._files[original])
        return place / original.name

    def with_original_paths(self, row: Row) -> Row:
        """Messages about a faulty file must name the user's file, not our copy."""
        opinions = [each.model_copy(update={"explanation": self._restored(each.explanation)}) for each in row.opinions]
        notes = {name: self._restored(text) for name in ("key_warning", "key_conflict") if (text := getattr(row, name))}
        return row.model_copy(update={"opinions": tuple(opinions), **notes})

    def _restored(self, text: str) -> str:
        for place, origin in self._origins.items():
            text = text.replace(place, origin)
        return text
