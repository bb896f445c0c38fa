"""Judge a batch of outputs. Scoring, `judge` and the training reward all come through here."""

from collections.abc import Sequence
from pathlib import Path

from babygen_eval.judges.backends import Backend, open_backend
from babygen_eval.judges.evidence import Evidence, Judged
from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.probes.arrays import Batch, on_host
from babygen_eval.scoring.answers import PreparedTask
from babygen_eval.scoring.decoding import Decoded, decoded_batches
from babygen_eval.scoring.video import observe_video
from babygen_eval.tasks.errors import MediaError


def judge_batch(batch: Sequence[tuple[PreparedTask, Batch | Path]], device: str = "cpu") -> list[Judged]:
    """One result for each picture, tensor or file, in order. A fault in one output costs only its own result.

    `device` comes from `choose_device`. Videos are judged by OpenCV on any: each frame decides which is read next.
    """
    backend, judged = open_backend(device), list[Judged]()
    for decoded in decoded_batches([output for _, output in batch], backend.batch_size if backend else 1):
        part = [(batch[index][0], each) for index, each in enumerate(decoded, len(judged))]
        decided = _decide_on(backend, part) if backend else {}
        judged += [decided.get(index) or _judge_on_cpu(*pair) for index, pair in enumerate(part)]
    return judged


def describe_failure(error: Exception) -> str:
    return f"The judge failed, which is a bug in babygen-eval: {type(error).__name__}: {' '.join(str(error).split())}"


def _decide_on(backend: Backend, part: list[tuple[PreparedTask, Decoded]]) -> dict[int, Judged | None]:
    items = {
        index: (prepared.compiled, output)
        for index, (prepared, output) in enumerate(part)
        if prepared.compiled and not isinstance(output, Path | Exception)
    }
    return dict(zip(items, backend.decide(list(items.values())), strict=True))


def _judge_on_cpu(prepared: PreparedTask, output: Decoded) -> Judged:
    try:
        if isinstance(output, Exception):
            raise output
        if isinstance(output, Path):
            seen, video = observe_video(output, prepared.sheet, prepared.judge)
            judgement = prepared.judge(seen)
        else:
            (seen, judgement), video = prepared.judge_picture(on_host(output)), None
        return Judged(judgement, Evidence.of(seen, judgement, video))
    except MediaError as error:
        return Judged(Judgement("error", "unreadable_output", str(error)))
    except Exception as error:
        return Judged(Judgement("error", "judge_failed", describe_failure(error)))
