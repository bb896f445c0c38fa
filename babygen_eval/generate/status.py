"""Where a run stands: told as it goes, and summed up at the end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from babygen_eval.generate.runs import Run
from babygen_eval.generate.scope import WorkItem


class Listener(Protocol):
    def warn(self, message: str) -> None: ...
    def run_started(self, name: str, total: int) -> None: ...
    def item_finished(self, name: str, item: WorkItem) -> None: ...


@dataclass(frozen=True)
class RunSummary:
    """Where a run stands, for the tasks and rounds that the command covers."""

    name: str
    model: str
    done: int
    refused: int
    failed: int
    to_request: int  # Includes the failed ones that have no job to collect.
    to_collect: int
    cost: float | None = None  # Of this command's replies, where the provider says.

    @property
    def missing(self) -> int:
        """Outputs whose request failed or was never made. A refusal is an answer."""
        return self.to_request + self.to_collect


def summarise_run(run: Run, items: Sequence[WorkItem]) -> RunSummary:
    states = Counter(item.state for item in items)
    has_job = Counter(bool(item.job) for item in items if item.is_missing)
    return RunSummary(
        run.name,
        str(run.spec),
        done=states["done"],
        refused=states["refused"],
        failed=states["error"],
        to_request=has_job[False],
        to_collect=has_job[True],
    )
