"""What every call to a Ray worker shares: the check that it runs our code, and the meaning of a failure."""

import pickle
import socket
from collections.abc import Callable
from typing import Any, NamedTuple

from babygen_eval.tasks.errors import InputError

MAX_WORKER_DEATHS = 3  # On one piece of work. A third is no accident.
_SAME_INSTALL = "install the same babygen-eval on every node"

CodeVersion = Callable[[], str]  # Names the code of the process that calls it.


class WorkerDiedError(Exception):
    """The process or its node was lost before it answered."""


class RemoteCall(NamedTuple):
    code_version: CodeVersion
    driver_version: str
    pickled: bytes  # The function and its arguments, which a worker of another version might not even unpickle.


def serialise_call(code_version: CodeVersion, function: Callable[..., Any], *arguments: Any) -> RemoteCall:
    """A call that only a worker whose `code_version` agrees with ours will run."""
    return RemoteCall(code_version, code_version(), pickle.dumps((function, arguments)))


def run_call(call: RemoteCall) -> Any:
    """On a worker. An `InputError` comes back as a value, which spares it Ray's wrapping."""
    try:
        if (version := call.code_version()) != call.driver_version:
            raise InputError(f"has judge {version}, but this command has {call.driver_version}; {_SAME_INSTALL}")
        function, arguments = pickle.loads(call.pickled)
        return function(*arguments)
    except InputError as error:
        return InputError(f"--ray: the worker on {socket.gethostname()}: {error}")


def get_result(reference: Any) -> Any:
    """Wait for what `run_call` returns. Raises `WorkerDiedError` if trying again may help, else `InputError`."""
    import ray

    errors = ray.exceptions
    try:
        value = ray.get(reference)
    except (errors.RayTaskError, errors.RuntimeEnvSetupError) as error:
        raise InputError(f"--ray: a worker cannot run babygen-eval ({_last_line(error)}); {_SAME_INSTALL}") from error
    except errors.RayError as error:
        raise WorkerDiedError("ran out of memory" if isinstance(error, errors.OutOfMemoryError) else "died") from error
    if isinstance(value, InputError):
        raise value
    return value


def _last_line(error: BaseException) -> str:
    """Ray puts whole tracebacks in its messages."""
    return (str(error).strip() or type(error).__name__).splitlines()[-1].strip()
