"""Waiting for a job in a provider's queue. It is already paid for, and asking after it costs nothing."""

import time
from functools import partial

from babygen_eval.generate.interface import Generator, QueuedJob, Reply
from babygen_eval.runtime.http_errors import RequestError, classify, from_error_object
from babygen_eval.runtime.rate_limit import RateLimiter
from babygen_eval.runtime.retries import retry
from babygen_eval.runtime.secrets import redacted

_FIRST_INTERVAL_SECONDS, _MAX_INTERVAL_SECONDS = 0.2, 5.0  # Pictures take seconds, videos minutes.
_INTERVAL_GROWTH = 1.5


def wait_for_job(
    generator: Generator, job: QueuedJob, limiter: RateLimiter, last_message: str | None
) -> Reply | RequestError:
    """Poll until the job ends or the model's timeout passes. `last_message` is what its record said before."""
    deadline, interval = time.monotonic() + generator.spec.timeout, _FIRST_INTERVAL_SECONDS

    def sleep(seconds: float) -> None:
        if time.monotonic() > deadline:
            raise RequestError(f"job {job['id']} is not finished after --timeout; the next run will collect it")
        limiter.sleep(seconds)

    limiter.raise_if_stopped()
    try:
        while (reply := retry(partial(_poll, generator, job), _is_transient, sleep)) is None:
            sleep(interval)
            interval = min(interval * _INTERVAL_GROWTH, _MAX_INTERVAL_SECONDS)
    except RequestError as failure:
        # A crashed job may answer 500 for ever. The same words in two runs tell that from an outage.
        has_crashed = failure.kind == "failed" and failure.status == 500 and redacted(failure) == last_message
        return RequestError(failure.message, "lost") if has_crashed else failure
    return reply


def from_failed_job(error: object) -> RequestError:
    """A queued job that ended badly: there is nothing left to collect."""
    failure = from_error_object(error)
    return RequestError(failure.message, "refused" if failure.kind == "refused" else "lost")


def _poll(generator: Generator, job: QueuedJob) -> Reply | None:
    try:
        return generator.collect(job)
    except Exception as error:
        failure = classify(error)
        is_bad_key = failure.kind == "fatal" and failure.status == 400  # Google's way of saying it.
        if failure.status in (400, 404, 410, 422) and failure.kind != "refused" and not is_bad_key:
            raise RequestError(failure.message, "lost") from error  # Here a 404 is about the job, not the model.
        raise failure from None


def _is_transient(failure: RequestError) -> bool:
    return failure.kind in ("failed", "unbilled")
