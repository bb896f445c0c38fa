"""Finding checkpoints and adapters on disk, and telling them apart, without importing torch."""

import glob
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path

from babygen_eval.generate.interface import Media
from babygen_eval.runtime.secrets import redacted
from babygen_eval.tasks.errors import InputError, import_extra
from babygen_eval.tasks.io.files import read_text

_INDEX = "model_index.json"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_GENERIC_FILE_NAMES = ("pytorch_lora_weights", "adapter_model")  # Every step's file has this name; its folder tells.
_STEP = re.compile(r"(?:step|checkpoint|ckpt|iter|epoch)s?[-_= ]?([0-9]+)", re.IGNORECASE)
# Reading 40 GB to name it would take minutes, and training changes weights all through a file.
_SAMPLES, _SAMPLE_BYTES = 64, 2**16


def find_checkpoints(given: str) -> list[str]:
    """A pipeline's folder, a folder of those, a pattern, or a Hub id."""
    found = [
        index.parent
        for path in _matches(given)
        for index in ([path / _INDEX] if (path / _INDEX).is_file() else sorted(path.glob(f"*/{_INDEX}")))
    ]
    if found:
        return [str(path) for path in found]
    if _matches(given):
        raise InputError(f"{given}: holds no {_INDEX}; give a folder written by a pipeline's save_pretrained")
    if _HUB_ID.fullmatch(given) and not Path(given).parent.is_dir():
        return [given]
    raise InputError(f"{given}: no such folder")


def find_adapters(patterns: Sequence[str]) -> list[Path]:
    """The adapters in each file, folder (and its sub-folders) or pattern."""
    adapters: dict[Path, Path] = {}
    for pattern in patterns:
        found = [
            file
            for path in _matches(pattern)
            for file in ([path] if path.is_file() else [*path.glob("*"), *path.glob("*/*")])
            if file.suffix == ".safetensors" and not file.name.startswith(".")
        ]
        if not found:
            raise InputError(f"--lora {pattern}: no .safetensors file there")
        for file in sorted(found):
            adapters.setdefault(file.resolve(), file)
    return list(adapters.values())


def labels(paths: Sequence[Path]) -> list[str]:
    """A name for each: its own, with as many of its folders as it takes to tell them apart."""
    paths_parts = []
    for path in paths:
        *folders, last = path.absolute().parts[1:]
        last = last.removesuffix(".safetensors")
        paths_parts.append(folders if last in _GENERIC_FILE_NAMES and folders else [*folders, last])
    names = []
    for parts in paths_parts:
        depth = 1
        while depth < len(parts) and sum(other[-depth:] == parts[-depth:] for other in paths_parts) > 1:
            depth += 1
        names.append("-".join(parts[-depth:]))
    return names


def training_step(name: str, in_sweep: bool) -> int | None:
    """The number after "step" or the like. In a sweep any last number will do; elsewhere it may be a release."""
    numbers = _STEP.findall(name) or (re.findall(r"[0-9]+", name) if in_sweep else [])
    return int(numbers[-1]) if numbers else None


def weights_digest(path: Path) -> str:
    """Identify weights by content, so that a moved file is the same and an overwritten one is not."""
    files = [path] if path.is_file() else [path / _INDEX, *_component_files(path)]
    digest = hashlib.sha256()
    for file in files:
        size = file.stat().st_size
        digest.update(f"{file.relative_to(path).as_posix()} {size}".encode(errors="replace"))
        with file.open("rb") as opened:
            for start in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
                opened.seek(start)
                digest.update(opened.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]


def checkpoint_class(checkpoint: str) -> str:
    return str(_read_index(checkpoint).get("_class_name"))


def checkpoint_media(checkpoint: str) -> Media:
    return "video" if re.search(r"Video|I2V", checkpoint_class(checkpoint)) else "image"


def _read_index(checkpoint: str) -> dict[str, object]:
    index = Path(checkpoint) / _INDEX
    try:
        if index.is_file():
            return dict(json.loads(read_text(index)))
        return dict(import_extra("diffusers", "diffusers").DiffusionPipeline.load_config(checkpoint))
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{checkpoint}: cannot read its {_INDEX} ({redacted(error)})") from error


def _component_files(checkpoint: Path) -> list[Path]:
    """Trainers keep logs and adapters beside a pipeline's parts; those are not the model."""
    parts = [checkpoint / name for name in sorted(_read_index(str(checkpoint)))]
    return [file for part in parts for file in sorted(part.glob("[!.]*")) if file.is_file()]


def _matches(given: str) -> list[Path]:
    path = Path(given).expanduser()
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
