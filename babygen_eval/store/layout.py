"""Find generators' outputs, from the root of the official layout or from any folder inside it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from babygen_eval.tasks.io.dataset import Task, TaskId
from babygen_eval.tasks.io.files import check_folder
from babygen_eval.tasks.io.pictures import PICTURE_SUFFIXES

VIDEO_SUFFIXES = (".mp4", ".webm", ".mov", ".gif", ".mkv", ".m4v")
# The files at the top of a results folder, which may be the folder of outputs too. No model can have their names.
RESULTS_FILES = re.compile(
    r"summary\.(json|txt)|report\.html|(manifest|statistics|audit)\.json|(reviews|vlm-cache)\.jsonl", re.IGNORECASE
)
ROUND_NAME = re.compile(r"round[ _-]?\d+", re.IGNORECASE)
_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")
_RECORD_FILES = re.compile(r"(results|eval|requests.*)\.jsonl|run\.json")


@dataclass(frozen=True)
class RoundFolder:
    model: str
    name: str
    folder: Path  # Holds the generation records, and the outputs either directly or under images/.
    model_folder: Path
    outputs: dict[TaskId, list[Path]]  # More than one file is a fault that the caller reports.
    strays: list[Path]  # Files that answer no task of the dataset.


def natural_order(name: str) -> list[tuple[int, str]]:
    """Sort key that puts round10 after round9."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name.casefold())]


def find_rounds(generated: Path, tasks: Sequence[Task]) -> list[RoundFolder]:
    """Every round under `generated`: the root, one model, one round, or a flat folder of pictures."""
    check_folder(generated)
    names = _output_names(tasks)
    rounds = []
    for model_folder, folder in _round_folders(generated.resolve()):
        outputs: dict[TaskId, list[Path]] = {}
        strays = []
        for path in _files(folder):
            is_media = path.suffix.lower() in PICTURE_SUFFIXES + VIDEO_SUFFIXES
            if is_media and (task_id := names.get(_fold(path.stem))) is not None:
                outputs.setdefault(task_id, []).append(path)
            else:
                strays.append(path)
        name = "round1" if folder == model_folder else folder.name
        rounds.append(RoundFolder(model_folder.name, name, folder, model_folder, outputs, strays))
    return rounds


def _round_folders(top: Path) -> Iterator[tuple[Path, Path]]:
    """(model's folder, round's folder) pairs; the two are one where there are no rounds."""
    if top.name.lower() == "images":
        top = top.parent if ROUND_NAME.fullmatch(top.parent.name) else top
    if ROUND_NAME.fullmatch(top.name):
        yield top.parent, top
    elif rounds := _rounds_in(top):
        yield from ((top, folder) for folder in rounds)
    else:
        yield top, top
        for model in _children(top):
            if model.is_dir() and model.name.lower() != "images":
                yield from ((model, folder) for folder in _rounds_in(model) or [model])


def _rounds_in(folder: Path) -> list[Path]:
    """Not those that hold verdicts alone: the results may lie among the outputs."""
    rounds = (child for child in _children(folder) if ROUND_NAME.fullmatch(child.name) and child.is_dir())
    return [each for each in rounds if [path.name for path in _children(each)] != ["eval.jsonl"]]


def _files(folder: Path) -> Iterator[Path]:
    for child in _children(folder):
        for path in _children(child) if child.name.lower() == "images" and child.is_dir() else [child]:
            if not (path.is_dir() or _RECORD_FILES.fullmatch(path.name) or RESULTS_FILES.fullmatch(path.name)):
                yield path


def _children(folder: Path) -> list[Path]:
    kept = (
        path for path in folder.iterdir() if not path.name.startswith(".") and path.name.lower() not in _SYSTEM_FILES
    )
    return sorted(kept, key=lambda path: natural_order(path.name))


def _output_names(tasks: Sequence[Task]) -> dict[str, TaskId]:
    stems = Counter(_fold(task.image.stem) for task in tasks)
    names = {_fold(task.image.stem): task.id for task in tasks if stems[_fold(task.image.stem)] == 1}
    return names | {_fold(task.output_stem): task.id for task in tasks}


def _fold(name: str) -> str:
    """Windows ignores case, and macOS stores accents as separate characters."""
    return unicodedata.normalize("NFC", name).casefold()
