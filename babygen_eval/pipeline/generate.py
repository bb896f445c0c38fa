"""Ask models for the outputs that a folder lacks."""

from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from babygen_eval.generate.earlier_runs import as_begun
from babygen_eval.generate.folder import RunFolder
from babygen_eval.generate.interface import LoadGenerator
from babygen_eval.generate.prompts import load_wrapper
from babygen_eval.generate.providers import HOSTED, GeneratorLoader
from babygen_eval.generate.runner import count_missing, generate_missing
from babygen_eval.generate.runs import list_runs
from babygen_eval.generate.scope import Scope
from babygen_eval.generate.settings import ModelChoices, RequestLimits
from babygen_eval.generate.status import RunSummary
from babygen_eval.pipeline.generation_progress import GenerationProgress
from babygen_eval.runtime.shards import Shard
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, TaskFilter


@dataclass(frozen=True)
class GenerateSettings:
    choices: ModelChoices
    filter: TaskFilter = field(default_factory=TaskFilter)
    rounds: int = 3
    shard: Shard = field(default_factory=Shard)
    limits: RequestLimits = field(default_factory=RequestLimits)
    ray: str | None = None  # Run local models on the cluster at this address.
    dry_run: bool = False


def generate_outputs(dataset: Dataset, out: Path, settings: GenerateSettings) -> list[RunSummary]:
    """One summary for each run, in step order. A failed request is counted, not raised. Local weights are freed."""
    scope = Scope(dataset.tasks, settings.filter.apply(dataset.tasks), settings.rounds, settings.shard)
    with GenerationProgress() as progress:
        runs = [as_begun(run, out / run.name, progress.warn) for run in list_runs(settings.choices, progress.warn)]
        if settings.choices.prompt_template:
            wrapper = load_wrapper(settings.choices.prompt_template, scope.dataset, scope.chosen)
            runs = [replace(run, wrapper=wrapper) for run in runs]
        providers = {run.spec.provider for run in runs}
        if settings.ray is None and (settings.limits.concurrency or 1) > 1 and "diffusers" in providers:
            raise InputError("--concurrency: a pipeline takes one call at a time; use --batch-size, --ray or --shard")
        folders = [RunFolder(out, run, scope) for run in runs]
        if settings.dry_run:
            return count_missing(folders, progress)
        with _open_loader(settings, progress) as load:
            if settings.ray is not None and not providers.isdisjoint(HOSTED):
                progress.warn("--ray: hosted models are asked from this machine")
            return generate_missing(folders, settings.limits, progress, load)


def _open_loader(settings: GenerateSettings, progress: GenerationProgress) -> AbstractContextManager[LoadGenerator]:
    if settings.ray is None:
        return closing(GeneratorLoader())
    from babygen_eval.generate.on_ray import cluster_loader
    from babygen_eval.scoring.versions import code_version

    return cluster_loader(
        settings.ray, settings.choices.device, settings.limits.concurrency, code_version, progress.warn
    )
