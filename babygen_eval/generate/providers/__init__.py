"""One module for each way of reaching a model. Each has ``open_generator(spec)``, and is imported only when used."""

import gc
import importlib
from dataclasses import replace

from babygen_eval.generate.interface import Generator, ModelSpec

HOSTED = ("openrouter", "openai", "gemini", "fal")
PROVIDERS = (*HOSTED, "diffusers", "python")


class GeneratorLoader:
    """Opens generators one at a time, keeping the loaded weights while only the adapter changes."""

    def __init__(self) -> None:
        self._generator: Generator | None = None

    def __call__(self, spec: ModelSpec) -> Generator:
        base = replace(spec, adapter=None)
        if self._generator is not None and self._generator.spec != base:
            self._generator = None
            gc.collect()  # Two checkpoints rarely fit in memory together.
        if self._generator is None:
            self._generator = importlib.import_module(f"{__name__}.{spec.provider}").open_generator(base)
        self._generator.use_adapter(spec.adapter)
        return self._generator
