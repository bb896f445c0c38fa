"""pip cannot keep an old OpenCV out, since another package may bring it under another name."""

import subprocess
import sys

import pytest

from tests.command import babygen, environment

FAULTS = [
    ('__version__ = "4.9.0"', "OpenCV 4.9.0 is too old: 4.10 or later is needed"),
    ('import sys; print("Traceback", file=sys.stderr); raise ImportError("no multiarray")', "imported (no multiarray)"),
]


@pytest.mark.parametrize(("source", "words"), FAULTS)
def test_a_command_says_in_one_line_what_to_install(tmp_path, source, words):
    (tmp_path / "cv2.py").write_text(source)
    done = babygen("demo", cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, words in line, "pip install" in line) == (2, True, True)
    assert not (tmp_path / "babygen-demo").exists()


def test_the_python_names_raise_the_same_as_an_input_error(tmp_path):
    (tmp_path / "cv2.py").write_text(FAULTS[0][0])
    script = "import babygen_eval as bg\ntry: bg.Reward\nexcept bg.InputError as error: print(error)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment(), capture_output=True)
    assert FAULTS[0][1] in done.stdout.decode()
