"""Find the dataset that a command or a call is to use."""

from pathlib import Path

from babygen_eval.pipeline.fetch import fetched_folder
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, load_dataset


def dataset_path(named: Path | None) -> Path:
    """The dataset that the user named, else the fetched benchmark."""
    if named is not None:
        return named
    if not fetched_folder().is_dir():
        raise InputError("no dataset: pass --data, or run `babygen data fetch` once")
    return fetched_folder()


def open_dataset(named: Path | None) -> Dataset:
    return load_dataset(dataset_path(named))
