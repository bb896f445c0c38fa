"""The VLM's client waits out what a generator does."""

import pytest

from babygen_eval.runtime import retries
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskFilter
from tests.app.generate.services import NO_CREDIT, RATE_LIMITED, in_flight_budget, upstream
from tests.app.vlm.bench import SECOND, says
from tests.loopback import Loopback

pytestmark = pytest.mark.usefixtures("short_backoff")


def score_one(bench, server):
    bench.score(server, filter=TaskFilter([str(SECOND)]), models=["painter"])
    return bench.rows()["painter", SECOND]


@pytest.mark.parametrize(
    "rejection", [in_flight_budget(), upstream(429, RATE_LIMITED), upstream(429, RATE_LIMITED, status=200)]
)
def test_congestion_is_waited_out(bench, monkeypatch, rejection):
    monkeypatch.setattr(retries, "_MAX_CONGESTION_BACKOFF_SECONDS", 0.01)
    replies = iter([*[rejection] * 7, says("True")])
    with Loopback(lambda _: next(replies)) as server:
        assert (score_one(bench, server).verdict, len(server.posts)) == ("correct", 8)


@pytest.mark.parametrize(
    ("rejection", "requests", "words"),
    [(NO_CREDIT, 1, "Insufficient credits"), (in_flight_budget(), 10, "nothing got through")],
)
def test_no_credit_or_a_standstill_stops_the_command(bench, rejection, requests, words):
    with Loopback(lambda _: rejection) as server, pytest.raises(InputError, match=words):
        score_one(bench, server)
    assert len(server.posts) == requests


def test_the_upstream_cause_is_on_record(bench):
    with Loopback(lambda _: upstream(400, "the picture is too large")) as server:
        assert "Host: the picture is too large" in score_one(bench, server).opinion("vlm").explanation
