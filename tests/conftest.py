import os
from pathlib import Path

import pytest
from hypothesis import settings

from babygen_eval.runtime.workers import use_one_thread

use_one_thread()
os.environ["HF_HUB_OFFLINE"] = "1"  # bitsandbytes and transformers would look for kernels there.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real puzzles and case sets, which lies beside the checkout and may be absent."""
    if not (SHARED / "babyvision-gen").is_dir():
        pytest.skip("the real data is not beside the checkout")
    return SHARED


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    """No test reads or fills the user's cache."""
    monkeypatch.setenv("BABYGEN_CACHE", str(tmp_path / ".cache"))
