"""The benchmarks run for a user who has the fetched puzzles and none of the case sets."""

import re
import subprocess
import sys

import pytest

from babygen_eval.pipeline.fetch import fetched_folder
from babygen_eval.tasks.procedural import write_dataset
from tests.command import environment


@pytest.fixture
def benchmark(tmp_path):
    def run(name, *arguments):
        command = [sys.executable, "-m", f"benchmarks.{name}", "--shared", tmp_path / "absent", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)

    return run


@pytest.fixture
def fetched():
    write_dataset(fetched_folder(), count=1, seed=0, families=["maze"])


def test_accuracy_leaves_out_the_case_sets_and_simulates(benchmark, fetched):
    done = benchmark("accuracy", "--only", "drawn", "simulated", "--groups", "reference", "near miss")
    assert "so drawn is left out" in done.stdout and "| all | 3 | 3 (100.0%) |" in done.stdout, done.stderr


def test_simulation_takes_any_dataset(benchmark, tmp_path):
    write_dataset(tmp_path / "mine", count=2, seed=0, families=["find_shadow"])
    done = benchmark("simulation", "--data", "mine", "--only", "simulated", "--groups", "reference", "--workers", "1")
    assert "| select | 2 | 2 (100.0%) |" in done.stdout, done.stderr


def test_junk_is_searched_on_the_fetched_puzzles(benchmark, fetched):
    done = benchmark("junk", "--puzzle", "100001", "--each", "2")
    assert (done.returncode, "| path | 2 | 0 |" in done.stdout) == (0, True), done.stderr


def test_speed_simulates_its_outputs(benchmark, fetched):
    done = benchmark("speed", "--copies", "0")
    assert re.search(r"\| score, from nothing \| 7 \| [\d.]+x", done.stdout), done.stderr
    assert re.search(r"\| path \| 7 \| [\d.]+x", done.stdout)


def test_without_puzzles_one_line_says_how_to_get_them(benchmark):
    done = benchmark("simulation")
    assert (done.returncode, done.stderr) == (2, "error: no puzzles: pass --data, or run `babygen data fetch` once\n")


def test_the_device_benchmark_needs_no_data():
    pytest.importorskip("torch")
    from benchmarks.device import Trial, simulated_batch

    trial = Trial("torch-cpu")
    trial.add_tensors(*simulated_batch("path", 0, size=4))
    row = trial.row()
    assert (row["Outputs"], row["As with cpu"], row["Decided on the device"]) == ("4", "4", "100%")
    assert 1000 < int(row["Operations"].replace(",", "")) < 2000 and "Outputs a second" not in row
