"""The VLM's part of one scoring: look in the cache, ask for the rest, and say what it took."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.progress import Progress
from babygen_eval.runtime.rate_limit import RateLimiter, StoppedError
from babygen_eval.runtime.secrets import redacted
from babygen_eval.store.outputs import judged_picture, unchanged_output
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Row
from babygen_eval.store.vlm_run import UNRECORDED_HOST, VlmRun
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.io.videos import is_video
from babygen_eval.vlm.cache import CachedReply, ReplyCache
from babygen_eval.vlm.client import Client, Reply
from babygen_eval.vlm.opinions import Failure, is_selected, with_reply
from babygen_eval.vlm.prompts import Shown, TaskPrompt, build_prompt, picture_digest
from babygen_eval.vlm.replies import NoVerdictError, read_as_authors, read_completion
from babygen_eval.vlm.settings import VlmSettings

_MAX_CONSECUTIVE_FAILURES = 10  # Then the endpoint is down, or takes no pictures.


@dataclass
class _Question:
    """One output to be judged."""

    located: LocatedRow
    task: Task
    path: Path | None
    digest: str | None = None
    problem: Failure | None = None  # Why it cannot be asked.
    has_drawn_answer: bool = False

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
        self._host = settings.endpoint.host
        self._cache, self._limiter = ReplyCache(results.folder), RateLimiter(None)
        self._client = Client(settings, self._limiter)
        self._build_prompt = lru_cache(2 * settings.concurrency)(partial(build_prompt, setup=settings.setup))
        by_id = {task.id: task for task in tasks}
        self._questions = [
            _Question(each, by_id[each.row.task_id], results.output_path(*each))
            for each in sorted(rows, key=lambda each: str(each.row.task_id))  # So that a prompt is built once.
            if is_selected(each.row, settings.mode)
        ]
        self._cached = 0
        self._failures: dict[str, Failure] = {}  # By digest.
        self._consecutive_failures = 0

    def run(self, progress: Progress) -> None:
        """Raises `InputError` if no request can succeed. `answered_rows` and `record` hold what was done by then."""
        self._ask_all(self._not_cached(progress), progress)

    def answered_rows(self) -> list[LocatedRow]:
        """The rows that have got a verdict, or the reason why there is none."""
        return [
            question.located._replace(row=with_reply(question.row, reply, self._settings))
            for question in self._questions
            if (reply := self._reply_to(question))
        ]

    def record(self) -> VlmRun:
        replies = [self._reply_to(question) for question in self._questions]
        entries = [reply for reply in replies if isinstance(reply, CachedReply)]
        setup, hosts = self._settings.setup, sorted({entry.host or UNRECORDED_HOST for entry in entries})
        return VlmRun(
            model=self._model,
            host=" and ".join(hosts) or self._host,
            mode=self._settings.mode,
            rubric=setup.rubric_digest,
            rubric_file=setup.rubric.name if setup.rubric else None,
            protocol=setup.protocol,
            max_tokens=setup.max_tokens,
            setup=setup.description,
            outputs=len(replies),
            cached=self._cached,
            other_hosts=tuple(host for host in hosts if host != self._host),
            failures=dict(Counter(reply.cause for reply in replies if isinstance(reply, Failure)).most_common()),
            unasked=sum(reply is None for reply in replies),
            drawn_answers=sum(question.has_drawn_answer for question in self._questions),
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

    def _reply_to(self, question: _Question) -> CachedReply | Failure | None:
        if question.digest is None:
            return question.problem
        return self._cache.get(question.digest) or self._failures.get(question.digest)

    def _identify(self, question: _Question) -> None:
        """A still picture is known by its file. A video is known by its judged frame, which a new judge may move."""
        try:
            prompt = self._build_prompt(question.task, question.row.key_source)
            output = picture_digest(self._output(question, prompt)) if question.video else question.row.output_hash
            question.digest = prompt.digest(self._model, output)
            question.has_drawn_answer = prompt.answer.file is None
        except InputError as error:
            question.problem = Failure(redacted(error))

    def _output(self, question: _Question, prompt: TaskPrompt) -> Picture:
        if question.row.evidence is None and question.video:
            return self._find_frame(unchanged_output(question.row, question.video), prompt.puzzle.picture)
        return judged_picture(question.row, question.path)

    def _ask(self, digest: str, question: _Question) -> None:
        if self._consecutive_failures >= _MAX_CONSECUTIVE_FAILURES:
            self._failures[digest] = Failure(f"not asked, after {_MAX_CONSECUTIVE_FAILURES} failed requests in a row")
            return
        try:
            self._limiter.raise_if_stopped()
            prompt = self._build_prompt(question.task, question.row.key_source)
            output = Shown(self._output(question, prompt), None if question.video else question.path)
            reply = self._client.ask(prompt.content(output))
        except StoppedError:
            return
        except MediaError as error:
            self._failures[digest] = Failure(redacted(error))
        except RequestError as error:
            if error.kind == "fatal":
                self._limiter.stop()
                where = f"--vlm {self._model} at {self._host}"
                raise InputError(f"{where}: {redacted(error).rstrip('.')}. The CV results are saved.") from error
            self._failures[digest] = Failure(redacted(error), self._host)
            self._consecutive_failures = 0 if error.kind == "refused" else self._consecutive_failures + 1
        else:
            self._consecutive_failures = 0
            self._keep(digest, reply)

    def _keep(self, digest: str, reply: Reply) -> None:
        authors_reading = read_as_authors(reply.body)
        try:
            answer = read_completion(reply.body)
        except NoVerdictError as error:
            self._failures[digest] = Failure(redacted(error), self._host, authors_reading)
            return
        entry = CachedReply(
            question=digest,
            model=self._model,
            match=answer.match,
            seen=answer.seen,
            host=self._host,
            authors_reading=authors_reading,
            served_model=redacted(served) if (served := reply.body.get("model")) else None,
            dropped=reply.dropped,
        )
        self._cache.add(entry)
