"""The VLM's part of one scoring: look in the cache, ask for the rest, and say what it took."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from babygen_eval.generate.interface import RequestError
from babygen_eval.runtime.rate_limit import Pacer, StoppedError
from babygen_eval.runtime.secrets import redacted
from babygen_eval.runtime.workers import Progress
from babygen_eval.scoring.plan import Placed
from babygen_eval.store.manifest import VlmRun
from babygen_eval.store.results import Results
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.vlm.cache import Cache, Entry
from babygen_eval.vlm.client import Client
from babygen_eval.vlm.opinions import is_sent, with_reply
from babygen_eval.vlm.questions import brief
from babygen_eval.vlm.replies import NoVerdictError
from babygen_eval.vlm.rubrics import rubric_version
from babygen_eval.vlm.settings import VlmSettings

_MOST_FAILURES_IN_A_ROW = 10  # Then the endpoint is down, or takes no pictures.


@dataclass
class _Question:
    placed: Placed
    task: Task
    path: Path | None
    digest: str | None = None
    problem: str | None = None  # Why it cannot be asked.

    @property
    def row(self) -> Row:
        return self.placed[2]


class Consultation:
    def __init__(self, settings: VlmSettings, results: Results, scored: Sequence[Placed], tasks: Sequence[Task]):
        """`scored` names the rows of this scoring, which `results` holds with people's verdicts applied."""
        self._settings, self._model = settings, settings.endpoint.model
        self._cache, self._pacer = Cache(results.folder), Pacer(None)
        self._client = Client(settings, self._pacer)
        self._brief = lru_cache(2 * settings.concurrency)(brief)
        by_id = {task.id: task for task in tasks}
        self._rows = [(model, name, results.models[model][name][row.task_id]) for model, name, row in scored]
        self._questions = [
            _Question(placed, by_id[placed[2].task_id], results.output_path(*placed))
            for placed in sorted(self._rows, key=lambda placed: str(placed[2].task_id))  # A task is briefed once.
            if is_sent(placed[2], settings.mode)
        ]
        self._cached = 0
        self._failures: dict[str | None, str] = {}
        self._in_a_row = 0

    def run(self, progress: Progress) -> InputError | KeyboardInterrupt | None:
        """What stopped it early, if anything did, to be raised once `rows` and `record` are saved."""
        try:
            self._ask_all(self._not_cached(progress), progress)
        except (InputError, KeyboardInterrupt) as stopped:
            return stopped
        return None

    def rows(self) -> list[Placed]:
        """Every row of the scoring."""
        answered = {
            id(question.row): with_reply(question.row, reply, self._model, self._settings.mode)
            for question in self._questions
            if (reply := self._reply_to(question))
        }
        return [(model, name, answered.get(id(row), row)) for model, name, row in self._rows]

    def record(self) -> VlmRun:
        replies = [self._reply_to(question) for question in self._questions]
        entries = [reply for reply in replies if isinstance(reply, Entry)]
        return VlmRun(
            model=self._model,
            host=self._settings.endpoint.host,
            mode=self._settings.mode,
            rubric=rubric_version(),
            outputs=len(replies),
            cached=self._cached,
            failures=dict(Counter(reply for reply in replies if isinstance(reply, str)).most_common()),
            unasked=sum(reply is None for reply in replies),
            requests=self._client.usage["requests"],
            prompt_tokens=self._client.usage["prompt_tokens"],
            completion_tokens=self._client.usage["completion_tokens"],
            cost=self._client.cost,
            served_models=tuple(sorted({entry.served_model for entry in entries if entry.served_model})),
            dropped=tuple(sorted({option for entry in entries for option in entry.dropped})),
        )

    def _not_cached(self, progress: Progress) -> dict[str, _Question]:
        waiting: dict[str, _Question] = {}  # Equal outputs are asked about once.
        for done, question in enumerate(self._questions, 1):
            self._identify(question)
            if question.digest and self._cache.get(question.digest):
                self._cached += 1
            elif question.digest:
                waiting.setdefault(question.digest, question)
            progress("Looking for cached replies", done, len(self._questions))
        return waiting

    def _ask_all(self, waiting: dict[str, _Question], progress: Progress) -> None:
        if not waiting:
            return
        first, *rest = waiting.items()
        progress("Asking the VLM", 0, len(waiting))
        with ThreadPoolExecutor(self._settings.concurrency) as pool:
            try:
                # The first goes alone, so that a bad key or a rejected option costs one request.
                pool.submit(self._ask, *first).result()
                progress("Asking the VLM", 1, len(waiting))
                for done, future in enumerate(as_completed([pool.submit(self._ask, *each) for each in rest]), 2):
                    future.result()
                    progress("Asking the VLM", done, len(waiting))
            finally:
                self._pacer.stop()  # Replies on their way are paid for: the pool waits until they are cached.

    def _reply_to(self, question: _Question) -> Entry | str | None:
        if question.digest is None:
            return question.problem
        return self._cache.get(question.digest) or self._failures.get(question.digest)

    def _identify(self, question: _Question) -> None:
        try:
            briefing = self._brief(question.task, question.row.key_source)
            question.digest = briefing.digest(self._model, question.row, question.path)
        except InputError as error:
            question.problem = redacted(error)

    def _ask(self, digest: str, question: _Question) -> None:
        if self._in_a_row >= _MOST_FAILURES_IN_A_ROW:
            self._failures[digest] = f"not asked, after {_MOST_FAILURES_IN_A_ROW} failed requests in a row"
            return
        try:
            self._pacer.sleep(0)
            briefing = self._brief(question.task, question.row.key_source)
            reply = self._client.ask(briefing.content(question.row, question.path))
        except StoppedError:
            return
        except MediaError as error:
            self._failures[digest] = redacted(error)
        except NoVerdictError as error:
            self._failures[digest], self._in_a_row = redacted(error), 0
        except RequestError as error:
            if error.kind == "fatal":
                self._pacer.stop()
                where = f"--vlm {self._model} at {self._settings.endpoint.host}"
                raise InputError(f"{where}: {redacted(error).rstrip('.')}. The CV results are saved.") from error
            self._failures[digest] = redacted(error)
            self._in_a_row = 0 if error.kind == "refused" else self._in_a_row + 1
        else:
            self._in_a_row = 0
            entry = Entry(
                question=digest,
                model=self._model,
                match=reply.answer.match,
                seen=reply.answer.seen,
                served_model=reply.served_model,
                dropped=reply.dropped,
            )
            self._cache.add(entry)
