"""The leaderboard, and the columns in which every table shows an accuracy."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from babygen_eval.report.tables import NOT_AVAILABLE, Cell, Marked, Table, percent
from babygen_eval.stats.accuracy import Accuracy, ModelAccuracy
from babygen_eval.stats.intervals import Interval
from babygen_eval.stats.summary import Summary

Marks = Mapping[str, Sequence[str]]  # Each model's footnote marks.


def mean_and_deviation(accuracy: Accuracy) -> str:
    return percent(accuracy.mean) + ("" if accuracy.deviation is None else f" ± {100 * accuracy.deviation:.2f}")


def span(interval: Interval | None) -> str:
    return f"{100 * interval.low:.1f} to {100 * interval.high:.1f}" if interval else NOT_AVAILABLE


_COLUMNS: dict[str, Callable[[Accuracy], Cell]] = {
    "Tasks": lambda each: each.tasks,
    "Rounds": lambda each: each.rounds,
    "Accuracy": mean_and_deviation,
    "95% interval": lambda each: span(each.interval),
    "At most": lambda each: percent(each.upper_bound),
    "Correct": lambda each: each.correct,
    "Ambiguous": lambda each: each.ambiguous,
    "Error": lambda each: each.error,
    "Missing": lambda each: each.missing,
    "Overrides": lambda each: each.overridden,
}
_COLUMNS |= {"Amb.": _COLUMNS["Ambiguous"], "Miss.": _COLUMNS["Missing"]}
UNCERTAINTY = ("At most", "Ambiguous", "Error", "Missing")  # No table gives an accuracy without these.


def figures(accuracy: Accuracy, columns: Sequence[str]) -> list[Cell]:
    """Chance, which has no rounds, has no counts either."""
    return [_COLUMNS[each](accuracy) if accuracy.rounds or each in ("Tasks", "Accuracy") else "" for each in columns]


def leaderboard(
    models: Iterable[ModelAccuracy], summaries: Iterable[Summary], columns: Sequence[str], marks: Marks
) -> Table:
    """`summaries` are those of the folders that the models come from."""
    tasks, *others = {_which_tasks(each) for each in summaries}
    rows = [[model_name(each, marks), *figures(each.overall, columns)] for each in models]
    return Table(
        "Accuracy, each on its own tasks" if others else f"Accuracy on {tasks}",
        ["Model", *columns],
        rows,
        name="accuracy",
    )


def model_name(model: ModelAccuracy, marks: Marks) -> Marked:
    return Marked(flagged(model.model, model.remarks), marks.get(model.model, ()))


def flagged(name: str, flags: Sequence[str]) -> str:
    return f"{name} ({'; '.join(flags)})" if flags else name


def _which_tasks(summary: Summary) -> str:
    unasked = f"{summary.never_requested} more were never requested" if summary.never_requested else ""
    return flagged(f"{len(summary.task_ids)} tasks", [each for each in (summary.filter, unasked) if each])
