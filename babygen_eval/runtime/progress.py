"""How long work tells of its progress, and the bars that show it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Progress = Callable[[str, int, int], None]  # The stage, how much of it is done, and of how much.


def no_progress(stage: str, done: int, total: int) -> None:
    """For work that nobody watches."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage that is reported, on standard error."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    stages: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bars:

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage)
            bars.update(stages[stage], completed=done, total=total)

        yield advance


def progress_if_watched() -> AbstractContextManager[Progress]:
    """Bars in a terminal, and nothing in a notebook or a log."""
    return progress_bars() if sys.stderr and sys.stderr.isatty() else nullcontext(no_progress)
