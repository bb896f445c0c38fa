"""The steps that may follow judging. The verdicts are saved before each, and what it has done is kept if it stops."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from babygen_eval.fidelity.measuring import measure_fidelity
from babygen_eval.fidelity.settings import LpipsSettings
from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.pipeline.results_writer import ResultsWriter
from babygen_eval.runtime.progress import Progress
from babygen_eval.scoring.answers import prepare_task
from babygen_eval.scoring.video import observe_video
from babygen_eval.store.outputs import answer_frame
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys import Key
from babygen_eval.vlm.settings import VlmSettings


def ask_vlm(writer: ResultsWriter, tasks: Sequence[Task], settings: VlmSettings, progress: Progress) -> None:
    from babygen_eval.vlm.judge import VlmJudge  # It imports OpenAI's SDK, which is slow.

    writer.publish(report=False)
    judge = VlmJudge(settings, writer.results, writer.results.as_saved(writer.rows), tasks, _find_answer_frame)
    try:
        judge.run(progress)
    finally:
        writer.manifest = writer.manifest.model_copy(update={"vlm": judge.record()})
        writer.add(judge.answered_rows())


def measure_lpips(
    writer: ResultsWriter, tasks: Sequence[Task], settings: LpipsSettings, derive_keys: bool, progress: Progress
) -> None:
    @lru_cache(1)  # Rows are measured task by task.
    def prepare(task: Task) -> tuple[Sheet, Key]:
        prepared = prepare_task(task, derive_keys)
        return prepared.sheet, prepared.key

    writer.publish(report=False)
    for measured in measure_fidelity(writer.rows, writer.results, tasks, prepare, settings, progress):
        writer.add([measured])


def _find_answer_frame(video: Path, puzzle: Picture) -> Picture:
    """The frame that the CV judge would have read, had the task a key."""
    _, evidence = observe_video(video, Sheet(puzzle), lambda _: Judgement("error", "no_key", ""))
    return answer_frame(video, evidence)
