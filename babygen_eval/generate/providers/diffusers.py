"""Local image-edit and image-to-video pipelines."""

import inspect
import logging
import re
from collections.abc import Sequence
from typing import Any

from babygen_eval.generate.checkpoints import checkpoint_class
from babygen_eval.generate.interface import Adapter, Generator, ModelSpec, Reply, Request, Size
from babygen_eval.generate.media import encode_output
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.secrets import redacted
from babygen_eval.tasks.errors import InputError, import_extra

_ADAPTER_NAME = "babygen"
_SET_HERE = ("image", "prompt", "generator", "height", "width", "output_type", "return_dict")
# Other pipelines take one picture, or read a list of pictures as references for every prompt: a silent mix-up.
_BATCHING = ("StableDiffusionInstructPix2PixPipeline", "FluxKontextPipeline")
_FRAMES_PER_SECOND = 16  # Wan's own rate.


def open_generator(spec: ModelSpec) -> Generator:
    return LocalPipeline(spec)


class LocalPipeline(Generator):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._torch = import_extra("torch", "diffusers")
        self._pipeline = _load(spec, self._torch)
        self._name = type(self._pipeline).__name__
        self._defaults = {
            name: parameter.default
            for name, parameter in inspect.signature(self._pipeline.__call__).parameters.items()
            if parameter.kind is not parameter.VAR_KEYWORD  # InstructPix2Pix would swallow any misspelling.
        }
        if not {"image", "prompt", "generator"} <= self._defaults.keys():
            raise InputError(f"{spec.id}: {self._name} does not take a picture and a prompt, so it cannot answer")
        if spec.batch_size > 1 and self._name not in _BATCHING:
            raise InputError(f"--batch-size {spec.batch_size}: {self._name} answers one puzzle at a time")
        self._options = self._checked_options()
        self._adapter: Adapter | None = None
        self.sizes = spec.sizes or self._default_sizes()

    def generate(self, request: Request) -> Reply:
        return self.generate_batch([request])[0]

    def generate_batch(self, requests: Sequence[Request]) -> list[Reply]:
        width, height = requests[0].picture.size
        # Kontext would otherwise rescale both the puzzle and its answer to a megapixel.
        shape = {"width": width, "height": height, "max_area": width * height, "_auto_resize": False}
        inputs: dict[str, list[Any]] = {
            "image": [request.picture for request in requests],
            "prompt": [request.prompt for request in requests],
            # Noise drawn on the CPU is the same on every device, and one generator each makes it so in any batch.
            "generator": [self._torch.Generator("cpu").manual_seed(request.seed) for request in requests],
        }
        if "negative_prompt" in self._options:
            inputs["negative_prompt"] = [self._options["negative_prompt"]] * len(requests)
        arguments = {name: value for name, value in shape.items() if name in self._defaults} | self._options
        arguments |= {name: values if len(requests) > 1 else values[0] for name, values in inputs.items()}
        try:
            self._torch.manual_seed(requests[0].seed)  # For any part that ignores its generator.
            result = self._pipeline(**arguments, output_type="np")
        except self._torch.OutOfMemoryError as error:
            raise RequestError("out of memory; try --offload, or a smaller --batch-size or --size", "fatal") from error
        except Exception as error:  # The same settings would fail on every puzzle.
            raise RequestError(f"{self._name} failed: {type(error).__name__}: {error}", "fatal") from error
        outputs = result.frames if hasattr(result, "frames") else result.images
        blocked = getattr(result, "nsfw_content_detected", None) or [False] * len(requests)
        return [
            Reply(None, "blocked by the pipeline's safety checker")
            if is_blocked
            else Reply(encode_output(output, _FRAMES_PER_SECOND))
            for output, is_blocked in zip(outputs, blocked, strict=True)
        ]

    def use_adapter(self, adapter: Adapter | None) -> None:
        if adapter == self._adapter:
            return
        if not hasattr(self._pipeline, "load_lora_weights"):
            raise InputError(f"--lora: {self._name} takes no adapters")
        import_extra("peft", "diffusers")
        self._pipeline.unload_lora_weights()
        self._adapter = None
        if adapter is None:
            return
        try:
            self._pipeline.load_lora_weights(
                str(adapter.file.parent), weight_name=adapter.file.name, adapter_name=_ADAPTER_NAME
            )
        except Exception as error:
            self._pipeline.unload_lora_weights()
            raise InputError(f"--lora {adapter.file}: does not fit {self.spec.id} ({redacted(error)})") from error
        if not any(self._pipeline.get_list_adapters().values()):  # diffusers only logs this, and runs the base.
            raise InputError(f"--lora {adapter.file}: matches no weights of {self.spec.id}")
        self._pipeline.set_adapters([_ADAPTER_NAME], [adapter.scale])
        self._adapter = adapter

    def tokens_cut(self, text: str) -> int:
        if self._name.startswith("QwenImageEdit"):  # These take max_sequence_length, and cut nothing.
            return 0
        limit = self._options.get("max_sequence_length", self._defaults.get("max_sequence_length"))
        # Flux reads the words with its second, longer encoder; the first gives only a summary.
        tokenizer = (limit and getattr(self._pipeline, "tokenizer_2", None)) or self._pipeline.tokenizer
        is_processor = hasattr(tokenizer, "tokenizer")
        if self._name.startswith("Flux2") and tokenizer.chat_template:  # Its limit includes the chat's framing.
            turns = [("system", getattr(self._pipeline, "system_message", None)), ("user", text)]
            chat = [
                {"role": role, "content": [{"type": "text", "text": words}] if is_processor else words}
                for role, words in turns
                if words
            ]
            text = tokenizer.apply_chat_template(chat, tokenize=False)
        tokenizer = tokenizer.tokenizer if is_processor else tokenizer
        return max(len(tokenizer(text, verbose=False).input_ids) - int(limit or tokenizer.model_max_length), 0)

    def _checked_options(self) -> dict[str, Any]:
        options = dict(self.spec.options)
        allowed = [name for name in self._defaults if name not in _SET_HERE and not name.startswith("_")]
        if self._name.startswith("QwenImage"):
            options.setdefault("negative_prompt", " ")  # Without one, Qwen turns guidance off.
            if "guidance_scale" in options and not self._pipeline.transformer.config.guidance_embeds:
                options["true_cfg_scale"] = options.pop("guidance_scale")  # The other one would be ignored.
        if "guidance_scale" in options and self._pipeline.config.get("is_distilled"):
            raise InputError(f"--guidance: {self.spec.id} is distilled, and would ignore it")
        for name in options:
            if name not in allowed:
                raise InputError(f"--option {name}: {self._name} has no such option; it has {', '.join(allowed)}")
        return options

    def _default_sizes(self) -> tuple[Size, ...]:
        width, height = self._defaults.get("width"), self._defaults.get("height")
        if isinstance(width, int) and isinstance(height, int):
            return (width, height), (height, width)
        unet = getattr(self._pipeline, "unet", None)
        if unet is not None and isinstance(unet.config.sample_size, int):
            side = unet.config.sample_size * self._pipeline.vae_scale_factor
            return ((side, side),)
        return self.sizes


def _load(spec: ModelSpec, torch: Any) -> Any:
    diffusers, transformers = import_extra("diffusers", "diffusers"), import_extra("transformers", "diffusers")
    for library in (diffusers, transformers):
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
    logging.getLogger("diffusers.utils.peft_utils").setLevel(logging.WARNING)  # Tells of adapters that half fit.
    device = _device(spec.device, torch)
    if spec.offload != "none" and device == "cpu":
        raise InputError(f"--offload {spec.offload}: there is no GPU in use to offload from")
    dtype = spec.dtype if spec.dtype != "auto" else "float32" if device == "cpu" else "bfloat16"
    dtypes = {"default": getattr(torch, dtype)}
    if checkpoint_class(spec.id).startswith("Wan"):
        import_extra("ftfy", "diffusers")  # Wan loads without it, and fails when called.
        dtypes["vae"] = torch.float32  # As its makers run it.
    try:
        pipeline = diffusers.DiffusionPipeline.from_pretrained(spec.id, dtype=dtypes)
        if spec.offload == "model":
            pipeline.enable_model_cpu_offload(device=device)
        elif spec.offload == "sequential":
            pipeline.enable_sequential_cpu_offload(device=device)
        else:
            pipeline.to(device)
    except Exception as error:
        raise InputError(f"{spec.id}: cannot be loaded ({redacted(error)})") from error
    pipeline.set_progress_bar_config(disable=True)
    return pipeline


def _device(asked: str, torch: Any) -> str:
    present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if asked == "auto":
        return next(kind for kind, count in present.items() if count)
    match = re.fullmatch(r"(cpu|mps|cuda)(?::([0-9]+))?", asked)
    if match is None:
        raise InputError(f"--device {asked}: give auto, cpu, cuda, cuda:N or mps")
    if int(match[2] or 0) >= present[match[1]]:
        raise InputError(f"--device {asked}: torch finds no such device")
    return asked
