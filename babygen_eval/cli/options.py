"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from babygen_eval.tasks.io.dataset import TaskFilter

Data = Annotated[
    Path | None,
    typer.Option("--data", help="Dataset: a folder, its meta_data.jsonl, a zip or Parquet. Default: the fetched one."),
]
KeyDir = Annotated[
    Path | None, typer.Option("--key-dir", help="Keys that outrank all others, from `data keys` or the viewer.")
]
Limit = Annotated[int | None, typer.Option("--limit", min=1, help="Only the first N tasks.")]
Sample = Annotated[
    int | None, typer.Option("--sample", min=1, help="Only N tasks, with subtypes in proportion; always the same ones.")
]
Subtypes = Annotated[list[str] | None, typer.Option("--subtype", help="Only this subtype; repeatable.")]
TaskIds = Annotated[list[str] | None, typer.Option("--task", help="Only this task id; repeatable, or 1,2,3.")]
Workers = Annotated[int | None, typer.Option("--workers", min=1, help="Processes. Default: one a core, as needed.")]
RayAddress = Annotated[
    str | None,
    typer.Option("--ray", metavar="ADDRESS", help="Work on a Ray cluster: local, auto, HOST:PORT or ray://HOST:PORT."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def task_filter(
    ids: list[str] | None, subtypes: list[str] | None, limit: int | None, sample: int | None
) -> "TaskFilter":
    from babygen_eval.tasks.io.dataset import TaskFilter

    listed = tuple(part for each in ids or [] for part in each.split(","))
    return TaskFilter(listed, tuple(subtypes or ()), limit, sample)
