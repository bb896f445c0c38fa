# ruff: noqa: F811

import os
import subprocess
import sys
import threading

import pytest

import babygen_eval
from babygen_eval.judges import devices
from babygen_eval.pipeline.score import ScoreSettings, check_device
from babygen_eval.scoring import decoding, jobs
from babygen_eval.tasks.errors import InputError
from tests.app.pipeline.test_run import echo, run_with
from tests.command import babygen, environment
from tests.devices import device  # noqa: F401
from tests.loopback import Loopback


def test_a_bad_output_or_key_costs_only_its_rows_and_another_device_reuses_the_rest(run, device):
    run.output(1).write_bytes(b"not a picture")
    run.tasks[2].key_file.write_text("{}")
    run.score(device=device)
    assert [row["reason"] for row in run.rows()] == ["match", "unreadable_output", "no_key", "no_mark"]
    assert run.score(device="cpu").reused == 2


def test_the_python_calls_take_a_device(run, device):
    pictures = [run.right(0), run.right(1), run.puzzle(1)]
    judged = babygen_eval.Reward(run.tasks[:2], device=device)([run.tasks[index] for index in (0, 1, 1)], pictures)
    assert [each.verdict for each in judged] == ["correct", "correct", "incorrect"]
    assert babygen_eval.judge(run.tasks[0], run.wrong(0), device=device).verdict == "incorrect"


def test_two_workers_share_a_device(run):
    pytest.importorskip("torch")
    done = babygen(*run.arguments, "--no-report", "--device", "torch-cpu", "--workers", 2)
    assert (done.returncode, run.verdicts()) == (0, ["correct", "correct", "correct", "incorrect"])
    assert "warning" not in done.stderr


def test_the_tasks_of_a_lot_that_kills_its_worker_are_judged_without_the_device(run, monkeypatch):
    def dying_on_lots(work, items, workers):
        return ((item, None if isinstance(item, list) else work(item)) for item in items)

    monkeypatch.setattr(jobs, "map_in_processes", dying_on_lots)
    monkeypatch.setattr(ScoreSettings, "device_for", lambda *_: ("cuda", 2))
    run.score()
    assert run.verdicts() == ["correct", "correct", "correct", "incorrect"]


def test_the_next_batch_is_decoded_while_this_one_is_judged_and_large_pictures_shorten_it(run, monkeypatch):
    paths, last_begun = [run.output(index) for index in range(4)], threading.Event()

    def load(path, load=decoding.load_picture):
        if path == paths[-1]:
            last_begun.set()
        return load(path)

    monkeypatch.setattr(decoding, "load_picture", load)
    batches = decoding.decoded_batches(paths, 2)
    assert len(next(batches)) == 2 and last_begun.wait(30)
    assert [each.shape for each in next(batches)] == [run.puzzle(index).shape for index in (2, 3)]
    assert not list(batches)
    monkeypatch.setattr(decoding, "_BATCH_BYTES", 1)
    assert list(map(len, decoding.decoded_batches(paths, 2))) == [1] * 4


@pytest.mark.parametrize(
    ("asked", "ray", "said"),
    [
        ("gpu", None, "give auto, cpu, cuda"),
        ("cuda:01", "local", "give auto, cpu, cuda"),
        ("cuda:0", "local", "the cluster chooses the GPU"),
        ("cuda:99", None, "use --device cpu|pip install"),
    ],
)
def test_a_device_that_cannot_be_had_is_refused(asked, ray, said):
    with pytest.raises(InputError, match=said):
        check_device(asked, ray)


def test_without_torch_the_error_names_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r'pip install "\.\[gpu\]"'):
        run.score(device="cuda")
    assert not run.results.exists()


def test_run_refuses_an_absent_device_before_it_pays_for_anything(run):
    with Loopback(echo) as server:
        done = run_with(server, run.data, run.results, "--device", "cuda:99")
    assert (done.returncode, len(done.stderr.splitlines()), server.posts) == (2, 1, [])


@pytest.mark.parametrize(
    ("outputs", "workers", "expected"),
    [(1999, 1, "cpu"), (2000, 1, "cuda"), (7000, 4, "cpu"), (8000, 4, "cuda"), (10**6, 64, "cpu")],
)
def test_auto_takes_a_gpu_only_when_each_worker_repays_it(monkeypatch, outputs, workers, expected):
    monkeypatch.setattr(devices, "_sees_cuda", lambda: True)
    assert ScoreSettings(workers=workers).device_for(outputs) == (expected, workers)


@pytest.mark.skipif(devices._has_driver() and os.environ.get("CUDA_VISIBLE_DEVICES") != "", reason="there is a driver")
def test_auto_imports_no_torch_without_a_driver():
    script = (
        "import sys, babygen_eval.scoring.jobs; from babygen_eval.pipeline.score import ScoreSettings;"
        "print(ScoreSettings(workers=1).device_for(10**6), 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], env=environment(), capture_output=True, text=True)
    assert done.stdout == "('cpu', 1) False\n"
