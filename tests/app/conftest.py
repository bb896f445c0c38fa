import pytest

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
