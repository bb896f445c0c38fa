"""``babygen score``."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from babygen_eval.cli.options import (
    AsJson,
    Data,
    KeyDir,
    Limit,
    RayAddress,
    Sample,
    Subtypes,
    TaskIds,
    Workers,
    task_filter,
)


def _vlm_option(text: str, metavar: str | None = None, minimum: float | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, min=minimum, rich_help_panel="VLM judge")


def _lpips_option(name: str, text: str) -> Any:
    return typer.Option(name, help=text, rich_help_panel="Fidelity")


def score(
    generated: Annotated[Path, typer.Argument(help="Outputs: the root, one model, one round, or a flat folder.")],
    data: Data = None,
    out: Annotated[Path, typer.Option(help="Folder for the results.")] = Path("results"),
    keys: Annotated[
        Literal["auto", "derived"],
        typer.Option(help="auto: the dataset's key, else the bundled one, else one derived from the answer image."),
    ] = "auto",
    key_dir: KeyDir = None,
    only_model: Annotated[list[str] | None, typer.Option(help="Only this model's folder; repeatable.")] = None,
    name: Annotated[str | None, typer.Option(help="The model's name in the results. Default: its folder's.")] = None,
    limit: Limit = None,
    sample: Sample = None,
    subtype: Subtypes = None,
    task: TaskIds = None,
    workers: Workers = None,
    device: Annotated[
        str, typer.Option(help="auto, cpu, cuda, cuda:N or mps. torch-cpu runs the GPU's code on the CPU.")
    ] = "auto",
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Judge only this share of the tasks.")] = None,
    ray: RayAddress = None,
    report: Annotated[bool, typer.Option(help="Write report.html.")] = True,
    overlays: Annotated[Path | None, typer.Option(help="Also write every overlay as a picture here.")] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace the rows of other outputs of this name; set official results aside."),
    ] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Drop the rounds whose outputs are gone.")] = False,
    vlm: Annotated[str | None, _vlm_option("Also ask this vision-language model; ID or openai:ID.", "MODEL")] = None,
    vlm_url: Annotated[str | None, _vlm_option("An OpenAI-compatible endpoint. Default: OpenRouter.", "URL")] = None,
    vlm_mode: Annotated[
        Literal["ambiguous", "audit", "only"] | None,
        _vlm_option(
            "ambiguous (default): decide what CV could not. audit: compare, and change nothing. only: decide all."
        ),
    ] = None,
    vlm_rubric: Annotated[
        Path | None, _vlm_option("Replaces our rubric: a text file, or FILE.py:FUNCTION called with the task's row.")
    ] = None,
    vlm_protocol: Annotated[
        Literal["built-in", "official"] | None,
        _vlm_option("official: as the authors ask, with the files unshrunk, 200 tokens and no schema."),
    ] = None,
    vlm_max_tokens: Annotated[int | None, _vlm_option("Longest reply. Default: the server's.", "N", 1)] = None,
    vlm_concurrency: Annotated[int, _vlm_option("Requests at a time.", minimum=1)] = 4,
    vlm_timeout: Annotated[float, _vlm_option("Seconds to wait for one reply.", minimum=0.1)] = 120,
    lpips: Annotated[
        bool, _lpips_option("--lpips", "Also measure how far each puzzle was repainted. Decides no verdict.")
    ] = False,
    lpips_net: Annotated[Literal["alex", "vgg"] | None, _lpips_option("--lpips-net", "Default: alex.")] = None,
    lpips_weights: Annotated[
        Path | None, _lpips_option("--lpips-weights", "That network's state dict. Default: torchvision downloads it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Judge generators' outputs. A second run judges only what has changed."""
    from babygen_eval.cli.terminal import show_scored
    from babygen_eval.fidelity.settings import choose_lpips
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.pipeline.score import ScoreSettings, score_outputs
    from babygen_eval.runtime.progress import progress_bars
    from babygen_eval.runtime.shards import Shard
    from babygen_eval.vlm.settings import choose_vlm, load_rubric

    dataset, chosen = open_dataset(data, key_dir), task_filter(task, subtype, limit, sample)
    rubric = load_rubric(vlm_rubric, dataset, chosen)
    settings = ScoreSettings(
        derive_keys=keys == "derived",
        filter=chosen,
        models=tuple(only_model or ()),
        name=name,
        workers=workers,
        device=device,
        shard=Shard.parse(shard) if shard else None,
        ray=ray,
        report=report,
        overlays=overlays,
        overwrite=overwrite,
        prune=prune,
        vlm=choose_vlm(vlm, vlm_url, vlm_mode, vlm_concurrency, vlm_timeout, vlm_protocol, vlm_max_tokens, rubric),
        lpips=choose_lpips(lpips, lpips_net, lpips_weights),
    )
    with progress_bars() as progress:
        scored = score_outputs(generated, dataset, out, settings, progress)
    show_scored(scored, report, as_json)
