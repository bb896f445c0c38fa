"""How many options each task offers, which is what a guess's chance follows from."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from babygen_eval.store.results import Results
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task, TaskId, load_dataset
from babygen_eval.tasks.keys import Key, SelectKey
from babygen_eval.tasks.keys.storage import bundled_key_file, load_key

# By task id, for tasks with one right option. None where no key says: a derived one only guesses at the options.
OptionCounts = dict[str, int | None]


def count_options(tasks: Iterable[Task]) -> OptionCounts:
    counts = {str(task.id): _options_of(task) for task in tasks}
    return {task: count for task, count in counts.items() if count != 0}


def stored_options(results: Results, task_ids: Iterable[TaskId]) -> OptionCounts:
    """As they were at the scoring. For results that do not say, from their dataset or else the bundled keys."""
    if results.manifest and results.manifest.options is not None:
        return results.manifest.options
    if data := results.data_path():
        with suppress(InputError):
            return count_options(load_dataset(data).tasks)
    counts = {str(task): _bundled_options(path) if (path := bundled_key_file(task)) else None for task in task_ids}
    return {task: count for task, count in counts.items() if count != 0}


def _options_of(task: Task) -> int | None:
    with suppress(InputError):  # The task's rows name a damaged key.
        if path := task.custom_key or task.key_file:
            return _choices(load_key(path))
        if path := bundled_key_file(task.id):
            return _bundled_options(path)
    return None if task.kind == "select" else 0


@cache
def _bundled_options(path: Path) -> int | None:
    return _choices(load_key(path))


def _choices(key: Key) -> int | None:
    """0 unless exactly one option is right. A printed example is no choice."""
    if not isinstance(key, SelectKey):
        return 0
    roles = [option.role for option in key.all_options()]
    if roles.count("right") != 1:
        return 0
    return None if key.derived else 1 + roles.count("wrong")
