"""A user's own function, named as ``python:FILE.py:FUNCTION`` or ``python:MODULE:FUNCTION``."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request
from babygen_eval.generate.media import encode_output
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.secrets import redacted
from babygen_eval.tasks.errors import InputError

_FRAMES_PER_SECOND = 16


def open_generator(spec: ModelSpec) -> Generator:
    return UserFunction(spec)


class UserFunction(Generator):
    """Calls ``function(image, prompt, **options)``, adding `seed` and `task_id` if the function takes them."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._function = _load_function(spec)
        signature = inspect.signature(self._function)
        takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
        self._extras = [name for name in ("seed", "task_id") if takes_any or name in signature.parameters]
        self.seeded = "seed" in self._extras
        try:
            signature.bind(None, "", **dict.fromkeys(self._extras), **spec.options)
        except TypeError as error:
            raise InputError(f"--model {spec}: cannot be called as function(image, prompt, ...): {error}") from error

    def generate(self, request: Request) -> Reply:
        extras = {name: getattr(request, name) for name in self._extras}
        try:
            output = self._function(request.picture, request.prompt, **extras, **self.spec.options)
        except Exception as error:  # Never repeated: nothing is known of what the function had already paid for.
            raise RequestError(f"{type(error).__name__}: {error}") from error
        return Reply(None if output is None else encode_output(output, _FRAMES_PER_SECOND))


def _load_function(spec: ModelSpec) -> Callable[..., Any]:
    source, _, name = spec.id.rpartition(":")
    if not source:
        raise InputError(f"--model {spec}: write python:FILE.py:FUNCTION or python:MODULE:FUNCTION")
    try:
        function = getattr(_import(source), name)
    except Exception as error:
        raise InputError(f"--model {spec}: {redacted(f'{type(error).__name__}: {error}')}") from error
    if not callable(function):
        raise InputError(f"--model {spec}: {name} is not a function")
    return function  # type: ignore[no-any-return]


def _import(source: str) -> ModuleType:
    """Import as `python` would, with the file's folder or the current one on the path."""
    if not source.endswith(".py"):
        sys.path.append(str(Path.cwd()))
        return importlib.import_module(source)
    file = Path(source).expanduser().resolve()
    sys.path.append(str(file.parent))
    found = importlib.util.spec_from_file_location(f"babygen_user_{file.stem}", file)
    assert found is not None and found.loader is not None  # Always found for a .py name.
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module
