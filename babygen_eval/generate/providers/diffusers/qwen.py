"""What Qwen's edit pipelines get wrong, and how their options differ."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from babygen_eval.generate.interface import Size
from babygen_eval.tasks.errors import InputError

_REFERENCE_AREA = 1024 * 1024


def give_image_positions(text_encoder: Any) -> None:
    """Say which tokens are the picture's. Unless told, transformers 5 numbers them in one line, as it does words."""

    def add_token_types(model: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if named.get("mm_token_type_ids") is None:
            named["mm_token_type_ids"] = (named["input_ids"] == model.config.image_token_id).int()
        return arguments, named

    if "mm_token_type_ids" in inspect.signature(type(text_encoder).forward).parameters:
        text_encoder.register_forward_pre_hook(add_token_types, with_kwargs=True)


@contextmanager
def reference_at(size: Size, pipeline: Any) -> Iterator[None]:
    """Encode the puzzle at the size of the answer.

    The pipelines would encode it at a megapixel. The model lays the two grids over each other, cell for cell, so at any
    other size its answer is a zoomed or cropped puzzle. They have no option for this.
    """
    module: Any = inspect.getmodule(type(pipeline))
    calculate, cell = module.calculate_dimensions, 2 * pipeline.vae_scale_factor

    def dimensions(area: int, ratio: float) -> Any:
        own = calculate(area, ratio)
        return (*(side // cell * cell for side in size), *own[2:]) if area == _REFERENCE_AREA else own

    module.calculate_dimensions = dimensions
    try:
        yield
    finally:
        module.calculate_dimensions = calculate


def with_true_guidance(options: dict[str, Any], transformer: Any) -> dict[str, Any]:
    options = {"negative_prompt": " ", **options}  # Without one, Qwen turns guidance off.
    if "guidance_scale" in options and not transformer.config.guidance_embeds:  # It would be ignored.
        scale = options.pop("guidance_scale")
        if options.setdefault("true_cfg_scale", scale) != scale:
            raise InputError("--guidance and guidance_scale set Qwen's true_cfg_scale; give only one of them")
    return options
