"""The tasks of the paper's figure: each puzzle, and what each model drew on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from babygen_eval.judges.judgement import Verdict
from babygen_eval.report.analysis import Analysis
from babygen_eval.report.leaderboard import model_name
from babygen_eval.scoring.versions import key_hash
from babygen_eval.stats.runs import Run
from babygen_eval.store.key_files import with_custom_keys
from babygen_eval.store.outputs import judged_picture, video_evidence
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Dataset, Task, TaskId, load_dataset, normalise_id
from babygen_eval.tasks.io.pictures import Picture, fit, load_picture

_SIDE = 640  # Pixels: over 300 an inch in the largest cell.
_MOST_PICTURES = 240  # A page's worth many times over; more would fill the memory.


@dataclass(frozen=True)
class Answer:
    """Of a model's first round, so that nobody picks the best."""

    model: str
    picture: Picture | str  # Or why there is none.
    verdict: Verdict | None = None
    details: Sequence[str] = ()  # At most two short lines.
    solved: int = 0
    rounds: int = 1


@dataclass(frozen=True)
class Example:
    task: Task
    puzzle: Picture
    answers: list[Answer]


def choose_examples(analysis: Analysis, names: Sequence[str], dataset: Dataset | None) -> list[Example]:
    """The puzzles come from `dataset`, or else from the data that was scored."""
    runs = list(analysis.runs.values())
    ids = list(dict.fromkeys(_task_id(name, runs) for name in names))
    if len(ids) * len(runs) > _MOST_PICTURES:
        raise InputError(f"--figure: {len(ids)} task(s) by {len(runs)} model(s) is over {_MOST_PICTURES} pictures")
    examples = []
    for task_id in ids:
        task = _judged_task(task_id, runs, dataset)
        answers = [_answer(model_name(each, {}).text, analysis.runs[each.model], task) for each in analysis.measured]
        examples.append(Example(task, fit(load_picture(task.image), _SIDE), answers))
    return examples


def _task_id(name: str, runs: Sequence[Run]) -> TaskId:
    try:
        task_id = normalise_id(name)
    except InputError as error:
        raise InputError(f"--figure: {error}") from None
    if not any(task_id in run.scored for run in runs):
        raise InputError(f"--figure {name}: the results have no such task")
    return task_id


def _judged_task(task_id: TaskId, runs: Sequence[Run], dataset: Dataset | None) -> Task:
    dataset = dataset or _scored_data([run for run in runs if task_id in run.scored])
    task = next((task for task in dataset.tasks if task.id == task_id), None)
    if task is None:
        raise InputError(f"--figure {task_id}: {dataset.source} has no such task")
    judged = {row.key_hash for run in runs for row in run.rows if row.task_id == task_id and row.key_hash}
    if judged and not judged & {each for run in runs for each in _hashes(task, run)}:
        raise InputError(
            f"--figure {task_id}: its puzzle or key in {dataset.source} is not the one that was judged; "
            "pass that as --data, or score again"
        )
    return task


def _scored_data(runs: Sequence[Run]) -> Dataset:
    paths = (run.summary.results.data_path() for run in runs)
    if path := next((path for path in paths if path and path.exists()), None):
        return load_dataset(path)
    raise InputError("--figure needs the puzzles, and the results do not lead to them; pass --data")


def _hashes(task: Task, run: Run) -> set[str]:
    variants = {task, *with_custom_keys([task], run.summary.results.key_dir())}
    return {key_hash(each, derive) for each in variants for derive in (False, True)}


def _answer(name: str, run: Run, task: Task) -> Answer:
    round_name, rows = next(iter(run.rounds.items()))
    if (row := rows.get(task.id)) is None:
        return Answer(name, "not scored")
    if row.key_hash and row.key_hash not in _hashes(task, run):
        return Answer(name, "judged on another puzzle or key")
    decision = row.decision
    details = {"vlm": ["by a VLM"], "human": ["by a person"]}.get(decision.by, [])
    if decision.by == "cv" and decision.verdict != "correct":
        details.append(decision.reason.replace("_", " "))
    if video := video_evidence(row):
        details.append(f"video at {video.time:.1f} s")
    return Answer(name, _picture(run, round_name, row), row.verdict, details, run.solved[task.id], len(run.rounds))


def _picture(run: Run, round_name: str, row: Row) -> Picture | str:
    if row.missing or row.opinions[0].reason == "generation_failed":
        return "no output"
    if run.summary.results.manifest is None:
        return "official results do not name their outputs"
    try:
        return fit(judged_picture(row, run.summary.results.output_path(run.model, round_name, row)), _SIDE)
    except MediaError:
        return "output unreadable" if row.verdict == "error" else "output gone or changed since it was judged"
