"""One contract for every hosted provider, through its real SDK, with the server counting what could be billed."""

import io

import pytest
from PIL import Image

from babygen_eval.store.generation import read_history
from tests.app.generate.services import KEY, QUEUES, SERVICES
from tests.loopback import wait_until

every_service = pytest.mark.parametrize("kind", SERVICES)
every_queue = pytest.mark.parametrize("kind", QUEUES)


@every_service
def test_success_saves_the_bytes_that_came_back_and_a_rerun_asks_for_nothing(bench, kind):
    service = bench.serve(kind())
    assert bench.generate().status == 0
    assert bench.outputs() == {f"p{n}_task{n}{kind.suffix}": kind.output for n in (1, 2, 3)}
    assert {Image.open(io.BytesIO(picture)).format for picture, _, _ in service.billable} == {"PNG"}
    records = bench.records().values()
    assert {record.prompt for record in records} == {prompt for _, prompt, _ in service.billable}
    assert all(r.status == "done" and r.model == kind.model and r.request_id and r.time and not r.job for r in records)
    assert bench.generate().status == 0
    assert len(service.billable) == 3


@every_service
@pytest.mark.parametrize("fault", ["429", "503"])
def test_a_request_turned_away_is_sent_again(bench, kind, fault):
    service = bench.serve(kind(fault, fault))
    assert bench.generate("--limit", 1).status == 0
    assert (bench.states(), len(service.billable)) == (["done"], 3)


@every_service
@pytest.mark.parametrize("fault", ["500", "drop", "200 error", "200 page", "bare 429"])
def test_a_request_that_may_have_been_billed_waits_for_the_next_run(bench, kind, fault):
    service = bench.serve(kind(fault))
    result = bench.generate("--concurrency", 1, "--limit", 2)
    assert (result.status, bench.states(), len(service.billable)) == (1, ["error", "done"], 2)
    assert {"500": "it broke", "200 error": "upstream fell over"}.get(fault, "task 1: error") in result.err
    assert bench.generate("--limit", 2).status == 0
    assert (bench.states(), len(service.billable)) == (["done", "done"], 3)


@every_service
def test_a_refusal_gets_three_recorded_tries_and_is_then_final(bench, kind):
    service = bench.serve(kind("refuse", "refuse", "refuse"))
    assert bench.generate("--limit", 1).status == 0
    assert (bench.states(), bench.outputs()) == (["refused"], {})
    assert sum("I cannot help with that" in (row.message or "") for row in read_history(bench.round())) == 3
    assert bench.generate("--limit", 1, "--attempts", 5).status == 0
    assert len(service.billable) == 3


@every_service
@pytest.mark.parametrize(("fault", "words"), [("401", "the key *** is wrong"), ("404", "this model has been retired")])
def test_a_bad_key_or_a_retired_model_stops_the_run_at_once(bench, kind, fault, words):
    service = bench.serve(kind(fault))
    result = bench.generate("--concurrency", 1)
    assert (result.status, len(service.billable), bench.states()) == (2, 1, ["error", "pending", "pending"])
    assert words in result.err and len(result.err.splitlines()) == 1
    assert not any(KEY.encode() in path.read_bytes() for path in bench.out.rglob("*") if path.is_file())


@every_service
def test_kill_and_resume(bench, kind):
    service = bench.serve(kind("ok", "hang"))
    process = bench.start("--concurrency", 1)
    wait_until(lambda: len(service.billable) == 2 and (not kind.queued or bench.records()[2].job))
    process.kill()
    process.wait()
    assert bench.states() == ["done", "pending", "pending"]
    service.released.set()
    assert bench.generate().status == 0
    assert list(bench.outputs().values()) == [kind.output] * 3
    # A queued job is picked up. A reply that was on its way died with the process, and is the only one repeated.
    assert len(service.billable) == (3 if kind.queued else 4)


@every_queue
def test_failures_while_polling_never_cost_another_job(bench, kind):
    service = bench.serve(kind())
    service.poll_faults = ["500", "drop", "503", "bare 429", "drop", "200 error", "500"]
    assert bench.generate("--limit", 1).status == 1
    assert bench.states() == ["error"]
    assert bench.generate("--limit", 1).status == 0
    assert (list(bench.outputs().values()), len(service.billable)) == ([kind.output], 1)


@every_queue
def test_a_job_outlives_the_timeout_and_a_bad_key(bench, kind):
    service = bench.serve(kind("hang"))
    result = bench.generate("--limit", 1, "--timeout", 1)
    assert result.status == 1 and "the next run will collect it" in result.err
    service.poll_faults = ["401"]
    assert bench.generate("--limit", 1).status == 2
    service.released.set()
    assert bench.generate("--limit", 1).status == 0
    assert len(service.billable) == 1


@every_queue
@pytest.mark.parametrize(("script", "poll_faults"), [(["fail"], []), ([], ["404"])], ids=["failed", "expired"])
def test_a_job_that_is_gone_is_replaced_by_the_next_run(bench, kind, script, poll_faults):
    service = bench.serve(kind(*script))
    service.poll_faults = list(poll_faults)
    assert (bench.generate("--limit", 1).status, len(service.billable)) == (1, 1)
    assert (bench.generate("--limit", 1).status, len(service.billable)) == (0, 2)
