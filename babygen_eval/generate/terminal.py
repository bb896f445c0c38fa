"""Showing a generation run. Names and providers' words are always plain text, never markup."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from babygen_eval.generate.folder import Item
from babygen_eval.generate.loop import Summary
from babygen_eval.generate.presets import Catalogue
from babygen_eval.runtime.secrets import redacted


class Display:
    """A progress bar and warnings, on standard error."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        self._progress = Progress(
            *columns, TimeRemainingColumn(), console=console, transient=True, disable=not console.is_terminal
        )
        self._bar: TaskID = self._progress.add_task("Preparing", total=None)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._progress.stop()

    def warn(self, message: str) -> None:
        self._say(f"warning: {message}")

    def started(self, name: str, total: int) -> None:
        self._progress.reset(self._bar, description=name, total=total)

    def settled(self, name: str, item: Item) -> None:
        self._progress.advance(self._bar)
        if item.state != "done":
            message = item.journal.records[item.task.id].message
            self._say(f"{name}, round {item.round}, task {item.task.id}: {item.state}: {message}")

    def _say(self, line: str) -> None:
        self._progress.console.print(Text(redacted(line)), soft_wrap=True)


def print_summaries(summaries: Sequence[Summary], dry_run: bool, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"dry_run": dry_run, "runs": [asdict(summary) for summary in summaries]}, indent=2))
        return
    has_costs = any(each.cost is not None for each in summaries)
    numbers = ["Done", "Refused", "Failed", "To request", "To collect"] + ["Cost"] * has_costs
    table = Table(*_text_columns("Run", "Model"), *(Column(name, justify="right") for name in numbers), box=None)
    for each in summaries:
        cost = [] if not has_costs else ["" if each.cost is None else f"${each.cost:.2f}"]
        cells = [each.name, each.model, each.done, each.refused, each.failed, each.to_request, each.to_collect, *cost]
        table.add_row(*(Text(redacted(cell)) for cell in cells))
    Console().print(table)
    requests = sum(each.to_request for each in summaries)
    if dry_run:
        print(f"Dry run: {requests} requests would be sent, and more only if a reply holds no output.")
    elif missing := requests + sum(each.to_collect for each in summaries):
        print(f"{missing} outputs are still missing. The same command asks for those alone.")


def print_presets(catalogue: Catalogue, as_json: bool) -> None:
    presets = {name: catalogue.resolve(name) for name in catalogue.presets}
    if as_json:
        print(json.dumps({name: preset.model_dump(exclude_none=True) for name, preset in presets.items()}, indent=2))
        return
    table = Table(*_text_columns("Preset", "Model", "About"), box=None)
    for name, preset in presets.items():
        table.add_row(*(Text(redacted(cell)) for cell in (name, preset.model, preset.about)))
    Console().print(table)


def _text_columns(*names: str) -> list[Column]:
    return [Column(name, overflow="fold") for name in names]
