"""The work of the worker processes: judge some outputs of one task, or on a torch device, of several."""

import multiprocessing
import os
from collections.abc import Iterator, Sequence
from functools import partial

from babygen_eval.judges.evidence import Judged
from babygen_eval.judges.judgement import Judgement
from babygen_eval.runtime.workers import map_in_processes
from babygen_eval.scoring.answers import NoKeyError, PreparedTask, prepare_task
from babygen_eval.scoring.batch import describe_failure, judge_batch
from babygen_eval.scoring.plan import Job, Output
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import MediaError

_LOT_OUTPUTS = 256  # Several batches, since only the first has to wait for its decoding.
_LOT_TASKS = 32  # Each is held in memory, prepared, until the lot is done.


def map_jobs(jobs: Sequence[Job], workers: int, device: str) -> Iterator[tuple[Job, list[Row] | None]]:
    """Each job with its rows, in any order; None for a job that kills its worker even when run alone."""
    if device == "cpu":
        yield from map_in_processes(run_job, jobs, workers)
        return
    lost: list[Job] = []
    for lot, rows in map_in_processes(partial(_run_lot, device=device), list(_lots(jobs, workers)), workers):
        if rows is None:
            lost += lot
        else:
            yield from zip(lot, rows, strict=True)
    if len(lost) == 1:  # It has had its two tries alone, and a third would be in this process.
        yield lost[0], None
    else:  # One by one and without the device, so that neither a driver nor one task costs the others' rows.
        yield from map_in_processes(run_job, lost, workers)


def run_job(job: Job, device: str = "cpu") -> list[Row]:
    """One row for each of the job's outputs, in order. A fault in one output costs only its own row."""
    return _run_lot([job], device)[0]


def _lots(jobs: Sequence[Job], workers: int) -> Iterator[list[Job]]:
    enough = min(_LOT_OUTPUTS, sum(len(job.outputs) for job in jobs) / workers)
    lot: list[Job] = []
    for job in jobs:
        lot.append(job)
        if len(lot) == _LOT_TASKS or sum(len(each.outputs) for each in lot) >= enough:
            yield lot
            lot = []
    if lot:
        yield lot


def _run_lot(jobs: list[Job], device: str) -> list[list[Row]]:
    if multiprocessing.parent_process():  # Each worker's torch would start a thread for every core.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    tasks = [(job, _prepare(job)) for job in jobs]
    batch = [(task, output.path) for job, task in tasks if isinstance(task, PreparedTask) for output in job.outputs]
    judged = iter(judge_batch(batch, device))
    return [
        [_row(job, output, task, next(judged)) for output in job.outputs]
        if isinstance(task, PreparedTask)
        else job.failed(task.reason, task.explanation)
        for job, task in tasks
    ]


def _prepare(job: Job) -> PreparedTask | Judgement:
    try:
        return prepare_task(job.task, job.derive)
    except NoKeyError as error:
        return Judgement("error", "no_key", str(error))
    except MediaError as error:
        return Judgement("error", "unreadable_puzzle", str(error))
    except Exception as error:
        return Judgement("error", "judge_failed", describe_failure(error))


def _row(job: Job, output: Output, prepared: PreparedTask, judged: Judged) -> Row:
    return job.row(
        output,
        judged.judgement,
        key_source=prepared.source,
        key_conflict=prepared.conflict,
        key_warning=prepared.warning,
        evidence=judged.evidence and judged.evidence.model_dump(mode="json", exclude_defaults=True),
    )
