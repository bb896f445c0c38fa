"""Tasks as a trainer names them in its metadata: by an id, or by a recipe."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from numbers import Integral

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task, TaskId, normalise_id
from babygen_eval.tasks.procedural.families import Puzzle, Recipe, check_recipe

Source = Task | Puzzle | Recipe
_SHOWN = 40  # Characters of a bad value.


class TaskNames:
    def __init__(self, tasks: Iterable[Task], where: str) -> None:
        """`where` says, for an error, which tasks have ids here."""
        self._by_id, self._where = defaultdict[TaskId, list[Task]](list), where
        for task in tasks:
            self._by_id[task.id].append(task)

    @property
    def ids(self) -> list[TaskId]:
        return list(self._by_id)

    def resolve(self, name: object) -> Source:
        if isinstance(name, Source):
            return name
        if isinstance(name, Mapping):
            return _recipe(name)
        if isinstance(name, bool) or not isinstance(name, Integral | float | str):
            raise InputError(f"a task is an id, or a recipe with a family and a seed; this is a {type(name).__name__}")
        found = self._by_id.get(task_id := normalise_id(int(name) if isinstance(name, Integral) else name), [])
        if not found:
            raise InputError(f"there is no task {task_id}; {self._where}")
        if len(found) > 1:
            raise InputError(f"{len(found)} tasks have the id {task_id}; pass the task itself")
        return found[0]


def _recipe(fields: Mapping[object, object]) -> Recipe:
    if unknown := [name for name in fields if name not in Recipe._fields]:
        raise InputError(f"a recipe has a family, a seed and perhaps a difficulty, but no {unknown[0]!r:.{_SHOWN}}")
    if not isinstance(family := fields.get("family"), str):
        raise InputError('a recipe needs the name of a family, as in {"family": "maze", "seed": 7}')
    difficulty = fields.get("difficulty", Recipe._field_defaults["difficulty"])
    recipe = Recipe(family[:_SHOWN], _whole("seed", fields.get("seed")), _whole("difficulty", difficulty))
    check_recipe(*recipe)
    return recipe


def _whole(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"a recipe's {name} must be a whole number, not {value!r:.{_SHOWN}}")
    return int(value)
