"""Judge a batch of outputs. Scoring, `judge` and the training reward all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from babygen_eval.judges.backends import open_backend
from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.scoring.answers import PreparedTask
from babygen_eval.scoring.decoding import decoded_batches
from babygen_eval.scoring.video import observe_video
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Picture


@dataclass(frozen=True)
class Judged:
    judgement: Judgement
    evidence: Evidence | None = None  # None with the verdict `error`.


def judge_batch(batch: Sequence[tuple[PreparedTask, Picture | Path]], device: str = "cpu") -> list[Judged]:
    """One result for each output, in order. A fault in one output costs only its own result.

    `device` comes from `choose_device`. Videos are judged by OpenCV on any: each frame decides which is read next.
    """
    backend, judged = open_backend(device), list[Judged]()
    for decoded in decoded_batches([output for _, output in batch], backend):
        part = [(batch[index][0], each) for index, each in enumerate(decoded, len(judged))]
        seen = backend.observe([(prepared.sheet, each) for prepared, each in part if isinstance(each, np.ndarray)])
        judged += [
            _judge_one(prepared, next(seen) if isinstance(each, np.ndarray) else each) for prepared, each in part
        ]
    return judged


def describe_failure(error: Exception) -> str:
    return f"The judge failed, which is a bug in babygen-eval: {type(error).__name__}: {' '.join(str(error).split())}"


def _judge_one(prepared: PreparedTask, output: Observation | Path | Exception) -> Judged:
    try:
        if isinstance(output, Exception):
            raise output
        seen, video = (
            observe_video(output, prepared.sheet, prepared.judge) if isinstance(output, Path) else (output, None)
        )
        judgement = prepared.judge(seen)
        return Judged(judgement, Evidence.of(seen, judgement, video))
    except MediaError as error:
        return Judged(Judgement("error", "unreadable_output", str(error)))
    except Exception as error:
        return Judged(Judgement("error", "judge_failed", describe_failure(error)))
