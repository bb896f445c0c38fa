"""The audit's sample, its estimates, and its blindness."""

import numpy as np
import pytest

from babygen_eval.stats.audit import Findings, Stratum
from babygen_eval.store.audit import AuditPlan
from babygen_eval.store.reviews import Review, read_reviews
from babygen_eval.store.rows import LocatedRow, Opinion, Row
from babygen_eval.view.audit import Audit, judge_verdict
from babygen_eval.view.ids import row_id
from tests.app.view.run import MAZES, address, give


def population(**counts):
    verdicts = [verdict for verdict, count in counts.items() for _ in range(count)]
    opinions = [(Opinion(by="cv", verdict=verdict, reason="r", explanation=""),) for verdict in verdicts]
    rows = [
        Row(task_id=n, type="T", subtype="S", opinions=each, output_hash=f"h{n}") for n, each in enumerate(opinions)
    ]
    return [LocatedRow("model", "round1", row) for row in rows]


def sample(entries, size, seed="seed"):
    return list(Audit(AuditPlan(seed=seed, size=size), entries, {}).sample.values())


@pytest.mark.parametrize(
    ("correct", "incorrect", "expected"), [(50, 500, (20, 20)), (5, 500, (5, 35)), (500, 0, (40, 0)), (3, 4, (3, 4))]
)
def test_half_comes_from_each_verdict_where_it_can(correct, incorrect, expected):
    drawn = [judge_verdict(e) for e in sample(population(correct=correct, incorrect=incorrect, ambiguous=9), 40)]
    assert (drawn.count("correct"), drawn.count("incorrect"), len(drawn)) == (*expected, sum(expected))


def test_a_larger_sample_holds_the_smaller_and_another_seed_gives_another():
    entries = population(correct=50, incorrect=500)
    small, large, other = ({row_id(e) for e in sample(entries, *plan)} for plan in ([20], [60], [20, "other"]))
    assert small < large and small != other


def test_the_order_does_not_tell_the_verdict():
    drawn = sample(population(correct=100, incorrect=3000), 200)
    assert 35 < sum(judge_verdict(entry) == "correct" for entry in drawn[:100]) < 65


def test_strata_are_weighted_by_their_size_not_their_sample():
    entries = population(correct=100, incorrect=900, ambiguous=250)
    accepted = [entry for entry in sample(entries, 40) if judge_verdict(entry) == "correct"]
    answers = {
        (e.row.task_id, e.row.output_hash): [
            Review(
                task_id=0, output_hash="", verdict="incorrect" if e in accepted[:10] else judge_verdict(e), blind=True
            )
        ]
        for e in sample(entries, 40)
    }
    found = Audit(AuditPlan(seed="seed", size=40), entries, answers).findings()
    assert found.error.share == pytest.approx(0.1 * 0.5)  # Unweighted, 10 of 40 would be 0.25.
    assert found.accuracy.share == pytest.approx(50 / 1250)
    assert found.error.low < 0.05 < found.error.high


def test_no_estimate_until_each_stratum_has_an_answer_and_a_census_is_exact():
    assert Findings(Stratum(10, 5, 1), Stratum(90, 0, 0), 100, []).error is None
    assert Findings(Stratum(10, 10, 1), Stratum(0, 0, 0), 10, []).error == (0.1, 0.1, 0.1)


@pytest.mark.parametrize("wrong", [(0, 0), (3, 3), (15, 7), (30, 70), (75, 200)])
def test_the_interval_covers_the_true_error(wrong):
    rng, sizes = np.random.default_rng(0), (150, 690)
    draws = [rng.hypergeometric(bad, size - bad, 50, 2000) for bad, size in zip(wrong, sizes, strict=True)]
    found = [
        Findings(Stratum(150, 50, int(a)), Stratum(690, 50, int(b)), 840, []).error for a, b in zip(*draws, strict=True)
    ]
    assert np.mean([each.low <= sum(wrong) / 840 <= each.high for each in found]) > 0.92


def test_questions_carry_nothing_of_the_verdict(run, connect):
    client = connect(run.results)
    asked = client.post("/api/audit", json={"size": 4}).json["items"]
    ids = {row["id"] for row in client.get("/api/rows").json}
    assert len(asked) == 4 and not ids & {item["token"] for item in asked}
    for item in asked:
        assert item.keys() == {"token", "prompt", "video", "answer", "decision", "note", "twins", "absent"}
        assert (item["answer"], item["decision"]) == (None, "")
        names = ("output", "aligned", "thumbnail", "fault", "strip")
        served = [client.get(f"/api/audit/items/{item['token']}/{name}").status_code for name in names]
        assert served == [200, 404, 404, 404, 404]
    assert client.get("/api/audit/findings").json["disagreements"] == []


def test_an_audit_resumes_after_a_restart_and_a_rescore(run, connect):
    client = connect(run.results)
    first = client.post("/api/audit", json={"size": 2, "model": "idler"}).json["items"][0]
    progress = client.post(f"/api/audit/items/{first['token']}", json={"verdict": "correct"}).json
    client.stop()
    run.score()
    client = connect(run.results)
    assert client.get("/api/audit").json | {"made": progress["made"]} == progress
    found = client.get("/api/audit/findings").json
    assert [found["rejected"][name] for name in ("population", "answered", "wrong")] == [3, 1, 1]
    assert [review.blind for review in read_reviews(run.results).values()] == [True]


def test_an_open_verdict_is_no_audit_answer_and_returns_when_that_is_undone(run, connect):
    client = connect(run.results)
    give(client, "idler", MAZES[0], "correct", "Seen openly")
    items = client.post("/api/audit", json={"size": 9, "model": "idler"}).json["items"]
    assert [item["answer"] for item in items] == [None] * 3
    for verdict, standing in (("incorrect", "incorrect"), (None, "correct")):
        for item in items:
            client.post(f"/api/audit/items/{item['token']}", json={"verdict": verdict})
        assert client.get(address(client, "idler", MAZES[0])).json["verdict"] == standing
    assert client.get("/api/audit/findings").json["error"] is None
