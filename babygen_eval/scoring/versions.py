"""Content hashes that say when a stored verdict is out of date."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from babygen_eval.runtime.version import __version__
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import file_hash
from babygen_eval.tasks.keys.storage import BUNDLED, bundled_key_file

# The modules and packages whose code decides a verdict.
JUDGING_MODULES = (
    "babygen_eval.judges",
    "babygen_eval.tasks.instructions",
    "babygen_eval.tasks.keys",
    "babygen_eval.tasks.kinds",
    "babygen_eval.tasks.io.animations",
    "babygen_eval.tasks.io.clips",
    "babygen_eval.tasks.io.frame_folders",
    "babygen_eval.tasks.io.pictures",
    "babygen_eval.tasks.io.profiles",
    "babygen_eval.tasks.io.video_limits",
    "babygen_eval.tasks.io.videos",
    "babygen_eval.store.key_files",
    "babygen_eval.scoring.answers",
    "babygen_eval.scoring.batch",
    "babygen_eval.scoring.decoding",
    "babygen_eval.scoring.video",
)


@cache
def judge_version() -> str:
    """The release and a digest of the code that decides verdicts, so that no change to it can go unnoticed."""
    return f"{__version__}+{_digest_of_text(path for name in JUDGING_MODULES for path in source_files(name))}"


@cache
def keys_version() -> str:
    return _digest_of_text(sorted(BUNDLED.glob("*.json"), key=Path.as_posix))


def code_version() -> str:
    """What the workers of a cluster must share with the command."""
    return f"{judge_version()} with keys {keys_version()}"


def key_hash(task: Task, derive: bool) -> str:
    """Covers all that the task's key is chosen or made from."""
    files = (task.image, task.answer_image, *(() if derive else (task.key_file, bundled_key_file(task.id))))
    files += (task.custom_key,) if task.custom_key else ()
    parts = [str(task.kind), task.prompt, *(_hash_if_readable(path) for path in files)]
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def source_files(module: str) -> list[Path]:
    """The file that Python imports under this name, or every file of a package."""
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{module} is missing, so the judge's version cannot be computed", name=module)
    source = Path(spec.origin)
    return sorted(source.parent.rglob("*.py"), key=Path.as_posix) if spec.submodule_search_locations else [source]


def _hash_if_readable(path: Path | None) -> str:
    try:
        return file_hash(path) if path and path.is_file() else "absent"
    except OSError:
        return "unreadable"


def _digest_of_text(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:10]
