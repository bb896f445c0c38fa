"""Show a generation run as it goes. Names and providers' words are always plain text, never markup."""

from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.text import Text

from babygen_eval.generate.scope import WorkItem
from babygen_eval.runtime.secrets import redacted


class GenerationProgress:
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

    def run_started(self, name: str, total: int) -> None:
        self._progress.reset(self._bar, description=name, total=total)

    def item_finished(self, name: str, item: WorkItem) -> None:
        self._progress.advance(self._bar)
        if item.state != "done":
            message = item.journal.records[item.task.id].message
            self._say(f"{name}, round {item.round}, task {item.task.id}: {item.state}: {message}")

    def _say(self, line: str) -> None:
        self._progress.console.print(Text(redacted(line)), soft_wrap=True)
