import os
import shutil

import pytest

from tests.app.vlm.bench import CV, Bench, says
from tests.loopback import Loopback


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def judged_by_cv(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("vlm"))
    bench.build()
    bench.score()
    assert bench.verdicts() == CV
    return bench


@pytest.fixture
def agreeable():
    with Loopback(lambda _: says('{"seen": "Both ring B.", "match": true}')) as server:
        yield server


@pytest.fixture
def bench(judged_by_cv, tmp_path):
    return Bench(shutil.copytree(judged_by_cv.root, tmp_path / "run"))
