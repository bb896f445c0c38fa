"""The VLM's part of one scoring: look in the cache, ask for the rest, and say what it took."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.progress import Progress
from babygen_eval.runtime.rate_limit import RateLimiter, StoppedError
from babygen_eval.runtime.secrets import redacted
from babygen_eval.store.outputs import judged_picture, unchanged_output
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Row
from babygen_eval.store.vlm_run import VlmRun
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.io.videos import is_video
from babygen_eval.vlm.cache import CachedReply, ReplyCache
from babygen_eval.vlm.client import Client
from babygen_eval.vlm.opinions import is_selected, with_reply
from babygen_eval.vlm.prompts import TaskPrompt, build_prompt, picture_digest
from babygen_eval.vlm.replies import NoVerdictError
from babygen_eval.vlm.rubrics import rubric_version
from babygen_eval.vlm.settings import VlmSettings

_MAX_CONSECUTIVE_FAILURES = 10  # Then the endpoint is down, or takes no pictures.


@dataclass
class _Question:
    """One output to be judged."""

    located: LocatedRow
    task: Task
    path: Path | None
    digest: str | None = None
    problem: str | None = None  # Why it cannot be asked.

    @property
    def row(self) -> Row:
        return self.located.row

    @property
    def video(self) -> Path | None:
        return self.path if self.path and is_video(self.path) else None


class VlmJudge:
    """Asks about those of `rows` that the mode selects.

    `find_frame(video, puzzle)` chooses the frame of a video for which the CV judge, having no key, chose none.
    """

    def __init__(
        self,
        settings: VlmSettings,
        results: Results,
        rows: Sequence[LocatedRow],
        tasks: Sequence[Task],
        find_frame: Callable[[Path, Picture], Picture],
    ) -> None:
        self._settings, self._model, self._find_frame = settings, settings.endpoint.model, find_frame
        self._cache, self._limiter = ReplyCache(results.folder), RateLimiter(None)
        self._client = Client(settings, self._limiter)
        self._build_prompt = lru_cache(2 * settings.concurrency)(build_prompt)
        by_id = {task.id: task for task in tasks}
        self._questions = [
            _Question(each, by_id[each.row.task_id], results.output_path(*each))
            for each in sorted(rows, key=lambda each: str(each.row.task_id))  # So that a prompt is built once.
            if is_selected(each.row, settings.mode)
        ]
        self._cached = 0
        self._failures: dict[str, str] = {}  # By digest.
        self._consecutive_failures = 0

    def run(self, progress: Progress) -> None:
        """Raises `InputError` if no request can succeed. `answered_rows` and `record` hold what was done by then."""
        self._ask_all(self._not_cached(progress), progress)

    def answered_rows(self) -> list[LocatedRow]:
        """The rows that have got a verdict, or the reason why there is none."""
        return [
            question.located._replace(row=with_reply(question.row, reply, self._model, self._settings.mode))
            for question in self._questions
            if (reply := self._reply_to(question))
        ]

    def record(self) -> VlmRun:
        replies = [self._reply_to(question) for question in self._questions]
        entries = [reply for reply in replies if isinstance(reply, CachedReply)]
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
                self._limiter.stop()  # Replies on their way are paid for: the pool waits until they are cached.

    def _reply_to(self, question: _Question) -> CachedReply | str | None:
        if question.digest is None:
            return question.problem
        return self._cache.get(question.digest) or self._failures.get(question.digest)

    def _identify(self, question: _Question) -> None:
        """A still picture is known by its file. A video is known by its judged frame, which a new judge may move."""
        try:
            prompt = self._build_prompt(question.task, question.row.key_source)
            output = picture_digest(self._output(question, prompt)) if question.video else question.row.output_hash
            question.digest = prompt.digest(self._model, output)
        except InputError as error:
            question.problem = redacted(error)

    def _output(self, question: _Question, prompt: TaskPrompt) -> Picture:
        if question.row.evidence is None and question.video:
            return self._find_frame(unchanged_output(question.row, question.video), prompt.puzzle)
        return judged_picture(question.row, question.path)

    def _ask(self, digest: str, question: _Question) -> None:
        if self._consecutive_failures >= _MAX_CONSECUTIVE_FAILURES:
            self._failures[digest] = f"not asked, after {_MAX_CONSECUTIVE_FAILURES} failed requests in a row"
            return
        try:
            self._limiter.raise_if_stopped()
            prompt = self._build_prompt(question.task, question.row.key_source)
            reply = self._client.ask(prompt.content(self._output(question, prompt)))
        except StoppedError:
            return
        except MediaError as error:
            self._failures[digest] = redacted(error)
        except NoVerdictError as error:
            self._failures[digest], self._consecutive_failures = redacted(error), 0
        except RequestError as error:
            if error.kind == "fatal":
                self._limiter.stop()
                where = f"--vlm {self._model} at {self._settings.endpoint.host}"
                raise InputError(f"{where}: {redacted(error).rstrip('.')}. The CV results are saved.") from error
            self._failures[digest] = redacted(error)
            self._consecutive_failures = 0 if error.kind == "refused" else self._consecutive_failures + 1
        else:
            self._consecutive_failures = 0
            entry = CachedReply(
                question=digest,
                model=self._model,
                match=reply.answer.match,
                seen=reply.answer.seen,
                served_model=reply.served_model,
                dropped=reply.dropped,
            )
            self._cache.add(entry)
