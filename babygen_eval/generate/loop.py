"""Filling the folders of several runs, a bounded number of requests at a time."""

import itertools
import queue
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Protocol

from babygen_eval.generate.asking import Asker
from babygen_eval.generate.folder import Item, RunFolder
from babygen_eval.generate.interface import Generator, ModelSpec
from babygen_eval.generate.providers import HOSTED, Loader
from babygen_eval.runtime.rate_limit import RateLimiter, StoppedError
from babygen_eval.tasks.errors import InputError

_HOSTED_CONCURRENCY = 4  # As in the official toolkit.
_MOST_FAILURES_IN_A_ROW = 20  # By then the fault is not the puzzles', and each try may be billed.


@dataclass(frozen=True)
class Limits:
    attempts: int = 3
    concurrency: int | None = None  # None: 4 for hosted models, 1 for each copy of a local one.
    per_minute: float | None = None


@dataclass(frozen=True)
class Summary:
    """Where a run stands, for the tasks and rounds that the command covers."""

    name: str
    model: str
    done: int
    refused: int
    failed: int
    to_request: int  # Includes the failed ones that have no job to collect.
    to_collect: int
    cost: float | None = None  # Of this command's replies, where the provider says.


class Watcher(Protocol):
    def warn(self, message: str) -> None: ...
    def started(self, name: str, total: int) -> None: ...
    def settled(self, name: str, item: Item) -> None: ...


def plan(folders: Sequence[RunFolder], watcher: Watcher) -> list[Summary]:
    """What is there and what would be asked for. Writes and sends nothing."""
    summaries = []
    for folder in folders:
        info, items = folder.survey()
        if info.inherited_outputs:
            watcher.warn(
                f"{folder.path}: {info.inherited_outputs} outputs were made by another tool. They are kept, "
                "but their model and prompt are unknown and may differ from the new ones'"
            )
        summaries.append(_summarise(folder, items))
    return summaries


def fill(
    folders: Sequence[RunFolder],
    limits: Limits,
    watcher: Watcher,
    load: Callable[[ModelSpec], Generator] | None = None,
) -> list[Summary]:
    """Ask for everything that is missing. `load` may stand in for the generators, to run them elsewhere."""
    load = load or Loader()
    unfinished = [
        folder
        for folder, summary in zip(folders, plan(folders, watcher), strict=True)
        if summary.to_request or summary.to_collect
    ]
    for folder in folders:
        if folder.path.exists():
            with folder.claim():  # Say that it is busy before loading 40 GB.
                pass
    # Faults that can be found now are, before any folder is made: a missing key, a wrong option, a bad adapter.
    local = [folder for folder in unfinished if folder.run.spec.provider not in HOSTED]
    first_weights = next(itertools.groupby(local, lambda each: replace(each.run.spec, adapter=None)), (None, ()))[1]
    for folder in (*(each for each in unfinished if each not in local), *first_weights):
        _check_prompts(load(folder.run.spec), folder)
    with ExitStack() as claims:
        for folder in folders:
            claims.enter_context(folder.claim())
        planned = [(folder, folder.begin()) for folder in folders]
        return [_fill_one(folder, items, limits, watcher, load) for folder, items in planned]


def _fill_one(
    folder: RunFolder, items: list[Item], limits: Limits, watcher: Watcher, load: Callable[[ModelSpec], Generator]
) -> Summary:
    # Jobs that are already paid for come first, before they expire.
    wanted = sorted((item for item in items if item.is_wanted), key=lambda item: not item.job)
    costs: list[float] = []
    try:
        if wanted:
            generator = load(folder.run.spec)
            if cut := _check_prompts(generator, folder):
                watcher.warn(f"{folder.run.name}: the text encoder drops the end of {cut} prompts, after the task")
            limiter = RateLimiter(limits.per_minute)
            asker = Asker(generator, folder.run, limits.attempts, limiter)
            watcher.started(folder.run.name, len(wanted))
            usual = _HOSTED_CONCURRENCY if folder.run.spec.provider in HOSTED else generator.copies
            _Crew(asker, limiter, folder, watcher).work_through(wanted, limits.concurrency or usual)
            costs = asker.costs
    except BaseException:
        with suppress(InputError, OSError):  # The first fault is the one to tell.
            folder.finish()
        raise
    folder.finish()
    return replace(_summarise(folder, items), cost=sum(costs) if costs else None)


def _check_prompts(generator: Generator, folder: RunFolder) -> int:
    """Raise if the model would not read the whole of some task; else count the prompts that lose other words."""
    prompts = {task.id: folder.run.wrapper.wrap(task) for task in folder.scope.own}
    cut = {task_id: prompt for task_id, prompt in prompts.items() if generator.tokens_cut(prompt.text)}
    for task_id, prompt in cut.items():
        if tokens := generator.tokens_cut(prompt.text[: prompt.task_end]):
            raise InputError(
                f"task {task_id}: the text encoder of {folder.run.spec.id} would cut off the last {tokens} tokens "
                "of the task; put {prompt} first in the template, or leave the task out"
            )
    return len(cut)


class _Crew:
    """Threads that share one queue of batches, and stop together."""

    def __init__(self, asker: Asker, limiter: RateLimiter, folder: RunFolder, watcher: Watcher) -> None:
        self._asker, self._limiter, self._run, self._watcher = asker, limiter, folder.run, watcher
        self._batches: queue.SimpleQueue[Sequence[Item]] = queue.SimpleQueue()
        self._faults: list[Exception] = []
        self._failures_in_a_row = 0
        self._lock = threading.Lock()

    def work_through(self, items: Sequence[Item], concurrency: int) -> None:
        spec = self._run.spec
        for start in range(0, len(items), spec.batch_size):
            self._batches.put(items[start : start + spec.batch_size])
        if spec.provider in HOSTED or concurrency > 1:
            self._work_in_threads(min(concurrency, len(items)))
        else:
            self._work()  # On this thread, Ctrl-C reaches a local model in the middle of a long clip.
        if self._faults:
            raise self._faults[0]

    def _work_in_threads(self, count: int) -> None:
        finished = [threading.Event() for _ in range(count)]  # An interrupted `join` can lose track of its thread.
        started = []

        def work(done: threading.Event) -> None:
            try:
                self._work()
            finally:
                done.set()

        try:
            for done in finished:
                threading.Thread(target=work, args=(done,), daemon=True).start()
                started.append(done)
            _wait_for(started)
        except KeyboardInterrupt:
            self._limiter.stop()
            self._watcher.warn("stopping once the replies on their way are saved; Ctrl-C again abandons them")
            _wait_for(started)
            raise

    def _work(self) -> None:
        try:
            while True:
                batch = self._batches.get_nowait()
                self._asker.settle(batch)
                for item in batch:
                    self._count(item)
        except (queue.Empty, StoppedError):
            return
        except Exception as fault:
            self._faults.append(fault)
            self._limiter.stop()

    def _count(self, item: Item) -> None:
        with self._lock:
            self._watcher.settled(self._run.name, item)
            was_asked = item.journal.records[item.task.id].model is not None  # Not so for an unreadable puzzle.
            self._failures_in_a_row = self._failures_in_a_row + was_asked if item.state == "error" else 0
            if self._failures_in_a_row == _MOST_FAILURES_IN_A_ROW and not self._batches.empty():
                self._limiter.stop()
                self._watcher.warn(f"{self._run.name}: stopping after {_MOST_FAILURES_IN_A_ROW} failures in a row")


def _wait_for(events: Sequence[threading.Event]) -> None:
    for event in events:
        while not event.wait(0.2):  # Windows delivers Ctrl-C only between waits.
            pass


def _summarise(folder: RunFolder, items: Sequence[Item]) -> Summary:
    states = Counter(item.state for item in items)
    has_job = Counter(bool(item.job) for item in items if item.is_wanted)
    return Summary(
        folder.run.name,
        str(folder.run.spec),
        done=states["done"],
        refused=states["refused"],
        failed=states["error"],
        to_request=has_job[False],
        to_collect=has_job[True],
    )
