import subprocess
import sys

from babygen_eval.runtime.workers import map_in_processes
from tests.command import environment


def test_work_survives_a_worker_that_dies_once_and_names_what_always_kills(tmp_path):
    marker = repr(str(tmp_path / "died"))
    once = f"5 if __import__('os').path.exists({marker}) else (open({marker}, 'w'), __import__('os')._exit(1))"
    always = "__import__('os')._exit(1)"
    results = dict(map_in_processes(eval, ["1", once, "2", always, "3", "4"], workers=2))
    assert results == {"1": 1, "2": 2, "3": 3, "4": 4, once: 5, always: None}


INTERRUPTED_ON_IMPORT = """
import os, signal
from babygen_eval.runtime.workers import map_in_processes
if __name__ == "__main__":
    print(sorted(map_in_processes(abs, [-1, -2], workers=2)))
else:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.kill(os.getpid(), signal.SIGINT)
"""


def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting(tmp_path):
    (script := tmp_path / "script.py").write_text(INTERRUPTED_ON_IMPORT)
    done = subprocess.run([sys.executable, script], env=environment(), capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[(-2, 2), (-1, 1)]\n", "")
