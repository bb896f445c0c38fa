"""Check a dataset before anything is paid for: its files, its ids, and each key against its answer image."""

import base64
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.vision.observation import observe
from babygen_eval.report.formats.html import render
from babygen_eval.report.overlay import draw_overlay
from babygen_eval.report.tables import some_of
from babygen_eval.runtime.progress import Progress
from babygen_eval.runtime.workers import map_in_processes
from babygen_eval.scoring.answers import PreparedTask, prepare_task
from babygen_eval.store.key_files import unused_keys, with_key_dir
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Dataset, Task, TaskId, find_meta_file, read_tasks
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import Picture, encode_picture, load_picture
from babygen_eval.tasks.keys.drawing import draw_key

_MAX_PICTURED_TASKS = 400
_PICTURE_SIDE = 640


@dataclass(frozen=True)
class TaskCheck:
    task: Task
    source: str | None = None  # Of the key; None if there is none.
    answer: str = "absent"  # The key's verdict on the answer image, or absent, unreadable or overruled.
    problem: str | None = None
    notes: tuple[str, ...] = ()
    pictures: tuple[str, ...] = ()  # JPEG in base64: the key on its puzzle, and an answer image that it does not pass.


@dataclass(frozen=True)
class DataCheck:
    tasks: list[TaskCheck]
    duplicates: list[str]
    notes: list[str]

    @property
    def problems(self) -> list[str]:
        return self.duplicates + [f"Task {each.task.id}: {each.problem}" for each in self.tasks if each.problem]

    @property
    def counts(self) -> dict[str, int]:
        sources, answers = Counter(each.source for each in self.tasks), Counter(each.answer for each in self.tasks)
        return {
            "tasks": len(self.tasks),
            "keys_bound": sources["bundled"] + sources["dataset"] + sources["custom"],
            "keys_custom": sources["custom"],
            "keys_derived": sources["derived"],
            "without_key": sources[None],
            "answer_images_absent": answers["absent"],
            "answer_images_passed": answers["correct"],
            "answer_images_unclear": answers["ambiguous"],
            "conflicts": answers["incorrect"],
            "answer_images_overruled": answers["overruled"],
        }

    def findings(self) -> list[str]:
        count = self.counts
        lines = [
            f"{count['tasks']} tasks: {count['keys_bound']} keys bound, {count['keys_derived']} derived from "
            f"answer images, {count['without_key']} without a key."
        ]
        if custom := [str(each.task.id) for each in self.tasks if each.source == "custom"]:
            overruled = f"; they overrule {count['answer_images_overruled']} answer image(s)"
            lines.append(f"{len(custom)} key(s) are custom, from --key-dir ({some_of(custom)}){overruled}.")
        lines += self.notes
        if count["answer_images_absent"] == count["tasks"]:
            return [*lines, "The answer images are absent, so no key was checked against one."]
        return [
            *lines,
            f"Answer images: {count['answer_images_passed']} pass their key, {count['conflicts']} are in conflict, "
            f"{count['answer_images_unclear']} are ambiguous, {count['answer_images_absent']} are absent.",
        ]


def check_dataset(source: Path, workers: int, progress: Progress, key_dir: Path | None = None) -> DataCheck:
    tasks: dict[TaskId, Task] = {}
    duplicates = []
    for place, task in read_tasks(find_meta_file(source)):
        if task.id in tasks:
            duplicates.append(f"{place}: duplicate taskId {task.id}")
        tasks.setdefault(task.id, task)
    if not tasks:
        raise InputError(f"{source}: holds no tasks")
    keyed = with_key_dir(Dataset(source, tuple(tasks.values())), key_dir).tasks
    found: dict[Task, TaskCheck] = {}
    for task, checked in map_in_processes(check_task, keyed, workers):
        checked = checked or TaskCheck(task, problem="The worker process died on this task.")
        found[task] = checked if checked.problem or len(found) < _MAX_PICTURED_TASKS else replace(checked, pictures=())
        progress("Checking", len(found), len(tasks))
    return DataCheck([found[task] for task in keyed], duplicates, unused_keys(key_dir, keyed) if key_dir else [])


def check_task(task: Task) -> TaskCheck:
    present = task.answer_image is not None and task.answer_image.exists()
    try:
        prepared = prepare_task(task)
    except InputError as error:
        return TaskCheck(task, answer="unreadable" if present else "absent", problem=str(error))
    drawn = draw_key(prepared.sheet.original, prepared.sheet.canvas.lift(prepared.key), _PICTURE_SIDE)
    notes = tuple(filter(None, (prepared.warning, prepared.key.note)))
    checked = TaskCheck(task, prepared.source, notes=notes, pictures=(_base64_jpeg(drawn),))
    return (
        _check_answer_image(checked, replace(prepared, rival=None), task.answer_image)
        if present and task.answer_image
        else checked
    )


def write_check_page(path: Path, check: DataCheck) -> None:
    tasks = sorted(check.tasks, key=lambda each: (each.problem is None, each.answer != "ambiguous"))
    write_atomically(path, render("keys.html", findings=check.findings(), problems=check.problems, tasks=tasks))


def _check_answer_image(checked: TaskCheck, prepared: PreparedTask, path: Path) -> TaskCheck:
    try:
        seen = observe(prepared.sheet, load_picture(path))
    except MediaError as error:
        return replace(checked, answer="unreadable", problem=str(error))
    judgement = prepared.judge(seen)
    checked = replace(checked, answer=judgement.verdict)
    if judgement.verdict == "correct":
        return checked
    overlay = draw_overlay(Evidence.of(seen, judgement), seen.output, zoom=1.1)
    checked = replace(checked, pictures=(*checked.pictures, _base64_jpeg(overlay)))
    if judgement.verdict == "incorrect" and prepared.source == "custom":
        checked = replace(checked, answer="overruled")
    elif judgement.verdict == "incorrect":
        return replace(checked, problem=f"in conflict; on its answer image: {judgement.explanation}")
    return replace(checked, notes=(*checked.notes, f"On its answer image: {judgement.explanation}"))


def _base64_jpeg(picture: Picture) -> str:
    return base64.b64encode(encode_picture(picture, ".jpg", quality=62)).decode()
