"""Put LoRA adapters on a pipeline."""

import logging
from typing import Any

from babygen_eval.generate.interface import Tuning
from babygen_eval.generate.providers.diffusers.adapter_formats import translate_adapter
from babygen_eval.generate.providers.diffusers.faults import reading
from babygen_eval.tasks.errors import InputError

logging.getLogger("diffusers.utils.peft_utils").setLevel(logging.WARNING)  # Tells of adapters that half fit.


def load_adapters(pipeline: Any, tuning: Tuning, base: str) -> None:
    """The pipeline must have none yet."""
    scales: dict[str, float] = {}
    for flag, adapters in (("--with-lora", tuning.fixed_adapters), ("--lora", tuning.adapters)):
        for adapter in adapters:
            name, file = f"babygen{len(scales)}_", adapter.path
            with reading(f"{flag} {file}", f"does not fit {base}"):
                if not hasattr(pipeline, "load_lora_weights"):
                    raise InputError(f"{type(pipeline).__name__} takes no adapters")
                expert = {"load_into_transformer_2": True} if adapter.is_low_noise else {}
                source = translate_adapter(file, pipeline) or str(file.parent)
                pipeline.load_lora_weights(source, weight_name=file.name, adapter_name=name, **expert)
                # diffusers only logs this, and runs the base.
                if not any(name in names for names in pipeline.get_list_adapters().values()):
                    raise InputError(f"matches no weights of {base}")
            scales[name] = adapter.scale
    if scales:
        pipeline.set_adapters(list(scales), list(scales.values()))


def unload_adapters(pipeline: Any) -> None:
    if hasattr(pipeline, "unload_lora_weights"):
        pipeline.unload_lora_weights()
