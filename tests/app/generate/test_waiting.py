"""Which rejections a run waits out, and which stop it."""

import threading
import time

import pytest

from babygen_eval.runtime import retries
from tests.app.generate.services import (
    NO_CREDIT,
    RATE_LIMITED,
    Gemini,
    Omni,
    OpenRouter,
    Veo,
    in_flight_budget,
    upstream,
)
from tests.loopback import Response, chat_reply


@pytest.fixture(autouse=True)
def short_congestion(monkeypatch):
    monkeypatch.setattr(retries, "_MAX_CONGESTION_BACKOFF_SECONDS", 0.01)


@pytest.mark.parametrize(
    ("rejection", "cause"),
    [
        (in_flight_budget(), "in-flight requests"),
        (upstream(429, RATE_LIMITED), "rate-limited upstream"),
        (upstream(429, RATE_LIMITED, status=200), "rate-limited upstream"),
    ],
)
def test_congestion_is_waited_out_with_one_warning(bench, rejection, cause):
    service = bench.serve(OpenRouter(*[rejection] * 7))
    result = bench.generate("--limit", 1)
    assert (result.status, bench.states(), len(service.billable)) == (0, ["done"], 8)
    assert result.err.count("waiting for the provider") == result.err.count(cause) == 1


def test_a_balance_that_covers_one_request_at_a_time_still_finishes(bench):
    bench.write_tasks(8)
    balance = threading.Lock()

    class Poor(OpenRouter):
        def __call__(self, seen):
            if not balance.acquire(blocking=False):
                return in_flight_budget("0.1")
            time.sleep(0.05)
            answer = super().__call__(seen)
            balance.release()
            return answer

    service = bench.serve(Poor())
    assert (bench.generate().status, bench.states()) == (0, ["done"] * 8)
    assert len(bench.server.posts) > len(service.billable) == 8


@pytest.mark.parametrize(
    ("script", "words"), [([NO_CREDIT], "Insufficient credits"), ([in_flight_budget()] * 10, "nothing got through")]
)
def test_no_credit_or_a_standstill_stops_the_run_and_the_next_goes_on(bench, script, words):
    service = bench.serve(OpenRouter(*script))
    result = bench.generate("--concurrency", 1)
    assert (result.status, len(service.billable)) == (2, len(script)) and words in result.err
    assert (bench.generate().status, bench.states()) == (0, ["done"] * 3)


def test_a_rate_limit_in_a_reply_that_was_billed_is_not_sent_again(bench):
    reply = chat_reply(usage={"cost": 0.1})
    reply["choices"][0] |= upstream(429, RATE_LIMITED).body
    service = bench.serve(OpenRouter(Response(reply)))
    assert (bench.generate("--limit", 1).status, len(service.billable)) == (1, 1)
    assert RATE_LIMITED in bench.records()[1].message


@pytest.mark.parametrize("kind", [Gemini, Omni, Veo])
def test_a_quota_of_zero_stops_the_run_at_once(bench, kind):
    words = "You exceeded your quota.\n* Quota exceeded for metric: free_tier_requests, limit: 0, model: m"
    error = {"code": 429, "message": words, "status": "RESOURCE_EXHAUSTED", "details": [{"retryDelay": "0s"}]}
    service = bench.serve(kind(Response({"error": error}, 429)))
    result = bench.generate("--concurrency", 1)
    assert (result.status, len(service.billable), bench.states()) == (2, 1, ["error", "pending", "pending"])
    assert "no quota for this model" in result.err and "limit: 0" in result.err
