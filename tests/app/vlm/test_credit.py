"""A verdict is credited to the host that gave it, and a failed call to nobody."""

import json

import babygen_eval as bg
from babygen_eval.runtime.shards import Shard
from babygen_eval.vlm.cache import CACHE_NAME
from tests.app.vlm.bench import AMBIGUOUS, FIRST, PRESENT, SECOND, says
from tests.loopback import Loopback, Response


def host_of(server):
    return server.url.removeprefix("http://")


def hosts_in_rows(bench):
    return {place: row.opinion("vlm").host for place, row in bench.rows().items() if row.opinion("vlm")}


def test_cached_verdicts_keep_their_host_under_another_url(bench, agreeable):
    bench.score(agreeable)
    with Loopback(lambda _: says("False")) as other:
        old, new = host_of(agreeable), host_of(other)
        vlm = bench.score(other).summary.vlm
        assert (other.seen, vlm["host"], vlm["verdicts_by_host"]) == ([], old, {old: 2})
        assert f"VLM eye at {old} (" in bench.text() and f"Cached verdicts are from {old};" in bench.text()
        assert not any(new.encode() in path.read_bytes() for path in bench.out.rglob("*") if path.is_file())
        vlm = bench.score(other, "only").summary.vlm
    assert vlm["verdicts_by_host"] == {old: 2, new: 3}
    assert hosts_in_rows(bench) == dict.fromkeys(PRESENT, new) | dict.fromkeys(AMBIGUOUS, old)
    assert f"{old} for 2 verdict(s)" in bench.text() and f"{new} for 3 verdict(s)" in bench.text()


def test_a_cache_without_hosts_is_used_and_credits_none(bench, agreeable):
    bench.score(agreeable, "audit")
    cache = bench.out / CACHE_NAME
    entries = [json.loads(line) for line in cache.read_text().splitlines()]
    older = [{name: each[name] for name in each.keys() - {"host", "authorsReading"}} for each in entries]
    cache.write_text("".join(json.dumps(each) + "\n" for each in older))
    vlm = bench.score(agreeable, "audit").summary.vlm
    assert (vlm["requests"], vlm["verdicts_by_host"], vlm["read_otherwise"]) == (0, {"an unrecorded host": 5}, None)
    assert vlm["comparison"]["accuracy"]["right"]["vlm_read_as_authors"] is None
    assert set(hosts_in_rows(bench).values()) == {None}
    assert host_of(agreeable) not in bench.text()


def test_the_last_shard_hides_neither_the_host_nor_the_failures_of_another(bench, agreeable):
    with Loopback(lambda seen: says("True" if bench.shown(seen)[0] == "right" else "Hmm.")) as shaky:
        bench.score(shaky, "audit", shard=Shard.parse("1/2"))
        vlm = bench.score(agreeable, "audit", shard=Shard.parse("2/2")).summary.vlm
    assert (vlm["failed"], vlm["no_verdict"], vlm["verdicts"]) == (0, 1, 4)
    assert vlm["verdicts_by_host"] == {host_of(shaky): 1, host_of(agreeable): 3}
    assert "no verdict on 1 output(s) of other shards" in bench.text()


def test_a_vlm_whose_calls_all_failed_has_judged_nothing(bench):
    with Loopback(lambda _: Response({"error": "Oops."}, 500)) as server:
        summary = bench.score(server, "only", models=["right"]).summary
    assert [bench.rows()["right", task].verdict for task in (FIRST, SECOND)] == ["error", "error"]
    assert (summary.vlm_judges, summary.vlm["verdicts"], summary.vlm["no_verdict"]) == ([], 0, 2)
    assert (summary.vlm["comparison"]["compared"], summary.vlm["read_otherwise"]) == (0, 0)
    assert not any("VLM" in each["conditions"]["judge"] for each in bg.compare(bench.out).statistics["standings"])
    bench.score(models=["idle"])
    assert "decided by the VLM" not in bench.text()


def test_useless_replies_in_different_words_outnumber_a_repeated_error(bench):
    replies = iter([*[Response({"error": "Oops."}, 500)] * 2, *(says(f"Answer: {letter}") for letter in "abc")])
    with Loopback(lambda _: next(replies)) as server:
        bench.score(server, "audit", concurrency=1)
    assert "on 5 output(s); score again to retry. Most often: the reply is no verdict: 'Answer: " in bench.text()


def test_an_earlier_audit_adds_nothing_to_a_scoring_of_the_ambiguous(bench, agreeable):
    with Loopback(lambda _: says("Not true.")) as server:
        bench.score(server, "audit")
    vlm = bench.score(agreeable).summary.vlm
    assert (vlm["verdicts"], vlm["no_verdict"], vlm["read_otherwise"]) == (2, 0, 0)
