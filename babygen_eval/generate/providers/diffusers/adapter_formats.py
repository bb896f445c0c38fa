"""Adapters as PEFT and DiffSynth write them, under the names that diffusers reads."""

import json
import math
import re
from pathlib import Path
from typing import Any

from peft.utils.other import get_pattern_key
from safetensors import safe_open

from babygen_eval.generate.checkpoints import peft_scaling
from babygen_eval.generate.providers.diffusers.faults import some
from babygen_eval.tasks.errors import InputError

Tensors = dict[str, Any]

_WRAPPERS = re.compile(r"^(?:base_model\.model\.|pipe\.dit2?\.)|(?<=\.lora_[AB]\.)default\.")
_WAN_LAYER = re.compile(r"blocks\.[0-9]+\.(?:self_attn|cross_attn|ffn\.[02])\.")
_FLUX_BLOCKS = {"blocks": "transformer_blocks", "single_blocks": "single_transformer_blocks"}
_FLUX_LAYERS = {  # DiffSynth's name within a block, and the layers of diffusers that it joins, in order.
    "attn.a_to_qkv": ["attn.to_q", "attn.to_k", "attn.to_v"],
    "attn.b_to_qkv": ["attn.add_q_proj", "attn.add_k_proj", "attn.add_v_proj"],
    "attn.a_to_out": ["attn.to_out.0"],
    "attn.b_to_out": ["attn.to_add_out"],
    "ff_a.0": ["ff.net.0.proj"],
    "ff_a.2": ["ff.net.2"],
    "ff_b.0": ["ff_context.net.0.proj"],
    "ff_b.2": ["ff_context.net.2"],
    "norm1_a.linear": ["norm1.linear"],
    "norm1_b.linear": ["norm1_context.linear"],
    "to_qkv_mlp": ["attn.to_q", "attn.to_k", "attn.to_v", "proj_mlp"],
    "norm.linear": ["norm.linear"],
    "proj_out": ["proj_out"],
}
_FLUX_WEIGHT = re.compile(r"(blocks|single_blocks)\.([0-9]+)\.(.+)\.(lora_[AB])\.weight")


def translate_adapter(file: Path, pipeline: Any) -> Tensors | None:
    """None for a file that diffusers reads rightly by itself."""
    with safe_open(file, "pt") as opened:
        stored = {name: opened.get_tensor(name) for name in opened.keys()}  # noqa: SIM118
        own_config = json.loads((opened.metadata() or {}).get("lora_adapter_metadata", "{}"))
    if any(name.startswith("transformer_2.") for name in stored):
        raise InputError("holds weights of transformer_2; save each expert's alone, as high_noise and low_noise")
    # diffusers' own files, and those with an alpha for each layer, hold their strength themselves.
    has_alphas = any(name.endswith(".alpha") for name in stored)
    scaling = {} if has_alphas else own_config or peft_scaling(file)
    stored = {name: _scaled(name, tensor, scaling) for name, tensor in stored.items()}
    tensors = {_WRAPPERS.sub("", name): tensor for name, tensor in stored.items()}
    part = "unet" if hasattr(pipeline, "unet") else "transformer"
    model = getattr(pipeline, part)
    kind, layers = type(model).__name__, dict(model.named_modules())
    if kind.startswith("Wan") and any(map(_WAN_LAYER.match, tensors)):
        return {f"diffusion_model.{name}": tensor for name, tensor in tensors.items()}
    if kind.startswith("FluxTransformer") and tensors and all(map(_is_diffsynth_flux, tensors)):
        tensors = _split_flux_layers(tensors, layers)
    if not has_alphas and any(name.partition(".lora_A.")[0] in layers for name in tensors):
        if whole := [name for name in tensors if ".lora_" not in name]:
            raise InputError(f"also holds whole weights, such as {some(whole)}; merge it, and use --transformer")
        return {f"{part}.{name}": tensor for name, tensor in tensors.items()}
    return stored if "lora_alpha" in scaling else None


def _scaled(name: str, tensor: Any, config: dict[str, Any]) -> Any:
    """Fold PEFT's alpha into the second matrix, since diffusers takes alpha to equal the rank."""
    layer, is_second, _ = _WRAPPERS.sub("", name).partition(".lora_B.")
    if not is_second or "lora_alpha" not in config:
        return tensor
    alphas, ranks = config.get("alpha_pattern") or {}, config.get("rank_pattern") or {}
    alpha = alphas.get(get_pattern_key(alphas, layer), config["lora_alpha"])
    rank = ranks.get(get_pattern_key(ranks, layer), config["r"])
    return tensor.float() * (alpha / (math.sqrt(rank) if config.get("use_rslora") else rank))


def _is_diffsynth_flux(name: str) -> bool:
    match = _FLUX_WEIGHT.fullmatch(name)
    return match is not None and match[3] in _FLUX_LAYERS


def _split_flux_layers(tensors: Tensors, layers: dict[str, Any]) -> Tensors:
    """The parts of a joined layer share its first matrix, and each takes its own rows of the second."""
    split: Tensors = {}
    for name, tensor in tensors.items():
        block, number, layer, matrix = _FLUX_WEIGHT.findall(name)[0]
        targets = [f"{_FLUX_BLOCKS[block]}.{number}.{part}" for part in _FLUX_LAYERS[layer]]
        rows = [layers[target].out_features for target in targets]
        parts = tensor.split(rows) if matrix == "lora_B" else [tensor] * len(targets)
        split |= {f"{target}.{matrix}.weight": part.clone() for target, part in zip(targets, parts, strict=True)}
    return split
