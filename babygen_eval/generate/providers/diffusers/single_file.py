"""A transformer from one .safetensors or .gguf file, under diffusers' names or its makers'.

These are the steps of diffusers' `from_single_file`, which itself names no missing weight, ignores a request to
quantise, and rounds the layers that Wan keeps in float32.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import accelerate
import diffusers
from diffusers.loaders.single_file_model import SINGLE_FILE_LOADABLE_CLASSES
from diffusers.models.model_loading_utils import _determine_device_map, load_model_dict_into_meta, load_state_dict
from diffusers.quantizers import DiffusersAutoQuantizer

from babygen_eval.generate.providers.diffusers.faults import check_complete, some
from babygen_eval.generate.providers.diffusers.placement import Placement
from babygen_eval.tasks.errors import InputError

_COMFY_PREFIX = "model.diffusion_model."  # Such a file may hold the pipeline's other parts too.


def load_single_file(file: Path, kind: Any, config: dict[str, Any], placement: Placement) -> Any:
    """`kind` and `config` are those of the base's transformer."""
    with accelerate.init_empty_weights():
        model = kind.from_config({name: value for name, value in config.items() if name != "quantization_config"})
    weights = _under_own_names(load_state_dict(str(file)), model)
    if file.suffix == ".gguf":
        quantizer = DiffusersAutoQuantizer.from_config(diffusers.GGUFQuantizationConfig(compute_dtype=placement.dtype))
    elif quantization := placement.quantization(kind):
        quantizer = DiffusersAutoQuantizer.from_config(quantization, pre_quantized=False)
        # A quantiser would take float8 weights for its own.
        weights = {
            name: each.to(placement.dtype) if each.element_size() == 1 else each for name, each in weights.items()
        }
    else:
        quantizer = None
    in_float32 = list(kind._keep_in_fp32_modules or [])
    if quantizer:
        quantizer.validate_environment()
        quantizer.preprocess_model(model, device_map=None, state_dict=weights, keep_in_fp32_modules=in_float32)
    device_map = {"": placement.loading_map or "cpu"}
    if placement.is_spread:
        device_map = _determine_device_map(model, placement.device_map, None, placement.dtype, in_float32, quantizer)
    load_model_dict_into_meta(
        model, weights, placement.dtype, hf_quantizer=quantizer, keep_in_fp32_modules=in_float32, device_map=device_map
    )
    accelerate.dispatch_model(model, device_map)
    if quantizer:
        quantizer.postprocess_model(model)
        model.hf_quantizer = quantizer
    return model.eval()


def _under_own_names(weights: dict[str, Any], model: Any) -> dict[str, Any]:
    """Exactly the model's weights, or an error."""
    if any(".lora_" in name for name in weights):
        raise InputError("holds an adapter; give it to --lora or --with-lora")
    if any(name.startswith(_COMFY_PREFIX) for name in weights):
        weights = {
            name.removeprefix(_COMFY_PREFIX): weights[name] for name in weights if name.startswith(_COMFY_PREFIX)
        }
    expected = model.state_dict().keys()
    if expected - weights.keys() and (loadable := SINGLE_FILE_LOADABLE_CLASSES.get(type(model).__name__)):
        left = dict(weights)
        with suppress(KeyError, IndexError, ValueError):  # They are not the makers' names either.
            converted = loadable["checkpoint_mapping_fn"](checkpoint=left, config=model.config)
            if len(converted.keys() & expected) > len(weights.keys() & expected):
                weights = left | converted
    unused = weights.keys() - expected
    check_complete("transformer", expected - weights.keys(), unused)
    harmless = [r"^[^.]*$", *(model._keys_to_ignore_on_load_unexpected or [])]  # A name with no dot is a tool's flag.
    if unknown := [name for name in unused if not any(re.search(pattern, name) for pattern in harmless)]:
        raise InputError(
            f"the base has no place for {len(unknown)} of its weights, such as {some(unknown)}; "
            "it is of another model, or scaled float8, which cannot be read"
        )
    return {name: weights[name] for name in expected}
