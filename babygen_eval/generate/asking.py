"""Taking items from wanted to settled. Each step is on disk before the next is taken."""

import hashlib
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from babygen_eval.generate.canvas import pad
from babygen_eval.generate.failures import classify, while_collecting
from babygen_eval.generate.folder import Item
from babygen_eval.generate.interface import Generator, Job, Reply, Request, RequestError
from babygen_eval.generate.media import output_suffix
from babygen_eval.generate.runs import Run
from babygen_eval.runtime.rate_limit import Pacer
from babygen_eval.runtime.secrets import redacted
from babygen_eval.store.generation import GenerationRecord, Padding
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.pictures import load_picture

_RESEND_DELAYS = (0.5, 1, 2, 4)  # Seconds between tries that cost nothing; the next run takes over after these.
_LONGEST_RETRY_AFTER = 300  # A longer wait is a spent quota, and nobody should be left watching it.
_UNSTATED_RATE_LIMIT_SECONDS = 2
_POLL_SECONDS = (0.2, 5.0)  # The first gap and the longest: pictures take seconds, videos minutes.

Outcome = Reply | Job | RequestError


def task_seed(base: int, item: Item, attempt: int) -> int:
    """The same for every model, shard and order of work. 31 bits, which every provider takes."""
    digest = hashlib.sha256(f"{base}/{item.round}/{item.task.id}/{attempt}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


class Asker:
    def __init__(self, generator: Generator, run: Run, attempts: int, pacer: Pacer) -> None:
        self._generator, self._run, self._attempts, self._pacer = generator, run, attempts, pacer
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
        batch: list[tuple[Item, Request, Padding]] = []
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
        for delay in (*_RESEND_DELAYS, None):
            self._pacer.take_turn()
            for item, request, padding in batch:
                self._note_sending(item, request, padding)
            try:
                replies = self._generator.generate_batch([request for _, request, _ in batch])
                return [(item, reply) for (item, _, _), reply in zip(batch, replies, strict=True)]
            except Exception as error:
                failure = self._heed(classify(error))
            if failure.kind != "unbilled" or delay is None:
                break
            for item, _, _ in batch:
                item.journal.update(item.task.id, status="pending", message=redacted(failure), time=_now())
            self._pacer.sleep(delay if failure.retry_after is None else 0)
        return [(item, failure) for item, _, _ in batch]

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

    def _heed(self, failure: RequestError) -> RequestError:
        """Slow every thread down, or stop them, as the provider asks."""
        if failure.retry_after is not None and failure.retry_after > _LONGEST_RETRY_AFTER:
            failure = RequestError(f"{failure} (try again in {failure.retry_after / 60:.0f} minutes)", "fatal")
        if failure.kind == "fatal":
            self._pacer.stop()
        elif failure.retry_after is not None:
            self._pacer.hold(failure.retry_after)
        elif failure.status == 429:
            self._pacer.hold(_UNSTATED_RATE_LIMIT_SECONDS)
        return failure

    def _collect(self, item: Item, job: Job) -> Reply | RequestError:
        """Poll until the job ends. Asking costs nothing, so any failure to ask is tried again."""
        last_words = item.journal.records[item.task.id].message
        if not item.job:
            item.journal.update(
                item.task.id, status="pending", message="queued, but not collected", job=job, time=_now()
            )
        deadline, gap, delays = time.monotonic() + self._run.spec.timeout, _POLL_SECONDS[0], iter(_RESEND_DELAYS)
        while True:
            self._pacer.sleep(0)
            try:
                if reply := self._generator.collect(job):
                    return reply
                pause, gap, delays = gap, min(gap * 1.5, _POLL_SECONDS[1]), iter(_RESEND_DELAYS)
            except Exception as error:
                failure = while_collecting(error)
                if failure.kind not in ("failed", "unbilled"):
                    return failure
                pause = next(delays, 0)
                if not pause:
                    # A crashed job may answer 500 for ever. The same words in two runs tell that from an outage.
                    has_crashed = failure.status == 500 and redacted(failure) == last_words
                    return RequestError(failure.message, "lost" if has_crashed else "failed")
                pause = min(max(pause, failure.retry_after or 0), _LONGEST_RETRY_AFTER)
            if time.monotonic() > deadline:
                return RequestError(f"job {job['id']} is not finished after --timeout; the next run will collect it")
            self._pacer.sleep(pause)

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
