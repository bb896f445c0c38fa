"""Spread judging over a cluster, surviving the death of any worker or node."""

import logging
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from babygen_eval.judges.devices import WORKERS_PER_GPU
from babygen_eval.runtime.ray_calls import MAX_WORKER_DEATHS, WorkerDiedError, get_result, run_call, serialise_call
from babygen_eval.runtime.ray_cluster import connect
from babygen_eval.scoring.jobs import run_job
from babygen_eval.scoring.packed_job import PackedJob, judge_packed_job, split_by_size
from babygen_eval.scoring.plan import Job
from babygen_eval.scoring.versions import code_version
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError

_JOBS_PER_CPU = 2  # One runs while the next travels. The surplus also tells an autoscaler to add nodes.
_BYTES_IN_FLIGHT = 2**30  # The driver holds each packed job until its rows are back.
_POLL_SECONDS = 1.0  # Between checks of the cluster's size.


class _InFlight(NamedTuple):
    job: Job
    deaths: int
    size: int


def judge_on_cluster(
    address: str, jobs: Sequence[Job], workers: int | None, device: str = "cpu"
) -> Iterator[tuple[Job, list[Row]]]:
    """Parts of the jobs with their rows, in any order. `workers` limits how many are judged at once."""
    with connect(address):
        import ray

        if device == "cuda" and not ray.cluster_resources().get("GPU"):
            raise InputError("--device cuda: the cluster has no GPU; use --device cpu")
        # Ray would end a GPU's worker after each call, and the next would import torch again.
        share = {"num_gpus": 1 / WORKERS_PER_GPU, "max_calls": 0} if device == "cuda" else {}
        remote = ray.remote(num_cpus=1, max_retries=0, **share)(run_call)
        waiting = deque((part, 0) for job in jobs for part in split_by_size(job))
        running: dict[Any, _InFlight] = {}
        max_running, checked_at = 0, float("-inf")
        if not ray.cluster_resources().get("CPU"):
            logging.getLogger(__name__).warning("warning: --ray: the cluster has no CPU yet; waiting for one")
        try:
            while waiting or running:
                if time.monotonic() - checked_at > _POLL_SECONDS:
                    cpus, checked_at = int(ray.cluster_resources().get("CPU", 0)), time.monotonic()
                    max_running = workers or _JOBS_PER_CPU * max(cpus, 1)
                while waiting and _has_room(running.values(), max_running):
                    job, deaths = waiting.popleft()
                    try:
                        packed = PackedJob.pack(job, device)
                    except (InputError, OSError):  # Judged here, it gets the row that it would get without Ray.
                        yield job, run_job(job)
                    else:
                        reference = remote.remote(serialise_call(code_version, judge_packed_job, packed))
                        running[reference] = _InFlight(job, deaths, packed.size)
                for reference in ray.wait(list(running), timeout=_POLL_SECONDS)[0] if running else ():
                    yield from _receive(reference, running.pop(reference), waiting)
        finally:
            for reference in running:
                ray.cancel(reference)


def _has_room(running: Collection[_InFlight], max_running: int) -> bool:
    return len(running) < max_running and sum(each.size for each in running) < _BYTES_IN_FLIGHT


def _receive(reference: Any, sent: _InFlight, waiting: deque[tuple[Job, int]]) -> Iterator[tuple[Job, list[Row]]]:
    job, deaths = sent.job, sent.deaths + 1
    try:
        yield job, get_result(reference)
    except WorkerDiedError as death:
        if deaths == MAX_WORKER_DEATHS:
            yield job, job.failed("judge_failed", f"The worker {death} on this output, {deaths} times.")
        else:  # One by one from now on, so that an output that kills its worker costs only its own row.
            waiting.extend((replace(job, outputs=(output,)), deaths) for output in job.outputs)
