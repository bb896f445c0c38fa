"""Judge a trainer's batches in one process, which keeps the puzzles that it has prepared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from babygen_eval.judges.evidence import Judged
from babygen_eval.judges.judgement import Judgement, Reason
from babygen_eval.judges.probes.arrays import Batch, on_host
from babygen_eval.judges.strict import Grade, Grader
from babygen_eval.scoring.answers import PreparedTask, prepare_puzzle, prepare_task
from babygen_eval.scoring.batch import describe_failure, judge_batch
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.procedural import Puzzle, Recipe, make_puzzle
from babygen_eval.tasks.procedural.naming import Source
from babygen_eval.tasks.simulator import reference_answer


@dataclass(frozen=True)
class RewardSettings:
    held: tuple[Source, ...] = ()  # Prepared at once, and kept.
    derive: bool = False
    cache_size: int = 32  # Of other puzzles.
    device: str = "cpu"  # From `choose_device`.
    strict: bool = False


class Rewarded(NamedTuple):
    judged: Judged
    grade: Grade | None  # Only when strict.


class Prepared(NamedTuple):
    source: Task | Puzzle
    task: PreparedTask
    grader: Grader


class Rewarder:
    def __init__(self, settings: RewardSettings) -> None:
        self.settings = settings
        self._held = {source: _prepared(source, settings.derive) for source in settings.held}
        self._cached = lru_cache(settings.cache_size)(_prepared)
        # A judge loads its code, and the text judge its model, on first meeting an answer.
        examples = {each.task.key.kind: each for each in self._held.values()}.values()
        self.judge([(each, _answer_to(each.task)) for each in examples])

    def prepared(self, source: Source) -> Prepared:
        return self._held.get(source) or self._cached(source, self.settings.derive)

    def reward(self, items: Sequence[tuple[Source, Batch]]) -> list[Rewarded]:
        """Raises `InputError` if a task cannot be prepared."""
        prepared = {source: self.prepared(source) for source in dict.fromkeys(source for source, _ in items)}
        return self.judge([(prepared[source], picture) for source, picture in items])

    def judge(self, items: Sequence[tuple[Prepared, Batch]]) -> list[Rewarded]:
        judged = judge_batch([(each.task, picture) for each, picture in items], self.settings.device)
        return [self._graded(*item, each) for item, each in zip(items, judged, strict=True)]

    def _graded(self, prepared: Prepared, picture: Batch, judged: Judged) -> Rewarded:
        try:
            return Rewarded(judged, prepared.grader.grade(judged, on_host(picture)) if self.settings.strict else None)
        except Exception as error:
            return failed("judge_failed", describe_failure(error), self.settings)


def failed(reason: Reason, explanation: str, settings: RewardSettings) -> Rewarded:
    return Rewarded(Judged(Judgement("error", reason, explanation)), Grade(0, 0, 0, 0) if settings.strict else None)


def scores(judged: Judged, grade: Grade | None) -> dict[str, float]:
    """`score`, and its parts if it is strict, rounded as in a stored row."""
    named = grade._asdict() if grade else {"score": judged.judgement.score}
    return {name: round(float(value), 4) for name, value in named.items()}


def prepare_source(source: Task | Puzzle, derive: bool) -> PreparedTask:
    if isinstance(source, Task):
        return prepare_task(source, derive)
    if derive:
        raise InputError("keys='derived' needs an answer image, which a puzzle from make_puzzle does not have")
    return prepare_puzzle(source.picture, source.key)


def _prepared(source: Source, derive: bool) -> Prepared:
    made = make_puzzle(*source) if isinstance(source, Recipe) else source
    task = prepare_source(made, derive)
    return Prepared(made, task, Grader(task.sheet, task.key, made.prompt))


def _answer_to(task: PreparedTask) -> Batch:
    return reference_answer(task.sheet.original, task.sheet.canvas.lift(task.key))
