"""Finding checkpoints, transformers and adapters on disk, and telling them apart, without importing torch."""

import glob
import hashlib
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from babygen_eval.generate.local_packages import require_packages
from babygen_eval.runtime.secrets import redacted
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.files import read_text

DENOISERS = ("transformer", "transformer_2", "unet")  # Of a pipeline's parts, those that are fine-tuned.
PEFT_FILE = "adapter_model.safetensors"
_INDEX = "model_index.json"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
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
        raise InputError(
            f"{given}: holds no {_INDEX}; give a folder written by a pipeline's save_pretrained, "
            "and a transformer alone with --transformer"
        )
    if _HUB_ID.fullmatch(given) and not Path(given).parent.is_dir():
        return [given]
    raise InputError(f"{given}: no such folder")


def find_adapters(patterns: Sequence[str], flag: str) -> list[Path]:
    """The adapters in each file, folder (and its sub-folders) or pattern."""
    return _find(patterns, _adapters_in, flag, "no .safetensors file there")


def find_transformers(patterns: Sequence[str]) -> list[Path]:
    """The single files and the transformers' folders in each file, folder (two levels down) or pattern."""
    return _find(patterns, _transformers_in, "--transformer", "no .safetensors, .gguf or transformer folder there")


def weights_digest(path: Path) -> str:
    """Identify weights by content, so that a moved file is the same and an overwritten one is not."""
    if path.is_file():
        files = [path]
    elif (path / _INDEX).is_file():
        files = [path / _INDEX, *_component_files(path)]
    else:
        files = [path / "config.json", *sorted(path.glob("diffusion_pytorch_model*"))]
    digest = hashlib.sha256()
    for file in files:
        size = file.stat().st_size
        digest.update(f"{file.relative_to(path).as_posix()} {size}".encode(errors="replace"))
        with file.open("rb") as opened:
            for start in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
                opened.seek(start)
                digest.update(opened.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]


def peft_scaling(adapter: Path) -> dict[str, Any]:
    """PEFT keeps an adapter's strength in a file beside its weights. Empty where that strength is 1."""
    file = adapter.with_name("adapter_config.json")
    if not file.is_file() or (adapter.name != PEFT_FILE and adapter.with_name(PEFT_FILE).exists()):
        return {}
    config = _read_json(file)
    rarer = {name: config[name] for name in ("alpha_pattern", "rank_pattern", "use_rslora") if config.get(name)}
    rank = config.get("r")
    alpha = config.get("lora_alpha", rank)
    return {"r": rank, "lora_alpha": alpha, **rarer} if rarer or alpha != rank else {}


def read_index(checkpoint: str, quantize: str | None = None) -> dict[str, Any]:
    """A pipeline's class, parts and settings. Nothing is asked of the Hub while a package is missing."""
    if (Path(checkpoint) / _INDEX).is_file():
        return _read_json(Path(checkpoint) / _INDEX)
    require_packages(checkpoint, quantize)
    import diffusers

    try:
        return dict(diffusers.DiffusionPipeline.load_config(checkpoint))
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{checkpoint}: cannot read its {_INDEX} ({redacted(error)})") from error


def pipeline_class(index: dict[str, Any]) -> str:
    """Wan2.2-TI2V names the pipeline that takes only text, though its weights also serve the one that we need."""
    name = str(index.get("_class_name"))
    return "WanImageToVideoPipeline" if name == "WanPipeline" and index.get("expand_timesteps") else name


def part_classes(index: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """The library and class of each part that the pipeline has."""
    parts = {name: entry for name, entry in index.items() if isinstance(entry, list | tuple) and len(entry) == 2}
    return {name: (library, kind) for name, (library, kind) in parts.items() if library and not name.startswith("_")}


def _find(patterns: Sequence[str], inside: Callable[[Path], list[Path]], flag: str, complaint: str) -> list[Path]:
    paths: dict[Path, Path] = {}
    for pattern in patterns:
        found = [each for path in _matches(pattern) for each in inside(path) if not each.name.startswith(".")]
        if not found:
            raise InputError(f"{flag} {pattern}: {complaint}")
        for path in sorted(found):
            paths.setdefault(path.resolve(), path)
    return list(paths.values())


def _adapters_in(path: Path) -> list[Path]:
    files = [path] if path.is_file() else [*path.glob("*"), *path.glob("*/*")]
    return [file for file in files if file.suffix == ".safetensors"]


def _transformers_in(path: Path, depth: int = 2) -> list[Path]:
    if path.is_file():
        return [path] if path.suffix in (".safetensors", ".gguf") else []
    if (path / "config.json").is_file() and any(path.glob("diffusion_pytorch_model*")):
        return [path] if re.search("Transformer|UNet", str(_read_json(path / "config.json").get("_class_name"))) else []
    children = list(path.glob("[!.]*")) if depth else []
    if any((path / name).is_dir() for name in DENOISERS):  # Beside it lie the other parts, and the optimiser's state.
        children = [each for each in children if each.name in DENOISERS or any(each.glob("transformer*/"))]
    return [found for child in children for found in _transformers_in(child, depth - 1)]


def _read_json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(file)))
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{file.parent}: cannot read its {file.name} ({redacted(error)})") from error


def _component_files(checkpoint: Path) -> list[Path]:
    """Trainers keep logs and adapters beside a pipeline's parts; those are not the model."""
    parts = [checkpoint / name for name in sorted(read_index(str(checkpoint)))]
    return [file for part in parts for file in sorted(part.glob("[!.]*")) if file.is_file()]


def _matches(given: str) -> list[Path]:
    path = Path(given).expanduser()
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
