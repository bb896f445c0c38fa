import time

import pytest

from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.rate_limit import RateLimiter, StoppedError
from babygen_eval.runtime.retries import retry, send_with_retries


def in_turn(*outcomes):
    """A call that raises or returns each of `outcomes`, one at a time."""
    waiting = iter(outcomes)

    def call():
        if isinstance(outcome := next(waiting), Exception):
            raise outcome
        return outcome

    return call


def busy(retry_after=None):
    return RequestError("busy", "unbilled", 503, retry_after)


def is_unbilled(failure):
    return failure.kind == "unbilled"


def test_the_delay_doubles_and_the_fifth_failure_is_raised():
    failures, delays, retried = [busy() for _ in range(5)], [], []
    with pytest.raises(RequestError) as raised:
        retry(in_turn(*failures, "too late"), is_unbilled, delays.append, retried.append)
    assert raised.value is failures[-1]
    assert (delays, len(retried)) == ([0.5, 1, 2, 4], 4)


def test_a_stated_delay_replaces_the_backoff_up_to_five_minutes():
    delays = []
    assert retry(in_turn(busy(0), busy(7), busy(9999), "reply"), is_unbilled, delays.append) == "reply"
    assert delays == [0, 7, 300]


@pytest.mark.parametrize("error", [RequestError("may have been billed"), OSError("disk full"), KeyboardInterrupt()])
def test_nothing_else_is_tried_again(error):
    calls = []

    def call():
        calls.append(error)
        raise error

    with pytest.raises(type(error)):
        retry(call, is_unbilled, lambda _: None)
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("failure", "said"), [(RequestError("bad key", "fatal"), "bad key"), (busy(3600), "try again in 60 minutes")]
)
def test_a_fatal_failure_or_a_spent_quota_stops_every_sender(failure, said):
    limiter = RateLimiter(None)
    with pytest.raises(RequestError, match=said) as raised:
        send_with_retries(in_turn(failure, "reply"), is_unbilled, limiter)
    assert raised.value.kind == "fatal"
    with pytest.raises(StoppedError):
        send_with_retries(in_turn("reply"), is_unbilled, limiter)


class Stopwatch(RateLimiter):
    """Notes the pause that stands before each request, and does not take it."""

    def __init__(self):
        super().__init__(None)
        self.waits, self._pause = [], 0

    def pause(self, seconds):
        self._pause = max(self._pause, seconds)

    def acquire(self):
        self.raise_if_stopped()
        self.waits.append(self._pause)
        self._pause = 0


def congested(retry_after=None):
    return RequestError("crowded", "unbilled", 429, retry_after, is_congestion=True)


@pytest.mark.parametrize(
    ("stated", "waits"), [(None, [2, 4, 8, 16, 32, 60, 60, 60, 60]), (120, [120] * 9), (0, [0.5] * 9)]
)
def test_congestion_is_waited_out_until_ten_tries_bring_nothing(stated, waits):
    limiter = Stopwatch()
    with pytest.raises(RequestError, match="nothing got through in 10 tries: crowded") as raised:
        send_with_retries(in_turn(*[congested(stated)] * 10, "too late"), is_unbilled, limiter)
    assert (raised.value.kind, limiter.waits) == ("fatal", [0, *waits])
    with pytest.raises(StoppedError):
        limiter.acquire()


def test_congestion_is_waited_out_for_as_long_as_other_requests_get_through():
    limiter, send = Stopwatch(), in_turn(*[congested()] * 30, "reply")

    def another_is_answered(_):
        send_with_retries(lambda: "theirs", is_unbilled, limiter)

    assert send_with_retries(send, is_unbilled, limiter, another_is_answered) == "reply"
    assert max(limiter.waits) == 2


def test_a_stated_delay_holds_back_the_next_sender_too():
    limiter, started = RateLimiter(None), time.monotonic()
    with pytest.raises(RequestError):
        send_with_retries(in_turn(busy(0.1)), lambda _: False, limiter)
    assert send_with_retries(time.monotonic, is_unbilled, limiter) >= started + 0.1
