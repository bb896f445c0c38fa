"""Choose a task's key: a custom one, the dataset's own, the bundled one, or else one derived from its answer image."""

from dataclasses import dataclass, replace
from functools import cached_property

from babygen_eval.judges.dispatch import LEAST_FIT, compile_key, derive_key, judge_by_probes, judge_by_reading
from babygen_eval.judges.judgement import Judgement, UnusableAnswerError
from babygen_eval.judges.probes.rule import CompiledKey
from babygen_eval.judges.vision.observation import Observation, Registration, observe, restore
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.store.key_files import fits, key_files
from babygen_eval.store.rows import KeySource
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture, load_picture
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.keys.storage import load_key


class NoKeyError(InputError):
    """The task has neither a key nor a usable answer image."""


@dataclass(frozen=True)
class PreparedTask:
    """A puzzle and its key, ready for any number of outputs. Keys are in canvas pixels."""

    sheet: Sheet
    key: Key
    source: KeySource
    warning: str | None = None
    conflict: str | None = None  # What our key says against the dataset's answer image,
    rival: Key | None = None  # and the key that this image gives.

    @cached_property
    def compiled(self) -> CompiledKey | None:
        """None where only a reader can judge, as it must between two keys."""
        return None if self.rival else compile_key(self.key, self.sheet)

    def judge_picture(self, output: Picture) -> tuple[Observation, Judgement]:
        """By the steps that a device takes, where those decide. Only a reader needs a better fit or a restored page."""
        registration = Registration(self.sheet, output)
        is_measured = self.compiled and registration.first_fit.score >= LEAST_FIT
        if is_measured and (judgement := judge_by_probes(self.compiled, registration.first)):
            return registration.first, judgement
        return self.read(registration)

    def read(self, registration: Registration) -> tuple[Observation, Judgement]:
        seen = restore(registration.best())
        return seen, self.judge(seen)

    def judge(self, seen: Observation) -> Judgement:
        """By reading, as a video's frames always are."""
        ours = judge_by_reading(self.key, seen)
        if self.rival is None:
            return ours
        theirs = judge_by_reading(self.rival, seen)
        if theirs.verdict == ours.verdict:
            return ours
        explanation = f"The bundled key makes this {ours.verdict}, but the dataset's answer image {theirs.verdict}."
        return Judgement("ambiguous", "key_conflict", explanation, min(ours.score, theirs.score), ours.figures)


def prepare_task(task: Task, derive: bool = False) -> PreparedTask:
    """Raises `MediaError` if the puzzle cannot be read, and `NoKeyError` if there is nothing to judge it by."""
    sheet = Sheet(load_picture(task.image))
    warning = None
    for source, path in key_files(task, derive).items():
        try:
            key = load_key(path)
        except InputError as error:
            raise NoKeyError(str(error)) from error
        if fits(key, sheet.original):
            prepared = PreparedTask(sheet, sheet.canvas.place(key), source, warning)
            return _checked(prepared, task) if source == "bundled" else prepared
        warning = warning or f"The {source} key of task {task.id} belongs to another picture and was not used."
    try:
        return PreparedTask(sheet, _derive(task, _observe_answer(task, sheet)), "derived", warning)
    except (UnusableAnswerError, MediaError) as error:
        message = f"Task {task.id} has no key, and none can be derived from its answer image: {error}."
        raise NoKeyError(f"{message} {warning or ''}".strip()) from error


def prepare_puzzle(picture: Picture, key: Key) -> PreparedTask:
    """For a puzzle in memory, with its key in the picture's own pixels."""
    sheet = Sheet(picture)
    return PreparedTask(sheet, sheet.canvas.place(key), "dataset")


def _checked(prepared: PreparedTask, task: Task) -> PreparedTask:
    """Judge the dataset's answer image as an output: if our key rejects it, one of the two is wrong."""
    if task.answer_image is None or not task.answer_image.exists():
        return prepared
    try:
        answer, judgement = prepared.judge_picture(load_picture(task.answer_image))
    except MediaError as error:
        return replace(prepared, warning=f"The answer image could not check the key: {error}.")
    if judgement.verdict != "incorrect":
        return prepared
    try:
        rival = derive_key(prepared.key.kind, observe(prepared.sheet, answer.output), task.prompt)
    except UnusableAnswerError as error:
        conflict = f"{judgement.explanation} The image gives no second key ({error}), so the bundled one decides."
        return replace(prepared, conflict=conflict)
    return replace(prepared, conflict=judgement.explanation, rival=rival)


def _observe_answer(task: Task, sheet: Sheet) -> Observation:
    if task.answer_image is None:
        raise UnusableAnswerError("its row names no answerImage")
    return observe(sheet, load_picture(task.answer_image))


def _derive(task: Task, answer: Observation) -> Key:
    if task.kind is None:
        raise UnusableAnswerError("the prompt does not say what kind of answer it wants; add answerKind to its row")
    return derive_key(task.kind, answer, task.prompt)
