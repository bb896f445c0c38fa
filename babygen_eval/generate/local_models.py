"""A local model's settings: those that it runs with, and those that tell its run from another."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from babygen_eval.generate.canvas import parse_size
from babygen_eval.generate.checkpoints import peft_scaling, pipeline_class, weights_digest
from babygen_eval.generate.interface import Media, ModelSpec, Weights
from babygen_eval.generate.options import merged
from babygen_eval.generate.presets import Catalogue
from babygen_eval.generate.settings import ModelChoices

_QWEN_EDIT = ("QwenImageEditPipeline", "QwenImageEditPlusPipeline")
_QWEN_CORRECTIONS = ("image_positions", "reference_size")


def pipeline_media(index: dict[str, Any]) -> Media:
    return "video" if re.search(r"Video|I2V", pipeline_class(index)) else "image"


def with_local_defaults(
    spec: ModelSpec, index: dict[str, Any], catalogue: Catalogue, choices: ModelChoices
) -> ModelSpec:
    """`spec`, whose options are the preset's and the user's, over the model's own settings."""
    kind = pipeline_class(index)
    defaults = catalogue.pipeline_defaults(index | {"_class_name": kind})
    given = spec.options | {name: value for name, value in _flags(choices).items() if value is not None}
    removed: dict[str, Any] = {name: None for name, value in choices.options.items() if value is None}
    if kind in _QWEN_EDIT and "guidance_scale" in given:
        removed["true_cfg_scale"] = None  # For Qwen the two are one.
    return replace(
        spec,
        options=merged(merged(defaults.options, removed), given),
        sizes=spec.sizes or tuple(map(parse_size, defaults.sizes)),
        frames_per_second=defaults.frames_per_second,
        corrections=_QWEN_CORRECTIONS if kind in _QWEN_EDIT else (),
    )


def as_first_released(spec: ModelSpec, choices: ModelChoices) -> ModelSpec:
    """That release had no defaults or corrections, and took steps and guidance from their flags alone."""
    return replace(spec, options=merged(spec.options, _flags(choices)))


def local_settings(spec: ModelSpec) -> dict[str, Any]:
    """Whatever changes the outputs, besides the options. Weights are known by their content."""
    settings: dict[str, Any] = {
        "dtype": spec.dtype,
        "quantize": spec.quantize,
        "frames_per_second": spec.frames_per_second,
        "corrections": list(spec.corrections),
        "weights": weights_digest(Path(spec.id)) if Path(spec.id).is_dir() else None,
    }
    for each in spec.tuning.transformers:
        settings[f"transformer{_expert(each)}"] = weights_digest(each.path)
    for each in spec.tuning.fixed_adapters:
        alpha = "".join(f" {name}={value}" for name, value in peft_scaling(each.path).items())
        name = f"with_lora{_expert(each)}"
        settings[name] = sorted([*settings.get(name, []), f"{weights_digest(each.path)}:{each.scale}{alpha}"])
    for each in spec.tuning.adapters:
        settings[f"lora{_expert(each)}"] = weights_digest(each.path)
        settings[f"lora{_expert(each)}_config"] = peft_scaling(each.path)
        settings["lora_scale"] = each.scale
    return {name: value for name, value in settings.items() if value not in (None, [], {})}


def _flags(choices: ModelChoices) -> dict[str, Any]:
    return {"num_inference_steps": choices.steps, "guidance_scale": choices.guidance}


def _expert(weights: Weights) -> str:
    return "_low_noise" if weights.is_low_noise else ""
