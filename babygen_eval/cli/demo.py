"""``babygen demo``."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    out: Annotated[Path, typer.Option(help="Folder for the puzzles, outputs and results.")] = Path("babygen-demo"),
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other puzzles.")] = 0,
) -> None:
    """Make puzzles, answer them with scripted players, and score them. Needs no key, download or GPU."""
    from babygen_eval.cli.terminal import show_scored
    from babygen_eval.pipeline.demo import run_demo
    from babygen_eval.runtime.progress import progress_bars

    with progress_bars() as progress:
        scored = run_demo(out, seed, progress)
    show_scored(scored, report=True)
