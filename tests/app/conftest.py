import pytest

from babygen_eval.runtime import retries
from tests.browser import browser, page  # noqa: F401
from tests.command import babygen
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
