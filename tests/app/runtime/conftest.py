import os
import tempfile
from unittest.mock import patch

import pytest

from tests.command import environment


@pytest.fixture(scope="module")
def ray():
    """Ray, with its token and logs kept out of the user's folders, and commands told to stay on loopback."""
    module = pytest.importorskip("ray")
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:  # Socket paths must be short.
        settings = {"RAY_TMPDIR": folder, "RAY_AUTH_TOKEN": "for-tests", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        with patch.dict(os.environ, settings, PYTHONPATH=environment()["PYTHONPATH"]):
            os.environ.pop("RAY_ADDRESS", None)
            yield module
