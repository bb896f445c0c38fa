"""Content hashes that say when a stored verdict is out of date."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from babygen_eval import __version__
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import file_hash
from babygen_eval.tasks.keys.storage import BUNDLED, bundled_key_file

_PACKAGE = Path(__file__).parent.parent
_JUDGING_CODE = (
    "judges/**/*.py",
    "tasks/keys/*.py",
    "tasks/io/pictures.py",
    "tasks/io/videos.py",
    "scoring/answers.py",
    "scoring/video.py",
)


@cache
def judge_version() -> str:
    """The release and a digest of the code that decides verdicts, so that no change to it can go unnoticed."""
    return f"{__version__}+{_digest_of_text(path for pattern in _JUDGING_CODE for path in _PACKAGE.glob(pattern))}"


@cache
def keys_version() -> str:
    return _digest_of_text(BUNDLED.glob("*.json"))


def key_hash(task: Task, derive: bool) -> str:
    """Covers all that the task's key is chosen or made from."""
    files = (task.image, task.answer_image, *(() if derive else (task.key_file, bundled_key_file(task.id))))
    parts = [str(task.kind), task.prompt, *(_hash_if_readable(path) for path in files)]
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def _hash_if_readable(path: Path | None) -> str:
    try:
        return file_hash(path) if path and path.is_file() else "absent"
    except OSError:
        return "unreadable"


def _digest_of_text(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths, key=Path.as_posix):
        digest.update(path.name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:10]
