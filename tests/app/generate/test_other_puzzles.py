"""A folder's records know their puzzles, so another dataset with the same task ids cannot continue it."""

import hashlib
import json
import re

import pytest
from PIL import Image

from babygen_eval.store.generation import read_history
from tests.app.generate.services import Fal, OpenRouter, picture_bytes


def redraw(bench, number):
    Image.new("RGB", (40, 40), "green").save(bench.data / f"images/p{number}.png")


def hash_of(bench, number):
    return hashlib.sha256((bench.data / f"images/p{number}.png").read_bytes()).hexdigest()[:16]


def files(bench):
    return {path: path.read_bytes() for path in bench.out.rglob("*") if path.is_file()}


def test_every_row_from_the_request_on_holds_the_puzzles_hash(bench):
    bench.serve(Fal("refuse"))
    assert bench.generate("--limit", 1).status == 0
    planned, *later = (row.puzzle_hash for row in read_history(bench.round()))
    assert (planned, later) == (None, [hash_of(bench, 1)] * 6)
    first = json.loads((bench.round() / "results.jsonl").read_text().splitlines()[0])
    assert first["generation"]["puzzleHash"] == hash_of(bench, 1)


@pytest.mark.parametrize(
    ("kind", "script", "more"),
    [
        (OpenRouter, [], []),
        (OpenRouter, ["refuse"], ["--attempts", 1]),
        (OpenRouter, ["refuse", "500"], []),
        (Fal, ["hang"], ["--timeout", 0.5]),
    ],
    ids=["done", "refused", "one empty reply", "queued"],
)
def test_work_on_another_puzzle_is_refused_before_anything_is_sent_or_written(bench, kind, script, more):
    bench.serve(kind(*script))
    bench.generate("--task", 1, *more)
    redraw(bench, 1)
    before = files(bench), len(bench.server.seen)
    for choice in ([], ["--dry-run"], ["--task", 2], ["--shard", "1/3"]):
        result = bench.generate(*more, *choice)
        assert result.status == 2 and "another puzzle for task 1" in result.err and "--name" in result.err
    assert (files(bench), len(bench.server.seen)) == before
    assert bench.generate(name="other").status == 0


def test_other_file_names_a_later_round_and_a_lost_run_file_hide_nothing(bench):
    bench.serve(OpenRouter("500", "500"))
    bench.generate("--limit", 2, "--rounds", 2, "--concurrency", 1)
    (bench.out / "run/run.json").unlink()
    for number in (1, 2):
        (bench.data / f"images/q{number}.png").write_bytes(picture_bytes())
    rows = bench.data / "meta_data.jsonl"
    rows.write_text(re.sub(r"/p([12])", r"/q\1", rows.read_text()))
    assert "another puzzle for task 1 and 1 more" in bench.generate().err


def test_an_output_saved_just_before_a_crash_counts(bench):
    bench.serve(OpenRouter())
    bench.generate("--limit", 1)
    journal = bench.round() / "requests.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    (bench.round() / "results.jsonl").unlink()
    redraw(bench, 1)
    assert bench.states() == ["pending"] and "another puzzle" in bench.generate().err


def test_a_puzzle_may_change_once_nothing_of_the_old_one_is_left(bench):
    service = bench.serve(OpenRouter("ok", "500"))
    bench.generate("--concurrency", 1)
    (bench.round() / "images/p1_task1.png").unlink()
    redraw(bench, 1)
    redraw(bench, 2)
    (bench.data / "images/p3.png").unlink()  # An absent puzzle is not another one.
    assert (bench.generate().status, len(service.billable)) == (0, 5)
    assert [bench.records()[number].puzzle_hash for number in (1, 2)] == [hash_of(bench, 1)] * 2


def test_records_without_a_hash_continue(bench):
    service = bench.serve(OpenRouter())
    bench.generate("--limit", 1)
    for path in bench.round().glob("*.jsonl"):
        path.write_text(re.sub(r'"puzzleHash": "\w+", ', "", path.read_text()))
    assert (bench.generate().status, len(service.billable)) == (0, 3)
    assert [bool(bench.records()[number].puzzle_hash) for number in (1, 2, 3)] == [False, True, True]
