"""Crashes, interruptions and second commands lose nothing, and pay for nothing twice."""

import itertools
import json
import resource
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from babygen_eval.store.generation import read_history, read_run_info
from tests.app.generate.services import PICTURE, Fal, OpenRouter, picture_bytes
from tests.loopback import Response, chat_reply, wait_until


def listing(bench):
    return [json.loads(line) for line in (bench.round() / "results.jsonl").read_text().splitlines()]


def test_a_crash_at_any_byte_of_the_journal_costs_no_finished_output(bench):
    service = bench.serve(OpenRouter())
    bench.generate("--concurrency", 1)
    journal = bench.round() / "requests.jsonl"
    whole = journal.read_bytes()
    ends = list(itertools.accumulate(map(len, whole.splitlines(keepends=True))))
    for length in {0, *ends, *(end - 1 for end in ends), *(end - 20 for end in ends)}:
        journal.write_bytes(whole[:length])
        (bench.round() / "results.jsonl").unlink()
        assert bench.generate().status == 0
        assert set(bench.states()) <= {"done"}
        assert [row["generated_image"] for row in listing(bench)] == [f"images/p{n}_task{n}.png" for n in (1, 2, 3)]
    assert len(service.billable) == 3


@pytest.mark.parametrize("damage", [lambda last: last, lambda last: last[:30], lambda last: b"\0\xff" * 9])
def test_a_doubled_or_torn_last_row_changes_nothing(bench, damage):
    service = bench.serve(OpenRouter("refuse", "500", "refuse", "refuse"))
    assert bench.generate("--limit", 1).status == 1
    journal = bench.round() / "requests.jsonl"
    journal.write_bytes(journal.read_bytes() + damage(journal.read_bytes().splitlines(keepends=True)[-1]))
    assert bench.generate("--limit", 1).status == 0
    assert (bench.states(), len(service.billable)) == (["refused"], 4)  # The first empty reply still counts.


def test_outputs_are_never_overwritten_and_a_deleted_one_is_asked_for_again(bench):
    service = bench.serve(OpenRouter())
    images = bench.round() / "images"
    bench.generate("--limit", 1)
    (images / "p1_task1.png").unlink()
    (images / ".p1_task1.png.77-77.part").write_bytes(b"half")
    (images / "p2.JPG").write_bytes(b"mine")
    success = service.success

    def arrive_meanwhile():
        (images / "p3_task3.png").write_bytes(b"theirs")
        return success()

    service.success = arrive_meanwhile
    assert bench.generate("--concurrency", 1).status == 0
    assert bench.outputs() == {"p1_task1.png": PICTURE, "p2.JPG": b"mine", "p3_task3.png": b"theirs"}


def test_a_disk_that_fills_stops_the_run_and_keeps_the_paid_job(bench):
    service = bench.serve(Fal())
    service.output = PICTURE + bytes(100_000)
    process = bench.start("--concurrency", 1, before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000,) * 2))
    error = process.communicate()[1]
    assert process.returncode == 2 and "p1_task1.png: cannot be written" in error and "Traceback" not in error
    assert (bench.outputs(), len(service.billable)) == ({}, 1)
    assert bench.generate().status == 0
    assert (list(bench.outputs().values()), len(service.billable)) == ([service.output] * 3, 3)


def test_nothing_is_sent_that_there_is_no_room_to_save(bench, monkeypatch):
    service = bench.serve(OpenRouter())
    nearly_full = shutil.disk_usage(bench.folder)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    result = bench.generate()
    assert (result.status, service.billable) == (2, []) and "nearly full" in result.err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_saves_the_replies_on_their_way_and_sends_no_more(bench, stop):
    service = bench.serve(OpenRouter("hang", "hang"))
    process = bench.start(
        "--concurrency", 2, "--rounds", 2, before=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_until(lambda: len(service.billable) == 2)
    process.send_signal(stop)
    assert "stopping" in process.stderr.readline()
    service.released.set()
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, len(service.billable)) == (130, 2)
    assert (bench.states(), bench.states("run", 2)) == (["done", "done", "pending"], ["pending"] * 3)
    assert [bool(row["generated_image"]) for row in listing(bench)] == [True, True, False]


def test_a_second_interrupt_does_not_wait(bench):
    service = bench.serve(OpenRouter("hang"))
    process = bench.start("--limit", 1, before=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: service.billable)
    process.send_signal(signal.SIGINT)
    process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), bench.states()) == (130, ["pending"])
    service.released.set()


def test_shards_run_side_by_side_and_overlapping_commands_are_told_to_wait(bench):
    bench.write_tasks(8)
    service = bench.serve(OpenRouter("hang"))
    first = bench.start("--shard", "0/2", "--concurrency", 1)
    wait_until(lambda: service.billable)
    assert bench.states() == ["pending"] * 8  # Including the tasks of a shard that has not started.
    for overlapping in ([], ["--shard", "2/2"], ["--shard", "1/3"], ["--shard", "2/4"]):
        result = bench.generate(*overlapping)
        assert result.status == 2 and "wait for it to finish" in result.err
    assert "another model" in bench.generate("--shard", "1/2", model="openrouter:other/model").err
    assert bench.generate("--shard", "1/2").status == 0
    assert bench.states() == ["pending", "done"] * 4
    service.released.set()
    assert first.wait(60) == 0
    assert all(row["generation"]["status"] == "done" for row in listing(bench))
    assert bench.generate("--shard", "1/3").status == bench.generate().status == 0
    assert len({picture for picture, _, _ in service.billable}) == len(service.billable) == 8


def test_a_job_queued_under_one_split_is_collected_under_another(bench):
    service = bench.serve(Fal("hang"))
    assert bench.generate("--shard", "1/3", "--timeout", 1).status == 1
    service.released.set()
    assert bench.generate().status == 0
    assert (bench.states(), len(service.billable)) == (["done"] * 3, 3)


def test_a_job_that_answers_500_to_two_runs_is_given_up(bench):
    service = bench.serve(Fal())
    service.poll_faults = ["500"] * 10
    for status, billed in ((1, 1), (1, 1), (0, 2)):
        assert (bench.generate("--limit", 1).status, len(service.billable)) == (status, billed)


def test_a_name_stands_for_one_model_prompt_and_settings(bench):
    service = bench.serve(OpenRouter())
    bench.generate("--limit", 1)
    template = bench.folder / "template.txt"
    template.write_text("Please: {prompt}")
    for change, words in [
        (bench.generate(model="openrouter:other/model"), "another model (openrouter:maker/painter"),
        (bench.generate("--prompt-template", template), "another prompt"),
        (bench.generate("--option", "temperature=0"), "temperature was 0.7, not 0"),
    ]:
        assert change.status == 2 and words in change.err
    bench.write_tasks(3, prompt="ring the other one")
    assert "another prompt for task 1" in bench.generate().err
    assert len(service.billable) == 1


def test_a_mistyped_model_does_not_take_the_name(bench):
    bench.serve(OpenRouter("404"))
    assert bench.generate("--limit", 1, model="openrouter:maker/pianter").status == 2
    assert bench.generate().status == 0
    assert read_run_info(bench.out / "run").model == OpenRouter.model


def test_a_folder_of_the_official_toolkit_is_continued_with_a_warning(bench):
    service = bench.serve(OpenRouter())
    (bench.round() / "images").mkdir(parents=True)
    (bench.round() / "images/p1_task1.png").write_bytes(picture_bytes("green"))
    theirs = '{"taskId": 1, "generated_image": "images/p1_task1.png"}\n{"taskId": 2, "generated_image": null}\n'
    (bench.round() / "results.jsonl").write_text(theirs)
    assert bench.states() == ["done"]
    result = bench.generate()
    assert result.status == 0 and "prompt are unknown" in result.err
    assert (len(service.billable), read_run_info(bench.out / "run").inherited_outputs) == (2, 1)
    assert bench.outputs()["p1_task1.png"] == picture_bytes("green")
    assert [path.read_text() for path in bench.round().glob("official/*")] == [theirs]
    assert listing(bench)[1].items() >= {"image": "images/p2.png", "generated_image": "images/p2_task2.png"}.items()


def test_a_newer_format_is_not_guessed_at(bench):
    service = bench.serve(OpenRouter())
    bench.round().mkdir(parents=True)
    (bench.round() / "requests.jsonl").write_text('{"formatVersion": 2, "taskId": 1, "status": "held"}\n')
    assert "newer babygen-eval" in bench.generate().err
    assert not service.billable


def test_no_connection_is_tried_again_and_then_recorded(bench):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        for model in ("openrouter:a", "openai:a", "gemini:image", "gemini:omni", "gemini:veo", "fal:a"):
            name = model.replace(":", "-")
            result = bench.generate("--limit", 1, "--base-url", url, model=model, name=name)
            assert result.status == 1 and "no connection" in result.err
            assert sum("no connection" in (row.message or "") for row in read_history(bench.round(name))) == 5


def test_a_reply_that_comes_too_late_is_not_asked_for_again(bench):
    service = bench.serve(OpenRouter("hang"))
    assert bench.generate("--limit", 1, "--timeout", 0.5).status == 1
    service.released.set()
    assert (bench.states(), len(service.billable)) == (["error"], 1)


def test_a_damaged_picture_is_not_saved_but_its_cost_is_recorded(bench):
    bench.serve(OpenRouter(Response(chat_reply(picture=PICTURE[:200], usage={"cost": 0.5}))))
    assert bench.generate("--limit", 1).status == 1
    assert (bench.outputs(), bench.records()[1].cost) == ({}, 0.5)


def test_an_unreadable_puzzle_fails_alone(bench):
    service = bench.serve(OpenRouter())
    (bench.data / "images/p2.png").write_text("not a picture")
    assert bench.generate().status == 1
    assert (bench.states(), len(service.billable)) == (["done", "error", "done"], 2)


def test_a_run_that_only_fails_gives_up(bench):
    bench.write_tasks(30)
    service = bench.serve(OpenRouter(*["500"] * 30))
    result = bench.generate("--concurrency", 1)
    assert (result.status, len(service.billable)) == (1, 20) and "20 failures in a row" in result.err


def test_four_requests_go_at_a_time(bench):
    bench.write_tasks(6)
    service = bench.serve(OpenRouter(*["hang"] * 6))

    def count_then_release():
        wait_until(lambda: len(service.billable) >= 4)
        time.sleep(0.3)
        count = len(service.billable)
        service.released.set()
        return count

    with ThreadPoolExecutor() as pool:
        at_once = pool.submit(count_then_release)
        assert bench.generate().status == 0
    assert at_once.result() == 4


@pytest.mark.parametrize(
    ("script", "more"), [([], ["--rate", 120]), ([Response({}, 429, {"Retry-After": "1"})], ["--limit", 1])]
)
def test_the_rate_and_retry_after_are_kept(bench, script, more):
    bench.serve(OpenRouter(*script))
    started = time.monotonic()
    assert bench.generate(*more).status == 0
    assert bench.server.posts[-1].time - started >= 1
