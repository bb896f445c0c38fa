"""Ask a loaded pipeline for answers."""

import inspect
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request, Size, Tuning
from babygen_eval.generate.media import encode_output
from babygen_eval.generate.providers.diffusers import qwen
from babygen_eval.generate.providers.diffusers.adapters import load_adapters, unload_adapters
from babygen_eval.generate.providers.diffusers.faults import reading
from babygen_eval.generate.providers.diffusers.loading import PipelineSource
from babygen_eval.generate.providers.diffusers.placement import OUT_OF_MEMORY, choose_placement, free_memory
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.tasks.errors import InputError

_SET_HERE = ("image", "prompt", "generator", "height", "width", "output_type", "return_dict")
# Other pipelines take one picture, or read a list of pictures as references for every prompt: a silent mix-up.
_BATCHING = ("StableDiffusionInstructPix2PixPipeline", "FluxKontextPipeline")
_FRAMES_PER_SECOND = 16  # Where the presets give none.


class LocalPipeline(Generator):
    """Ready once `use_tuning` has been called."""

    def __init__(self, spec: ModelSpec, index: dict[str, Any]) -> None:
        super().__init__(spec)
        self._placement = choose_placement(spec)
        self._source = PipelineSource(spec.id, index, self._placement)
        self._name = self._source.kind.__name__
        self._defaults = {
            name: parameter.default
            for name, parameter in inspect.signature(self._source.kind.__call__).parameters.items()
            if name != "self" and parameter.kind is not parameter.VAR_KEYWORD  # InstructPix2Pix swallows misspellings.
        }
        self._check_settings(index)
        self._denoisers = self._source.denoiser_paths(spec.tuning.transformers)
        self._pipeline = self._source.load_pipeline(self._denoisers)
        self._tuning: Tuning | None = None
        self._options = spec.options
        if self._name.startswith("QwenImage"):
            self._options = qwen.with_true_guidance(spec.options, self._pipeline.transformer)
        if "image_positions" in spec.corrections:
            qwen.give_image_positions(self._pipeline.text_encoder)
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
            "generator": [torch.Generator("cpu").manual_seed(request.seed) for request in requests],
        }
        if "negative_prompt" in self._options:
            inputs["negative_prompt"] = [self._options["negative_prompt"]] * len(requests)
        arguments = {name: value for name, value in shape.items() if name in self._defaults} | self._options
        arguments |= {name: values if len(requests) > 1 else values[0] for name, values in inputs.items()}
        is_resized = "reference_size" in self.spec.corrections
        try:
            torch.manual_seed(requests[0].seed)  # For any part that ignores its generator.
            with qwen.reference_at((width, height), self._pipeline) if is_resized else nullcontext():
                result = self._pipeline(**arguments, output_type="np")
        except torch.OutOfMemoryError as error:
            raise RequestError(OUT_OF_MEMORY + ", or a smaller --batch-size" * (len(requests) > 1), "fatal") from error
        except Exception as error:  # The same settings would fail on every puzzle.
            raise RequestError(f"{self._name} failed: {type(error).__name__}: {error}", "fatal") from error
        outputs = result.frames if hasattr(result, "frames") else result.images
        blocked = getattr(result, "nsfw_content_detected", None) or [False] * len(requests)
        return [
            Reply(None, "blocked by the pipeline's safety checker")
            if is_blocked
            else Reply(encode_output(output, self.spec.frames_per_second or _FRAMES_PER_SECOND))
            for output, is_blocked in zip(outputs, blocked, strict=True)
        ]

    def use_tuning(self, tuning: Tuning) -> None:
        if tuning == self._tuning:
            return
        self._tuning = None  # Should this fail, the next call starts over.
        self._placement.lift(self._pipeline)
        unload_adapters(self._pipeline)
        for name, path in self._source.denoiser_paths(tuning.transformers).items():
            if path != self._denoisers[name] or getattr(self._pipeline, name) is None:
                self._pipeline.register_modules(**{name: None})
                free_memory()  # Two transformers rarely fit together.
                self._pipeline.register_modules(**{name: self._source.load_model(name, path)})
                self._denoisers[name] = path
        load_adapters(self._pipeline, tuning, self.spec.id)
        with reading(self.spec.id):
            self._placement.apply(self._pipeline)
        self._tuning = tuning

    def free_weights(self) -> None:
        del self._pipeline
        free_memory()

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

    def _check_settings(self, index: dict[str, Any]) -> None:
        """Before any weights are fetched."""
        spec = self.spec
        if not {"image", "prompt", "generator"} <= self._defaults.keys():
            raise InputError(f"{spec.id}: {self._name} does not take a picture and a prompt, so it cannot answer")
        if spec.batch_size > 1 and self._name not in _BATCHING:
            raise InputError(f"--batch-size {spec.batch_size}: {self._name} answers one puzzle at a time")
        if "guidance_scale" in spec.options and index.get("is_distilled"):
            raise InputError(f"--guidance: {spec.id} is distilled, and would ignore it")
        allowed = [name for name in self._defaults if name not in _SET_HERE and not name.startswith("_")]
        for name in spec.options:
            if name not in allowed:
                raise InputError(f"--option {name}: {self._name} has no such option; it has {', '.join(allowed)}")

    def _default_sizes(self) -> tuple[Size, ...]:
        width, height = self._defaults.get("width"), self._defaults.get("height")
        if isinstance(width, int) and isinstance(height, int):
            return (width, height), (height, width)
        unet = getattr(self._pipeline, "unet", None)
        if unet is not None and isinstance(unet.config.sample_size, int):
            side = unet.config.sample_size * self._pipeline.vae_scale_factor
            return ((side, side),)
        return self.sizes
