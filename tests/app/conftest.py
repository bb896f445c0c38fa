import os
import tempfile
from unittest.mock import patch

import pytest

from babygen_eval.runtime import retries
from tests.browser import browser, page  # noqa: F401
from tests.command import babygen, environment
from tests.small_run import SmallRun


@pytest.fixture
def run(tmp_path):
    return SmallRun.write(tmp_path / "my résultats")


@pytest.fixture(scope="session")
def beside_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    assert babygen("demo", cwd=folder).returncode == 0
    return folder


@pytest.fixture
def short_backoff(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_BACKOFF_SECONDS", 0.003)
    monkeypatch.setattr(retries, "_UNSTATED_RATE_LIMIT_SECONDS", 0.01)


@pytest.fixture(scope="module")
def ray():
    """Ray, with its token and logs kept out of the user's folders, and commands told to stay on loopback."""
    module = pytest.importorskip("ray")
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:  # Socket paths must be short.
        settings = {"RAY_TMPDIR": folder, "RAY_AUTH_TOKEN": "for-tests", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        with patch.dict(os.environ, settings, PYTHONPATH=environment()["PYTHONPATH"]):
            os.environ.pop("RAY_ADDRESS", None)
            yield module
