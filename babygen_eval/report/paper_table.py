"""The table for a paper: models as columns, subtypes under their types, and one footnote."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.conditions import UNKNOWN, Conditions
from babygen_eval.report.findings import chance_notes, judges_and_keys
from babygen_eval.report.leaderboard import model_name, span
from babygen_eval.report.tables import NOT_AVAILABLE, Cell, Styled, Table, some_of
from babygen_eval.stats.accuracy import Accuracy, Group, ModelAccuracy
from babygen_eval.stats.published import LABEL

_OVERALL: Group = ("", "")
_PUBLISHED = "Published, VLM-judged"
_MOST_VALUES = 3  # Of one condition, in the footnote. A sweep has other settings at every step.


def paper_table(analysis: Analysis) -> Table:
    models, chances = analysis.models, analysis.chances
    columns, guesses = [_by_group(each) for each in models], [_by_group(each) for each in chances]
    groups = [*sorted({group for column in columns for group in column} - {_OVERALL}), _OVERALL]
    rows = [
        _row(group, [column.get(group) for column in columns], analysis.same_tasks)
        + [_figure(column.get(group), None) for column in guesses]
        for group in groups
    ]
    below = {"95% interval": [span(each.overall.interval) for each in models]}
    if any(each.overall.undecided for each in models):
        below["At most"] = [_points(each.overall.upper_bound) for each in models]
    rows += [[Styled(name, "indented"), "", *cells, *[""] * len(chances)] for name, cells in below.items()]
    names = [model_name(each, {}).text.removesuffix(f" ({LABEL})" * each.published) for each in models]
    names += [model_name(each, {}).text.replace("chance", "Chance", 1) for each in chances]
    return Table(
        "Accuracy (%) by type and subtype",
        ["Type and subtype", "Tasks", *names],
        rows,
        name="paper_table",
        method=" ".join(_footnote(analysis)),
        groups=["", "", *(_PUBLISHED if each.published else "" for each in models + chances)],
        rules=[index for index, (_, subtype) in enumerate(groups) if index and not subtype],
    )


def _by_group(model: ModelAccuracy) -> dict[Group, Accuracy]:
    return {(each.type, each.subtype): each for each in (model.overall, *model.types, *model.subtypes)}


def _row(group: Group, found: Sequence[Accuracy | None], comparable: bool) -> list[Cell]:
    """The best is chosen as printed, so that equal figures look alike."""
    type_name, subtype = group
    label = Styled(subtype, "indented") if subtype else Styled(type_name or "Overall", "italic")
    present = [each for each in found if each]
    highest = max(each.mean for each in present)
    best = _points(highest) if comparable and len(present) > 1 and highest else None
    tasks = "/".join(dict.fromkeys(str(each.tasks) for each in present))
    return [label, tasks, *(_figure(each, best) for each in found)]


def _figure(accuracy: Accuracy | None, best: str | None) -> Cell:
    if accuracy is None:
        return NOT_AVAILABLE
    mean = _points(accuracy.mean)
    deviation = "" if accuracy.deviation is None else f"±{_points(accuracy.deviation)}"
    return Styled(mean, "bold" if mean == best else "plain", deviation)


def _footnote(analysis: Analysis) -> Iterator[str]:
    models = analysis.models
    rounds = sorted({each.rounds for each in models})
    if rounds == [1]:
        yield "One round; a missing output is incorrect."
    else:
        count = rounds[0] if len(rounds) == 1 else f"{rounds[0]} to {rounds[-1]}"
        yield f"Mean ± sample deviation over {count} rounds; a missing output is incorrect."
    yield "Intervals are clustered by task."
    if not analysis.same_tasks:
        yield "The models were scored on different tasks, so their figures do not compare and none is bold."
    elif len(models) > 1:
        yield "Bold marks the best model of a row, unless all have 0; its lead need not be significant."
    if any(each.overall.undecided for each in models):
        yield "“At most” also counts ambiguous, error and unscored rows as correct."
    yield from chance_notes(analysis)
    yield judges_and_keys(analysis)
    yield from _conditions(analysis)
    if any(each.incomplete for each in models):
        yield "Incomplete: some tasks were not scored, or their requests failed."
    if any(run.summary.coverage[run.model].gone for run in analysis.runs.values()):
        yield "Outputs gone: the verdicts count, but their files are no longer there."
    if unasked := max(summary.never_requested for summary in analysis.folders.values()):
        yield f"{unasked} task(s) were never requested, and are left out."
    if any(each.published for each in models):
        yield "Published figures (Chen et al., arXiv 2601.06521) were judged by a VLM, which may explain part of a gap."


def _conditions(analysis: Analysis) -> Iterator[str]:
    """Those in which the measured models differ, or that are unknown."""
    for name in (field.name for field in fields(Conditions)):
        models = defaultdict(list)
        for each in analysis.measured:
            models[getattr(analysis.conditions[each.model], name)].append(each.model)
        if len(models) > _MOST_VALUES:
            yield f"{name.capitalize()}: not the same for all models."
        elif len(models) > 1:
            yield f"{name.capitalize()}: {'; '.join(f'{value} for {some_of(its)}' for value, its in models.items())}."
        elif UNKNOWN in (value := next(iter(models))) or (name == "tasks" and not value.isdecimal()):
            yield f"{name.capitalize()}: {value}."


def _points(share: float) -> str:
    return f"{100 * round(share, 6):.1f}"  # Equal shares, summed in another order, must round alike.
