"""Users' own words for each task: a text file, or a function that is called with the task's row."""

import hashlib
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from babygen_eval.runtime.user_code import describe_failure, load_function
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task, TaskId
from babygen_eval.tasks.io.files import read_text

PLACEHOLDER = re.compile(r"\{(?:prompt|task)\}")
_FUNCTION = re.compile(r".*\.py:[^:]+")


@dataclass(frozen=True)
class TaskTexts:
    name: str  # FILE or FILE.py:FUNCTION, without the folder.
    template: str  # The file's text; or each different text of the function's, with the task's own words taken out.
    returned: Mapping[TaskId, str] = field(default_factory=dict)  # By the function.

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.template.encode()).hexdigest()

    def text_for(self, task: Task) -> str:
        return self.returned[task.id] if self.returned else fill_template(self.template, task)


def load_task_texts(source: Path, option: str, dataset: Sequence[Task], chosen: Sequence[Task]) -> TaskTexts:
    """Raises `InputError`, beginning with `option`, unless there is a text for each of the `chosen` tasks.

    A function is known by what it returns, not by its source, which may import its words or be edited elsewhere.
    It is called on the whole dataset, so that no filter or shard changes that.
    """
    where = f"{option} {source}"
    if _FUNCTION.fullmatch(source.name):
        with redirect_stdout(sys.stderr):  # What users' code prints must not spoil --json.
            returned = _call_on_tasks(load_function(str(source), where), where, dataset, chosen)
        templates = {returned[task.id].replace(task_words(task), "{prompt}") for task in dataset if task.id in returned}
        return TaskTexts(source.name, "\0".join(sorted(templates)), returned)
    if source.suffix == ".py":
        raise InputError(f"{where}: name the function too, as in {source.name}:FUNCTION")
    if not (text := read_text(source).strip()):
        raise InputError(f"{where}: the file is empty")
    return TaskTexts(source.name, text)


def fill_template(template: str, task: Task) -> str:
    return task_words(task).join(PLACEHOLDER.split(template))


def task_words(task: Task) -> str:
    return _sendable(task.prompt)


def _call_on_tasks(
    function: Callable[..., Any], where: str, dataset: Sequence[Task], chosen: Sequence[Task]
) -> dict[TaskId, str]:
    needed, returned = {task.id for task in chosen}, {}
    for task in dataset:
        try:
            returned[task.id] = _call(function, task, f"{where}, task {task.id}")
        except InputError:
            if task.id in needed:
                raise
    return returned


def _call(function: Callable[..., Any], task: Task, where: str) -> str:
    try:
        text = function(deepcopy(dict(task.row)))
    except (Exception, SystemExit) as error:
        raise InputError(f"{where}: called with the task's row, it raised {describe_failure(error)}") from error
    if not isinstance(text, str):
        raise InputError(f"{where}: it must return text, not {type(text).__name__}")
    if not text.strip():
        raise InputError(f"{where}: it returned an empty text")
    return _sendable(text)


def _sendable(text: str) -> str:
    """JSON can hold half a character; a request cannot."""
    return text.encode(errors="replace").decode()
