"""Judge outputs without a results folder: one at a time, or by the batch as a training reward."""

from collections.abc import Iterable
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from babygen_eval.api.arguments import Keys, as_list, check_choice, check_count
from babygen_eval.api.images import as_picture, as_pictures, check_range
from babygen_eval.api.judgement import Judgement
from babygen_eval.judges.devices import choose_device
from babygen_eval.judges.evidence import Evidence, Judged
from babygen_eval.judges.probes.arrays import Batch, on_host
from babygen_eval.report.overlay import draw_overlay
from babygen_eval.scoring.answers import PreparedTask, prepare_puzzle, prepare_task
from babygen_eval.scoring.batch import judge_batch
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.in_memory import ValueRange
from babygen_eval.tasks.io.pictures import Picture, load_picture
from babygen_eval.tasks.io.videos import FRAME_RATE, frames_at, is_video
from babygen_eval.tasks.procedural import Puzzle
from babygen_eval.tasks.simulator import reference_answer


def judge(
    task: Task | Puzzle, output: Any, *, keys: Keys = "auto", value_range: ValueRange = (0, 1), device: str = "cpu"
) -> Judgement:
    """Judge one output: the path of a picture, a video or a folder of frames, a PIL image, an array or a tensor.

    `task` is one of a dataset's `tasks`, or comes from `make_puzzle`. Arrays and tensors are RGB, HWC or CHW, and
    either uint8 or floats in `value_range`. Raises `InputError` if the task or the output cannot be read.
    """
    check_choice("keys", keys, Keys)
    check_range(value_range)
    device = choose_device(device)
    prepared = _prepare(_checked(task), keys)
    if not isinstance(output, str | PathLike):
        picture = as_picture(output, value_range, "output", keep_tensor=device != "cpu")
    elif is_video(Path(output)):
        return _judge_video(prepared, Path(output))
    else:
        picture = load_picture(Path(output))
    return _published(judge_batch([(prepared, picture)], device)[0], picture)


class Reward:
    """Judge batches of pictures in memory; each judgement's `score`, from 0 to 1, is the reward.

    `tasks` are read and prepared now, and held: judging them touches no disk. Any other task or puzzle is prepared
    when it first comes, and the latest `cache_size` of those are kept. Floats are read as lying in `value_range`.
    `device` is as for ``babygen score``; the default leaves the GPU's memory to the trainer. Tensors stay on any
    other device, unless the CPU has to read one, and each judgement keeps its picture there for the overlay.
    """

    def __init__(
        self,
        tasks: Iterable[Task | Puzzle] = (),
        *,
        keys: Keys = "auto",
        value_range: ValueRange = (0, 1),
        cache_size: int = 32,
        device: str = "cpu",
    ) -> None:
        check_choice("keys", keys, Keys)
        check_range(value_range)
        check_count("cache_size", cache_size, least=0)
        self._options: dict[str, Any] = {"keys": keys, "value_range": value_range, "cache_size": cache_size}
        self._options["device"], self._device = device, choose_device(device, repays_torch=True)
        self._held = {task: _prepare(task, keys) for task in dict.fromkeys(map(_checked, as_list(tasks)))}
        self._cached = lru_cache(cache_size)(partial(_prepare, keys=keys))
        _warm_up(self._held.values(), self._device)

    def __call__(self, tasks: Task | Puzzle | Iterable[Task | Puzzle], images: Any) -> list[Judgement]:
        """Judge each image as the answer to its task, or all of them as answers to one.

        `images` is a list of PIL images, arrays or tensors, or one array or tensor of four dimensions.
        """
        pictures = as_pictures(images, self._options["value_range"], keep_tensors=self._device != "cpu")
        asked = [tasks] * len(pictures) if isinstance(tasks, Task | Puzzle) else list(map(_checked, as_list(tasks)))
        if len(asked) != len(pictures):
            raise InputError(f"{len(asked)} task(s) for {len(pictures)} image(s); give one each, or one task for all")
        prepared = {task: self._held.get(task) or self._cached(task) for task in dict.fromkeys(asked)}
        batch = [(prepared[task], picture) for task, picture in zip(asked, pictures, strict=True)]
        judged = judge_batch(batch, self._device)
        return list(map(_published, judged, pictures))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process prepares the tasks for itself: they are far smaller than what is made from them."""
        return partial(type(self), **self._options), (list(self._held),)


def _checked(task: object) -> Task | Puzzle:
    if not isinstance(task, Task | Puzzle):
        raise InputError(f"a task comes from load_dataset(...).tasks or make_puzzle; this is a {type(task).__name__}")
    return task


def _prepare(task: Task | Puzzle, keys: Keys) -> PreparedTask:
    if isinstance(task, Task):
        return prepare_task(task, derive=keys == "derived")
    if keys == "derived":
        raise InputError("keys='derived' needs an answer image, which a puzzle from make_puzzle does not have")
    return prepare_puzzle(task.picture, task.key)


def _warm_up(tasks: Iterable[PreparedTask], device: str) -> None:
    """A judge loads its code, and the text judge its model, on first meeting an answer."""
    examples = {task.key.kind: task for task in tasks}.values()
    answers = [(task, reference_answer(task.sheet.original, task.sheet.canvas.lift(task.key))) for task in examples]
    judge_batch(answers, device)


def _judge_video(prepared: PreparedTask, path: Path) -> Judgement:
    (judged,) = judge_batch([(prepared, path)])
    if judged.judgement.reason == "unreadable_output":
        raise MediaError(judged.judgement.explanation)
    time = judged.evidence.video.time if judged.evidence and judged.evidence.video else 0
    return _published(judged, next(frames_at(path, [round(time * FRAME_RATE)]))[1])


def _published(judged: Judged, picture: Batch) -> Judgement:
    said = judged.judgement
    return Judgement(
        verdict=said.verdict,
        reason=said.reason,
        explanation=said.explanation,
        score=round(float(said.score), 4),  # As in a stored row.
        _draw=partial(_overlay, judged.evidence, picture),
    )


def _overlay(evidence: Evidence | None, picture: Batch) -> Picture:
    return draw_overlay(evidence, on_host(picture)) if evidence else on_host(picture)
