"""Find generators' outputs, from the root of the official layout or from any folder inside it."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from babygen_eval.store.generation import GenerationRecord, read_generation
from babygen_eval.tasks.io.dataset import Task, TaskId
from babygen_eval.tasks.io.files import PICTURE_SUFFIXES, check_folder, natural_order

VIDEO_SUFFIXES = (".mp4", ".webm", ".mov", ".gif", ".mkv", ".m4v", ".avi", ".apng")
# The files at the top of a results folder, which may be the folder of outputs too. No model can have their names.
RESULTS_FILES = re.compile(
    r"summary\.(json|txt)|report\.html|(manifest|statistics|audit)\.json|(reviews|vlm-cache)\.jsonl", re.IGNORECASE
)
ROUND_NAME = re.compile(r"round[ _-]?\d+", re.IGNORECASE)
_ANY_ROUND = re.compile(r"(round|seed|run)[ _-]?\d+", re.IGNORECASE)  # A model may be named like the last two.
_COUNTER = re.compile(r"_\d{5}_?$")  # ComfyUI numbers what it saves.
_DEEPEST = 3  # Levels of an unknown folder in which pictures are looked for: a model, a round and its images.
_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")
_RECORD_FILES = re.compile(r"(results|eval|requests.*)\.jsonl|run\.json|drafts")


@dataclass(frozen=True)
class RoundFolder:
    model: str
    name: str
    folder: Path  # Holds the generation records, and the outputs either directly or under images/.
    model_folder: Path
    outputs: dict[TaskId, list[Path]]  # A folder holds frames. Several paths are a fault that the caller reports.
    strays: list[Path]  # Files, and folders of pictures, that answer no task of the dataset.

    @cached_property
    def records(self) -> dict[TaskId, GenerationRecord]:
        return read_generation(self.folder)

    def unrequested(self, tasks: Sequence[Task]) -> list[TaskId]:
        """Tasks that the model was never asked. Only records that account for every output can show that."""
        asked = {task for task, record in self.records.items() if record.revision or record.status != "pending"}
        is_known = self.records and all(task in self.records and self.records[task].revision for task in self.outputs)
        return [task.id for task in tasks if task.id not in asked] if is_known else []


class _Match(NamedTuple):
    task: TaskId
    distance: int  # From the task's official file name.


class Survey:
    """What lies under `generated`: the root, one model, one round, or a flat folder of pictures.

    Every picture or video there is an output, a stray, or in something that is `skipped`.
    """

    def __init__(self, generated: Path, tasks: Sequence[Task]) -> None:
        check_folder(generated)
        self.rounds: list[RoundFolder] = []
        self.skipped: dict[Path, list[Path]] = {}  # By model's folder: what it holds beside its rounds.
        self.unreadable: list[Path] = []
        self._names, top = _output_names(tasks), generated.resolve()
        if top.name.lower() == "images" and self._is_round(top.parent):
            top = top.parent
        if self._is_round(top):
            self._add_round(top.parent, top)
        elif self._holds_rounds(top):
            self._add_model(top)
        else:
            models = [each for each in _children(top) if self._may_be_model(each)]
            self._add_round(top, top, beside=models)
            for model in models:
                self._add_model(model)

    def _is_round(self, folder: Path) -> bool:
        """Alone, a folder such as run1 is a model."""
        if ROUND_NAME.fullmatch(folder.name):
            return True
        try:
            rounds = self._rounds_in(folder.parent) if _ANY_ROUND.fullmatch(folder.name) else []
            return folder in rounds and len(rounds) > 1 and self._holds_rounds(folder.parent)
        except OSError:
            return False

    def _holds_rounds(self, folder: Path) -> bool:
        """Beside other models, run1 is a model too."""
        rounds = self._rounds_in(folder)
        if not rounds or any(ROUND_NAME.fullmatch(each.name) for each in rounds):
            return bool(rounds)
        others = (each for each in _children(folder) if not _ANY_ROUND.match(each.name) and self._may_be_model(each))
        return not any(self._task_of(path) for each in others for path in _media_within(each))

    def _rounds_in(self, folder: Path) -> list[Path]:
        """Beside a flat folder's own outputs, run2 is no round."""
        rounds = [each for each in _children(folder) if _ANY_ROUND.fullmatch(each.name) and _may_be_round(each)]
        is_plain = not rounds or any(ROUND_NAME.fullmatch(each.name) for each in rounds)
        return rounds if is_plain or not any(map(self._task_of, _entries(folder))) else []

    def _may_be_model(self, path: Path) -> bool:
        return path.is_dir() and path.name.lower() != "images" and not self._task_of(path)

    def _add_model(self, model: Path) -> None:
        try:
            rounds = self._rounds_in(model)
            if rounds:
                self.skipped[model] = [each for each in _children(model) if each not in rounds and _holds_media(each)]
        except OSError:
            self.unreadable.append(model)
            return
        for folder in rounds or [model]:
            self._add_round(model, folder)

    def _add_round(self, model: Path, folder: Path, beside: Sequence[Path] = ()) -> None:
        try:
            entries = {path: self._task_of(path) for path in _entries(folder) if path not in beside}
        except OSError:  # Its outputs must not pass for missing ones.
            self.unreadable.append(folder)
            return
        closest: dict[TaskId, int] = {}
        for task, distance in filter(None, entries.values()):
            closest[task] = min(distance, closest.get(task, distance))
        outputs: dict[TaskId, list[Path]] = {}
        strays = []
        for path, match in entries.items():
            if match and closest[match.task] == match.distance:
                outputs.setdefault(match.task, []).append(path)
            elif not path.is_dir() or _holds_media(path):
                strays.append(path)
        name = "round1" if folder == model else folder.name
        self.rounds.append(RoundFolder(model.name, name, folder, model, outputs, strays))

    def _task_of(self, path: Path) -> _Match | None:
        """A task's own name outranks a numbered one, and a file a folder of frames, which may have come from it."""
        is_folder = path.is_dir()
        if not is_folder and not _is_media(path):
            return None
        stem = _fold(path.name if is_folder else path.stem)
        for distance, name in enumerate((stem, _COUNTER.sub("", stem)), 2 * is_folder):
            if name in self._names and (not is_folder or any(_media_within(path, depth=1))):
                return _Match(self._names[name], distance)
        return None


def find_rounds(generated: Path, tasks: Sequence[Task]) -> list[RoundFolder]:
    return Survey(generated, tasks).rounds


def _may_be_round(folder: Path) -> bool:
    """Not one that holds verdicts alone, as the results may lie among the outputs; nor a model named like run1."""
    try:
        names = [path.name for path in _children(folder)]
    except OSError:
        return folder.is_dir()
    is_model = not ROUND_NAME.fullmatch(folder.name) and any(map(_ANY_ROUND.fullmatch, names))
    return names != ["eval.jsonl"] and not is_model


def _entries(folder: Path) -> Iterator[Path]:
    for child in _children(folder):
        for path in _children(child) if child.name.lower() == "images" and child.is_dir() else [child]:
            if not (_RECORD_FILES.fullmatch(path.name) or RESULTS_FILES.fullmatch(path.name)):
                yield path


def _children(folder: Path) -> list[Path]:
    kept = (
        path for path in folder.iterdir() if not path.name.startswith(".") and path.name.lower() not in _SYSTEM_FILES
    )
    return sorted(kept, key=lambda path: natural_order(path.name))


def _is_media(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES + VIDEO_SUFFIXES


def _holds_media(path: Path) -> bool:
    """Or may hold some, for all that can be read. A report's charts are no outputs."""
    if not path.is_dir():
        return _is_media(path)
    is_report = path.name == "export" and path.with_name("statistics.json").exists()
    return not is_report and (not os.access(path, os.R_OK | os.X_OK) or any(_media_within(path)))


def _media_within(folder: Path, depth: int = _DEEPEST) -> Iterator[Path]:
    with suppress(OSError):
        for child in _children(folder):
            if _is_media(child):
                yield child
            elif depth > 1 and child.is_dir():
                yield from _media_within(child, depth - 1)


def _output_names(tasks: Sequence[Task]) -> dict[str, TaskId]:
    stems = Counter(_fold(task.image.stem) for task in tasks)
    names = {_fold(task.image.stem): task.id for task in tasks if stems[_fold(task.image.stem)] == 1}
    return names | {_fold(task.output_stem): task.id for task in tasks}


def _fold(name: str) -> str:
    """Windows ignores case, and macOS stores accents as separate characters."""
    return unicodedata.normalize("NFC", name).casefold()
