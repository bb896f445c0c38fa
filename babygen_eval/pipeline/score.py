"""Score a folder of outputs into a results folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from babygen_eval.fidelity.settings import LpipsSettings
from babygen_eval.generate.run_names import check_name
from babygen_eval.judges.devices import WORKERS_PER_GPU, check_device_name, choose_device
from babygen_eval.pipeline.results_writer import ResultsWriter, open_writer
from babygen_eval.report.publish import REPORT_NAME
from babygen_eval.report.tables import some_of
from babygen_eval.runtime.progress import Progress, no_progress
from babygen_eval.runtime.shards import Shard
from babygen_eval.runtime.workers import usable_cores
from babygen_eval.scoring.continuity import changed_verdicts, check_puzzles
from babygen_eval.scoring.plan import Job, plan_scoring
from babygen_eval.scoring.scope import describe_scoring, select_rounds
from babygen_eval.stats.summary import Summary
from babygen_eval.store.key_files import DEFAULT_KEY_DIR, keys_in, unused_keys
from babygen_eval.store.official import protect_official_results
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, Task, TaskFilter
from babygen_eval.vlm.opinions import with_earlier_opinions
from babygen_eval.vlm.settings import VlmSettings

_OUTPUTS_PER_WORKER = 40  # Fewer do not repay starting a process.
_OUTPUTS_PER_TORCH = 2000  # For each worker. Fewer do not repay the seconds that torch and CUDA take to start.


@dataclass(frozen=True)
class ScoreSettings:
    derive_keys: bool = False
    filter: TaskFilter = field(default_factory=TaskFilter)
    models: Sequence[str] = ()  # Only these, if any are named.
    name: str | None = None  # Of the one model, in place of its folder's.
    workers: int | None = None
    device: str = "auto"
    shard: Shard | None = None
    ray: str | None = None  # Judge on the cluster at this address.
    report: bool = True
    overlays: Path | None = None
    overwrite: bool = False
    prune: bool = False
    vlm: VlmSettings | None = None
    lpips: LpipsSettings | None = None

    def workers_for(self, outputs: int) -> int:
        return self.workers or max(min(usable_cores(), outputs // _OUTPUTS_PER_WORKER), 1)

    def device_for(self, outputs: int) -> tuple[str, int]:
        """The device on this machine, and how many workers share it."""
        workers = self.workers_for(outputs)
        device = choose_device(self.device, workers <= min(outputs // _OUTPUTS_PER_TORCH, WORKERS_PER_GPU))
        return device, workers if device == "cpu" or self.workers else min(workers, WORKERS_PER_GPU)


def check_device(device: str, ray: str | None) -> None:
    """What can be known before any work. A cluster's devices are not this machine's."""
    if ray is None:
        choose_device(device)
        return
    check_device_name(device)
    if device.startswith("cuda:"):
        raise InputError(f"--device {device}: with --ray, the cluster chooses the GPU; write cuda")


def check_settings(settings: ScoreSettings) -> None:
    """A missing key or device is told now, not after the judging."""
    if settings.vlm:
        settings.vlm.endpoint.key()
    if settings.name is not None:
        check_name(settings.name)
    check_device(settings.device, settings.ray)


def check_before_generating(out: Path, settings: ScoreSettings) -> None:
    """What a scoring into `out` would refuse is refused before any output is paid for."""
    if not settings.overwrite:
        protect_official_results(out, overwrite=False)
    check_settings(settings)


@dataclass(frozen=True)
class Scored:
    """How one scoring went."""

    results: Results
    summary: Summary
    judged: int
    reused: int
    errors: list[LocatedRow]  # Among the rows of this scoring.
    notes: list[str]


def score_outputs(
    generated: Path, dataset: Dataset, out: Path, settings: ScoreSettings, progress: Progress = no_progress
) -> Scored:
    """Judge what has changed, ask the VLM and measure LPIPS if the settings say so, and write the report."""
    check_settings(settings)
    tasks = settings.filter.apply(dataset.tasks)
    selection = select_rounds(generated, dataset, settings.models, settings.name)
    check_puzzles(selection.rounds, tasks)
    manifest = describe_scoring(selection, dataset, tasks, out, settings.derive_keys, str(settings.filter))
    if settings.shard:
        tasks = settings.shard.select(tasks, dataset.tasks)

    with open_writer(
        out, manifest, selection, settings.shard is not None, settings.overwrite, settings.prune
    ) as writer:
        key_notes = _notes_on_key_dir(writer.results, dataset)
        plan = plan_scoring(writer.results, selection.rounds, tasks, settings.derive_keys)
        changes: list[tuple[Row | None, Row]] = []
        try:
            for rows in chain([plan.settled], _judge(plan.jobs, settings, progress)):
                changes += [(writer.results.find(model, name, row.task_id), row) for model, name, row in rows]
                writer.add([with_earlier_opinions(each, writer.results) for each in rows])
            fault = _run_optional_steps(writer, tasks, settings, progress)
        except KeyboardInterrupt:
            writer.publish(report=False)
            raise
        summary = writer.publish(settings.report, settings.overlays, settings.workers_for(len(writer.rows)), progress)
    if fault:
        raise fault
    notes = key_notes + selection.notes + changed_verdicts(changes)
    if writer.dropped:
        notes.append(f"Dropped the earlier rows of {some_of(['/'.join(each) for each in writer.dropped])}.")
    if not settings.report and plan.jobs and (out / REPORT_NAME).exists():
        notes.append(f"{out / REPORT_NAME} is from an earlier scoring.")
    errors = [each for each in writer.results.as_saved(writer.rows) if each.row.verdict == "error"]
    return Scored(writer.results, summary, sum(len(job.outputs) for job in plan.jobs), plan.reused, errors, notes)


def _notes_on_key_dir(before: Results, dataset: Dataset) -> list[str]:
    """Mended keys that are passed over would change the figures in silence."""
    if dataset.key_dir:
        return unused_keys(dataset.key_dir, dataset.tasks)
    folder = before.key_dir() or before.folder / DEFAULT_KEY_DIR
    return [f"The keys in {folder} were not used; pass it as --key-dir to use them."] if keys_in(folder) else []


def _run_optional_steps(
    writer: ResultsWriter, tasks: Sequence[Task], settings: ScoreSettings, progress: Progress
) -> InputError | None:
    """Returns the fault that stopped one, which must not cost the report of the verdicts that stand."""
    if not (settings.vlm or settings.lpips):
        return None
    from babygen_eval.pipeline.optional_steps import ask_vlm, measure_lpips

    try:
        if settings.vlm:
            ask_vlm(writer, tasks, settings.vlm, progress)
        if settings.lpips:
            measure_lpips(writer, tasks, settings.lpips, settings.derive_keys, progress)
    except InputError as fault:
        return fault
    return None


def _judge(jobs: list[Job], settings: ScoreSettings, progress: Progress) -> Iterator[list[LocatedRow]]:
    if not jobs:
        return
    from babygen_eval.scoring.jobs import map_jobs

    done, total = 0, sum(len(job.outputs) for job in jobs)
    judged: Iterator[tuple[Job, list[Row] | None]]
    if settings.ray is None:
        progress("Judging", done, total)
        device, workers = settings.device_for(total)
        judged = map_jobs(jobs, workers, device)
    else:
        from babygen_eval.scoring.on_ray import judge_on_cluster

        judged = judge_on_cluster(settings.ray, jobs, settings.workers, settings.device)
    for job, rows in judged:
        rows = rows or job.failed("judge_failed", "The worker process died twice on this task.")
        done += len(rows)
        progress("Judging", done, total)
        yield [LocatedRow(output.model, output.round, row) for output, row in zip(job.outputs, rows, strict=True)]
