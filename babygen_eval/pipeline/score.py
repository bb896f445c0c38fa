"""Score a folder of outputs into a results folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from babygen_eval.fidelity.settings import LpipsSettings
from babygen_eval.judges.devices import WORKERS_PER_GPU, check_device_name, choose_device
from babygen_eval.pipeline.results_writer import Keeper, keeping
from babygen_eval.report.publish import REPORT_NAME
from babygen_eval.runtime.shards import Shard
from babygen_eval.runtime.workers import Progress, usable_cores
from babygen_eval.scoring.plan import Job, Placed, plan_scoring
from babygen_eval.stats.summary import Summary
from babygen_eval.store.generation import read_generation
from babygen_eval.store.layout import RESULTS_FILES, RoundFolder, find_rounds
from babygen_eval.store.results import Results
from babygen_eval.store.rows import Row
from babygen_eval.store.saving import describe_scoring
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, Task, TaskFilter
from babygen_eval.vlm.opinions import set_aside
from babygen_eval.vlm.settings import VlmSettings

_OUTPUTS_PER_WORKER = 40  # Fewer do not repay starting a process.
_OUTPUTS_PER_TORCH = 2000  # For each worker. Fewer do not repay the seconds that torch and CUDA take to start.


@dataclass(frozen=True)
class ScoreSettings:
    derive_keys: bool = False
    filter: TaskFilter = field(default_factory=TaskFilter)
    models: Sequence[str] = ()  # Only these, if any are named.
    workers: int | None = None
    device: str = "auto"
    shard: Shard | None = None
    ray: str | None = None  # Judge on the cluster at this address.
    report: bool = True
    overlays: Path | None = None
    overwrite: bool = False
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


@dataclass(frozen=True)
class Scored:
    results: Results
    summary: Summary
    judged: int
    reused: int
    errors: list[Placed]  # Among the rows of this scoring.
    notes: list[str]


def score_outputs(
    generated: Path, dataset: Dataset, out: Path, settings: ScoreSettings, progress: Progress = lambda *_: None
) -> Scored:
    if settings.vlm:
        settings.vlm.endpoint.key()  # A missing key is told now, not after the judging.
    check_device(settings.device, settings.ray)
    tasks = settings.filter.apply(dataset.tasks)
    rounds, notes = _rounds_to_score(generated, dataset, settings.models)
    manifest = describe_scoring(generated, dataset, tasks, rounds, out, settings.derive_keys, str(settings.filter))
    if settings.shard:
        tasks = settings.shard.share(tasks, dataset.tasks)

    with keeping(out, manifest, shared=settings.shard is not None, overwrite=settings.overwrite) as keeper:
        plan = plan_scoring(keeper.results, rounds, tasks, settings.derive_keys)
        try:
            keeper.add([set_aside(each, keeper.results) for each in plan.settled])
            for placed in _judge(plan.jobs, settings, progress):
                keeper.add([set_aside(each, keeper.results) for each in placed])
            stopped = _add_opinions_and_measures(keeper, tasks, settings, progress)
        except KeyboardInterrupt:
            keeper.publish(report=False)
            raise
        summary = keeper.publish(settings.report, settings.overlays, settings.workers_for(len(keeper.rows)), progress)
    if stopped:
        raise stopped
    if not settings.report and plan.jobs and (out / REPORT_NAME).exists():
        notes.append(f"{out / REPORT_NAME} is from an earlier scoring.")
    models = keeper.results.models
    final = [(model, name, models[model][name][row.task_id]) for model, name, row in keeper.rows]
    errors = [placed for placed in final if placed[2].verdict == "error"]
    return Scored(keeper.results, summary, len(final) - len(plan.settled), plan.reused, errors, notes)


def _add_opinions_and_measures(
    keeper: Keeper, tasks: Sequence[Task], settings: ScoreSettings, progress: Progress
) -> BaseException | None:
    """The VLM, then LPIPS, with the verdicts saved before each. Returns the fault that stopped one, if any."""
    stopped = None
    if settings.vlm:
        from babygen_eval.vlm.consultation import Consultation

        keeper.publish(report=False)
        consultation = Consultation(settings.vlm, keeper.results, keeper.rows, tasks)
        stopped = consultation.run(progress)
        keeper.rows = consultation.rows()
        keeper.manifest = keeper.manifest.model_copy(update={"vlm": consultation.record()})
    if settings.lpips and not stopped:
        from babygen_eval.fidelity.measuring import add_fidelity

        keeper.publish(report=False)
        stopped = add_fidelity(keeper.rows, keeper.results, tasks, settings.lpips, progress)
    if isinstance(stopped, KeyboardInterrupt):
        raise stopped
    return stopped


def _judge(jobs: list[Job], settings: ScoreSettings, progress: Progress) -> Iterator[list[Placed]]:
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
        yield [(output.model, output.round, row) for output, row in zip(job.outputs, rows, strict=True)]


def _rounds_to_score(generated: Path, dataset: Dataset, models: Sequence[str]) -> tuple[list[RoundFolder], list[str]]:
    found = [each for each in find_rounds(generated, dataset.tasks) if not models or each.model in models]
    rounds = [each for each in found if each.outputs or read_generation(each.folder)]
    if absent := sorted(set(models) - {each.model for each in found}):
        raise InputError(f"--only-model {absent[0]}: {generated} holds no such model")
    if taken := [each.model_folder for each in rounds if RESULTS_FILES.fullmatch(each.model)]:
        raise InputError(f"{taken[0]}: a file of the results has this name; rename the model's folder")
    if not rounds:
        strays = [path.name for each in found for path in each.strays]
        seen = f"; files such as {strays[0]} answer no task of {dataset.source}" if strays else ""
        example = f"<model>/round1/images/{dataset.tasks[0].output_stem}.png"
        raise InputError(f"{generated}: no outputs found; they are named like {example}{seen}")
    notes = [
        f"{each.folder} holds no output of this dataset and was not scored."
        for each in found
        if each not in rounds and (each.strays or each.folder != each.model_folder)
    ]
    return rounds, notes
