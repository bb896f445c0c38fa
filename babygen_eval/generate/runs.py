"""From what the user named to the list of runs: one for each model, checkpoint, transformer and adapter."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from babygen_eval.generate import checkpoints
from babygen_eval.generate.canvas import aspect_ratio, parse_size
from babygen_eval.generate.interface import ModelSpec, Size
from babygen_eval.generate.local_models import as_first_released, local_settings, pipeline_media, with_local_defaults
from babygen_eval.generate.options import flattened, merged
from babygen_eval.generate.presets import load_catalogue
from babygen_eval.generate.prompts import PromptWrapper, built_in_wrapper
from babygen_eval.generate.providers import HOSTED
from babygen_eval.generate.run_names import check_name, default_name, folder_name
from babygen_eval.generate.settings import ModelChoices
from babygen_eval.generate.sweeps import Warn, list_variants
from babygen_eval.generate.weight_names import labels, sweep_steps, training_step
from babygen_eval.runtime.http_clients import without_route
from babygen_eval.runtime.secrets import is_secret_name
from babygen_eval.store.generation import RunInfo
from babygen_eval.tasks.errors import InputError


@dataclass(frozen=True)
class Run:
    """One folder of outputs, and how to fill it."""

    name: str
    spec: ModelSpec
    wrapper: PromptWrapper
    seed: int = 0
    step: int | None = None
    in_sweep: bool = False  # Its step was read beside the others', so having none is a finding.
    earlier_spec: ModelSpec | None = None  # What the first release made of the same choices.

    def describe(self) -> RunInfo:
        spec = self.spec
        settings: dict[str, Any] = dict(flattened(spec.options))
        if spec.sizes:
            settings["canvas"] = [f"{width}x{height}" for width, height in spec.sizes]
        if spec.provider == "diffusers":
            settings |= local_settings(spec)
        return RunInfo(
            model=str(spec),
            media=spec.media,
            prompt=self.wrapper.name,
            prompt_hash=self.wrapper.digest,
            seed=self.seed,
            settings=settings,
            step=self.step,
        )


def list_runs(choices: ModelChoices, warn: Warn = warnings.warn) -> list[Run]:
    """Runs that share their weights are next to each other, in step order."""
    bases = [run for model in dict.fromkeys(choices.models) for run in _base_runs(model, choices)]
    _check_flags_apply(choices, {run.spec.provider for run in bases})
    bases = _with_checkpoint_names(bases)
    if choices.name is not None:
        check_name(choices.name)
        bases = [replace(run, name=choices.name + (f"-{run.name}" if len(bases) > 1 else "")) for run in bases]
    runs = _in_step_order(_with_tunings(bases, choices, warn))
    names = [run.name.casefold() for run in runs]  # Some file systems ignore case.
    for run in runs:
        check_name(run.name)
        if names.count(run.name.casefold()) > 1:
            raise InputError(f"two runs would be named {run.name}; rename one, or run them apart with --name")
    return runs


def _base_runs(model: str, choices: ModelChoices) -> Iterator[Run]:
    catalogue = load_catalogue(choices.presets)
    preset = catalogue.resolve(model)
    provider, _, given_id = preset.model.partition(":")
    options = merged(preset.options, choices.options)
    _check_option_names(options)
    is_local = provider == "diffusers"
    ids = checkpoints.find_checkpoints(given_id) if is_local else [given_id]
    for model_id in ids:
        index = checkpoints.read_index(model_id, choices.quantize) if is_local else {}
        media = choices.media or preset.media or (pipeline_media(index) if is_local else "image")
        spec = ModelSpec(
            provider,
            model_id,
            media,
            _canvases(choices.sizes, preset.sizes, options),
            options,
            base_url=_checked_url(choices.base_url) if provider in HOSTED else None,
            timeout=choices.timeout,
            device=choices.device,
            dtype=choices.dtype,
            offload=choices.offload,
            quantize=choices.quantize,
            device_map=choices.device_map,
            batch_size=choices.batch_size if is_local else 1,
        )
        is_preset = model in catalogue.presets and len(ids) == 1
        name = model if is_preset else "" if is_local else default_name(spec)  # A checkpoint is named later.
        run = Run(name, spec, built_in_wrapper(media), choices.seed)
        if is_local:
            today = with_local_defaults(spec, index, catalogue, choices)
            run = replace(run, spec=today, earlier_spec=as_first_released(spec, choices))
        yield run


def _with_checkpoint_names(runs: list[Run]) -> list[Run]:
    """Checkpoints are named together, so that their names tell them apart."""
    names = labels([Path(run.spec.id) for run in runs if run.spec.provider == "diffusers"])
    in_sweep = len(names) > 1
    steps = sweep_steps(names) if in_sweep else [training_step(name, in_sweep) for name in names]
    found, named = zip(names, steps, strict=True), []
    for run in runs:
        if run.spec.provider == "diffusers":
            label, step = next(found)
            run = replace(run, name=run.name or folder_name(label), step=step, in_sweep=in_sweep)
        named.append(run)
    return named


def _with_tunings(bases: list[Run], choices: ModelChoices, warn: Warn) -> list[Run]:
    is_sweep = bool(choices.transformers or choices.adapters)
    if is_sweep and len(bases) != 1:
        flag = "--transformer" if choices.transformers else "--lora"
        raise InputError(f"{flag}: give one --model for these weights to go on")
    prefix, runs = f"{choices.name}-" if choices.name else "", []
    for base in bases:
        if base.spec.provider != "diffusers":
            runs.append(base)
            continue
        has_experts = "transformer_2" in checkpoints.part_classes(checkpoints.read_index(base.spec.id))
        for variant in list_variants(choices, has_experts, warn):
            name = base.name if variant.label is None else prefix + folder_name(variant.label)
            run = replace(base, name=name, spec=replace(base.spec, tuning=variant.tuning))
            runs.append(replace(run, step=variant.step, in_sweep=True) if is_sweep else run)
    return runs


def _in_step_order(runs: list[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (run.step is None, run.step or 0))


def _canvases(asked: Sequence[str], defaults: Sequence[str], options: dict[str, Any]) -> tuple[Size, ...]:
    """A shape fixed by an option must be the canvas's too, or the model would crop the puzzle."""
    sizes = [parse_size(text) for text in asked or defaults]
    for name, value in flattened(options):
        if name == "size" and re.fullmatch(r"[0-9]+x[0-9]+", str(value)) and not asked:
            sizes = [parse_size(value)]
        elif name.endswith("aspect_ratio") and re.fullmatch(r"[0-9]+:[0-9]+", str(value)) and sizes:
            sizes = [size for size in sizes if aspect_ratio(size) == value]
            if not sizes:
                raise InputError(f"--option {name}={value}: give a --size of that shape, so that nothing is cropped")
    return tuple(sizes)


def _check_option_names(options: dict[str, Any]) -> None:
    for name, _ in flattened(options):
        if is_secret_name(name.rpartition(".")[2]):
            raise InputError(f"--option {name}: options are recorded with the outputs; keep keys in the environment")
        if name in ("seed", "prompt", "model"):
            raise InputError(f"--option {name}: set this with --{name.replace('prompt', 'prompt-template')}")


def _check_flags_apply(choices: ModelChoices, providers: set[str]) -> None:
    local_flags = {
        "--transformer": bool(choices.transformers),
        "--lora": bool(choices.adapters),
        "--with-lora": bool(choices.fixed_adapters),
        "--quantize": choices.quantize is not None,
        "--device-map": choices.device_map is not None,
        "--steps": choices.steps is not None,
        "--guidance": choices.guidance is not None,
        "--dtype": choices.dtype != "auto",
        "--offload": choices.offload != "none",
        "--batch-size": choices.batch_size != 1,
    }
    for flag, given in local_flags.items():
        if given and "diffusers" not in providers:
            raise InputError(f"{flag} is for diffusers:PATH models; other models take --option NAME=VALUE")
    if choices.adapter_scale is not None and not choices.adapters:
        raise InputError("--lora-scale needs --lora")
    if choices.base_url is not None and not providers & set(HOSTED):
        raise InputError(f"--base-url is for hosted models: {', '.join(HOSTED)}")


def _checked_url(url: str | None) -> str | None:
    if url is None:
        return None
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.query
    except ValueError:
        is_usable = False
    if not is_usable:
        raise InputError("--base-url must look like https://HOST/PATH, with no query")
    return without_route(url)
