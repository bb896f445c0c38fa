"""One module for each way of reaching a model. Each has ``open_generator(spec)``, and is imported only when used."""

import importlib

from babygen_eval.generate.interface import Generator, ModelSpec

HOSTED = ("openrouter", "openai", "gemini", "fal")
PROVIDERS = (*HOSTED, "diffusers", "python")


class GeneratorLoader:
    """Opens generators one at a time, keeping the loaded base while only its tuning changes."""

    def __init__(self) -> None:
        self._generator: Generator | None = None

    def __call__(self, spec: ModelSpec) -> Generator:
        if self._generator is not None and self._generator.spec.base != spec.base:
            self.close()  # Two checkpoints rarely fit in memory together.
        if self._generator is None:
            self._generator = importlib.import_module(f"{__name__}.{spec.provider}").open_generator(spec)
        self._generator.use_tuning(spec.tuning)
        return self._generator

    def close(self) -> None:
        generator, self._generator = self._generator, None
        if generator is not None:
            generator.free_weights()
