"""One results folder's figures, and their form in ``summary.json``: every field of the official toolkit's, and ours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from babygen_eval.stats.accuracy import Accuracy, ModelAccuracy, aggregate, groups_of
from babygen_eval.stats.chance import against_chance, chance_accuracy, find_chances, split_failures
from babygen_eval.stats.coverage import coverage_of
from babygen_eval.stats.fidelity import summarise_fidelity
from babygen_eval.stats.vlm import summarise_vlm
from babygen_eval.store.results import Results, Rows
from babygen_eval.store.rows import RESULTS_FORMAT, LocatedRow
from babygen_eval.tasks.io.dataset import TaskId

NOTE = (
    "Accuracy = correct / total_tasks. A missing output is incorrect. "
    "The upper bound also counts ambiguous, error and unscored rows as correct."
)
_Json = dict[str, Any]


class Summary:
    """`models` holds each model's accuracy over the rounds that count, and `rounds` its accuracy in every one."""

    def __init__(self, results: Results, task_ids: Sequence[TaskId] | None = None) -> None:
        """Over `task_ids`, by default the results' own denominator."""
        self.results, self.time = results, datetime.now()
        self.task_ids = list(results.task_ids if task_ids is None else task_ids)
        self.filter = results.manifest.filter if results.manifest else ""
        self.keys_version = results.manifest.keys_version if results.manifest else None

        self.never_requested = len(results.never_requested)

        wanted = set(self.task_ids)
        self.every_round: dict[str, dict[str, Rows]] = {}  # Rows of the denominator, by model and round, in order.
        for model, name, each in results.rounds():
            self.every_round.setdefault(model, {})[name] = {task: row for task, row in each.items() if task in wanted}
        self.coverage = {
            model: coverage_of(results, model, rounds, wanted) for model, rounds in self.every_round.items()
        }
        self.rows = {  # Those of the rounds that count.
            model: {name: each for name, each in rounds.items() if name not in self.coverage[model].left_out}
            for model, rounds in self.every_round.items()
        }
        rows = [row for rounds in self.every_round.values() for each in rounds.values() for row in each.values()]
        known = groups_of(rows)  # Names the tasks that only other rounds have a row for.

        def accuracy(model: str, *rounds: Rows, flags: Sequence[str] = ()) -> ModelAccuracy:
            own = groups_of(row for each in rounds for row in each.values())
            return aggregate(model, rounds, self.task_ids, known | own, flags)

        self.models = {
            model: accuracy(model, *rounds.values(), flags=self.coverage[model].flags)
            for model, rounds in self.rows.items()
        }
        self.rounds = {
            model: {name: accuracy(model, each) for name, each in rounds.items()}
            for model, rounds in self.every_round.items()
        }
        self.chances, self.unknown_chances = find_chances(results, self.task_ids)
        self.chance = chance_accuracy(self.chances, self.unknown_chances, self.task_ids, known)
        self.judge_versions = sorted({row.judge_version for row in rows if row.judge_version})
        self.key_sources = dict(Counter({row.task_id: row.key_source for row in rows if row.key_source}.values()))
        self.key_dir = results.manifest.key_dir if results.manifest else None
        custom = {row.task_id for row in rows if row.key_source == "custom"}
        self.custom_keys = [task for task in self.task_ids if task in custom]
        self.lapsed = [  # Rows whose output was replaced after a person's verdict.
            LocatedRow(model, name, row)
            for model, rounds in self.every_round.items()
            for name, each in rounds.items()
            for task in self.task_ids
            if (row := each.get(task)) and row.verdict_lapsed
        ]
        self.key_conflicts = {row.task_id: row.key_conflict for row in rows if row.key_conflict}
        self.key_warnings = {row.task_id: row.key_warning for row in rows if row.key_warning}
        decisions = (row.decision for row in rows)
        self.vlm_judges = sorted({each.source for each in decisions if each.source and each.is_vlm_verdict})
        self.vlm = summarise_vlm(results, self.task_ids, self.rows)
        self.fidelity = summarise_fidelity(results, wanted)

    def stored(self) -> _Json:
        return {
            "generated_at": self.time.isoformat(),
            "total_tasks": len(self.task_ids),
            "note": NOTE,
            "format_version": RESULTS_FORMAT,
            "filter": self.filter,
            "never_requested": self.never_requested,
            "judge_versions": self.judge_versions,
            "keys_version": self.keys_version,
            "key_sources": self.key_sources,
            "key_dir": self.key_dir,
            "custom_keys": self.custom_keys,
            "key_conflicts": [{"taskId": task, "message": text} for task, text in self.key_conflicts.items()],
            "key_warnings": [{"taskId": task, "message": text} for task, text in self.key_warnings.items()],
            "lapsed_verdicts": [
                {"model": model, "round": name, "taskId": row.task_id} for model, name, row in self.lapsed
            ],
            "vlm_judges": self.vlm_judges,
            "vlm": self.vlm,
            "fidelity": self.fidelity,
            "chance": stored_chance(self.chance, len(self.chances), self.unknown_chances),
            "models": {name: _stored_model(self, name) for name in self.models},
        }


def stored_chance(chance: ModelAccuracy, tasks: int, unknown: int) -> _Json:
    """`tasks` have one right option, and of `unknown` others no key says."""
    return {
        "overall": chance.overall.mean,
        "tasks": tasks,
        "unknown_tasks": unknown,
        "by_type": {group.type: group.mean for group in chance.types},
        "by_subtype": {f"{group.type}/{group.subtype}": group.mean for group in chance.subtypes},
    }


def _stored_model(summary: Summary, model_name: str) -> _Json:
    model, rounds, rows = summary.models[model_name], summary.rounds[model_name], summary.every_round[model_name]
    counted, coverage = summary.rows[model_name], summary.coverage[model_name]
    versus = against_chance(counted.values(), summary.chances)
    return {
        "num_rounds": model.rounds,
        "mean_accuracy": model.overall.mean,
        "std_accuracy": model.overall.deviation or 0.0,
        "round_accuracies": [rounds[name].overall.mean for name in counted],
        "upper_bound": model.overall.upper_bound,
        "counts": _counts(model.overall),
        "incomplete_rounds": [name for name, each in rounds.items() if each.incomplete],
        "partial_rounds": list(coverage.partial),
        "rounds_left_out": coverage.left_out,
        "rounds_gone": coverage.gone,
        "against_chance": versus and asdict(versus),
        "failure_split": asdict(split_failures(counted.values(), summary.task_ids, summary.chances)),
        "type_accuracies": {group.type: _stored_group(group) for group in model.types},
        "subtype_accuracies": {f"{group.type}/{group.subtype}": _stored_group(group) for group in model.subtypes},
        "rounds": {name: _stored_round(each, rows[name]) for name, each in rounds.items()},
    }


def _stored_group(group: Accuracy) -> _Json:
    """A type or subtype, over all rounds."""
    shares = {"mean": group.mean, "std": group.deviation or 0.0, "upper_bound": group.upper_bound}
    counts = {"total": group.tasks, "ambiguous": group.ambiguous, "error": group.error, "missing_gen": group.missing}
    return shares | counts


def _stored_round(one: ModelAccuracy, rows: Rows) -> _Json:
    def tally(group: Accuracy) -> _Json:
        return {"total": group.tasks, **_counts(group), "accuracy": group.mean, "upper_bound": group.upper_bound}

    return {
        "overall": {
            **tally(one.overall),
            "evaluated": len(rows),
            "api_errors": one.overall.error,
            "incomplete": one.incomplete,
        },
        "breakdown": {
            "by_type": {group.type: tally(group) for group in one.types},
            "by_subtype": {f"{group.type}/{group.subtype}": tally(group) for group in one.subtypes},
        },
        "reasons": dict(Counter(row.decision.reason for row in rows.values()).most_common()),
    }


def _counts(group: Accuracy) -> dict[str, int]:
    return {
        "correct": group.correct,
        "incorrect": group.incorrect,
        "ambiguous": group.ambiguous,
        "error": group.error,
        "missing_gen": group.missing,
        "not_in_results": group.unscored,
        "overridden": group.overridden,
        "vlm_decided": group.vlm_decided,
        "vlm_failed": group.vlm_failed,
    }
