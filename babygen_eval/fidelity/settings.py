"""Which LPIPS is measured, known without importing torch."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from babygen_eval.store.rows import TORCHVISION
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.files import file_hash

Net = Literal["alex", "vgg"]
_TORCHVISION_HASHES = {"alex": "7be5be79", "vgg": "397923af"}  # How its files' SHA-256 begin, as their names say.


@dataclass(frozen=True)
class LpipsSettings:
    net: Net
    file: Path | None  # The backbone; None leaves it to torchvision.
    weights: str  # `TORCHVISION`, or the beginning of another file's SHA-256.
    heads: Path


def choose_lpips(wanted: bool, net: Net | None = None, file: Path | None = None) -> LpipsSettings | None:
    """The settings that the ``--lpips`` options ask for. What is missing is told now, not after the judging."""
    if not wanted:
        if net or file:
            raise InputError(f"{'--lpips-net' if net else '--lpips-weights'} needs --lpips")
        return None
    net = net or "alex"
    if file is not None and not file.is_file():
        raise InputError(f"--lpips-weights {file}: {'not a file' if file.exists() else 'no such file'}")
    _folder_of("torch")
    # The package is never imported: that would import torchvision, which a named file does not need.
    heads = _folder_of("lpips") / "weights" / "v0.1" / f"{net}.pth"
    if file is None:
        _folder_of(TORCHVISION, ", or name a backbone with --lpips-weights")
        return LpipsSettings(net, None, TORCHVISION, heads)
    digest = file_hash(file)
    return LpipsSettings(net, file, TORCHVISION if digest.startswith(_TORCHVISION_HASHES[net]) else digest[:12], heads)


def _folder_of(package: str, otherwise: str = "") -> Path:
    found = find_spec(package)
    if found is None or found.origin is None:
        raise InputError(
            f'--lpips needs {package}. In the babygen-eval checkout, run pip install ".[lpips]"{otherwise}'
        )
    return Path(found.origin).parent
