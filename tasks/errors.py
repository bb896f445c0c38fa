"""The errors that users are meant to read."""

import importlib
import io
from contextlib import redirect_stderr
from types import ModuleType

from pydantic import ValidationError

OLDEST_OPENCV = "4.10"


class InputError(Exception):
    """Bad usage or input. The message is one line that names the file or option, and the cause."""


class MediaError(InputError):
    """One picture or video cannot be read."""


def first_problem(error: ValidationError) -> str:
    """The first complaint of a failed validation, as ``field: cause``."""
    problem = error.errors()[0]
    field = ".".join(str(part) for part in problem["loc"])
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {cause}" if field else cause


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except (ImportError, RuntimeError) as error:  # The second is torchvision's, beside another torch than its own.
        raise InputError(
            f'{module} cannot be imported ({error}). In the babygen-eval checkout, run: pip install ".[{extra}]"'
        ) from error


def require_opencv() -> None:
    """pip cannot ensure this: OpenCV comes under several names, and each overwrites the others' files."""
    remedy = "run: pip install --force-reinstall --no-deps opencv-python-headless==4.11.0.86"  # The last for NumPy 1.
    try:
        with redirect_stderr(io.StringIO()):  # NumPy 2 prints a traceback for an OpenCV that was built before it.
            import cv2
    except ImportError as error:
        raise InputError(f"OpenCV cannot be imported ({error}); {remedy}") from None
    if _release(cv2.__version__) < _release(OLDEST_OPENCV):
        raise InputError(f"OpenCV {cv2.__version__} is too old: {OLDEST_OPENCV} or later is needed; {remedy}")


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]
