"""The benchmark authors' figures, to stand beside a run of the same 280 tasks."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from babygen_eval.stats.accuracy import Accuracy, ModelAccuracy
from babygen_eval.stats.runs import Run
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.keys.storage import BUNDLED

_FIGURES = Path(__file__).with_name("published.json")


class Published(NamedTuple):
    models: list[ModelAccuracy]
    conditions: dict[str, str]
    source: str


def load_published(beside: Sequence[Run]) -> Published:
    """Raises `InputError` unless every run is on the benchmark's tasks."""
    benchmark = {path.stem for path in BUNDLED.glob("*.json")}
    for run in beside:
        if run.own_keys or {str(task) for task in run.summary.task_ids} != benchmark:
            raise InputError(
                f"--published: {run.summary.results.folder} is not a run of exactly the benchmark's "
                f"{len(benchmark)} tasks, so the published figures do not compare with it"
            )
    stored = json.loads(_FIGURES.read_text(encoding="utf-8"))
    accuracy = partial(Accuracy, rounds=stored["rounds"], interval=None)
    models = [
        ModelAccuracy(
            model=f"{name} (published, VLM-judged)",
            rounds=stored["rounds"],
            overall=accuracy(**model["overall"]),
            types=[accuracy(type=type_name, **each) for type_name, each in model["types"].items()],
            published=True,
        )
        for name, model in stored["models"].items()
    ]
    return Published(models, stored["conditions"] | {"tasks": str(len(benchmark))}, stored["source"])
