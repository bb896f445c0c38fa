"""Chance beside the runs of several folders, which may hold different tasks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from babygen_eval.stats.accuracy import Groups, ModelAccuracy
from babygen_eval.stats.chance import chance_accuracy
from babygen_eval.stats.runs import Run, label


@dataclass(frozen=True)
class Guess:
    """Chance on one set of tasks."""

    accuracy: ModelAccuracy
    runs: list[Run]  # Those on these tasks.


def guesses_beside(runs: Sequence[Run], groups: Mapping[Run, Groups]) -> list[Guess]:
    """One, unless the folders' tasks or keys differ; then each is named after its first folder."""
    alike = defaultdict(list)
    for run in runs:
        summary = run.summary
        alike[frozenset(summary.task_ids), frozenset(summary.chances.items()), summary.unknown_chances].append(run)
    guesses = []
    for members in alike.values():
        first = members[0]
        summary, tasks = first.summary, first.summary.task_ids
        named = {task: group for run in reversed(members) for task, group in groups[run].items()}
        accuracy = chance_accuracy(summary.chances, summary.unknown_chances, tasks, named)
        needs_folder = len(alike) > 1 or any(run.label == accuracy.model for run in runs)
        rounds = range(1, max(len(run.rounds) for run in runs) + 1)
        pass_at = {k: sum(1 - (1 - each) ** k for each in summary.chances.values()) / len(tasks) for k in rounds}
        name = label(accuracy.model, f"tasks of {first.folder}") if needs_folder else accuracy.model
        guesses.append(Guess(replace(accuracy, model=name, pass_at=pass_at), members))
    return guesses
