"""The benchmark authors' figures, to stand beside a run of the same 280 tasks."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from babygen_eval.stats.accuracy import Accuracy, Group, Groups, ModelAccuracy
from babygen_eval.stats.runs import Run
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskId
from babygen_eval.tasks.keys.storage import BUNDLED

_FIGURES = Path(__file__).with_name("published.json")
LABEL = "published, VLM-judged"


class Published(NamedTuple):
    models: list[ModelAccuracy]
    conditions: dict[str, str]
    source: str
    renamed: dict[Group, Group]  # From the authors' name to that of the runs.


def load_published(beside: Sequence[Run], groups: Groups) -> Published:
    """Subtypes are named as in `groups`. Raises `InputError` unless every run is on the benchmark's tasks."""
    benchmark = {path.stem for path in BUNDLED.glob("*.json")}
    for run in beside:
        if run.own_keys or {str(task) for task in run.summary.task_ids} != benchmark:
            raise InputError(
                f"--published: {run.summary.results.folder} is not a run of exactly the benchmark's "
                f"{len(benchmark)} tasks, so the published figures do not compare with it"
            )
    stored = json.loads(_FIGURES.read_text(encoding="utf-8"))
    names = _names(stored["subtype_tasks"], groups)
    accuracy = partial(Accuracy, rounds=stored["rounds"], interval=None)
    models = [
        ModelAccuracy(
            model=f"{name} ({LABEL})",
            rounds=stored["rounds"],
            overall=accuracy(**model["overall"]),
            types=[accuracy(type=type_name, **each) for type_name, each in model["types"].items()],
            subtypes=[
                accuracy(type=names[group][0], subtype=names[group][1], **model["subtypes"][group])
                for group in sorted(names, key=names.__getitem__)
            ],
            published=True,
        )
        for name, model in stored["models"].items()
    ]
    renamed = {_group(theirs): ours for theirs, ours in names.items() if _group(theirs) != ours}
    return Published(models, stored["conditions"] | {"tasks": str(len(benchmark))}, stored["source"], renamed)


def _names(subtype_tasks: Mapping[str, list[TaskId]], groups: Groups) -> dict[str, Group]:
    """A published subtype takes the name of ours that has the same tasks: the dataset has renamed one since."""
    names = {}
    for theirs, tasks in subtype_tasks.items():
        ours = {groups[task] for task in tasks if task in groups}
        same = len(ours) == 1 and all(task in tasks for task, group in groups.items() if group in ours)
        names[theirs] = ours.pop() if same else _group(theirs)
    return names


def _group(name: str) -> Group:
    type_name, subtype = name.split("/")
    return type_name, subtype
