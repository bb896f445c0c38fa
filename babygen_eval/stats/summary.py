"""``summary.json``: every field of the official toolkit's, and our own beside them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from statistics import fmean, stdev
from typing import Any

from babygen_eval.stats.cross_check import summarise_vlm
from babygen_eval.stats.fidelity import summarise_fidelity
from babygen_eval.store.results import Results, Rows
from babygen_eval.store.rows import RESULTS_FORMAT, Row
from babygen_eval.tasks.io.dataset import TaskId

Summary = dict[str, Any]
_Names = dict[TaskId, tuple[str, str]]  # Type and subtype.
COUNTS = ("correct", "incorrect", "ambiguous", "error", "missing_gen", "not_in_results", "overridden", "vlm_decided")
_NOTE = (
    "Accuracy = correct / total_tasks. A missing output is incorrect. "
    "The upper bound also counts ambiguous, error and unscored rows as correct."
)


def summarise(results: Results, task_ids: Sequence[TaskId] | None = None) -> Summary:
    """Accuracy over `task_ids`, by default the results' own denominator."""
    ids = list(results.task_ids if task_ids is None else task_ids)
    wanted = set(ids)
    rows = [row for _, _, each in results.rounds() for row in each.values() if row.task_id in wanted]
    names = {row.task_id: (row.type, row.subtype) for row in rows}
    models: dict[str, dict[str, Summary]] = defaultdict(dict)
    for model, round_name, round_rows in results.rounds():
        models[model][round_name] = _summarise_round(round_rows, ids, names)
    manifest = results.manifest
    return {
        "generated_at": datetime.now().isoformat(),
        "total_tasks": len(ids),
        "note": _NOTE,
        "format_version": RESULTS_FORMAT,
        "filter": manifest.filter if manifest else "",
        "judge_versions": sorted({row.judge_version for row in rows if row.judge_version}),
        "keys_version": manifest.keys_version if manifest else None,
        "key_sources": dict(Counter({row.task_id: row.key_source for row in rows if row.key_source}.values())),
        "key_conflicts": _by_task(rows, lambda row: row.key_conflict),
        "key_warnings": _by_task(rows, lambda row: row.key_warning),
        "vlm_judges": sorted({source for row in rows if (source := row.decision.source)}),
        "vlm": summarise_vlm(results, wanted),
        "fidelity": summarise_fidelity(results, wanted),
        "models": {model: _summarise_model(rounds) for model, rounds in models.items()},
    }


def _summarise_model(rounds: dict[str, Summary]) -> Summary:
    overall = [each["overall"] for each in rounds.values()]
    accuracies = [each["accuracy"] for each in overall]

    def across_rounds(breakdown: str) -> Summary:
        groups = defaultdict(list)
        for each in rounds.values():
            for name, group in each["breakdown"][breakdown].items():
                groups[name].append(group)
        return {
            name: {
                **_spread([group["accuracy"] for group in each]),
                "upper_bound": fmean(group["upper_bound"] for group in each),
                "total": each[0]["total"],
                **{count: sum(group[count] for group in each) for count in ("ambiguous", "error", "missing_gen")},
            }
            for name, each in groups.items()
        }

    return {
        "num_rounds": len(rounds),
        "mean_accuracy": _spread(accuracies)["mean"],
        "std_accuracy": _spread(accuracies)["std"],
        "round_accuracies": accuracies,
        "upper_bound": fmean(each["upper_bound"] for each in overall),
        "counts": {count: sum(each[count] for each in overall) for count in COUNTS},
        "incomplete_rounds": [name for name, each in rounds.items() if each["overall"]["incomplete"]],
        "type_accuracies": across_rounds("by_type"),
        "subtype_accuracies": across_rounds("by_subtype"),
        "rounds": rounds,
    }


def _summarise_round(rows: Rows, ids: list[TaskId], names: _Names) -> Summary:
    by_type, by_subtype = defaultdict(list), defaultdict(list)
    for task in ids:
        row = rows.get(task)
        type_name, subtype = (row.type, row.subtype) if row else names.get(task, ("Not scored", "Not scored"))
        by_type[type_name].append(row)
        by_subtype[f"{type_name}/{subtype}"].append(row)
    present = [rows[task] for task in ids if task in rows]
    tally = _tally([rows.get(task) for task in ids])
    unfinished = any(row.decision.reason == "generation_failed" for row in present)
    return {
        "overall": {
            **tally,
            "evaluated": len(present),
            "api_errors": tally["error"],
            "incomplete": unfinished or tally["not_in_results"] > 0,
        },
        "breakdown": {
            "by_type": {name: _tally(group) for name, group in sorted(by_type.items())},
            "by_subtype": {name: _tally(group) for name, group in sorted(by_subtype.items())},
        },
        "reasons": dict(Counter(row.decision.reason for row in present).most_common()),
    }


def _tally(rows: Sequence[Row | None]) -> Summary:
    present = [row for row in rows if row]
    decisions = [row.decision for row in present]
    verdicts, deciders = Counter(each.verdict for each in decisions), Counter(each.by for each in decisions)
    total = len(rows)
    return {
        "total": total,
        **{verdict: verdicts[verdict] for verdict in ("correct", "incorrect", "ambiguous", "error")},
        "missing_gen": sum(row.missing for row in present),
        "not_in_results": total - len(present),
        "overridden": deciders["human"],
        "vlm_decided": deciders["vlm"],
        "accuracy": verdicts["correct"] / max(total, 1),
        "upper_bound": (total - verdicts["incorrect"]) / max(total, 1),
    }


def _spread(values: list[float]) -> dict[str, float]:
    return {"mean": sum(values) / len(values), "std": stdev(values) if len(values) > 1 else 0.0}


def _by_task(rows: list[Row], message: Callable[[Row], str | None]) -> list[Summary]:
    found = {row.task_id: message(row) for row in rows if message(row)}
    return [{"taskId": task, "message": text} for task, text in found.items()]
