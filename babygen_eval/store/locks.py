"""One writer at a time in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from babygen_eval.tasks.errors import InputError


@contextmanager
def lock_folder(folder: Path, wait: float = 0) -> Iterator[None]:
    """Create and hold `folder`, waiting at most `wait` seconds. The system frees the lock if the process dies."""
    lock = FileLock(folder / ".babygen.lock", timeout=wait)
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
