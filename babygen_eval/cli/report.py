"""``babygen report``."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from babygen_eval.cli.options import AsJson

if TYPE_CHECKING:
    from babygen_eval.stats.analysis import Analysis

_MOST_PAIRS = 45  # Those of ten models.
_WIDE = 200  # Columns for a file or a pipe, where no name should be folded.


def report(
    results: Annotated[list[Path], typer.Argument(help="Results folders: ours, or the official toolkit's.")],
    data: Annotated[
        Path | None, typer.Option(help="Dataset whose tasks are the denominator of the official toolkit's results.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Folder to write. Default: RESULTS, when there is one.")] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Add the authors' VLM-judged figures beside a run of the 280.")
    ] = False,
    charts: Annotated[bool, typer.Option(help="Draw the bar and radar charts.")] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Set the official summaries aside.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compare models: intervals, paired tests, and tables and charts for a paper."""
    from babygen_eval.cli.terminal import say
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.report.publish import REPORT_NAME
    from babygen_eval.runtime.progress import progress_bars
    from babygen_eval.stats.writing import EXPORT_NAME, write_report

    dataset = open_dataset(data) if data else None
    with progress_bars() as progress:
        written = write_report(
            results, dataset, out, published=published, charts=charts, overwrite=overwrite, progress=progress
        )
    if as_json:
        print(json.dumps(written.analysis.stored(), indent=2))
    else:
        _show(written.analysis)
    for note in written.analysis.notes + written.notes:
        say(f"note: {note}", stderr=True)
    say(f"Report: {written.folder / REPORT_NAME}", stderr=as_json)
    say(f"Exports: {written.folder / EXPORT_NAME}", stderr=as_json)
    if written.errors:
        say(f"error: {written.errors} row(s) have the verdict error; score again to retry them", stderr=True)
        raise typer.Exit(1)


def _show(analysis: "Analysis") -> None:
    from rich.console import Console

    from babygen_eval.cli.terminal import say
    from babygen_eval.report.tables import for_terminal
    from babygen_eval.stats import wording
    from babygen_eval.stats.sections import leaderboard

    console = Console() if Console().is_terminal else Console(width=_WIDE)
    console.print(for_terminal(leaderboard(analysis, compact=True)))
    findings = [wording.pair_sentence(pair) for pair in analysis.pairs[:_MOST_PAIRS]]
    if rest := analysis.pairs[_MOST_PAIRS:]:
        findings.append(f"The report has {len(rest)} more pairs, {sum(pair.significant for pair in rest)} significant.")
    blocks = {
        f"Paired tests over tasks, corrected for {len(analysis.pairs)} pair(s)": findings,
        "The same outputs, judged twice": [wording.disagreement_sentence(each) for each in analysis.disagreements],
        "Conditions that differ or are unknown": wording.footnote_lines(analysis, name_models=True),
    }
    for title, lines in blocks.items():
        if lines:
            for line in (f"{title}:", *(f"  {line}" for line in lines), ""):
                say(line)
    say(wording.provenance(analysis))
