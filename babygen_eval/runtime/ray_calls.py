"""What every call to a worker shares: the check that it runs our code, and the meaning of a failure."""

import pickle
import socket
from collections.abc import Callable
from typing import Any

from babygen_eval.runtime.ray_cluster import last_line
from babygen_eval.scoring.versions import judge_version, keys_version
from babygen_eval.tasks.errors import InputError

MOST_DEATHS = 3  # Of the workers that had one piece of work. A third is no accident.
_SAME_INSTALL = "install the same babygen-eval on every node"


class WorkerDiedError(Exception):
    """The process or its node was lost before it answered."""


def seal(function: Callable[..., Any], *arguments: Any) -> tuple[str, bytes]:
    """A call for `perform`. It travels as bytes, because another version might not even unpack it."""
    return _version(), pickle.dumps((function, arguments))


def perform(version: str, call: bytes, *first: Any) -> Any:
    """On a worker. An `InputError` comes back as a value, which spares it Ray's wrapping."""
    try:
        if version != _version():
            raise InputError(f"has judge {_version()}, but this command has {version}; {_SAME_INSTALL}")
        function, arguments = pickle.loads(call)
        return function(*first, *arguments)
    except InputError as error:
        return InputError(f"--ray: the worker on {socket.gethostname()}: {error}")


def result(reference: Any) -> Any:
    """Wait for what `perform` returns. Raises `WorkerDiedError` if trying again may help, else `InputError`."""
    import ray

    errors = ray.exceptions
    try:
        value = ray.get(reference)
    except (errors.RayTaskError, errors.RuntimeEnvSetupError) as error:
        raise InputError(f"--ray: a worker cannot run babygen-eval ({last_line(error)}); {_SAME_INSTALL}") from error
    except errors.RayError as error:
        raise WorkerDiedError("ran out of memory" if isinstance(error, errors.OutOfMemoryError) else "died") from error
    if isinstance(value, InputError):
        raise value
    return value


def _version() -> str:
    return f"{judge_version()} with keys {keys_version()}"
