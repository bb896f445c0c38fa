"""A run's folder: what its name stands for, what is still missing from it, and who may write there."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from babygen_eval.generate.runs import Run
from babygen_eval.generate.scope import Scope, WorkItem
from babygen_eval.generate.token_limit import raised_limits
from babygen_eval.runtime.shards import Shard
from babygen_eval.store.generation import RUN_INFO_NAME, GenerationRecord, RunInfo, puzzle_hash, read_run_info
from babygen_eval.store.journal import Journal, write_listing
from babygen_eval.store.locks import lock_folder
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.files import write_atomically

_LOCK_WAIT_SECONDS = 300  # Shards take turns at the files they share; a whole job array may be in the queue.


class RunFolder:
    def __init__(self, root: Path, run: Run, scope: Scope) -> None:
        self.path, self.run, self.scope = root / run.name, run, scope
        self._wanted_info = run.describe()

    def inspect(self) -> tuple[RunInfo, list[WorkItem]]:
        """What the folder will stand for, and this shard's items. Writes nothing.

        Raises `InputError` if the folder holds work on other puzzles, or another model's or another prompt's.
        """
        numbers, journals = range(1, self.scope.rounds + 1), self._journals()
        self._check_puzzles(list(journals.values()))
        info = self._checked_info(list(journals.values()))
        tasks = self.scope.shard_tasks
        return info, [WorkItem(task, number, journals[f"round{number}"]) for number in numbers for task in tasks]

    @contextmanager
    def lock_shard(self) -> Iterator[None]:
        """Hold this shard's tasks. Other shards may write beside it; a command that shares a task is told to wait."""
        with ExitStack() as held:
            with lock_folder(self.path, wait=_LOCK_WAIT_SECONDS):
                if any(self.scope.shard.overlaps(other) for other in self._running_shards()):
                    raise InputError(f"{self.path}: another babygen command is writing here; wait for it to finish")
                held.enter_context(lock_folder(self.path / ".shards" / str(self.scope.shard)))
            yield

    def begin(self) -> list[WorkItem]:
        """Record the plan, so that what an interrupted run never reached is not taken for a wrong answer."""
        with lock_folder(self.path, wait=_LOCK_WAIT_SECONDS):
            info, items = self.inspect()
            self._store(info)
            for number in range(1, self.scope.rounds + 1):
                journal = Journal(self.path / f"round{number}", self.scope.dataset, self.scope.shard)
                (journal.folder / "images").mkdir(parents=True, exist_ok=True)
                unknown = [task for task in self.scope.chosen if task.id not in journal.records]
                journal.mark_planned([task.id for task in unknown if not journal.output_of(task)])
        for item in items:
            _reconcile(item)
        return items

    def finish(self) -> None:
        with lock_folder(self.path, wait=_LOCK_WAIT_SECONDS):
            for number in range(1, self.scope.rounds + 1):
                write_listing(self.path / f"round{number}", self.scope.dataset)
            # Only the requests show whether the model takes a seed: a user's function is not loaded before them.
            if info := read_run_info(self.path):
                self._store(info.model_copy(update={"seed": self._seed_in_effect(self._journals().values())}))

    def _journals(self) -> dict[str, Journal]:
        """Of the rounds that are asked for, and of any others that are there."""
        asked = {self.path / f"round{number}" for number in range(1, self.scope.rounds + 1)}
        folders = asked | set(self.path.glob("round[0-9]*/"))
        return {folder.name: Journal(folder, self.scope.dataset, self.scope.shard) for folder in folders}

    def _store(self, info: RunInfo) -> None:
        if info != read_run_info(self.path):
            write_atomically(self.path / RUN_INFO_NAME, info.model_dump_json(by_alias=True, indent=2) + "\n")

    def _seed_in_effect(self, journals: Iterable[Journal]) -> int | None:
        """None where the records show that the model is sent no seed."""
        sent = [record for journal in journals for record in journal.records.values() if record.model]
        telling = [record for record in sent if _is_paid(record)] or sent  # A failure may be of a mistyped start.
        return None if telling and all(record.seed is None for record in telling) else self.run.seed

    def _check_puzzles(self, journals: list[Journal]) -> None:
        """Of the whole dataset, whatever the filters choose: the folder is scored as one."""
        answered = defaultdict(set)
        for journal in journals:
            for record in journal.records.values():
                if record.puzzle_hash and journal.holds_work(record):
                    answered[record.task_id].add(record.puzzle_hash)
        hashes = {task: puzzle_hash(task) for task in self.scope.dataset if task.id in answered}
        if changed := [task for task, now in hashes.items() if now and answered[task.id] != {now}]:
            more = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
            raise InputError(
                f"{self.path} was made with another puzzle for task {changed[0].id}{more}: {changed[0].image} is not "
                "the picture that was sent. Give --data the dataset that it was made from, or choose another --out "
                "or --name"
            )

    def _checked_info(self, journals: list[Journal]) -> RunInfo:
        stored, wanted = read_run_info(self.path), self._wanted_info
        outputs = sum(journal.output_count for journal in journals)
        if stored is None:
            return wanted.model_copy(update={"inherited_outputs": outputs})
        records = [record for journal in journals for record in journal.records.values()]
        paid = [record for record in records if _is_paid(record)]
        seed = self._seed_in_effect(journals)
        if seed is None or stored.seed is None:  # The first release stored a seed for every model.
            stored = stored.model_copy(update={"seed": wanted.seed})
        if any(record.cut_off for record in records):
            settings = stored.settings | raised_limits(stored.settings, wanted.settings)
            stored = stored.model_copy(update={"settings": settings})
        difference = _difference(stored, wanted)
        if difference is None:
            stored = stored.model_copy(update={"seed": seed})
            prompts = {task.id: self.run.wrapper.wrap(task).text for task in self.scope.chosen}
            for record in paid:
                if record.prompt not in (None, prompts.get(record.task_id, record.prompt)):
                    raise self._name_taken(f"another prompt for task {record.task_id}")
            knows_step = wanted.step is not None or self.run.in_sweep
            return stored.model_copy(update={"step": wanted.step}) if knows_step else stored
        others = [shard for shard in self._running_shards() if shard != self.scope.shard]
        if outputs > stored.inherited_outputs or others or any(r.job or r.empty_replies for r in paid):
            raise self._name_taken(difference)
        return wanted.model_copy(update={"inherited_outputs": outputs})  # A start with a mistyped id left nothing.

    def _name_taken(self, difference: str) -> InputError:
        return InputError(f"{self.path} was made with {difference}; choose another --name")

    def _running_shards(self) -> Iterator[Shard]:
        for folder in self.path.glob(".shards/[0-9]*-of-[0-9]*/"):
            try:
                with lock_folder(folder):
                    continue
            except InputError:
                yield Shard.parse(folder.name.replace("-of-", "/"))


def _is_paid(record: GenerationRecord) -> bool:
    return bool(record.job or record.empty_replies or (record.status == "done" and record.model))


def _reconcile(item: WorkItem) -> None:
    """Make the record agree with the file, after a crash between the two or a deletion."""
    record, output = item.record, item.journal.output_of(item.task)
    if output and record and record.status != "done":
        item.update(status="done", output=output, job=None)
    elif not output and record and record.status == "done":
        item.update(status="pending", message="the output has been deleted")
    if not output and record and record.revision:
        item.journal.remove_partial_files(item.task)


def _difference(stored: RunInfo, wanted: RunInfo) -> str | None:
    """The first thing in which two runs differ, in words."""
    same_weights = "weights" in stored.settings and stored.settings["weights"] == wanted.settings.get("weights")
    if stored.model != wanted.model and not same_weights:
        return f"another model ({stored.model}, not {wanted.model})"
    if stored.prompt_hash != wanted.prompt_hash:
        return f"another prompt ({stored.prompt}, {stored.prompt_hash})"
    before: dict[str, Any] = {"seed": stored.seed, "media": stored.media, **stored.settings}
    now: dict[str, Any] = {"seed": wanted.seed, "media": wanted.media, **wanted.settings}
    for name in sorted(before.keys() | now.keys()):
        if before.get(name) != now.get(name):
            return f"other settings ({name} was {json.dumps(before.get(name))}, not {json.dumps(now.get(name))})"
    return None
