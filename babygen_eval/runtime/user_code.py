"""Functions in users' own files."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from babygen_eval.runtime.secrets import redacted
from babygen_eval.tasks.errors import InputError


def load_function(reference: str, option: str) -> Callable[..., Any]:
    """`reference` is FILE.py:FUNCTION or MODULE:FUNCTION. An error begins with `option`, as the user wrote it."""
    source, _, name = reference.rpartition(":")
    try:
        function = getattr(_import(source), name)
    except (Exception, SystemExit) as error:  # A script may read its arguments or look for a key on import.
        raise InputError(f"{option}: {describe_failure(error)}") from error
    if not callable(function):
        raise InputError(f"{option}: {name} is not a function")
    return function  # type: ignore[no-any-return]


def describe_failure(error: BaseException) -> str:
    return redacted(f"{type(error).__name__}: {error}")


def _import(source: str) -> ModuleType:
    """Import as `python` would, with the file's folder or the current one on the path."""
    if not source.endswith(".py"):
        sys.path.append(str(Path.cwd()))
        return importlib.import_module(source)
    file = Path(source).expanduser().resolve()
    sys.path.append(str(file.parent))
    found = importlib.util.spec_from_file_location(f"babygen_user_{file.stem}", file)
    assert found is not None  # Always found for a .py name.
    module = sys.modules[found.name] = importlib.util.module_from_spec(found)
    # Not through the loader, whose cached bytecode outlives an edit of the same length within a second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
