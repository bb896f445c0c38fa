"""One real cluster on loopback, with two CPUs and two GPUs that exist only in Ray's books."""

import functools
import os
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from babygen_eval.cli.generate import generate_and_print
from babygen_eval.runtime import ray_calls
from babygen_eval.runtime.ray_cluster import private_cluster
from babygen_eval.scoring import on_ray, versions
from babygen_eval.store.generation import read_generation
from babygen_eval.tasks.errors import InputError
from tests.app import ray_workloads
from tests.command import babygen
from tests.small_run import SmallRun

PAINT = f"python:{ray_workloads.__file__}:paint"


@pytest.fixture(scope="module", autouse=True)
def address(ray):
    with private_cluster(num_cpus=2, num_gpus=2):
        yield ray.get_runtime_context().gcs_address


@pytest.fixture
def run(tmp_path):
    return SmallRun.write(tmp_path)


def plain_rows(run):
    plain = SmallRun(run.root, run.tasks)
    plain.results = run.root / "plain"
    plain.score()
    return plain.rows


@contextmanager
def killing_whoever_stalls(marker):
    def kill():
        while not marker.is_symlink():
            time.sleep(0.05)
        os.kill(int(marker.readlink().name), signal.SIGKILL)

    killer = threading.Thread(target=kill, daemon=True)
    killer.start()
    yield
    killer.join(5)
    assert not killer.is_alive(), "no worker was killed"


def generate(run, name, model=PAINT, **options):
    """The round's pictures and records."""
    generate_and_print([model], run.data, run.generated, name, rounds=1, size=["64"], **options)
    folder = run.generated / name / "round1"
    return {path.name: path.read_bytes() for path in folder.glob("images/*")}, read_generation(folder)


def test_the_cluster_listens_on_loopback_and_has_no_server_for_usage_statistics(address):
    import psutil  # Ray brings it.

    processes = psutil.Process().children(recursive=True)
    hosts = {each.laddr.ip for process in processes for each in process.net_connections() if each.status == "LISTEN"}
    assert hosts and hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not any(word.endswith("dashboard.py") for process in processes for word in process.cmdline())


def test_the_command_joins_by_address_and_writes_the_rows_of_a_plain_run(run, address):
    run.put(1, run.puzzle(1), round_name="round2")
    run.output(0, round_name="round2").write_bytes(b"not a picture")
    done = babygen(*run.arguments, "--ray", "auto", "--no-report", env={"RAY_ADDRESS": address})
    assert done.returncode == 1 and "ray" not in done.stderr.replace(str(run.root), "").lower(), done.stderr
    expected = plain_rows(run)
    assert run.verdicts() == ["correct", "correct", "correct", "incorrect"]
    assert (run.rows(), run.rows(round_name="round2")) == (expected(), expected(round_name="round2"))


def test_a_file_that_cannot_be_shipped_gets_its_usual_row(run, address):
    run.tasks[0].image.unlink()
    run.tasks[0].image.mkdir()
    run.score(ray=address)
    assert run.rows()[0]["reason"] == "unreadable_puzzle" and run.rows() == plain_rows(run)()


def test_a_worker_killed_in_mid_job_costs_nothing(run, address, monkeypatch):
    marker = run.root / "stalled"
    monkeypatch.setattr(on_ray, "judge_packed_job", functools.partial(ray_workloads.judge_after_a_stall, marker))
    with killing_whoever_stalls(marker):
        run.score(ray=address, workers=None)
    assert run.rows() == plain_rows(run)()


def test_an_output_that_always_kills_its_worker_costs_only_its_own_row(run, address, monkeypatch, capfd):
    monkeypatch.setattr(on_ray, "judge_packed_job", ray_workloads.judge_unless_poison)
    run.put(0, run.right(0), model="poison")
    ((model, _, row),) = run.score(ray=address).errors
    assert (model, row.decision.explanation) == ("poison", "The worker died on this output, 3 times.")
    assert capfd.readouterr() == ("", "")
    assert run.verdicts() == ["correct", "correct", "correct", "incorrect"]


def test_no_job_is_read_while_the_bytes_in_flight_are_at_their_limit(run, address, monkeypatch):
    packed, seen, pack = [], [], on_ray.PackedJob.pack
    monkeypatch.setattr(on_ray, "_BYTES_IN_FLIGHT", 1)
    monkeypatch.setattr(on_ray.PackedJob, "pack", lambda job, device: packed.append(job) or pack(job, device))
    monkeypatch.setattr(
        on_ray, "get_result", lambda reference: seen.append(len(packed)) or ray_calls.get_result(reference)
    )
    run.score(ray=address, workers=4)
    assert seen == [1, 2, 3, 4]


def test_a_worker_with_another_judge_is_refused(run, address, monkeypatch):
    monkeypatch.setattr(versions, "judge_version", lambda: "0.0.1+older")
    with pytest.raises(InputError, match=r"worker on .* has judge .*, but this command has 0\.0\.1\+older"):
        run.score(ray=address)
    assert not list(run.results.rglob("eval.jsonl"))
    with pytest.raises(InputError, match="install the same babygen-eval on every node"):
        generate(run, "refused", ray=address, concurrency=1)
    assert not (run.generated / "refused").exists()


def test_a_prompt_function_is_called_here_and_its_words_reach_the_workers(run, address):
    (run.root / "words.py").write_text("import os\nbuild = lambda row: f\"{os.getpid()} {row['taskId']}\"")
    (run.root / "echo.py").write_text("def complain(image, prompt):\n    raise ValueError(prompt)")
    model, template = f"python:{run.root}/echo.py:complain", run.root / "words.py:build"
    _, records = generate(run, "worded", model, ray=address, concurrency=1, limit=1, prompt_template=template)
    assert [record.message for record in records.values()] == [f"ValueError: {os.getpid()} {run.tasks[0].id}"]


def test_each_gpu_has_one_copy_of_the_model_and_the_pictures_are_those_of_a_plain_run(run, address):
    pictures, records = generate(run, "ray", ray=address, option=[f"notes={run.root}", "together=2"])
    assert sorted(path.read_text() for path in run.root.glob("*.gpu")) == ["0", "1"]
    expected, expected_records = generate(run, "plain")
    assert len(pictures) == 4 and pictures == expected
    assert [each.seed for each in records.values()] == [each.seed for each in expected_records.values()]


def test_a_killed_copy_is_replaced_and_one_with_no_room_holds_nothing_up(run, address, ray):
    holder = ray.remote(num_gpus=1)(type("Holder", (), {})).remote()
    ray.get(holder.__ray_ready__.remote())
    with killing_whoever_stalls(run.root / "stalled"):
        pictures, _ = generate(run, "ray", ray=address, option=[f"notes={run.root}", "stall=100002"])
    ray.kill(holder)
    assert pictures == generate(run, "plain")[0]


def test_a_request_that_always_kills_its_copy_or_fails_costs_only_itself(run, address):
    options = {"ray": address, "device": "cpu", "option": ["kill=100002", "fail=100003"]}
    pictures, records = generate(run, "ray", **options)
    assert [each.status for each in records.values()] == ["done", "error", "error", "done"] and len(pictures) == 2
    assert records[100002].message == "the worker died on this request, 3 times"
    assert records[100003].message == "ValueError: no paint left"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [("import os\nos._exit(1)", "died 3 times in a row while loading"), ("", "worker on .* has no attribute 'paint'")],
)
def test_a_model_that_cannot_be_loaded_stops_the_run(run, address, source, complaint, monkeypatch):
    monkeypatch.chdir(run.root)
    Path("broken.py").write_text(source)
    with pytest.raises(InputError, match=complaint):
        generate(run, "ray", "python:broken.py:paint", ray=address, concurrency=1)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:diffusers")
def test_a_real_pipeline_and_its_adapter_paint_as_they_do_without_ray(run, address, monkeypatch):
    pytest.importorskip("diffusers")
    from tests.app.generate import tiny

    monkeypatch.chdir(run.root)  # Relative paths must reach a worker that started elsewhere.
    tiny.pix2pix().save_pretrained("tiny")
    tiny.save_pix2pix_adapter(Path("adapters/ink-1.safetensors"), seed=1)
    options = {"model": "diffusers:tiny", "device": "cpu", "steps": 1, "limit": 1, "lora": ["adapters"]}
    base = generate(run, "ray", ray=address, **options)[0]
    assert base == generate(run, "plain", **options)[0]
    remote, plain = (next(run.generated.glob(f"{name}-*/round1/images/*")).read_bytes() for name in ("ray", "plain"))
    assert remote == plain and remote not in base.values()


def test_workers_judge_on_the_device_that_is_asked_for(run, address):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        with pytest.raises(InputError, match=r"the worker on .*--device cuda: torch"):
            run.score(ray=address, device="cuda")
    run.score(ray=address, device="torch-cpu")
    assert run.verdicts() == ["correct", "correct", "correct", "incorrect"]
