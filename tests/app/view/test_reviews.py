"""People's verdicts: stored apart, carried into the results, and never in the way of ``score``."""

import os
import shutil
import threading
import time

import pytest

from babygen_eval.store import locks
from babygen_eval.store.locks import lock_as_viewer, lock_folder
from babygen_eval.store.reviews import Review, read_reviews, record_review
from tests.app.view.run import MAZES, address, eventually, give

FIRST = MAZES[0]


def test_a_verdict_reaches_every_file_and_withdrawing_it_restores_the_rows(run, connect):
    before = run.stored("solver", FIRST)
    client = connect(run.results)
    assert give(client, "solver", FIRST, "incorrect", "Skips a corner").json["by"] == "human"
    eventually(lambda: run.counts("solver")["overridden"] == 1)
    row = run.stored("solver", FIRST)
    assert (row["autoEval"], row["decidedBy"], row["opinions"][0]) == (False, "human", before["opinions"][0])
    assert client.stop() is None
    assert "Skips a corner" in (run.results / "report.html").read_text("utf-8")
    assert "a person decided 1 row" in (run.results / "summary.txt").read_text("utf-8")

    client = connect(run.results)
    give(client, "solver", FIRST, None)
    client.stop()
    assert run.stored("solver", FIRST) == before
    assert "Skips a corner" not in (run.results / "report.html").read_text("utf-8")


def test_only_looking_writes_nothing(run, connect):
    before, client = run.files(), connect(run.results)
    for path in ("/", "/api/overview", "/api/audit", address(client, "solver", FIRST) + "/thumbnail"):
        assert client.get(path).status_code == 200
    client.stop()
    assert run.files() == before


def test_while_the_folder_is_held_only_the_log_is_written(run, connect):
    client = connect(run.results)
    with lock_folder(run.results):
        before = run.files()
        assert give(client, "idler", FIRST, "correct").json["verdict"] == "correct"
        eventually(lambda: "another babygen command" in str(client.get("/api/status").json["notes"]))
        assert {path.name for path, content in run.files().items() if before.get(path) != content} == {"reviews.jsonl"}
    eventually(lambda: run.counts("idler")["correct"] == 1)
    eventually(lambda: not client.get("/api/status").json["notes"])


def test_stopping_while_the_folder_is_held_says_so_and_the_next_score_applies_the_verdict(run, connect):
    client = connect(run.results)
    with lock_folder(run.results):
        give(client, "idler", FIRST, "correct")
        assert "saved in reviews.jsonl" in client.stop()
    run.score()
    assert run.counts("idler")["correct"] == 1


def test_rows_scored_since_the_viewer_started_are_shown_and_kept(run, connect):
    client = connect(run.results)
    shutil.copy(run.output("solver", MAZES[1]), run.output("idler", MAZES[1]))
    run.score()
    assert client.get(address(client, "idler", MAZES[1])).json["verdict"] == "correct"
    give(client, "idler", FIRST, "correct")
    client.stop()
    assert [run.stored("idler", task)["decidedBy"] for task in MAZES[:2]] == ["human", "cv"]
    assert run.counts("idler")["correct"] == 2


def test_a_verdict_belongs_to_the_picture_that_the_person_saw(run, connect):
    client = connect(run.results)
    seen = give(client, "idler", FIRST, "correct").json
    client.stop()
    run.replace("idler", FIRST)
    assert "changed" in give(client, "idler", FIRST, "incorrect").json["error"]
    run.score()
    assert run.stored("idler", FIRST)["decidedBy"] == "cv"
    late = client.post(address(client, "idler", FIRST), json={"verdict": "correct", "hash": seen["hash"]})
    assert late.status_code == 409
    assert len(read_reviews(run.results)) == 1


def test_the_next_viewer_finishes_for_one_that_was_killed(run, connect):
    review = Review(task_id=FIRST, output_hash=run.stored("idler", FIRST)["outputHash"], verdict="correct")
    record_review(run.results, review)
    with (run.results / "reviews.jsonl").open("a") as log:
        log.write('{"taskId": 1000')
    os.utime(run.results / "summary.json", (0, 0))
    client = connect(run.results)
    eventually(lambda: run.counts("idler")["correct"] == 1)
    give(client, "idler", MAZES[1], "correct")
    assert len(read_reviews(run.results)) == 2


def test_the_next_viewer_repairs_files_that_are_newer_than_a_verdict_they_lack(run, connect):
    review = Review(task_id=FIRST, output_hash=run.stored("idler", FIRST)["outputHash"], verdict="correct")
    record_review(run.results, review)
    os.utime(run.results / "reviews.jsonl", (0, 0))
    connect(run.results).stop()
    assert (run.counts("idler")["correct"], run.stored("idler", FIRST)["decidedBy"]) == (1, "human")
    assert "a person decided 1 row" in (run.results / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("lock", "grace"), [(lock_as_viewer, 0), (lock_folder, 60)])
def test_score_waits_for_a_viewer_and_briefly_for_any_command(run, monkeypatch, lock, grace):
    monkeypatch.setattr(locks, "_GRACE_SECONDS", grace)
    held = threading.Event()

    def hold():
        with lock(run.results):
            held.set()
            time.sleep(1)

    threading.Thread(target=hold).start()
    held.wait()
    assert run.score().reused == 7


def test_a_verdict_returns_with_its_output_and_is_remembered_while_that_is_missing(run, connect):
    client, path = connect(run.results), run.output("idler", FIRST)
    give(client, "idler", FIRST, "correct", "Seen")
    client.stop()
    aside = path.rename(run.root / "aside")
    assert run.score().summary.stored()["lapsed_verdicts"] == [{"model": "idler", "round": "round1", "taskId": FIRST}]
    path.write_bytes(aside.read_bytes() + b"\0")
    run.score()
    assert run.stored("idler", FIRST)["earlierReview"]["note"] == "Seen"
    assert "an earlier version of this output correct" in (run.results / "report.html").read_text("utf-8")
    aside.replace(path)
    assert run.score().summary.lapsed == []
    assert run.stored("idler", FIRST)["decidedBy"] == "human" and "earlierReview" not in run.stored("idler", FIRST)


def test_two_viewers_see_and_keep_each_others_verdicts(run, connect):
    one, other = connect(run.results), connect(run.results)
    give(one, "idler", MAZES[0], "correct")
    give(other, "idler", MAZES[1], "correct")
    assert one.get(address(one, "idler", MAZES[1])).json["by"] == "human"
    eventually(lambda: run.counts("idler")["overridden"] == 2)


def test_bad_verdicts_are_refused(run, connect):
    client = connect(run.results)
    assert give(client, "idler", FIRST, "ambiguous").status_code == 400
    assert give(client, "idler", FIRST, "correct", "x" * 2001).status_code == 400
    assert give(client, "idler", FIRST, "correct", "x" * 100_000).status_code == 413
    assert "no output" in give(client, "idler", MAZES[-1], "correct").json["error"]
    assert client.post(address(client, "idler", FIRST), data='{"verdict": "correct"}').status_code == 415
    assert not read_reviews(run.results)
