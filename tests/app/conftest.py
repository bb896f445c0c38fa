import pytest

from tests.browser import browser, page  # noqa: F401
from tests.small_run import SmallRun


@pytest.fixture
def run(tmp_path):
    return SmallRun.write(tmp_path / "my résultats")
