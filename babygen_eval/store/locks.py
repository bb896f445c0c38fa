"""One writer at a time in a folder."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from babygen_eval.tasks.errors import InputError

_FOLDER_LOCK, _VIEWER_LOCK = ".babygen.lock", ".babygen-view.lock"
_VIEWER_SECONDS = 600.0  # A viewer that is stopping draws the report.
_GRACE_SECONDS = 5.0  # For a command that is about to end. A longer one is not worth a silent wait.


def lock_folder(folder: Path, wait: float = 0) -> AbstractContextManager[None]:
    """Create and hold `folder`, waiting at most `wait` seconds. The system frees the lock if the process dies."""
    return _lock(folder, _FOLDER_LOCK, wait)


@contextmanager
def lock_as_viewer(folder: Path) -> Iterator[None]:
    """Hold a results folder, if it is free, in a way that commands wait for."""
    with _lock(folder, _VIEWER_LOCK, 0), lock_folder(folder):
        yield


@contextmanager
def lock_as_command(folder: Path) -> Iterator[None]:
    """Hold a results folder, once any viewer has finished writing to it."""
    with ExitStack() as held:
        with _lock(folder, _VIEWER_LOCK, _VIEWER_SECONDS):
            held.enter_context(lock_folder(folder, _GRACE_SECONDS))
        yield


@contextmanager
def _lock(folder: Path, name: str, wait: float) -> Iterator[None]:
    lock = FileLock(folder / name, timeout=wait)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another babygen command is writing here; wait for it to finish") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror})") from error
    try:
        yield
    finally:
        lock.release()
