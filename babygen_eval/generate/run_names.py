"""The name of a run, which is also that of its folder."""

import re
from pathlib import Path

from babygen_eval.generate.interface import ModelSpec
from babygen_eval.store.layout import RESULTS_FILES, ROUND_NAME
from babygen_eval.tasks.errors import InputError

_MAX_NAME_BYTES = 200  # File systems allow 255.
_RESERVED_NAMES = re.compile(f"{ROUND_NAME.pattern}|images|{RESULTS_FILES.pattern}", re.IGNORECASE)


def default_name(spec: ModelSpec) -> str:
    if spec.provider == "python":
        source, _, function = spec.id.rpartition(":")
        return folder_name(f"{Path(source).name.removesuffix('.py')}-{function}")
    return folder_name(spec.id.partition("/")[2] or spec.id)  # Without the owner.


def folder_name(text: str) -> str:
    name = re.sub(r"[^\w.+=-]+", "-", text).strip(".-") or "model"
    return f"model-{name}" if _RESERVED_NAMES.fullmatch(name) else name


def check_name(name: str) -> None:
    is_plain = name.isprintable() and name == name.strip(". ") and not re.search(r"[/\\:]", name)
    if not name or not is_plain or len(name.encode()) > _MAX_NAME_BYTES or _RESERVED_NAMES.fullmatch(name):
        raise InputError(
            f"--name {name[:80]!r} must be one folder's name: no slash or colon, no dot at either end, "
            f"at most {_MAX_NAME_BYTES} bytes, and not 'images', 'round1' or a results file's"
        )
