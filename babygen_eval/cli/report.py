"""``babygen report``."""

import json
from pathlib import Path
from typing import Annotated

import typer

from babygen_eval.cli.options import AsJson


def report(
    results: Annotated[list[Path], typer.Argument(help="Results folders: ours, or the official toolkit's.")],
    data: Annotated[
        Path | None,
        typer.Option(help="The denominator of the official toolkit's results, and the puzzles of --figure."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Folder to write. Default: RESULTS, when there is one.")] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Add the authors' VLM-judged figures beside a run of the 280.")
    ] = False,
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Test each model against this one, and no other pair.")
    ] = None,
    figure: Annotated[
        list[str] | None, typer.Option(metavar="TASK,TASK", help="Draw these tasks' puzzles, outputs and verdicts.")
    ] = None,
    charts: Annotated[bool, typer.Option(help="Draw the bar, radar and step charts.")] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Set the official summaries aside.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compare models: intervals, paired tests, and tables and charts for a paper."""
    from babygen_eval.cli.terminal import say
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.pipeline.report import write_report
    from babygen_eval.report.comparison import terminal_leaderboard
    from babygen_eval.report.exports import EXPORT_NAME
    from babygen_eval.report.findings import terminal_lines
    from babygen_eval.report.formats.text import print_table
    from babygen_eval.report.publish import REPORT_NAME
    from babygen_eval.runtime.progress import progress_bars

    dataset = open_dataset(data) if data else None
    with progress_bars() as progress:
        written = write_report(
            results,
            dataset,
            out,
            published=published,
            baseline=baseline,
            figure=[task for tasks in figure or () for task in tasks.split(",")],
            charts=charts,
            overwrite=overwrite,
            progress=progress,
        )
    if as_json:
        print(json.dumps(written.analysis.stored(), indent=2))
    else:
        print_table(terminal_leaderboard(written.analysis))
        for line in terminal_lines(written.analysis):
            say(line)
    for note in written.analysis.notes + written.notes:
        say(f"note: {note}", stderr=True)
    say(f"Report: {written.folder / REPORT_NAME}", stderr=as_json)
    say(f"Exports: {written.folder / EXPORT_NAME}", stderr=as_json)
    if written.errors:
        say(f"error: {written.errors} row(s) have the verdict error; score again to retry them", stderr=True)
        raise typer.Exit(1)
