"""Generate the outputs that the folders of several runs lack."""

import itertools
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from babygen_eval.generate.checkpoints import pipeline_class, read_index
from babygen_eval.generate.folder import RunFolder
from babygen_eval.generate.interface import Generator, LoadGenerator
from babygen_eval.generate.local_packages import require_packages
from babygen_eval.generate.providers import HOSTED, GeneratorLoader
from babygen_eval.generate.request_pool import RequestPool
from babygen_eval.generate.requester import Requester
from babygen_eval.generate.scope import WorkItem
from babygen_eval.generate.settings import RequestLimits
from babygen_eval.generate.status import Listener, RunSummary, summarise_run
from babygen_eval.runtime.rate_limit import RateLimiter
from babygen_eval.tasks.errors import InputError

_HOSTED_CONCURRENCY = 4  # As in the official toolkit.


def count_missing(folders: Sequence[RunFolder], listener: Listener) -> list[RunSummary]:
    """What is there and what would be asked for. Writes and sends nothing."""
    summaries = []
    for folder in folders:
        info, items = folder.inspect()
        if info.inherited_outputs:
            listener.warn(
                f"{folder.path}: {info.inherited_outputs} outputs were made by another tool. They are kept, "
                "but their model and prompt are unknown and may differ from the new ones'"
            )
        summaries.append(summarise_run(folder.run, items))
    return summaries


def generate_missing(
    folders: Sequence[RunFolder], limits: RequestLimits, listener: Listener, load: LoadGenerator
) -> list[RunSummary]:
    """Ask for everything that is missing."""
    unfinished = [
        folder for folder, summary in zip(folders, count_missing(folders, listener), strict=True) if summary.missing
    ]
    for folder in folders:
        if folder.path.exists():
            with folder.lock_shard():  # Say that it is busy before loading 40 GB.
                pass
    _check_models(unfinished, load)
    with ExitStack() as locks:
        for folder in folders:
            locks.enter_context(folder.lock_shard())
        planned = [(folder, folder.begin()) for folder in folders]
        return [_generate_run(folder, items, limits, listener, load) for folder, items in planned]


def _generate_run(
    folder: RunFolder, items: list[WorkItem], limits: RequestLimits, listener: Listener, load: LoadGenerator
) -> RunSummary:
    # Jobs that are already paid for come first, before they expire.
    missing = sorted((item for item in items if item.is_missing), key=lambda item: not item.job)
    costs: list[float] = []
    try:
        if missing:
            generator = load(folder.run.spec)
            if cut := _check_prompts(generator, folder):
                listener.warn(f"{folder.run.name}: the text encoder drops the end of {cut} prompts, after the task")
            limiter = RateLimiter(limits.per_minute)
            requester = Requester(generator, folder.run, limits.attempts, limiter)
            listener.run_started(folder.run.name, len(missing))
            default = _HOSTED_CONCURRENCY if folder.run.spec.provider in HOSTED else generator.replicas
            RequestPool(requester, limiter, folder.run, listener).complete(missing, limits.concurrency or default)
            costs = requester.costs
    except BaseException:
        with suppress(InputError, OSError):  # The first fault is the one to tell.
            folder.finish()
        raise
    folder.finish()
    return replace(summarise_run(folder.run, items), cost=sum(costs) if costs else None)


def _check_models(folders: Sequence[RunFolder], load: LoadGenerator) -> None:
    """Find what faults can be found before any folder is made: a missing key or package, a wrong option, bad weights.

    Of the local models only the first is loaded, with each of its tunings: it runs first anyway.
    """
    hosted = [folder for folder in folders if folder.run.spec.provider in HOSTED]
    local = [folder for folder in folders if folder not in hosted]
    if isinstance(load, GeneratorLoader):  # A cluster's packages are its own.
        specs = (folder.run.spec for folder in local if folder.run.spec.provider == "diffusers")
        for model, quantize, has_gguf in dict.fromkeys((s.id, s.quantize, s.tuning.has_gguf) for s in specs):
            require_packages(pipeline_class(read_index(model)), quantize, has_gguf=has_gguf)
    first_weights = next(itertools.groupby(local, lambda each: each.run.spec.base), (None, ()))[1]
    for folder in (*hosted, *reversed(list(first_weights))):  # Backwards, to leave the first run's weights loaded.
        _check_prompts(load(folder.run.spec), folder)


def _check_prompts(generator: Generator, folder: RunFolder) -> int:
    """Raise if the model would not read the whole of some task; else count the prompts that lose other words."""
    prompts = {task.id: folder.run.wrapper.wrap(task) for task in folder.scope.shard_tasks}
    cut = {task_id: prompt for task_id, prompt in prompts.items() if generator.tokens_cut(prompt.text)}
    for task_id, prompt in cut.items():
        if tokens := generator.tokens_cut(prompt.text[: prompt.task_end]):
            raise InputError(
                f"task {task_id}: the text encoder of {folder.run.spec.id} would cut off the last {tokens} tokens "
                "of the task; put {prompt} first in the template, or leave the task out"
            )
    return len(cut)
