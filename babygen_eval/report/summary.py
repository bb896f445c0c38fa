"""One folder's summary as tables, for the terminal, ``summary.txt``, the page, a notebook and the viewer."""

from babygen_eval.report.caveats import caveats, chance_note, provenance
from babygen_eval.report.leaderboard import UNCERTAINTY, figures, flagged, leaderboard, model_name
from babygen_eval.report.tables import Cell, Document, Table, decimal, percent
from babygen_eval.report.vlm_tables import vlm_tables
from babygen_eval.stats.accuracy import ModelAccuracy
from babygen_eval.stats.summary import NOTE, Summary

_COUNTS = ("Accuracy", "At most", "Correct", "Ambiguous", "Error", "Missing")


def summary_document(summary: Summary, ranked: bool = False) -> Document:
    groups = [_by_group(model, summary.chance, first=not index) for index, model in enumerate(summary.models.values())]
    return Document(
        intro=[f"{NOTE} ± is the sample deviation over rounds.", chance_note(summary), provenance(summary)],
        tables=[summary_leaderboard(summary, ranked), *vlm_tables(summary), by_round(summary), *groups],
        caveats=caveats(summary),
    )


def summary_leaderboard(summary: Summary, ranked: bool = False) -> Table:
    """Models by name and step; or `ranked`, the best first. Chance comes last."""
    models = sorted(summary.models.values(), key=lambda model: -model.overall.mean if ranked else 0)
    return leaderboard([*models, summary.chance], [summary], ["Rounds", *_COUNTS], marks={})


def by_round(summary: Summary) -> Table:
    lpips = summary.fidelity["models"] if summary.fidelity else {}
    parts = ("repaint", "piece") if lpips else ()
    rows: list[list[Cell]] = [
        [
            *(model, _round_name(summary, model, name), *figures(each.overall, _COUNTS)),
            *(decimal(lpips[model]["rounds"][name][part], 3) for part in parts),
        ]
        for model, rounds in summary.rounds.items()
        for name, each in rounds.items()
    ]
    header = ["Model", "Round", *_COUNTS, *(f"LPIPS {part}" for part in parts)]
    return Table("By round", header, rows, labels=2, fold="closed")


def _round_name(summary: Summary, model: str, name: str) -> str:
    coverage, flags = summary.coverage[model], ["incomplete"] * summary.rounds[model][name].incomplete
    if name in coverage.left_out:
        flags = [f"partial, {coverage.partial[name]} tasks", "not in the mean"]
    return flagged(name, flags + ["outputs gone"] * (name in coverage.gone))


def _by_group(model: ModelAccuracy, chance: ModelAccuracy, first: bool) -> Table:
    """Each type, followed by its subtypes."""
    columns = ("Tasks", "Accuracy", *UNCERTAINTY)
    groups = sorted(model.types + model.subtypes, key=lambda group: (group.type, group.subtype))
    guess = {(group.type, group.subtype): group.mean for group in chance.types + chance.subtypes}
    rows = [
        [
            f"  {group.subtype}" if group.subtype else group.type,
            *figures(group, columns),
            percent(guess.get((group.type, group.subtype))),
        ]
        for group in groups
    ]
    title = f"{model_name(model, {})}, by type and subtype"
    return Table(title, ["Type and subtype", *columns, "Chance"], rows, fold="open" if first else "closed")
