"""Why weights cannot be loaded, in one line."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import torch

from babygen_eval.generate.providers.diffusers.placement import OUT_OF_MEMORY
from babygen_eval.runtime.secrets import redacted
from babygen_eval.tasks.errors import InputError

_NAMES_SHOWN = 3
_MAX_CAUSE_LENGTH = 500  # The libraries may list every weight.


@contextmanager
def reading(source: str, failure: str = "cannot be loaded") -> Iterator[None]:
    """Whatever a library raises about a user's weights is bad input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except torch.OutOfMemoryError as error:
        raise InputError(f"{source}: {OUT_OF_MEMORY}") from error
    except Exception as error:
        raise InputError(f"{source}: {failure} ({redacted(error)[:_MAX_CAUSE_LENGTH]})") from error


def check_complete(part: str, missing: Collection[str], unused: Collection[str]) -> None:
    """The libraries would fill missing weights with random numbers."""
    if missing:
        instead = f"; it holds others, such as {some(unused)}" if unused else ""
        raise InputError(f"{len(missing)} weights of the {part} are missing, such as {some(missing)}{instead}")


def some(names: Collection[str]) -> str:
    return ", ".join(sorted(names)[:_NAMES_SHOWN])
