"""The fine-tuned weights that go on one base: a set of them for each run."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from babygen_eval.generate import checkpoints
from babygen_eval.generate.interface import Tuning, Weights
from babygen_eval.generate.settings import ModelChoices
from babygen_eval.generate.weight_names import expert_of, labels, sweep_steps
from babygen_eval.tasks.errors import InputError

_GENERIC_TRANSFORMER_NAMES = (*checkpoints.DENOISERS, "diffusion_pytorch_model", "model")
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Variant:
    label: str | None  # None for the base.
    step: int | None
    tuning: Tuning


def list_variants(choices: ModelChoices, has_experts: bool, warn: Warn) -> list[Variant]:
    """`has_experts`: the base has a transformer for high noise and another for low noise."""
    fixed = _fixed_adapters(choices.fixed_adapters, has_experts, warn)
    base = Variant(None, 0, Tuning(fixed_adapters=fixed))
    variants = [base]
    if choices.transformers:
        files = _without(checkpoints.find_transformers(choices.transformers), fixed, "--transformer")
        groups = _groups("--transformer", files, has_experts, warn, _GENERIC_TRANSFORMER_NAMES)
        tuned = [Variant(label, step, replace(base.tuning, transformers=group)) for label, step, group in groups]
        # People turn to GGUF because the base's own transformer does not fit.
        variants = tuned if choices.adapters or any(each.tuning.has_gguf for each in tuned) else [base, *tuned]
    if choices.adapters:
        if len(variants) > 1:
            raise InputError("--lora: give one --transformer for the adapters to go on, or use --with-lora")
        base = replace(variants[0], step=0)
        files = _without(checkpoints.find_adapters(choices.adapters, "--lora"), fixed, "--lora")
        scale = 1.0 if choices.adapter_scale is None else choices.adapter_scale
        variants = [base] + [
            Variant(label, step, replace(base.tuning, adapters=tuple(replace(each, scale=scale) for each in group)))
            for label, step, group in _groups("--lora", files, has_experts, warn)
        ]
    for file in {each.path for variant in variants for each in (*variant.tuning.adapters, *fixed)}:
        if file.name == checkpoints.PEFT_FILE and not file.with_name("adapter_config.json").exists():
            warn(f"{file} has no adapter_config.json beside it, so its alpha is taken to equal its rank")
    return variants


def _fixed_adapters(given: Sequence[str], has_experts: bool, warn: Warn) -> tuple[Weights, ...]:
    adapters: dict[Path, Weights] = {}
    for text in given:
        pattern, scale = _split_scale(text)
        files = checkpoints.find_adapters([pattern], "--with-lora")
        found = [Weights(file, has_experts and bool(expert_of(file)[0]), scale) for file in files]
        if len({each.is_low_noise for each in found}) < len(found):
            raise InputError(f"--with-lora {pattern}: holds {len(files)} adapters; name one, or sweep them with --lora")
        for each in found:
            if adapters.setdefault(each.path.resolve(), each) is not each:
                raise InputError(f"--with-lora {each.path}: is given twice")
    if has_experts and len({each.is_low_noise for each in adapters.values()}) == 1:
        warn(_one_expert_warning("--with-lora", next(iter(adapters.values()))))
    return tuple(adapters.values())


def _split_scale(text: str) -> tuple[str, float]:
    pattern, colon, number = text.rpartition(":")
    if not colon or Path(text).expanduser().exists() or number.startswith(("/", "\\")):  # Or a Windows drive.
        return text, 1.0
    try:
        scale = float(number)
    except ValueError:
        scale = math.nan
    if not math.isfinite(scale):
        raise InputError(f"--with-lora {text}: write FILE or FILE:SCALE, where SCALE is a number")
    return pattern, scale


def _without(files: Sequence[Path], fixed: Sequence[Weights], flag: str) -> list[Path]:
    """An always-on adapter may lie in the folder that is swept."""
    others = [file for file in files if all(file.resolve() != each.path.resolve() for each in fixed)]
    if not others:
        raise InputError(f"{flag} {files[0]}: is always on already, through --with-lora")
    return others


def _groups(
    flag: str, files: Sequence[Path], has_experts: bool, warn: Warn, generic: Container[str] = ()
) -> list[tuple[str, int | None, tuple[Weights, ...]]]:
    """Each run's label, step and weights. Two files are a pair if their paths differ only in the expert."""
    alike: dict[Path, list[Weights]] = defaultdict(list)
    for file in files:
        is_low, shared_path = expert_of(file) if has_experts else (None, file)
        alike[file if is_low is None else shared_path].append(Weights(file, bool(is_low)))
    groups: dict[Path, tuple[Weights, ...]] = {}
    for shared_path, members in alike.items():
        if sorted(each.is_low_noise for each in members) == [False, True]:
            groups[shared_path] = tuple(members)
            continue
        for each in members:
            groups[each.path] = (each,)
            if has_experts:
                warn(_one_expert_warning(flag, each))
    names = labels(list(groups), generic)
    return list(zip(names, sweep_steps(names), groups.values(), strict=True))


def _one_expert_warning(flag: str, weights: Weights) -> str:
    return (
        f"{flag} {weights.path} goes on the {'low' if weights.is_low_noise else 'high'}-noise expert alone. "
        "For both, give two whose names differ only in high_noise and low_noise"
    )
