"""Taking items from wanted to settled. Each step is on disk before the next is taken."""

import hashlib
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from babygen_eval.generate.canvas import pad
from babygen_eval.generate.folder import Item
from babygen_eval.generate.interface import Generator, Job, Reply, Request
from babygen_eval.generate.media import output_suffix
from babygen_eval.generate.polling import wait_for_job
from babygen_eval.generate.runs import Run
from babygen_eval.runtime.http_errors import RequestError, classify
from babygen_eval.runtime.rate_limit import RateLimiter
from babygen_eval.runtime.retries import send_with_retries
from babygen_eval.runtime.secrets import redacted
from babygen_eval.store.generation import GenerationRecord, Padding
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.pictures import load_picture

Outcome = Reply | Job | RequestError
_Batch = list[tuple[Item, Request, Padding]]


def task_seed(base: int, item: Item, attempt: int) -> int:
    """The same for every model, shard and order of work. 31 bits, which every provider takes."""
    digest = hashlib.sha256(f"{base}/{item.round}/{item.task.id}/{attempt}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


class Asker:
    def __init__(self, generator: Generator, run: Run, attempts: int, limiter: RateLimiter) -> None:
        self._generator, self._run, self._attempts, self._limiter = generator, run, attempts, limiter
        self.costs: list[float] = []

    def settle(self, items: Sequence[Item]) -> None:
        """Leave each item done, refused or failed. Raises `InputError` if the run cannot go on, or `StoppedError`."""
        waiting = list(items)
        while waiting:
            started = time.monotonic()
            outcomes: list[tuple[Item, Outcome]] = [(item, item.job) for item in waiting if item.job]
            if not outcomes:
                outcomes = self._ask(waiting)
            for item, outcome in outcomes:
                answer = self._collect(item, outcome) if isinstance(outcome, dict) else outcome
                if self._record(item, answer, time.monotonic() - started).status != "pending":
                    waiting.remove(item)

    def _ask(self, items: Sequence[Item]) -> list[tuple[Item, Outcome]]:
        """Send one batch: the first item, and the others that share its canvas."""
        batch: _Batch = []
        for item in items:
            try:
                picture, padding = pad(load_picture(item.task.image), self._generator.sizes)
            except MediaError as error:
                return [(item, RequestError(str(error)))]
            record = item.journal.records.get(item.task.id)
            seed = task_seed(self._run.seed, item, record.empty_replies if record else 0)
            if not batch or padding.canvas == batch[0][2].canvas:
                batch.append(
                    (item, Request(item.task.id, picture, self._run.wrapper.wrap(item.task).text, seed), padding)
                )
        try:
            replies = send_with_retries(lambda: self._send_once(batch), _is_unbilled, self._limiter)
        except RequestError as failure:
            return [(item, failure) for item, _, _ in batch]
        return [(item, reply) for (item, _, _), reply in zip(batch, replies, strict=True)]

    def _send_once(self, batch: _Batch) -> Sequence[Reply | Job]:
        for item, request, padding in batch:
            self._note_sending(item, request, padding)
        try:
            return self._generator.generate_batch([request for _, request, _ in batch])
        except Exception as error:
            failure = classify(error)
        if _is_unbilled(failure):  # Should the run stop now, the record must not say that a reply was lost.
            for item, _, _ in batch:
                item.journal.update(item.task.id, status="pending", message=redacted(failure), time=_now())
        raise failure

    def _note_sending(self, item: Item, request: Request, padding: Padding) -> None:
        """This row also shows that the disk takes writes, before any money is spent."""
        item.journal.check_room()
        item.journal.update(
            item.task.id,
            status="pending",
            message="requested, but no reply was recorded",
            model=str(self._run.spec),
            prompt=request.prompt,
            seed=request.seed if self._generator.seeded else None,
            padding=padding,
            time=_now(),
        )

    def _collect(self, item: Item, job: Job) -> Reply | RequestError:
        last_message = item.journal.records[item.task.id].message
        if not item.job:
            item.journal.update(
                item.task.id, status="pending", message="queued, but not collected", job=job, time=_now()
            )
        return wait_for_job(self._generator, job, self._limiter, last_message)

    def _record(self, item: Item, answer: Reply | RequestError, seconds: float) -> GenerationRecord:
        facts: dict[str, Any] = {"time": _now(), "seconds": round(seconds, 3), "job": None}
        if item.job:
            facts["request_id"] = redacted(item.job["id"])
        if isinstance(answer, RequestError) and answer.kind == "refused":
            answer = Reply(None, answer.message)
        if isinstance(answer, Reply):
            facts |= _reply_facts(answer)
            self.costs += [facts["cost"]] if "cost" in facts else []
            if answer.data is None:
                return self._record_empty(item, answer, facts)
            try:
                output = item.journal.save_output(item.task, answer.data, output_suffix(answer.data))
                return item.journal.update(item.task.id, status="done", output=output, **facts)
            except RequestError as error:
                answer = error
        facts["job"] = None if answer.kind == "lost" else item.job
        record = item.journal.update(item.task.id, status="error", message=redacted(answer), **facts)
        if answer.kind == "fatal":
            raise InputError(f"{self._run.spec}: {record.message}")
        return record

    def _record_empty(self, item: Item, reply: Reply, facts: dict[str, Any]) -> GenerationRecord:
        tries = item.journal.records[item.task.id].empty_replies + 1
        words = f": {reply.message}" if reply.message else ""
        return item.journal.update(
            item.task.id,
            status="refused" if tries >= self._attempts else "pending",
            message=redacted(f"no {self._run.spec.media} in reply {tries} of {self._attempts}{words}"),
            empty_replies=tries,
            **facts,
        )


def _is_unbilled(failure: RequestError) -> bool:
    return failure.kind == "unbilled"


def _reply_facts(reply: Reply) -> dict[str, Any]:
    """A reply's side notes, of whatever type they came as: an odd one must not lose the picture."""
    texts = {"request_id": reply.request_id, "served_model": reply.served_model}
    facts: dict[str, Any] = {name: redacted(text) for name, text in texts.items() if text}
    if isinstance(reply.cost, int | float):
        facts["cost"] = reply.cost
    if isinstance(reply.usage, dict):
        facts["usage"] = {redacted(name): n for name, n in reply.usage.items() if isinstance(n, int | float)}
    return facts


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
