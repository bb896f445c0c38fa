"""The analysis as tables of unrounded figures, one observation a row. Each row names its judge, keys and overrides."""

from collections.abc import Iterator
from dataclasses import asdict

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.tables import Cell, Table
from babygen_eval.stats.accuracy import Accuracy, ModelAccuracy
from babygen_eval.stats.baseline import Change
from babygen_eval.stats.chance import AgainstChance
from babygen_eval.stats.intervals import Interval
from babygen_eval.stats.pairs import Pair
from babygen_eval.stats.runs import label

_Record = dict[str, Cell]


def spreadsheets(analysis: Analysis) -> list[Table]:
    """Those that have rows."""
    sheets = {
        **{"accuracy": _accuracy, "pairs": _pairs, "baseline": _baseline, "chance": _against_chance},
        **{"failures": _failures, "failure_split": _failure_split, "disputes": _disputes},
    }
    return [Table.from_records(name, records) for name, make in sheets.items() if (records := list(make(analysis)))]


def _accuracy(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.models:
        sweeps = "; ".join(sweep.name for sweep in analysis.sweeps if each.model in sweep.models)
        for group, names, passes in _levels(each):
            yield {
                **names,
                **{"rounds": group.rounds, "accuracy": group.mean, "std": group.deviation},
                **_ends(group.interval),
                **{"upper_bound": group.upper_bound, "ambiguous": group.ambiguous, "error": group.error},
                **{"missing": group.missing, "unscored": group.unscored},
                **passes,
                **_provenance(analysis, each.model),
                **{"overrides": group.overridden, "sweep": sweeps},
            }
    for each in analysis.chances:
        for group, names, passes in _levels(each):
            yield {**names, "accuracy": group.mean, **passes, "footnotes": "; ".join(each.flags)}


def _levels(model: ModelAccuracy) -> Iterator[tuple[Accuracy, _Record, _Record]]:
    """Each group, the columns that name it, and its pass@k."""
    passes: _Record = {f"pass@{k}": share for k, share in model.pass_at.items()}
    for level, groups in (("all", [model.overall]), ("type", model.types), ("subtype", model.subtypes)):
        for group in groups:
            names: _Record = {"model": model.model, "level": level, "type": group.type, "subtype": group.subtype}
            yield group, names | {"tasks": group.tasks}, passes if level == "all" else {}


def _pairs(analysis: Analysis) -> Iterator[_Record]:
    for pair in analysis.pairs:
        yield _test(pair) | _provenance(analysis, pair.ahead, "ahead_") | _provenance(analysis, pair.behind, "behind_")


def _baseline(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.changes:
        yield _test(each) | _provenance(analysis, each.model) | _provenance(analysis, each.baseline, "baseline_")


def _against_chance(analysis: Analysis) -> Iterator[_Record]:
    for name, found in analysis.against_chance.items():
        if found:
            figures = {column: value for column, value in _test(found).items() if column != "failures"}
            yield {"model": name, **figures, **_provenance(analysis, name)}


def _failure_split(analysis: Analysis) -> Iterator[_Record]:
    for name in analysis.runs:
        for tasks, split in analysis.failure_splits(name).items():
            yield {"model": name, "scope": tasks, **asdict(split), **_provenance(analysis, name)}


def _test(test: Pair | Change | AgainstChance) -> _Record:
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
        f"{prefix}footnotes": "; ".join(notes + ["Incomplete"] * model.incomplete + [*model.flags]),
        f"{prefix}task_set": conditions.tasks,
        f"{prefix}step": analysis.steps.get(name),
    }


def _ends(interval: Interval | None) -> _Record:
    return {"interval_low": interval.low if interval else None, "interval_high": interval.high if interval else None}
