"""What the commands print when they end."""

import json
from typing import TYPE_CHECKING

import typer

from babygen_eval.runtime.printable import printable

if TYPE_CHECKING:
    from babygen_eval.pipeline.score import Scored

_MAX_LINES = 8


def say(text: str, stderr: bool = False) -> None:
    """Print a line that may hold users' text."""
    typer.echo(printable(text), err=stderr)


def show_scored(scored: "Scored", report: bool, as_json: bool = False) -> None:
    """End a scoring command: the table, what the reader should know, and exit status 1 if a row is an error."""
    from babygen_eval.report.caveats import caveats
    from babygen_eval.report.formats.text import print_table
    from babygen_eval.report.publish import REPORT_NAME
    from babygen_eval.report.summary import summary_leaderboard
    from babygen_eval.report.vlm_tables import vlm_tables

    errors = [f"{model}/{name}, task {row.task_id}: {row.decision.explanation}" for model, name, row in scored.errors]
    if as_json:
        print(json.dumps(scored.summary.stored(), indent=2))
    else:
        for table in (summary_leaderboard(scored.summary), *vlm_tables(scored.summary)[:1]):
            print_table(table)
    for label, lines in (("note", scored.notes + caveats(scored.summary)), ("error", errors)):
        for line in lines[:_MAX_LINES]:
            say(f"{label}: {line}", stderr=True)
        if len(lines) > _MAX_LINES:
            say(f"{label}: and {len(lines) - _MAX_LINES} more; see {scored.results.folder}", stderr=True)
    say(f"Judged {scored.judged} outputs; {scored.reused} were unchanged.", stderr=as_json)
    folder = scored.results.folder
    say(f"Report: {folder / REPORT_NAME}" if report else f"Results: {folder}", stderr=as_json)
    if errors:
        raise typer.Exit(1)
