"""Local image-edit and image-to-video pipelines. The modules here import torch, so the packages are checked first."""

from babygen_eval.generate.checkpoints import pipeline_class, read_index
from babygen_eval.generate.interface import Generator, ModelSpec
from babygen_eval.generate.local_packages import require_packages


def open_generator(spec: ModelSpec) -> Generator:
    index = read_index(spec.id, spec.quantize)
    require_packages(pipeline_class(index), spec.quantize, has_gguf=spec.tuning.has_gguf)
    from babygen_eval.generate.providers.diffusers.generator import LocalPipeline

    return LocalPipeline(spec, index)
