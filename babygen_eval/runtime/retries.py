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
_MAX_CONGESTED_ATTEMPTS = 10  # With no request of any thread getting through: 5 minutes, or 18 at a stated 120 s.
_MAX_CONGESTION_BACKOFF_SECONDS = 60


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
    """As `retry`, under a rate limit. What a failure says of the provider slows or stops every thread.

    Congestion is waited out for as long as other requests get through; a standstill is fatal.
    """

    def attempt() -> Result:
        limiter.acquire()
        try:
            result = send()
        except RequestError as failure:
            raise _throttle(limiter, failure) from failure.__cause__
        limiter.count_answer()
        return result

    in_vain, answers = 0, limiter.answers
    while True:
        try:
            return retry(
                attempt, lambda each: is_retryable(each) and not each.is_congestion, limiter.sleep, before_retry
            )
        except RequestError as failure:
            if not failure.is_congestion:
                raise
            in_vain, answers = in_vain + 1 if limiter.answers == answers else 1, limiter.answers
            if in_vain == _MAX_CONGESTED_ATTEMPTS:
                limiter.stop()
                raise RequestError(f"nothing got through in {in_vain} tries: {failure}", "fatal") from failure
            limiter.pause(_congestion_delay(failure, in_vain))
            before_retry(failure)


def _failure(state: RetryCallState) -> RequestError:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, RequestError)  # Nothing else is retried.
    return failure


def _delay(state: RetryCallState) -> float:
    stated = _failure(state).retry_after
    return wait_exponential(_FIRST_BACKOFF_SECONDS)(state) if stated is None else min(stated, _MAX_RETRY_AFTER_SECONDS)


def _congestion_delay(failure: RequestError, attempts: int) -> float:
    if failure.retry_after is not None:
        return max(failure.retry_after, _FIRST_BACKOFF_SECONDS)
    return min(_UNSTATED_RATE_LIMIT_SECONDS * 2.0 ** (attempts - 1), _MAX_CONGESTION_BACKOFF_SECONDS)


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
