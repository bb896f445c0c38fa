"""Tasks: from a dataset on disk, or made in memory."""

from pathlib import Path

from babygen_eval.api.arguments import StrPath, check_count
from babygen_eval.pipeline.data import open_dataset
from babygen_eval.tasks import procedural
from babygen_eval.tasks.io.dataset import Dataset


def load_dataset(source: StrPath | None = None, *, key_dir: StrPath | None = None) -> Dataset:
    """Read a dataset's folder, ``meta_data.jsonl``, zip or Parquet file; by default, the fetched benchmark.

    Each of its `tasks` has an `id`, `type`, `subtype`, `prompt`, `kind`, and the puzzle's path in `image`.
    The keys in `key_dir` outrank all others wherever these tasks are judged.
    """
    return open_dataset(None if source is None else Path(source), None if key_dir is None else Path(key_dir))


def make_puzzle(family: str, *, seed: int, difficulty: int = 2) -> procedural.Puzzle:
    """A fresh puzzle with an exact key, in memory. The same arguments give the same puzzle.

    It has a `picture` ((height, width, 3) uint8 RGB), a `prompt`, a `type` and a `subtype`, and stands wherever
    `judge` or `Reward` takes a task. `difficulty` is 1 to 5.
    """
    check_count("seed", seed, least=0)
    check_count("difficulty", difficulty)
    return procedural.make_puzzle(family, seed, difficulty)


def as_dataset(data: Dataset | StrPath | None) -> Dataset:
    return data if isinstance(data, Dataset) else load_dataset(data)
