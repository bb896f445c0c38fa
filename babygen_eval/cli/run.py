"""``babygen run``: `generate`, then `score`, with the options of both."""

import inspect
import sys
from collections.abc import Container
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from babygen_eval.cli.generate import generate_and_print
from babygen_eval.cli.options import task_filter
from babygen_eval.cli.score import score

_GENERATE_OPTIONS = inspect.signature(generate_and_print).parameters
_SCORE_OPTIONS = inspect.signature(score).parameters
_VLM_OPTIONS = ("url", "mode", "concurrency", "timeout", "protocol", "max_tokens")
_NOT_INHERITED = ("out", "generated", "only_model", "device")


def _own_options(
    out: Annotated[Path, typer.Option(help="Folder for the results, and for the outputs under generated/.")] = Path(
        "results"
    ),
    generated: Annotated[Path | None, typer.Option(help="Keep the outputs here instead.")] = None,
    device: Annotated[
        str, typer.Option(help="For a local model and for judging: auto, cpu, cuda, cuda:N, mps or torch-cpu.")
    ] = "auto",
) -> None: ...


def run(*, out: Path, generated: Path | None, **options: Any) -> None:
    """Generate what is missing, then score it."""
    from babygen_eval.fidelity.settings import choose_lpips
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.pipeline.score import ScoreSettings, check_before_generating
    from babygen_eval.vlm.settings import choose_vlm, load_rubric

    generated = generated or out / "generated"
    if options["key_dir"]:  # A faulty key is told before any output is paid for.
        open_dataset(options["data"], options["key_dir"])
    rubric = None
    if options["vlm_rubric"]:
        chosen = task_filter(options["task"], options["subtype"], options["limit"], options["sample"])
        rubric = load_rubric(options["vlm_rubric"], open_dataset(options["data"]), chosen)
    vlm = choose_vlm(options["vlm"], rubric=rubric, **{name: options[f"vlm_{name}"] for name in _VLM_OPTIONS})
    scoring = ScoreSettings(overwrite=options["overwrite"], vlm=vlm)
    if not options["dry_run"]:  # A dry run may be made on a machine without the GPU or the extras.
        lpips = choose_lpips(options["lpips"], options["lpips_net"], options["lpips_weights"])
        scoring = replace(scoring, lpips=lpips, device=options["device"], ray=options["ray"])
    check_before_generating(out, scoring)
    generating = _only(options, _GENERATE_OPTIONS)
    generating["device"] = options["device"].removeprefix("torch-")
    with redirect_stdout(sys.stderr if options["as_json"] and not options["dry_run"] else sys.stdout):
        runs = generate_and_print(**generating, out=generated)
    if not options["dry_run"]:
        # --name has named the runs' folders already.
        score(generated, out=out, only_model=runs.names, **_only(options, _SCORE_OPTIONS.keys() - {"name"}))


def _only(options: dict[str, Any], names: Container[str]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in names}


# Typer reads a command's options from its signature, so an option added to `generate` or `score` is `run`'s too.
_parameters = [
    *inspect.signature(_own_options).parameters.values(),
    *(each for name, each in {**_SCORE_OPTIONS, **_GENERATE_OPTIONS}.items() if name not in _NOT_INHERITED),
]
run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in _parameters])  # type: ignore[attr-defined]
run.__annotations__ = {each.name: each.annotation for each in _parameters}
