"""``babygen generate`` and ``babygen presets``."""

import functools
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from babygen_eval.cli.options import AsJson, Data, Limit, RayAddress, Sample, Subtypes, TaskIds, task_filter

_MODEL, _REQUESTS, _LOCAL = "Model", "Requests", "Local checkpoints"


def _option(panel: str, name: str, help: str, **more: Any) -> Any:
    return typer.Option(name, help=help, rich_help_panel=panel, **more)


Presets = Annotated[
    Path | None, _option(_MODEL, "--presets", "TOML file of your own presets.", envvar="BABYGEN_PRESETS")
]


@dataclass(frozen=True)
class Generated:
    """What ``generate`` needs for its exit status, and ``run`` to go on."""

    names: list[str]  # The runs' folders under --out, in step order.
    complete: bool


def generate_and_print(
    model: Annotated[
        list[str], _option(_MODEL, "--model", "A preset (see `babygen presets`) or PROVIDER:ID; repeatable.")
    ],
    data: Data = None,
    out: Annotated[Path, typer.Option("--out", help="Outputs go to OUT/<name>/round<N>/images.")] = Path("generated"),
    name: Annotated[str | None, _option(_MODEL, "--name", "The run's folder; a prefix when there are several.")] = None,
    rounds: Annotated[int, typer.Option("--rounds", min=1, max=1000, help="Outputs per task; 3 as published.")] = 3,
    limit: Limit = None,
    sample: Sample = None,
    subtype: Subtypes = None,
    task: TaskIds = None,
    seed: Annotated[int, _option(_MODEL, "--seed", "Each task and round gets its own seed from this one.")] = 0,
    prompt_template: Annotated[
        Path | None,
        _option(_MODEL, "--prompt-template", "Replaces our wrapper: a text file with {prompt}, or FILE.py:FUNCTION."),
    ] = None,
    option: Annotated[
        list[str] | None, _option(_MODEL, "--option", "Passed to the model; repeatable.", metavar="NAME=VALUE")
    ] = None,
    size: Annotated[
        list[str] | None,
        _option(_MODEL, "--size", "Canvas for the puzzle; of several, the nearest in shape.", metavar="WxH"),
    ] = None,
    media: Annotated[
        Literal["image", "video"] | None, _option(_MODEL, "--media", "What the model makes, if its id does not tell.")
    ] = None,
    presets: Presets = None,
    base_url: Annotated[str | None, _option(_REQUESTS, "--base-url", "Send every request to this server.")] = None,
    concurrency: Annotated[
        int | None,
        _option(
            _REQUESTS, "--concurrency", "Requests at a time. Default: 4; 1 if local; 1 a GPU on Ray.", min=1, max=256
        ),
    ] = None,
    rate: Annotated[
        float | None, _option(_REQUESTS, "--rate", "At most this many requests a minute.", min=0.01)
    ] = None,
    attempts: Annotated[int, _option(_REQUESTS, "--attempts", "Tries while replies hold no output.", min=1)] = 3,
    timeout: Annotated[
        float, _option(_REQUESTS, "--timeout", "Seconds to wait for a reply or a queued job.", min=0.1, max=86400)
    ] = 900,
    shard: Annotated[
        str | None, _option(_REQUESTS, "--shard", "Do one of N parts; all may run at once.", metavar="I/N")
    ] = None,
    ray: RayAddress = None,
    dry_run: Annotated[bool, _option(_REQUESTS, "--dry-run", "Count the requests; send and write nothing.")] = False,
    device: Annotated[str, _option(_LOCAL, "--device", "auto, cpu, cuda, cuda:N or mps.")] = "auto",
    dtype: Annotated[
        Literal["auto", "float32", "float16", "bfloat16"],
        _option(_LOCAL, "--dtype", "auto is float32 on a CPU, else bfloat16."),
    ] = "auto",
    offload: Annotated[
        Literal["none", "model", "sequential"], _option(_LOCAL, "--offload", "Keep idle weights in CPU memory.")
    ] = "none",
    quantize: Annotated[
        Literal["int8", "float8", "nf4"] | None,
        _option(_LOCAL, "--quantize", "Shrink the transformer and text encoder as they load; nf4 needs a GPU."),
    ] = None,
    device_map: Annotated[
        str | None,
        _option(_LOCAL, "--device-map", "balanced: split over all GPUs. A device: load straight to it.", metavar="MAP"),
    ] = None,
    steps: Annotated[int | None, _option(_LOCAL, "--steps", "Denoising steps. Default: the model's.", min=1)] = None,
    guidance: Annotated[float | None, _option(_LOCAL, "--guidance", "Guidance scale. Default: the model's.")] = None,
    batch_size: Annotated[int, _option(_LOCAL, "--batch-size", "Puzzles per pipeline call.", min=1)] = 1,
    transformer: Annotated[
        list[str] | None,
        _option(_LOCAL, "--transformer", "One run per fine-tuned transformer; repeatable.", metavar="FILE|DIR|GLOB"),
    ] = None,
    lora: Annotated[
        list[str] | None,
        _option(_LOCAL, "--lora", "One run per adapter, plus the base; repeatable.", metavar="FILE|DIR|GLOB"),
    ] = None,
    lora_scale: Annotated[float | None, _option(_LOCAL, "--lora-scale", "Strength of --lora. Default: 1.")] = None,
    with_lora: Annotated[
        list[str] | None,
        _option(_LOCAL, "--with-lora", "An adapter that is on in every run; repeatable.", metavar="FILE[:SCALE]"),
    ] = None,
    as_json: AsJson = False,
) -> Generated:
    """Ask a model to answer the puzzles. A rerun asks only for what is missing."""
    from babygen_eval.cli.generation_tables import print_summaries
    from babygen_eval.generate.options import parse_options
    from babygen_eval.generate.settings import ModelChoices, RequestLimits
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.pipeline.generate import GenerateSettings, generate_outputs
    from babygen_eval.runtime.shards import Shard

    choices = ModelChoices(
        models=model,
        name=name,
        presets=presets,
        prompt_template=prompt_template,
        media=media,
        sizes=size or (),
        options=parse_options(option or ()),
        seed=seed,
        base_url=base_url,
        timeout=timeout,
        device=device,
        dtype=dtype,
        offload=offload,
        quantize=quantize,
        device_map=device_map,
        batch_size=batch_size,
        steps=steps,
        guidance=guidance,
        adapters=lora or (),
        adapter_scale=lora_scale,
        transformers=transformer or (),
        fixed_adapters=with_lora or (),
    )
    settings = GenerateSettings(
        choices,
        filter=task_filter(task, subtype, limit, sample),
        rounds=rounds,
        shard=Shard.parse(shard) if shard else Shard(),
        limits=RequestLimits(attempts, concurrency, rate),
        ray=ray,
        dry_run=dry_run,
    )
    with _termination_as_interrupt():
        summaries = generate_outputs(open_dataset(data), out, settings)
    print_summaries(summaries, dry_run, as_json)
    return Generated([run.name for run in summaries], complete=dry_run or not any(run.missing for run in summaries))


@functools.wraps(generate_and_print, assigned=("__doc__", "__annotations__"))
def generate(*arguments: Any, **options: Any) -> None:
    if not generate_and_print(*arguments, **options).complete:
        raise typer.Exit(1)


def list_presets(presets: Presets = None, as_json: AsJson = False) -> None:
    """List the model presets. With --json, also the settings that each sends."""
    from babygen_eval.cli.generation_tables import print_presets
    from babygen_eval.generate.presets import load_catalogue

    print_presets(load_catalogue(presets), as_json)


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Slurm and Docker stop a job with SIGTERM; replies on their way should be saved then too."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
