"""Datasets in the official layout: a folder with ``meta_data.jsonl`` and the pictures that it names."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.archives import unpacked
from babygen_eval.tasks.io.files import inside, read_rows
from babygen_eval.tasks.kinds import ANSWER_KINDS, AnswerKind, infer_kind

META_NAME = "meta_data.jsonl"
MAX_FIELD_CHARACTERS = 2**20
TaskId = int | str


@dataclass(frozen=True)
class Task:
    id: TaskId
    type: str
    subtype: str
    prompt: str
    image: Path
    kind: AnswerKind | None = None  # None when neither the row nor its wording says.
    answer_image: Path | None = None  # As the row names it; the file may be absent.
    key_file: Path | None = None
    row: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)  # As read, for users' functions.
    custom_key: Path | None = None  # From ``--key-dir``. It outranks every other.

    @property
    def output_stem(self) -> str:
        """The official name of this task's output, without an extension."""
        return f"{self.image.stem}_task{self.id}"


@dataclass(frozen=True)
class Dataset:
    source: Path  # What the user named.
    tasks: tuple[Task, ...]
    key_dir: Path | None = None


@dataclass(frozen=True)
class TaskFilter:
    """A choice among tasks: by id and subtype, then the first `limit` of those, or a `sample` of them."""

    ids: Sequence[str] = ()
    subtypes: Sequence[str] = ()
    limit: int | None = None
    sample: int | None = None

    def apply(self, tasks: Sequence[Task]) -> list[Task]:
        if self.limit is not None and self.sample is not None:
            raise InputError("--limit takes the first tasks, and --sample some of each subtype; give one of them")
        ids = {normalise_id(each) for each in self.ids}
        if unknown := ids - {task.id for task in tasks}:
            raise InputError(f"--task {min(map(str, unknown))}: the dataset has no such task")
        subtypes = {fold_name(each) for each in self.subtypes}
        if unknown_subtypes := subtypes - {fold_name(task.subtype) for task in tasks}:
            known = ", ".join(sorted({task.subtype for task in tasks}))
            raise InputError(f"--subtype {min(unknown_subtypes)}: no such subtype; the dataset has {known}")
        chosen = [t for t in tasks if (not ids or t.id in ids) and (not subtypes or fold_name(t.subtype) in subtypes)]
        if not chosen:
            raise InputError(f"no task matches {self}")
        return chosen[: self.limit] if self.sample is None else _stratified_sample(chosen, self.sample)

    def __str__(self) -> str:
        """The filter as command-line options; empty when it takes everything."""
        parts = [f"--task {each}" for each in self.ids] + [f'--subtype "{each}"' for each in self.subtypes]
        counts = {"--limit": self.limit, "--sample": self.sample}
        return " ".join(parts + [f"{flag} {count}" for flag, count in counts.items() if count is not None])


def _stratified_sample(tasks: Sequence[Task], count: int) -> list[Task]:
    """Subtypes in proportion, by Sainte-Lague's method. A larger sample holds every smaller one.

    A hash of the id stands for the seeded draw, so that no library's version or order of rows can change a sample.
    """
    draw = {task.id: hashlib.sha256(f"sample/{task.id}".encode()).digest() for task in tasks}
    subtypes = defaultdict(list)
    for task in sorted(tasks, key=lambda task: draw[task.id]):
        subtypes[task.type, task.subtype].append(task.id)
    turn = {each: (place + 0.5) / len(ids) for ids in subtypes.values() for place, each in enumerate(ids)}
    taken = set(sorted(turn, key=lambda each: (turn[each], draw[each]))[:count])
    return [task for task in tasks if task.id in taken]


def load_dataset(source: Path | str) -> Dataset:
    """Read a dataset from its folder, task file, zip or Parquet file. Raises `InputError` for the first faulty row."""
    tasks: dict[TaskId, Task] = {}
    meta = find_meta_file(Path(source))
    for place, task in read_tasks(meta):
        if task.id in tasks:
            raise InputError(f"{place}: duplicate taskId {task.id}")
        tasks[task.id] = task
    if not tasks:
        raise InputError(f"{meta}: holds no tasks")
    return Dataset(Path(source), tuple(tasks.values()))


def find_meta_file(source: Path) -> Path:
    source = unpacked(source)
    if source.is_file():
        return source
    if not source.is_dir():
        raise InputError(f"{source}: no such folder or file")
    if (source / META_NAME).is_file():
        return source / META_NAME
    nested = [path for path in source.glob(f"*/{META_NAME}") if path.parent.name != "__MACOSX"]
    if len(nested) == 1:  # The official zip unpacks to one inner folder.
        return nested[0]
    raise InputError(f"{source}: holds no {META_NAME}")


def read_tasks(meta: Path) -> Iterator[tuple[str, Task]]:
    """Every row as a task, with its place in the file. Duplicate ids are left to the caller."""
    spellings: dict[str, str] = {}
    for place, row in read_rows(meta):
        try:
            yield place, _parse_task(row, meta.parent, spellings)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def normalise_id(value: object) -> TaskId:
    """445, 445.0 and "445" are one id. Other ids become part of a file name, so they must be plain."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value).strip()
    if isinstance(value, bool) or not isinstance(value, int | str) or not re.fullmatch(r"\w[\w.-]{0,63}", text):
        raise InputError(f"taskId {text[:70]!r} must be a whole number or a short name of letters, digits, '-' and '_'")
    return int(text) if re.fullmatch(r"0|[1-9][0-9]*", text) else text


def fold_name(name: str) -> str:
    return " ".join(name.casefold().split())


def _parse_task(row: dict[str, Any], root: Path, spellings: dict[str, str]) -> Task:
    def text(field: str, required: bool = False) -> str:
        value = row.get(field)
        if value is not None and not isinstance(value, str):
            raise InputError(f"{field} must be text")
        if len(value or "") > MAX_FIELD_CHARACTERS:
            raise InputError(f"{field} is longer than the limit of {MAX_FIELD_CHARACTERS:,} characters")
        if required and not (value or "").strip():
            raise InputError(f"{field} is missing")
        return (value or "").strip()

    def group(field: str) -> str:
        name = " ".join(text(field).split()) or "Unknown"
        return spellings.setdefault(f"{field}/{fold_name(name)}", name)  # One table row, however it is typed.

    def optional_path(field: str) -> Path | None:
        return inside(root, text(field), field) if text(field) else None

    if row.get("taskId") is None:
        raise InputError("taskId is missing")
    prompt, subtype, stated = text("generationPrompt", required=True), group("subtype"), text("answerKind").lower()
    kind = next((each for each in ANSWER_KINDS if each == stated), None)
    if stated and kind is None:
        raise InputError(f"answerKind {stated!r} is not one of {', '.join(ANSWER_KINDS)}")
    return Task(
        id=normalise_id(row["taskId"]),
        type=group("type"),
        subtype=subtype,
        prompt=prompt,
        image=inside(root, text("image", required=True), "image"),
        kind=kind or infer_kind(prompt, subtype),
        answer_image=optional_path("answerImage"),
        key_file=optional_path("answerKey"),
        row=row,
    )
