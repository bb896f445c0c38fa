import threading

import pytest

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskFilter
from babygen_eval.vlm.cache import CACHE_NAME
from babygen_eval.vlm.settings import choose_vlm
from tests.app.vlm.bench import AMBIGUOUS, CV, PRESENT, SECOND, cut_off, says
from tests.loopback import DROP, Loopback, Response

pytestmark = pytest.mark.usefixtures("short_backoff")
ONE_ROW = {"filter": TaskFilter([str(SECOND)]), "models": ["painter"]}


def refusal(status, message, **fields):
    return Response({"error": {"message": message, **fields}}, status)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (says("Not true."), "Not true."),
        (says('{"match":"false"}'), "no verdict"),
        (says(None), "empty"),
        (cut_off("True"), "cut off"),
        (refusal(400, "Blocked.", code="content_filter"), "HTTP 400: Blocked"),
        (refusal(403, "Your input was flagged."), "flagged"),
        (refusal(500, "Oops."), "HTTP 500"),
        (refusal(200, "The host failed."), "The host failed"),
        (Response(b"<html>True</html>"), "not JSON"),
        (DROP, "Error"),
        ("no reply in time", "no reply within"),
    ],
)
def test_a_failure_is_on_record_decides_nothing_and_is_not_cached(bench, reply, cause):
    over, is_late = threading.Event(), isinstance(reply, str)
    with Loopback(lambda _: over.wait(30) and says("True") if is_late else reply) as server:
        for count, (mode, verdict) in enumerate((("ambiguous", "ambiguous"), ("only", "error")), 1):
            scored = bench.score(server, mode, timeout=0.3 if is_late else 60, **ONE_ROW)
            row = bench.rows()["painter", SECOND]
            assert (row.verdict, row.opinion("vlm").reason) == (verdict, "vlm_failed")
            assert cause in row.opinion("vlm").explanation
            assert (len(scored.errors), scored.summary.vlm["failed"]) == (count - 1, 1)
            assert scored.summary.vlm["requests"] == 1
        over.set()
    assert is_late or len(server.posts) == 2
    assert not (bench.out / CACHE_NAME).exists()


def test_a_useless_reply_still_counts_its_tokens(bench):
    with Loopback(lambda _: {**says("Hmm."), "usage": {"prompt_tokens": 7, "cost": 0.25}}) as server:
        vlm = bench.score(server).summary.vlm
    assert (vlm["prompt_tokens"], vlm["completion_tokens"], vlm["cost"]) == (14, 0, 0.5)


@pytest.mark.parametrize(
    "reply",
    [
        refusal(401, "Incorrect API key: own-secret-key"),
        refusal(404, "The model eye does not exist."),
        refusal(400, "eye is not a valid model ID"),
        refusal(429, "Top up.", code="insufficient_quota"),
    ],
)
def test_a_hopeless_request_stops_at_once_with_the_cv_results_saved(bench, monkeypatch, reply):
    monkeypatch.setenv("BABYGEN_VLM_API_KEY", "own-secret-key")
    (bench.out / "right/round1/eval.jsonl").unlink()
    with Loopback(lambda _: reply) as server, pytest.raises(InputError) as stop:
        bench.score(server, "only")
    assert reply.body["error"]["message"][:6] in str(stop.value)
    assert "own-secret-key" not in str(stop.value)
    assert len(server.posts) == 1
    assert bench.verdicts() == CV
    assert bench.summary()["vlm"]["unasked"] == len(PRESENT)
    assert "stopped early" in (bench.out / "summary.txt").read_text(encoding="utf-8")


def test_cached_verdicts_hold_when_the_key_has_stopped_working(bench):
    with Loopback(lambda _: says("True")) as server:
        bench.score(server)
    with Loopback(lambda _: refusal(401, "No.")) as server, pytest.raises(InputError, match="BABYGEN_VLM_API_KEY"):
        bench.score(server, "only")
    assert bench.verdicts() == CV | dict.fromkeys(AMBIGUOUS, "correct")


def test_a_server_that_is_not_running_stops_the_command(bench):
    with Loopback(lambda _: says("True")) as closed:
        pass
    with pytest.raises(InputError, match="no connection"):
        bench.score(closed)


def test_an_address_without_its_path_gets_a_hint(bench):
    with Loopback(lambda _: Response({"detail": "Not Found"}, 404)) as server:
        with pytest.raises(InputError, match=r"Not Found \(--vlm-url usually ends in /v1\)"):
            bench.score(vlm=choose_vlm("eye", server.url + "/"))
        with pytest.raises(InputError, match=r"Not Found\. "):
            bench.score(server)


def test_options_that_the_endpoint_rejects_are_dropped_once(bench):
    def picky(seen):
        if "response_format" in seen.json:
            return refusal(400, "Provider returned error", metadata={"raw": "json_schema is not supported"})
        return refusal(400, "Unsupported value.", param="temperature") if "temperature" in seen.json else says("False")

    with Loopback(picky) as server:
        for requests in (4, 0):
            vlm = bench.score(server).summary.vlm
            assert (vlm["requests"], vlm["dropped"]) == (requests, ["response_format", "temperature"])
    assert bench.verdicts() == CV | dict.fromkeys(AMBIGUOUS, "incorrect")


def test_an_error_that_quotes_the_request_costs_later_requests_no_option(bench):
    def echo(seen):
        return Response({"detail": list(seen.json)}, 422) if bench.shown(seen)[1] != SECOND else says("True")

    with Loopback(echo) as server:
        bench.score(server)
    assert {"temperature", "response_format"} <= server.posts[-1].json.keys()
    assert bench.verdicts() == CV | {("painter", SECOND): "correct"}


def test_a_request_that_was_turned_away_is_sent_again_after_the_stated_wait(bench):
    replies = iter([refusal(503, "Busy."), Response({}, 429, {"Retry-After": "0.3"}), says("True")])
    with Loopback(lambda _: next(replies)) as server:
        bench.score(server, **ONE_ROW)
    assert server.posts[2].time - server.posts[1].time >= 0.3
    assert bench.rows()["painter", SECOND].verdict == "correct"


def test_an_endpoint_that_fails_every_request_is_left_alone(bench):
    bench.add_variants(8)
    with Loopback(lambda _: refusal(500, "Oops.")) as server:
        scored = bench.score(server, "only", concurrency=1)
    assert (len(server.posts), len(scored.errors)) == (10, len(PRESENT) + 8)


def test_requests_overlap_up_to_the_concurrency(bench):
    pairs, lock, now, crowds = threading.Barrier(2, timeout=30), threading.Lock(), [], []

    def in_pairs(seen):
        with lock:
            now.append(seen)
            crowds.append(len(now))
        if seen is not server.posts[0]:
            pairs.wait()
        with lock:
            now.remove(seen)
        return says("True")

    with Loopback(in_pairs) as server:
        bench.score(server, "audit", concurrency=2)
    assert (len(crowds), max(crowds)) == (len(PRESENT), 2)


def test_openais_variables_do_not_reach_another_server(bench, monkeypatch):
    names = ("OPENAI_API_KEY", "OPENROUTER_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    for name in names:
        monkeypatch.setenv(name, "foreign-secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer foreign-secret")
    with Loopback(lambda _: says("True")) as server:
        bench.score(server, **ONE_ROW)
    (seen,) = server.posts
    assert "foreign-secret" not in str(seen.headers)
