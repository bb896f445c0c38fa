"""Ask a model to answer the puzzles."""

import json
from collections.abc import Iterable, Mapping
from os import fspath
from pathlib import Path
from typing import Any, Literal

from babygen_eval.api.arguments import StrPath, as_list, check_choice, check_count, choose_tasks
from babygen_eval.api.data import as_dataset
from babygen_eval.generate.interface import Quantization
from babygen_eval.generate.options import flattened, parse_options
from babygen_eval.generate.settings import ModelChoices
from babygen_eval.generate.status import RunSummary
from babygen_eval.pipeline import generate as pipeline
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, TaskId

Dtype = Literal["auto", "float32", "float16", "bfloat16"]


def generate_outputs(
    model: str | Iterable[str],
    data: Dataset | StrPath | None = None,
    *,
    out: StrPath,
    name: str | None = None,
    rounds: int = 3,
    task: TaskId | Iterable[TaskId] | None = None,
    subtype: str | Iterable[str] | None = None,
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    size: str | Iterable[str] | None = None,
    base_url: str | None = None,
    device: str = "auto",
    dtype: Dtype = "auto",
    lora: StrPath | Iterable[StrPath] | None = None,
    transformer: StrPath | Iterable[StrPath] | None = None,
    with_lora: StrPath | Iterable[StrPath] | None = None,
    quantize: Quantization | None = None,
    device_map: str | None = None,
    dry_run: bool = False,
) -> list[RunSummary]:
    """``babygen generate``: ask `model`, a preset or PROVIDER:ID, for the outputs that `out` still lacks.

    `options` go to the model, and `size` is the canvas, such as ``"1024x1024"``. Returns one record for each run,
    with its `name` and the counts `done`, `refused`, `failed`, `to_request` and `to_collect`. A failed request is
    counted, not raised. `dry_run` only counts. Each `with_lora` is a path, or text such as ``"FILE:0.5"``.
    """
    check_count("rounds", rounds)
    check_count("seed", seed, least=0)
    check_choice("dtype", dtype, Dtype)
    check_choice("quantize", quantize, Quantization)
    models: list[str] = as_list(model)
    if not models:
        raise InputError("generate_outputs needs at least one model")
    choices = ModelChoices(
        models=models,
        name=name,
        sizes=as_list(size),
        options=_as_json_options(options or {}),
        seed=int(seed),
        base_url=base_url,
        device=device,
        dtype=dtype,
        quantize=quantize,
        device_map=device_map,
        adapters=_as_paths(lora),
        transformers=_as_paths(transformer),
        fixed_adapters=_as_paths(with_lora),
    )
    settings = pipeline.GenerateSettings(choices, choose_tasks(task, subtype, limit, sample), rounds, dry_run=dry_run)
    return pipeline.generate_outputs(as_dataset(data), Path(out), settings)


def _as_paths(given: StrPath | Iterable[StrPath] | None) -> list[str]:
    return [fspath(each) for each in as_list(given)]


def _as_json_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """As the command line would give them, so that either can resume the other's run."""
    try:
        return parse_options([f"{name}={json.dumps(value, allow_nan=False)}" for name, value in flattened(options)])
    except (TypeError, ValueError) as error:
        raise InputError(f"options are recorded with the outputs, so they must be JSON values ({error})") from error
