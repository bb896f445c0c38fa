"""Judge one output without a results folder."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from babygen_eval.api.arguments import Keys, check_choice
from babygen_eval.api.images import as_picture, check_range
from babygen_eval.api.judgement import Judgement
from babygen_eval.judges.devices import choose_device
from babygen_eval.judges.evidence import Evidence, Judged
from babygen_eval.judges.probes.arrays import Batch, on_host
from babygen_eval.judges.strict import Grade
from babygen_eval.report.overlay import draw_overlay
from babygen_eval.scoring.answers import PreparedTask
from babygen_eval.scoring.batch import judge_batch
from babygen_eval.scoring.rewards import prepare_source, scores
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.in_memory import ValueRange
from babygen_eval.tasks.io.pictures import Picture, load_picture
from babygen_eval.tasks.io.videos import FRAME_RATE, frames_at, is_video
from babygen_eval.tasks.procedural import Puzzle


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
    if not isinstance(task, Task | Puzzle):
        raise InputError(f"a task comes from load_dataset(...).tasks or make_puzzle; this is a {type(task).__name__}")
    prepared = prepare_source(task, derive=keys == "derived")
    if not isinstance(output, str | PathLike):
        picture = as_picture(output, value_range, "output", keep_tensor=device != "cpu")
    elif is_video(Path(output)):
        return _judge_video(prepared, Path(output))
    else:
        picture = load_picture(Path(output))
    return published(judge_batch([(prepared, picture)], device)[0], picture)


def _judge_video(prepared: PreparedTask, path: Path) -> Judgement:
    (judged,) = judge_batch([(prepared, path)])
    if judged.judgement.reason == "unreadable_output":
        raise MediaError(judged.judgement.explanation)
    time = judged.evidence.video.time if judged.evidence and judged.evidence.video else 0
    return published(judged, next(frames_at(path, [round(time * FRAME_RATE)]))[1])


def published(judged: Judged, picture: Batch, grade: Grade | None = None) -> Judgement:
    said = judged.judgement
    return Judgement(
        verdict=said.verdict,
        reason=said.reason,
        explanation=said.explanation,
        **scores(judged, grade),
        _draw=partial(_overlay, judged.evidence, picture),
    )


def _overlay(evidence: Evidence | None, picture: Batch) -> Picture:
    return draw_overlay(evidence, on_host(picture)) if evidence else on_host(picture)
