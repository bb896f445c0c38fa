"""The checks that the command line's parser makes, for arguments that come from Python."""

from collections.abc import Iterable
from numbers import Integral
from os import PathLike
from typing import Any, Literal, get_args

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskFilter, TaskId

StrPath = str | PathLike[str]
Keys = Literal["auto", "derived"]


def as_list(value: object) -> list[Any]:
    """One value or several. Text is one value."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def check_choice(name: str, value: object, choices: object) -> None:
    """`choices` is a `Literal` type. None, which leaves an option unset, passes."""
    if value is not None and value not in get_args(choices):
        raise InputError(f"{name}={value!r}: choose from {', '.join(get_args(choices))}")


def check_count(name: str, value: object, least: int = 1) -> None:
    if value is not None and (not isinstance(value, Integral) or int(value) < least):
        raise InputError(f"{name}={value!r}: must be a whole number, {least} or more")


def choose_tasks(
    task: TaskId | Iterable[TaskId] | None, subtype: str | Iterable[str] | None, limit: int | None, sample: int | None
) -> TaskFilter:
    check_count("limit", limit)
    check_count("sample", sample)
    ids, subtypes = tuple(map(str, as_list(task))), tuple(map(str, as_list(subtype)))
    if (task is not None and not ids) or (subtype is not None and not subtypes):  # It would mean every task.
        raise InputError("the list of tasks or subtypes is empty; pass None for all of them")
    return TaskFilter(ids, subtypes, limit, sample)
