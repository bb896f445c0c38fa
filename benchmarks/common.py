"""Where the puzzles lie, and how figures are printed."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from babygen_eval.pipeline.fetch import fetched_folder
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task, load_dataset
from babygen_eval.tasks.keys.storage import bundled_key_file


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    default = Path(__file__).resolve().parents[2] / "shared"
    parser.add_argument("--shared", type=Path, default=default, help="the folder with babyvision-gen/ and cases/")
    parser.add_argument("--data", type=Path, help="the puzzles; by default those in --shared, else the fetched ones")
    return parser


def find_data(options: argparse.Namespace) -> Path | None:
    usual = (options.shared / "babyvision-gen", fetched_folder())
    return options.data or next((folder for folder in usual if folder.is_dir()), None)


def require_data(options: argparse.Namespace) -> Path:
    if (data := find_data(options)) is None:
        raise InputError("no puzzles: pass --data, or run `babygen data fetch` once")
    return data


def load_tasks(data: Path) -> list[Task]:
    """A task with a key loses its answer image, so that figures do not depend on whether a copy has those."""
    tasks = load_dataset(data).tasks
    return [replace(task, answer_image=None) if task.key_file or bundled_key_file(task.id) else task for task in tasks]


def run(main: Callable[[], int | None]) -> NoReturn:
    try:
        sys.exit(main())
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
