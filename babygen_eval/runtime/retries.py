"""Trying a request again, with exponential backoff or after the delay that the provider states."""

from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.rate_limit import RateLimiter

Result = TypeVar("Result")

_MAX_ATTEMPTS = 5  # The next run takes over after these.
_FIRST_BACKOFF_SECONDS = 0.5
_MAX_RETRY_AFTER_SECONDS = 300  # A longer wait is a spent quota, and nobody should be left watching it.
_UNSTATED_RATE_LIMIT_SECONDS = 2  # After a 429 that names no delay.


def retry(
    attempt: Callable[[], Result],
    is_retryable: Callable[[RequestError], bool],
    sleep: Callable[[float], None],
    before_retry: Callable[[RequestError], None] = lambda _: None,
) -> Result:
    """The first result of `attempt`. Raises the `RequestError` that is not retryable, or else the last one."""
    return Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, RequestError) and is_retryable(error)),
        stop=stop_after_attempt(_MAX_ATTEMPTS),
        wait=_delay,
        before_sleep=lambda state: before_retry(_failure(state)),
        sleep=sleep,
        reraise=True,
    )(attempt)


def send_with_retries(
    send: Callable[[], Result],
    is_retryable: Callable[[RequestError], bool],
    limiter: RateLimiter,
    before_retry: Callable[[RequestError], None] = lambda _: None,
) -> Result:
    """As `retry`, under a rate limit. What a failure says of the provider slows or stops every thread."""

    def attempt() -> Result:
        limiter.acquire()
        try:
            return send()
        except RequestError as failure:
            raise _throttle(limiter, failure) from failure.__cause__

    return retry(attempt, is_retryable, limiter.sleep, before_retry)


def _failure(state: RetryCallState) -> RequestError:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, RequestError)  # Nothing else is retried.
    return failure


def _delay(state: RetryCallState) -> float:
    stated = _failure(state).retry_after
    return wait_exponential(_FIRST_BACKOFF_SECONDS)(state) if stated is None else min(stated, _MAX_RETRY_AFTER_SECONDS)


def _throttle(limiter: RateLimiter, failure: RequestError) -> RequestError:
    """Returns the failure, made fatal if the provider asks for too long a wait."""
    if failure.retry_after is not None and failure.retry_after > _MAX_RETRY_AFTER_SECONDS:
        failure = RequestError(f"{failure} (try again in {failure.retry_after / 60:.0f} minutes)", "fatal")
    if failure.kind == "fatal":
        limiter.stop()
    elif failure.retry_after is not None:
        limiter.pause(failure.retry_after)
    elif failure.status == 429:
        limiter.pause(_UNSTATED_RATE_LIMIT_SECONDS)
    return failure
