"""Load a pipeline part by part, since only a part's own loader tells which weights it did not find."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import diffusers
import torch
import transformers

from babygen_eval.generate.checkpoints import DENOISERS, part_classes, pipeline_class
from babygen_eval.generate.interface import Weights
from babygen_eval.generate.providers.diffusers.faults import check_complete, reading
from babygen_eval.generate.providers.diffusers.placement import Placement
from babygen_eval.generate.providers.diffusers.single_file import load_single_file
from babygen_eval.tasks.errors import InputError

_LIBRARIES = {"diffusers": diffusers, "transformers": transformers}


class PipelineSource:
    """A base pipeline, in a folder or on the Hub."""

    def __init__(self, checkpoint: str, index: dict[str, Any], placement: Placement) -> None:
        self._checkpoint, self._placement = checkpoint, placement
        with reading(checkpoint):
            self.kind = getattr(diffusers, pipeline_class(index))
            classes = {
                name: getattr(_LIBRARIES.get(library) or getattr(diffusers.pipelines, library), kind)
                for name, (library, kind) in part_classes(index).items()
            }
        # The denoisers come last: under a device map, they take whatever room the others leave.
        names = sorted(classes, key=lambda name: name in DENOISERS)
        self._models = {name: classes[name] for name in names if issubclass(classes[name], torch.nn.Module)}

    def denoiser_paths(self, transformers: Sequence[Weights]) -> dict[str, Path | None]:
        """Where each denoiser comes from; None is the base's own."""
        paths: dict[str, Path | None] = {name: None for name in DENOISERS if name in self._models}
        return paths | {"transformer_2" if each.is_low_noise else next(iter(paths)): each.path for each in transformers}

    def load_pipeline(self, denoisers: dict[str, Path | None]) -> Any:
        models = {name: self.load_model(name, denoisers.get(name)) for name in self._models}
        with reading(self._checkpoint):
            pipeline = self.kind.from_pretrained(self._checkpoint, **models)
        pipeline.set_progress_bar_config(disable=True)
        return pipeline

    def load_model(self, name: str, path: Path | None) -> Any:
        kind = self._models[name]
        if path is None:
            with reading(self._checkpoint):
                return self._from_folder(name, self._checkpoint, subfolder=name)
        with reading(f"--transformer {path}"):
            if path.is_file():
                return load_single_file(path, kind, kind.load_config(self._checkpoint, subfolder=name), self._placement)
            if (found := kind.load_config(path).get("_class_name")) != kind.__name__:
                raise InputError(f"is a {found}, but {self._checkpoint} takes a {kind.__name__}")
            return self._from_folder(name, str(path), subfolder="")

    def _from_folder(self, name: str, folder: str, subfolder: str) -> Any:
        kind, placement = self._models[name], self._placement
        dtype = torch.float32 if kind.__name__ == "AutoencoderKLWan" else placement.dtype  # As its makers run it.
        plain = {"subfolder": subfolder, "dtype": dtype, "output_loading_info": True}
        if name in DENOISERS or (name.startswith("text_encoder") and "CLIP" not in kind.__name__):
            placing = {"device_map": placement.loading_map, "quantization_config": placement.quantization(kind)}
        else:
            placing = {"device_map": placement.device_map and placement.device}
        try:
            model, report = kind.from_pretrained(folder, **plain, **{k: v for k, v in placing.items() if v})
        except NotImplementedError:  # diffusers fails to move the weights that are missing, before it names them.
            _check_report(name, kind.from_pretrained(folder, **plain)[1])
            raise
        _check_report(name, report)
        return model


def _check_report(part: str, report: dict[str, Any]) -> None:
    # Pipelines read a language model's hidden states, and never its head.
    missing = [name for name in report["missing_keys"] if not name.startswith("lm_head.")]
    check_complete(part, missing, report["unexpected_keys"])
