"""``babygen data fetch``, ``check``, ``keys`` and ``make``."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from babygen_eval.cli.options import AsJson, KeyDir, TaskIds, Workers, task_filter

app = typer.Typer(
    no_args_is_help=True, help="Fetch the benchmark, check a dataset, write its keys, or make new puzzles."
)


@app.command()
def fetch(url: Annotated[str | None, typer.Option(help="A mirror of the official zip.")] = None) -> None:
    """Download the official data into your cache. --data then defaults to it."""
    from babygen_eval.cli.terminal import say
    from babygen_eval.pipeline import fetch as official
    from babygen_eval.runtime.progress import progress_bars

    with progress_bars() as progress:
        folder = official.fetch(url or official.OFFICIAL_URL, progress)
    say(f"The {official.OFFICIAL_TASKS} tasks are in {folder}")


@app.command()
def check(
    data: Annotated[Path | None, typer.Argument(help="The dataset. Default: the fetched one.")] = None,
    out: Annotated[Path, typer.Option(help="The page to write, or a folder for it.")] = Path("data-check.html"),
    key_dir: KeyDir = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Report missing files, duplicate ids and keys in conflict, and draw each key on its puzzle."""
    from babygen_eval.cli.terminal import say
    from babygen_eval.pipeline.data import dataset_path
    from babygen_eval.pipeline.data_check import check_dataset, write_check_page
    from babygen_eval.runtime.progress import progress_bars
    from babygen_eval.runtime.workers import usable_cores

    with progress_bars() as progress:
        found = check_dataset(dataset_path(data), workers or min(usable_cores(), 8), progress, key_dir)
    page = out if out.suffix.lower() in (".html", ".htm") else out / "data-check.html"
    write_check_page(page, found)
    if as_json:
        print(json.dumps({**found.counts, "problems": found.problems, "page": str(page)}, indent=2))
    else:
        for line in (*found.findings(), *found.problems, f"Page: {page}"):
            say(line)
    if found.problems:
        raise typer.Exit(2 if found.duplicates else 1)


@app.command("keys")
def write_keys(
    out: Annotated[Path, typer.Option(help="The folder to write, one TASK.json a key.")],
    data: Annotated[Path | None, typer.Argument(help="The dataset. Default: the fetched one.")] = None,
    keys: Annotated[Literal["auto", "derived"], typer.Option(help="Which keys, as for score.")] = "auto",
    task: TaskIds = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace keys that are there, and differ.")] = False,
    workers: Workers = None,
) -> None:
    """Write each task's key as JSON, to edit and then pass as --key-dir."""
    from babygen_eval.cli.terminal import say
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.pipeline.keys import export_keys
    from babygen_eval.runtime.progress import progress_bars

    tasks = task_filter(task, None, None, None).apply(open_dataset(data).tasks)
    with progress_bars() as progress:
        exported = export_keys(tasks, out, keys == "derived", overwrite, workers, progress)
    for label, lines in (("note", exported.notes), ("error", exported.errors)):
        for line in lines:
            say(f"{label}: {line}", stderr=True)
    say(f"Wrote {exported.written} key(s) to {out}")
    if exported.errors:
        raise typer.Exit(1)


@app.command()
def make(
    out: Annotated[Path, typer.Argument(help="A new folder.")],
    count: Annotated[int, typer.Option(min=1, help="How many puzzles.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same puzzles.")] = 0,
    difficulty: Annotated[
        int | None, typer.Option(min=1, max=5, help="From 1, easy, to 5. Default: 2, and 3 for a suite.")
    ] = None,
    family: Annotated[list[str] | None, typer.Option(help="Only this family, such as maze; repeatable.")] = None,
    suite: Annotated[
        Literal["benchmark"] | None, typer.Option(help="All 21 subtypes, in the benchmark's proportions.")
    ] = None,
    workers: Workers = None,
) -> None:
    """Write fresh procedural puzzles with exact keys, in the official format."""
    from babygen_eval.cli.terminal import say
    from babygen_eval.pipeline.data import make_dataset
    from babygen_eval.runtime.progress import progress_bars

    with progress_bars() as progress:
        make_dataset(out, count, seed, difficulty or (3 if suite else 2), family, bool(suite), workers, progress)
    say(f"Wrote {count} puzzles to {out}")
