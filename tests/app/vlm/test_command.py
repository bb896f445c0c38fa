import json
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from babygen_eval.vlm.cache import CACHE_NAME
from tests.app.vlm.bench import AMBIGUOUS, CV, PRESENT, says
from tests.command import BABYGEN, babygen, environment
from tests.loopback import Loopback, Response, wait_until

OFFLINE = """
import atexit, sys
sockets = []
sys.addaudithook(lambda event, _: sockets.append(event) if event.startswith("socket.") else None)
atexit.register(lambda: print("sockets:", sockets, "openai:", "openai" in sys.modules))
from babygen_eval.cli import main
main()
"""


def vlm(server, *more):
    return "--vlm", "eye", "--vlm-url", server.url + "/v1", *more


def test_the_vlm_sees_only_the_ambiguous_outputs_and_none_on_a_second_run(bench):
    shutil.rmtree(bench.out)
    key = {"BABYGEN_VLM_API_KEY": "own-secret-key"}
    with Loopback(lambda _: says('{"seen": "I was sent own-secret-key", "match": true}')) as server:
        first = babygen(*bench.arguments, *vlm(server), env=key)
        assert first.returncode == 0, first.stderr
        assert Counter(map(bench.shown, server.posts)) == Counter(AMBIGUOUS)
        assert "2 request(s), 1800 prompt and 40 completion tokens" in first.stderr
        assert bench.summary()["vlm"]["prompt_tokens"] == 1800
        second = babygen(*bench.arguments, *vlm(server), "--json", env=key)
    assert len(server.seen) == len(AMBIGUOUS)
    assert [json.loads(second.stdout)["vlm"][name] for name in ("requests", "cached")] == [0, 2]
    assert bench.verdicts() == CV | dict.fromkeys(AMBIGUOUS, "correct")
    assert server.posts[0].headers["authorization"] == "Bearer own-secret-key"
    assert not any(b"own-secret-key" in path.read_bytes() for path in bench.out.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [(says("Not true."), 1, "Not true."), (Response({"error": "Unknown key"}, 401), 2, "HTTP 401: Unknown key")],
)
def test_the_exit_status_tells_of_failures(bench, reply, status, words):
    with Loopback(lambda _: reply) as server:
        done = babygen(*bench.arguments, *vlm(server, "--vlm-mode", "only"))
    assert done.returncode == status
    assert words in done.stderr
    assert "Traceback" not in done.stderr


def test_without_the_option_no_socket_is_opened_and_the_sdk_is_not_imported(bench):
    shutil.rmtree(bench.out)
    arguments = [str(each) for each in bench.arguments if each != "--no-report"]
    done = subprocess.run(
        [sys.executable, "-c", OFFLINE, *arguments], env=environment(), capture_output=True, text=True, timeout=600
    )
    assert done.stdout.splitlines()[-1] == "sockets: [] openai: False"
    assert bench.verdicts() == CV


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("stop", "lost"), [("SIGINT", 0), ("SIGKILL", 1)])
def test_a_stopped_command_keeps_what_it_paid_for(bench, stop, lost):
    stopped = threading.Event()

    def slow_after_the_first(_):
        if len(server.posts) > 1:
            stopped.wait(120)
        return says("True")

    with Loopback(slow_after_the_first) as server:
        arguments = map(str, (*bench.arguments, *vlm(server, "--vlm-mode", "audit", "--vlm-concurrency", "1")))
        with subprocess.Popen([*BABYGEN, *arguments], env=environment(), stderr=subprocess.DEVNULL) as process:
            wait_until(lambda: len(server.posts) == 2)
            process.send_signal(getattr(signal, stop))
            threading.Timer(1, stopped.set).start()
        stopped.wait()
        kept = len((bench.out / CACHE_NAME).read_text().splitlines())
        assert (process.returncode != 0, kept) == (True, len(server.posts) - lost)
        assert bench.verdicts() == CV
        assert bench.score(server, "audit").summary.vlm["requests"] == len(PRESENT) - kept
