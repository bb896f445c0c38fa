"""Find the dataset that a command or a call is to use, or make one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from babygen_eval.pipeline.fetch import fetched_folder
from babygen_eval.runtime.progress import Progress
from babygen_eval.runtime.workers import map_in_processes, usable_cores
from babygen_eval.store.key_files import with_key_dir
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, load_dataset

_REPAY_A_WORKER = 8  # Puzzles that take as long as starting a process.


def dataset_path(named: Path | None) -> Path:
    """The dataset that the user named, else the fetched benchmark."""
    if named is not None:
        return named
    if not fetched_folder().is_dir():
        raise InputError("no dataset: pass --data, or run `babygen data fetch` once")
    return fetched_folder()


def open_dataset(named: Path | None, key_dir: Path | None = None) -> Dataset:
    return with_key_dir(load_dataset(dataset_path(named)), key_dir)


def make_dataset(
    out: Path,
    count: int,
    seed: int,
    difficulty: int,
    families: Sequence[str] | None,
    suite: bool,
    workers: int | None,
    progress: Progress,
) -> Dataset:
    from babygen_eval.tasks.procedural import write_dataset  # Slow to import, and no other command here needs it.

    mapper = partial(map_in_processes, workers=workers or min(usable_cores(), count // _REPAY_A_WORKER))
    return write_dataset(out, count, seed, difficulty, families, partial(progress, "Making puzzles"), suite, mapper)
