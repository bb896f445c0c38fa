"""The analysis as tables, for the page, Markdown, LaTeX, a notebook and the terminal."""

from collections import Counter
from dataclasses import replace

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.chance_tables import against_chance_table, failure_split_table
from babygen_eval.report.findings import chance_notes, disagreement_sentence, judges_and_keys, p_value, pair_sentences
from babygen_eval.report.leaderboard import (
    UNCERTAINTY,
    figures,
    flagged,
    leaderboard,
    mean_and_deviation,
    model_name,
    span,
)
from babygen_eval.report.tables import NOT_AVAILABLE, Cell, Document, Table, decimal, percent
from babygen_eval.stats.baseline import Change
from babygen_eval.stats.disagreement import Disagreement
from babygen_eval.stats.pairs import ALPHA, Pair
from babygen_eval.stats.runs import label

_ACCURACY_METHOD = (
    "Accuracy is correct / all tasks: the mean ± the sample deviation over rounds. Intervals are clustered by task. "
    "“At most” also counts ambiguous, error and unscored rows as correct. Counts are summed over rounds."
)
_PAIR_METHOD = (
    f"Exact paired permutation test over tasks, two-sided, with Holm's correction; significant below {ALPHA}. "
    "Differences are in points, and their intervals are not corrected. "
    "“At least” counts the trailing model's ambiguous, error and unscored rows as correct; "
    "a lead is fragile if that removes it or its significance. "
    "Not significant does not mean equal: these tasks cannot tell the two apart."
)
_BASELINE_METHOD = (
    "Each model's accuracy less the baseline's, in points, with an uncorrected interval. "
    "Exact paired permutation test over tasks, two-sided, with Holm's correction for these tests; "
    f"significant below {ALPHA}."
)
_USUAL_K = (1, 2, 3, 5, 10)
_MOST_DISPUTES = 200
_Rows = list[list[Cell]]


def comparison_document(analysis: Analysis) -> Document:
    makers = (
        *(_accuracy, _baseline, _pairs, _judges, _judges_by_subtype, _disputes),
        *(against_chance_table, failure_split_table, _types, _pass_at_k, _failures, _subtypes),
    )
    return Document(
        intro=[judges_and_keys(analysis), *chance_notes(analysis)],
        tables=[table for make in makers if (table := make(analysis)).rows],
        footnotes=[f"[{note.mark}] {note.text}." for note in analysis.footnotes],
        notes=analysis.notes,
        caveats=analysis.caveats,
    )


def terminal_leaderboard(analysis: Analysis) -> Table:
    """To fit in 80 columns, it leaves tasks, rounds, overrides and footnotes to the text."""
    columns = ("Accuracy", "95% interval", "At most", "Amb.", "Error", "Miss.")
    return leaderboard(analysis.models + analysis.chances, analysis.folders.values(), columns, marks={})


def _accuracy(analysis: Analysis) -> Table:
    columns = ("Tasks", "Rounds", "Accuracy", "95% interval", *UNCERTAINTY, "Overrides")
    table = leaderboard(analysis.models + analysis.chances, analysis.folders.values(), columns, analysis.marks)
    return replace(table, method=_ACCURACY_METHOD)


def _baseline(analysis: Analysis) -> Table:
    models = {each.model: each for each in analysis.models}
    header = [
        "Model",
        "Finding",
        *["Step"] * bool(analysis.steps),
        "Tasks",
        "Difference",
        "95% interval",
        "p",
        "Holm p",
    ]
    rows: _Rows = [
        [
            *(model_name(models[each.model], analysis.marks), _significance(each)),
            *[analysis.steps.get(each.model, NOT_AVAILABLE)] * bool(analysis.steps),
            each.tasks,
            *(f"{100 * each.difference:+.2f}", span(each.interval), p_value(each.p), p_value(each.p_holm)),
        ]
        for each in analysis.changes
    ]
    title = f"Against the baseline, {model_name(models[analysis.baseline], {})}" if analysis.baseline else ""
    return Table(title, header, rows, labels=2, name="baseline", method=_BASELINE_METHOD)


def _pairs(analysis: Analysis) -> Table:
    names = {each.model: model_name(each, analysis.marks) for each in analysis.models}
    header = ["Ahead", "Behind", "Finding", "Tasks", "Difference", "95% interval", "At least", "p", "Holm p"]
    rows: _Rows = [
        [
            *(names[pair.ahead], names[pair.behind], _significance(pair), pair.tasks),
            *(f"{100 * pair.difference:.2f}", span(pair.interval), f"{100 * pair.least_difference:.2f}"),
            *(p_value(pair.p), p_value(pair.p_holm)),
        ]
        for pair in analysis.pairs
    ]
    findings = pair_sentences(analysis)
    title = "Paired tests" + " with the baseline" * bool(analysis.baseline)
    return Table(title, header, rows, labels=3, name="pairs", findings=findings, method=_PAIR_METHOD)


def _significance(pair: Pair | Change) -> str:
    flags = ["fragile"] * bool(pair.fragile) + ["judges differ"] * (not pair.same_judge)
    return ", ".join(["significant" if pair.significant else "not significant", *flags])


def _judges(analysis: Analysis) -> Table:
    header = ["Model", "First", "Second", "Outputs", "Only first accepts", "Only second accepts", "Undecided"]
    rows: _Rows = [
        [
            each.model,
            *_sides(each, analysis),
            *(each.outputs, each.confusion.false_accepts, each.confusion.false_rejects, each.undecided),
            *(percent(each.confusion.agreement), decimal(each.kappa, 2)),
        ]
        for each in analysis.disagreements
    ]
    return Table(
        "The same outputs, judged twice",
        [*header, "Agreement", "Kappa"],
        rows,
        labels=3,
        name="judges",
        findings=[disagreement_sentence(each) for each in analysis.disagreements],
        method="Agreement and Cohen's kappa are over the outputs that both folders call correct or incorrect.",
    )


def _judges_by_subtype(analysis: Analysis) -> Table:
    header = ["Model", "First", "Second", "Subtype", "Disputes", "Outputs"]
    rows: _Rows = [
        [each.model, *_sides(each, analysis), subtype, count, each.outputs_by_subtype[subtype]]
        for each in analysis.disagreements
        for subtype, count in Counter(dispute.subtype for dispute in each.disputes).most_common()
    ]
    method = "Only subtypes with a dispute are listed."
    return Table("Disputes by subtype", header, rows, labels=4, name="judges_by_subtype", method=method, fold="closed")


def _disputes(analysis: Analysis) -> Table:
    header = ["Model", "Round", "Task", "Subtype", "First", "Second"]
    rows: _Rows = [
        [
            *(each.model, dispute.round, dispute.task_id, dispute.subtype),
            f"{first}: {dispute.first_verdict} ({dispute.first_explanation})",
            f"{second}: {dispute.second_verdict} ({dispute.second_explanation})",
        ]
        for each in analysis.disagreements
        for first, second in [_sides(each, analysis)]
        for dispute in each.disputes
    ]
    shown, method = rows[:_MOST_DISPUTES], f"At most {_MOST_DISPUTES}; disputes.csv has all."
    return Table("Disputed outputs", header, shown, labels=len(header), name="disputes", method=method, fold="closed")


def _sides(found: Disagreement, analysis: Analysis) -> list[str]:
    return [flagged(folder, analysis.runs[label(found.model, folder)].flags) for folder in (found.first, found.second)]


def _types(analysis: Analysis) -> Table:
    types = sorted({group.type for each in analysis.models for group in each.types})
    rows: _Rows = []
    for each in analysis.models + analysis.chances:
        cells = {group.type: mean_and_deviation(group) for group in each.types}
        by_type = (cells.get(name, NOT_AVAILABLE) for name in types)
        rows.append([model_name(each, analysis.marks), *by_type, *figures(each.overall, ("Accuracy", *UNCERTAINTY))])
    header = ["Model", *types, "All", *UNCERTAINTY]
    return Table("Accuracy by type", header, rows, name="types", method=_ACCURACY_METHOD)


def _pass_at_k(analysis: Analysis) -> Table:
    most = max(each.rounds for each in analysis.measured)
    shown = sorted({*(k for k in _USUAL_K if k < most), most})
    header = ["Model", *(f"pass@{k}" for k in shown), "Every round", *UNCERTAINTY]
    rows: _Rows = [
        [
            model_name(each, analysis.marks),
            *(percent(each.pass_at.get(k)) for k in shown),
            percent(each.solved_every_round) if each.rounds else "",
            *figures(each.overall, UNCERTAINTY),
        ]
        for each in analysis.measured + analysis.chances
    ]
    method = "pass@k is the share of tasks with a correct answer among k rounds. The bound is that of pass@1."
    return Table("Success within k rounds", header, rows, name="pass_at_k", method=method)


def _failures(analysis: Analysis) -> Table:
    header = ["Model", "Verdict", "Reason", "Rows", "Of all rows"]
    rows: _Rows = [
        [
            *(model_name(each, analysis.marks), failure.verdict, failure.reason, failure.rows),
            percent(failure.rows / (each.rounds * each.overall.tasks)),
        ]
        for each in analysis.measured
        for failure in each.failures
    ]
    method = "Rows that are not correct, summed over rounds."
    return Table("Failures by reason", header, rows, labels=3, name="failures", method=method, fold="closed")


def _subtypes(analysis: Analysis) -> Table:
    columns = ("Tasks", "Accuracy", "95% interval", *UNCERTAINTY)
    found = [(group, each) for each in analysis.models + analysis.chances for group in each.subtypes]
    rows: _Rows = [
        [group.subtype, model_name(each, analysis.marks), *figures(group, columns)]
        for group, each in sorted(found, key=lambda item: (item[0].type, item[0].subtype))
    ]
    header = ["Subtype", "Model", *columns]
    return Table("Accuracy by subtype", header, rows, labels=2, name="subtypes", method=_ACCURACY_METHOD, fold="closed")
