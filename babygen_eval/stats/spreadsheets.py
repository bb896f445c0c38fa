"""CSV: unrounded figures, one observation a row. Each row names its judge, keys and overrides."""

import csv
from collections.abc import Iterator
from dataclasses import asdict
from io import StringIO

from babygen_eval.runtime.printable import printable
from babygen_eval.stats.analysis import Analysis
from babygen_eval.stats.intervals import Interval
from babygen_eval.stats.runs import label
from babygen_eval.stats.standings import Standing

_Record = dict[str, object]
_FORMULA_STARTS = ("=", "+", "-", "@")


def spreadsheets(analysis: Analysis) -> dict[str, str]:
    """The files that have rows, by name."""
    sheets = {"accuracy": _accuracy, "pairs": _pairs, "failures": _failures, "disputes": _disputes}
    return {name: _csv(records) for name, make in sheets.items() if (records := list(make(analysis)))}


def _accuracy(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.standings:
        passes = {f"pass@{k}": share for k, share in each.pass_at.items()}
        for level, groups in (("all", [each.overall]), ("type", each.types), ("subtype", each.subtypes)):
            for group in groups:
                yield {
                    **{"model": each.model, "level": level, "type": group.type, "subtype": group.subtype},
                    **{"tasks": group.tasks, "rounds": each.rounds, "accuracy": group.mean, "std": group.deviation},
                    **_ends(group.interval),
                    **{
                        name: getattr(group, name)
                        for name in ("upper_bound", "ambiguous", "error", "missing", "unscored")
                    },
                    **(passes if level == "all" else {}),
                    **_provenance(analysis, each),
                    "overrides": group.overridden,
                }


def _pairs(analysis: Analysis) -> Iterator[_Record]:
    standings = {each.model: each for each in analysis.standings}
    for pair in analysis.pairs:
        record: _Record = {}
        for name, value in asdict(pair).items():
            record |= _ends(pair.interval) if name == "interval" else {name: value}
        for side, model in (("ahead", pair.ahead), ("behind", pair.behind)):
            record |= {f"{side}_{name}": value for name, value in _provenance(analysis, standings[model]).items()}
        yield record


def _failures(analysis: Analysis) -> Iterator[_Record]:
    for each in analysis.measured:
        for failure in each.failures:
            yield {"model": each.model, **asdict(failure), **_provenance(analysis, each)}


def _disputes(analysis: Analysis) -> Iterator[_Record]:
    standings = {each.model: each for each in analysis.standings}
    for each in analysis.disagreements:
        sides = {
            f"{side}_{name}": value
            for side, folder in (("first", each.first), ("second", each.second))
            for name, value in _provenance(analysis, standings[label(each.model, folder)]).items()
        }
        for dispute in each.disputes:
            yield {"model": each.model, "first": each.first, "second": each.second, **asdict(dispute), **sides}


def _provenance(analysis: Analysis, standing: Standing) -> _Record:
    notes = [note.text for note in analysis.footnotes if standing.model in note.models]
    return {
        "judge": standing.conditions.judge,
        "keys": standing.conditions.keys,
        "overrides": standing.overall.overridden,
        "footnotes": "; ".join(notes + ["Incomplete"] * standing.incomplete),
        "task_set": standing.conditions.tasks,
    }


def _ends(interval: Interval | None) -> _Record:
    return {"interval_low": interval.low if interval else None, "interval_high": interval.high if interval else None}


def _csv(records: list[_Record]) -> str:
    writer = csv.DictWriter(text := StringIO(), list(dict.fromkeys(name for record in records for name in record)))
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in record.items()} for record in records)
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula; a leading apostrophe keeps it text."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
