"""The command's own way onto a cluster."""

import socket
import sys
import threading

import pytest

from babygen_eval.runtime import ray_cluster
from babygen_eval.runtime.ray_cluster import connect
from babygen_eval.tasks.errors import InputError
from tests.app import ray_workloads
from tests.command import babygen
from tests.small_run import SmallRun


@pytest.fixture
def dead_port():
    """Ours, so nothing else can be listening there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_run_starts_a_private_cluster_and_keeps_its_logs_out_of_the_terminal(ray, tmp_path):
    run = SmallRun.write(tmp_path)
    model = ["--model", f"python:{ray_workloads.__file__}:paint", "--name", "painter", "--rounds", 1, "--limit", 1]
    done = babygen("run", *model, "--data", run.data, "--out", run.results, "--ray", "local", "--no-report")
    assert done.returncode == 0, done.stderr
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["Judging"]
    assert run.verdicts(model="painter") == ["incorrect"]


def test_an_unreachable_address_is_one_line_and_nothing_is_generated(ray, tmp_path, dead_port):
    run, address = SmallRun.write(tmp_path), f"127.0.0.1:{dead_port}"
    model = f"python:{ray_workloads.__file__}:paint"
    done = babygen("run", "--model", model, "--data", run.data, "--out", run.results, "--ray", address)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"error: --ray {address}: no cluster can be reached there (Connection refused)\n"
    assert not (run.results / "generated").exists()
    assert babygen(*run.arguments, "--ray", address).stderr.strip() == done.stderr.strip()


def test_an_unreachable_client_address_is_refused(ray, dead_port):
    with pytest.raises(InputError, match="no cluster can be reached"), connect(f"ray://127.0.0.1:{dead_port}"):
        pass


@pytest.mark.parametrize(("answer", "complaint"), [(b"HTTP/1.1 400 Bad Request", "not Ray's"), (b"", "timed out")])
def test_a_port_of_another_program_is_refused(ray, answer, complaint, monkeypatch):
    monkeypatch.setattr(ray_cluster, "_CONNECT_SECONDS", 5 if answer else 0.1)

    def serve():
        with server.accept()[0] as line:
            line.sendall(answer)
            line.makefile("rb").read(len(ray_cluster._HTTP2_PREFACE))
            refused.wait(10)

    with socket.create_server(("127.0.0.1", 0)) as server:
        refused = threading.Event()
        threading.Thread(target=serve, daemon=True).start()
        with pytest.raises(InputError, match=complaint), connect(f"127.0.0.1:{server.getsockname()[1]}"):
            pass
        refused.set()


@pytest.mark.parametrize(
    "address", ["", "head", ":6379", "127.0.0.1:port", "127.0.0.1:99999", "ray://127.0.0.1", "[::1"]
)
def test_a_malformed_address_is_refused(ray, address):
    with pytest.raises(InputError, match="write local, auto, HOST:PORT"), connect(address):
        pass


def test_without_ray_the_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"\[ray\]"):
        run.score(ray="local")
