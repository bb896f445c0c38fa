"""Each model against chance, and how its failures divide."""

from dataclasses import astuple

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.leaderboard import model_name, span
from babygen_eval.report.tables import Cell, Table, percent


def against_chance_table(analysis: Analysis) -> Table:
    rows: list[list[Cell]] = [
        [
            *(model_name(each, analysis.marks), found.finding, found.tasks, percent(found.accuracy)),
            *(span(found.interval), percent(found.upper_bound), percent(found.chance)),
        ]
        for each in analysis.measured
        if (found := analysis.against_chance[each.model])
    ]
    header = ["Model", "Finding", "Tasks", "Accuracy", "95% interval", "At most", "Chance"]
    method = (
        "A model is above or below chance if its interval leaves chance out; "
        "below, only if that holds with its ambiguous, error and unscored rows correct."
    )
    title = "Against chance, on the tasks with one right option"
    return Table(title, header, rows, labels=2, name="chance", method=method)


def failure_split_table(analysis: Analysis) -> Table:
    rows: list[list[Cell]] = []
    for each in analysis.measured:
        for tasks, split in analysis.failure_splits(each.model).items():
            counts = astuple(split)
            shares = (f"{count} ({count / sum(counts):.0%})" if count else 0 for count in counts)
            rows.append([model_name(each, analysis.marks), tasks, sum(counts), *shares])
    kinds = ["Did not answer in the form asked", "Answered wrongly", "Unexplained", "Undecided"]
    method = (
        "Rows that are not correct, summed over rounds. Not in the form asked: no output, no mark, another picture, "
        "an illegible or flooded page, or several marks where one was asked for. "
        "Unexplained: incorrect by a VLM's or a person's word alone. Undecided: ambiguous, error and unscored."
    )
    header = ["Model", "Tasks", "Failures", *kinds]
    return Table("How the models fail", header, rows, labels=2, name="failure_split", method=method)
