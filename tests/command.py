"""Run ``babygen`` as a user does, in a process of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path

BABYGEN = [sys.executable, "-m", "babygen_eval"]


def environment(**extra):
    """This process's environment without any provider's key, so that no test can spend one."""
    kept = {name: value for name, value in os.environ.items() if not name.endswith(("_API_KEY", "FAL_KEY"))}
    return {**kept, "PYTHONPATH": str(Path(__file__).resolve().parents[1]), "COLUMNS": "160", **extra}


def babygen(*arguments, env=None, cwd=None):
    command = [*BABYGEN, *map(str, arguments)]
    return subprocess.run(command, env=environment(**(env or {})), cwd=cwd, capture_output=True, text=True, timeout=600)


def run_examples(page, cwd):
    """What the Python blocks of a Markdown page print, when they run as one script."""
    script = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    done = subprocess.run([sys.executable, "-c", script], cwd=cwd, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
