"""Send requests and record what comes of them. Each step is on disk before the next is taken."""

import hashlib
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from babygen_eval.generate.canvas import pad
from babygen_eval.generate.interface import Generator, QueuedJob, Reply, Request
from babygen_eval.generate.media import output_suffix
from babygen_eval.generate.polling import wait_for_job
from babygen_eval.generate.runs import Run
from babygen_eval.generate.scope import WorkItem
from babygen_eval.generate.token_limit import CutOffReply
from babygen_eval.runtime.http_errors import RequestError, classify
from babygen_eval.runtime.rate_limit import RateLimiter
from babygen_eval.runtime.retries import send_with_retries
from babygen_eval.runtime.secrets import redacted
from babygen_eval.store.generation import GenerationRecord, Padding, puzzle_hash
from babygen_eval.store.versioned import timestamp
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.pictures import load_picture

Outcome = Reply | QueuedJob | RequestError


class _Prepared(NamedTuple):
    item: WorkItem
    request: Request
    padding: Padding


def task_seed(base: int, item: WorkItem, attempt: int) -> int:
    """The same for every model, shard and order of work. 31 bits, which every provider takes."""
    digest = hashlib.sha256(f"{base}/{item.round}/{item.task.id}/{attempt}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


class Requester:
    """Shared by the threads of one run. `attempts` limits the replies that may hold no output."""

    def __init__(self, generator: Generator, run: Run, attempts: int, limiter: RateLimiter) -> None:
        self._generator, self._run, self._attempts, self._limiter = generator, run, attempts, limiter
        self.costs: list[float] = []

    def complete(self, items: Sequence[WorkItem], warn: Callable[[str], None]) -> None:
        """Leave each item done, refused or failed. Raises `InputError` if the run cannot go on, or `StoppedError`."""
        waiting = list(items)
        while waiting:
            started = time.monotonic()
            outcomes: list[tuple[WorkItem, Outcome]] = [(item, item.job) for item in waiting if item.job]
            if not outcomes:
                outcomes = self._send(waiting, warn)
            for item, outcome in outcomes:
                answer = self._collect(item, outcome) if isinstance(outcome, dict) else outcome
                record = self._record(item, answer, time.monotonic() - started)
                if record.status == "done" and record.message:
                    warn(record.message)
                if record.status != "pending":
                    waiting.remove(item)

    def _send(self, items: Sequence[WorkItem], warn: Callable[[str], None]) -> list[tuple[WorkItem, Outcome]]:
        """Send one batch: the first item, and the others that share its canvas."""
        batch: list[_Prepared] = []
        for item in items:
            try:
                prepared = self._prepare(item)
            except MediaError as error:
                return [(item, RequestError(str(error)))]
            if not batch or prepared.padding.canvas == batch[0].padding.canvas:
                batch.append(prepared)
        try:
            return send_with_retries(
                partial(self._send_once, batch), _is_unbilled, self._limiter, partial(_record_retry, batch, warn)
            )
        except RequestError as failure:
            return [(each.item, failure) for each in batch]

    def _prepare(self, item: WorkItem) -> _Prepared:
        picture, padding = pad(load_picture(item.task.image), self._generator.sizes)
        seed = task_seed(self._run.seed, item, item.record.empty_replies if item.record else 0)
        return _Prepared(item, Request(item.task.id, picture, self._run.wrapper.wrap(item.task).text, seed), padding)

    def _send_once(self, batch: Sequence[_Prepared]) -> list[tuple[WorkItem, Outcome]]:
        for each in batch:
            self._record_sending(*each)
        try:
            replies = self._generator.generate_batch([each.request for each in batch])
            return [(each.item, reply) for each, reply in zip(batch, replies, strict=True)]
        except Exception as error:
            raise classify(error) from error

    def _record_sending(self, item: WorkItem, request: Request, padding: Padding) -> None:
        """This row also shows that the disk takes writes, before any money is spent."""
        item.journal.check_disk_space()
        item.update(
            status="pending",
            message="requested, but no reply was recorded",
            model=str(self._run.spec),
            puzzle_hash=puzzle_hash(item.task),
            prompt=request.prompt,
            seed=request.seed if self._generator.seeded else None,
            padding=padding,
            time=timestamp(),
        )

    def _collect(self, item: WorkItem, job: QueuedJob) -> Reply | RequestError:
        last_message = item.journal.records[item.task.id].message
        if not item.job:
            item.update(status="pending", message="queued, but not collected", job=job, time=timestamp())
        return wait_for_job(self._generator, job, self._limiter, last_message)

    def _record(self, item: WorkItem, answer: Reply | RequestError, seconds: float) -> GenerationRecord:
        fields: dict[str, Any] = {"time": timestamp(), "seconds": round(seconds, 3), "job": None}
        if item.job:
            fields["request_id"] = redacted(item.job["id"])
        if isinstance(answer, RequestError) and answer.kind == "refused":
            answer = Reply(None, answer.message)
        if isinstance(answer, Reply):
            fields |= _reply_fields(answer)
            self.costs += [fields["cost"]] if "cost" in fields else []
            fields["drafts"] = _save_drafts(item, answer) or None
            if isinstance(answer, CutOffReply):
                return item.update(status="error", message=answer.message, cut_off=True, **fields)
            if answer.data is None:
                return self._record_empty(item, answer, fields)
            try:
                output = item.journal.save_output(item.task, answer.data, output_suffix(answer.data))
                note = redacted(answer.message) if answer.message else None
                return item.update(status="done", output=output, message=note, **fields)
            except RequestError as error:
                answer = error
        fields["job"] = None if answer.kind == "lost" else item.job
        record = item.update(status="error", message=redacted(answer), **fields)
        if answer.kind == "fatal":
            raise InputError(f"{self._run.spec}: {record.message}")
        return record

    def _record_empty(self, item: WorkItem, reply: Reply, fields: dict[str, Any]) -> GenerationRecord:
        tries = item.journal.records[item.task.id].empty_replies + 1
        words = f": {reply.message}" if reply.message else ""
        return item.update(
            status="refused" if tries >= self._attempts else "pending",
            message=redacted(f"no {self._run.spec.media} in reply {tries} of {self._attempts}{words}"),
            empty_replies=tries,
            **fields,
        )


def _is_unbilled(failure: RequestError) -> bool:
    return failure.kind == "unbilled"


def _record_retry(batch: Sequence[_Prepared], warn: Callable[[str], None], failure: RequestError) -> None:
    """Should the run stop before the next try, the record must not say that a reply was lost."""
    for each in batch:
        each.item.update(status="pending", message=redacted(failure), time=timestamp())
    if failure.is_congestion:  # These waits are long enough to pass for a hang.
        warn(f"waiting for the provider; a lower --concurrency may help. {failure}")


def _save_drafts(item: WorkItem, reply: Reply) -> list[str]:
    saved = []
    for draft in dict.fromkeys(reply.drafts):
        if draft != reply.data:  # Some gateways repeat the answer.
            try:
                suffix = output_suffix(draft)
            except RequestError:
                suffix = ".damaged"
            saved.append(item.journal.save_draft(item.task, draft, suffix))
    return saved


def _reply_fields(reply: Reply) -> dict[str, Any]:
    """A reply's metadata, of whatever type it came as: an odd one must not lose the picture."""
    texts = {"request_id": reply.request_id, "served_model": reply.served_model}
    fields: dict[str, Any] = {name: redacted(text) for name, text in texts.items() if text}
    if isinstance(reply.cost, int | float):
        fields["cost"] = reply.cost
    if isinstance(reply.usage, dict):
        fields["usage"] = {redacted(name): n for name, n in reply.usage.items() if isinstance(n, int | float)}
    return fields
