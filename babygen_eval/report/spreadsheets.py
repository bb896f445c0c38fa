"""The analysis as tables of unrounded figures, one observation a row. Each row names its judge, keys and overrides."""

from collections.abc import Iterator
from dataclasses import asdict

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.tables import Cell, Table
from babygen_eval.stats.baseline import Change
from babygen_eval.stats.intervals import Interval
from babygen_eval.stats.pairs import Pair
from babygen_eval.stats.runs import label

_Record = dict[str, Cell]


def spreadsheets(analysis: Analysis) -> list[Table]:
    """Those that have rows."""
    sheets = {
        "accuracy": _accuracy,
        "pairs": _pairs,
        "baseline": _baseline,
        "failures": _failures,
        "disputes": _disputes,
    }
    return [Table.from_records(name, records) for name, make in sheets.items() if (records := list(make(analysis)))]


def _accuracy(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.models:
        passes = {f"pass@{k}": share for k, share in each.pass_at.items()}
        for level, groups in (("all", [each.overall]), ("type", each.types), ("subtype", each.subtypes)):
            for group in groups:
                yield {
                    **{"model": each.model, "level": level, "type": group.type, "subtype": group.subtype},
                    **{"tasks": group.tasks, "rounds": group.rounds, "accuracy": group.mean, "std": group.deviation},
                    **_ends(group.interval),
                    **{"upper_bound": group.upper_bound, "ambiguous": group.ambiguous, "error": group.error},
                    **{"missing": group.missing, "unscored": group.unscored},
                    **(passes if level == "all" else {}),
                    **_provenance(analysis, each.model),
                    "overrides": group.overridden,
                    "sweep": "; ".join(sweep.name for sweep in analysis.sweeps if each.model in sweep.models),
                }


def _pairs(analysis: Analysis) -> Iterator[_Record]:
    for pair in analysis.pairs:
        yield _test(pair) | _provenance(analysis, pair.ahead, "ahead_") | _provenance(analysis, pair.behind, "behind_")


def _baseline(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.changes:
        yield _test(each) | _provenance(analysis, each.model) | _provenance(analysis, each.baseline, "baseline_")


def _test(test: Pair | Change) -> _Record:
    record: _Record = {}
    for name, value in asdict(test).items():
        record |= _ends(test.interval) if name == "interval" else {name: value}
    return record


def _failures(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.measured:
        for failure in each.failures:
            yield {"model": each.model, **asdict(failure), **_provenance(analysis, each.model)}


def _disputes(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.disagreements:
        sides = _provenance(analysis, label(each.model, each.first), "first_")
        sides |= _provenance(analysis, label(each.model, each.second), "second_")
        for dispute in each.disputes:
            yield {"model": each.model, "first": each.first, "second": each.second, **asdict(dispute), **sides}


def _provenance(analysis: Analysis, name: str, prefix: str = "") -> _Record:
    model, conditions = next(each for each in analysis.models if each.model == name), analysis.conditions[name]
    notes = [note.text for note in analysis.footnotes if name in note.models]
    return {
        f"{prefix}judge": conditions.judge,
        f"{prefix}keys": conditions.keys,
        f"{prefix}overrides": model.overall.overridden,
        f"{prefix}footnotes": "; ".join(notes + ["Incomplete"] * model.incomplete),
        f"{prefix}task_set": conditions.tasks,
        f"{prefix}step": analysis.steps.get(name),
    }


def _ends(interval: Interval | None) -> _Record:
    return {"interval_low": interval.low if interval else None, "interval_high": interval.high if interval else None}
