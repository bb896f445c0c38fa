"""Where a pipeline's weights go, and in what precision."""

import gc
import re
from dataclasses import dataclass
from typing import Any

import diffusers
import torch
import transformers

from babygen_eval.generate.interface import ModelSpec
from babygen_eval.tasks.errors import InputError

OUT_OF_MEMORY = "out of memory; try --quantize, --offload or --device-map"
_SPREADING_MAPS = ("balanced", "auto")
_KEPT_FROM_4_BITS = ["transformer_blocks.0.img_mod"]  # Qwen's users report grainy pictures otherwise.


@dataclass(frozen=True)
class Placement:
    device: str
    dtype: Any
    offload: str
    device_map: str | None
    quantize: str | None

    @property
    def is_spread(self) -> bool:
        return self.device_map in _SPREADING_MAPS

    @property
    def loading_map(self) -> str | None:
        """Where a large model goes as it is read. bitsandbytes quantises on the GPU, and would take the first."""
        return self.device_map or (self.device if self.quantize == "nf4" else None)

    def quantization(self, model_class: type) -> Any:
        """The configuration for a model of either library. Weights alone are quantised."""
        library = diffusers if issubclass(model_class, diffusers.ModelMixin) else transformers
        if self.quantize is None:
            return None
        if self.quantize == "nf4":
            return library.BitsAndBytesConfig(
                load_in_4bit=True,
                bnb_4bit_quant_type="nf4",
                bnb_4bit_compute_dtype=self.dtype,
                llm_int8_skip_modules=list(_KEPT_FROM_4_BITS) if library is diffusers else None,
            )
        from torchao.quantization import Float8WeightOnlyConfig, Int8WeightOnlyConfig

        return library.TorchAoConfig(Int8WeightOnlyConfig() if self.quantize == "int8" else Float8WeightOnlyConfig())

    def apply(self, pipeline: Any) -> None:
        if self.offload == "model":
            pipeline.enable_model_cpu_offload(device=self.device)
        elif self.offload == "sequential":
            pipeline.enable_sequential_cpu_offload(device=self.device)
        elif self.is_spread:
            pipeline.hf_device_map = self.device_map  # Else loading an adapter would take its hooks for offloading.
        else:
            pipeline.to(self.device)

    def lift(self, pipeline: Any) -> None:
        """Offloading's hooks hold on to the models and their layers, so they come off before either changes."""
        if self.offload != "none":
            pipeline.remove_all_hooks()


def choose_placement(spec: ModelSpec) -> Placement:
    device = _device("--device", spec.device)
    if spec.device_map is not None and spec.offload != "none":
        raise InputError(f"--device-map {spec.device_map} places the weights itself; leave out --offload")
    if spec.device_map in _SPREADING_MAPS:
        if torch.cuda.device_count() and spec.device not in ("auto", "cuda"):
            raise InputError(f"--device-map {spec.device_map} uses every GPU; choose them with CUDA_VISIBLE_DEVICES")
    elif spec.device_map is not None:
        device = _device("--device-map", spec.device_map)
        if spec.device not in ("auto", device):
            raise InputError(f"--device-map {spec.device_map} and --device {spec.device} disagree")
    if spec.offload != "none" and device == "cpu":
        raise InputError(f"--offload {spec.offload}: there is no GPU in use to offload from")
    if spec.quantize == "nf4" and device == "cpu":
        raise InputError("--quantize nf4 needs a GPU; int8 and float8 also run on a CPU")
    dtype = spec.dtype if spec.dtype != "auto" else "float32" if device == "cpu" else "bfloat16"
    return Placement(device, getattr(torch, dtype), spec.offload, spec.device_map, spec.quantize)


def free_memory() -> None:
    gc.collect()  # Hooks tie a model to itself.
    diffusers.utils.torch_utils.empty_device_cache()


def _device(flag: str, asked: str) -> str:
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if asked == "auto":
        return next(kind for kind, count in present.items() if count)
    match = re.fullmatch(r"(cpu|mps|cuda)(?::([0-9]+))?", asked)
    if match is None:
        raise InputError(f"{flag} {asked}: give {'balanced, ' * (flag != '--device')}auto, cpu, cuda, cuda:N or mps")
    if int(match[2] or 0) >= present[match[1]]:
        raise InputError(f"{flag} {asked}: torch finds no such device")
    return asked
