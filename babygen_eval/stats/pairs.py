"""Paired tests between models, on the tasks that both were scored on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from babygen_eval.stats.estimates import difference_interval, holm, sign_flip_p
from babygen_eval.stats.intervals import Interval
from babygen_eval.stats.runs import Run
from babygen_eval.tasks.io.dataset import TaskId

ALPHA = 0.05
Fragility = Literal["lead", "significance"]  # What is lost if the trailing model's undecided rows are correct.


@dataclass(frozen=True)
class Pair:
    ahead: str
    behind: str
    tasks: int
    difference: float
    interval: Interval  # Not corrected for the number of pairs.
    p: float
    p_holm: float
    significant: bool
    undecided: int  # The trailing model's ambiguous, error and unscored rows.
    least_difference: float  # Were those all correct.
    fragile: Fragility | None
    same_judge: bool
    tasks_left_out: int  # Scored for only one of the two.


def pairs_to_test(runs: Sequence[Run], judged_twice: Collection[tuple[Run, Run]]) -> list[tuple[Run, Run]]:
    """Every two runs; but outputs that two folders judged meet the others within each folder, under one judge."""
    also_in = {(run, twin.folder) for pair in judged_twice for run, twin in (pair, pair[::-1])}
    return [
        (one, other)
        for one, other in combinations(runs, 2)
        if (one, other.folder) not in also_in and (other, one.folder) not in also_in
    ]


def shared_tasks(one: Run, other: Run) -> list[TaskId]:
    shared = (one.scored & other.scored) - one.clashes(other)
    return [task for task in one.summary.task_ids if task in shared]


def compare_pairs(pairs: Sequence[tuple[Run, Run]]) -> list[Pair]:
    """Test pairs that share tasks, as one family for Holm's correction."""
    ordered = [(one, other) if sum(_gaps(one, other, other.solved)) >= 0 else (other, one) for one, other in pairs]
    p_values = [sign_flip_p(_gaps(ahead, behind, behind.solved)) for ahead, behind in ordered]
    adjusted = holm(p_values)
    compared = []
    for index, (ahead, behind) in enumerate(ordered):
        gaps, least = _gaps(ahead, behind, behind.solved), _gaps(ahead, behind, behind.solved_at_most)
        whole = len(ahead.rounds) * len(behind.rounds)
        significant = adjusted[index] < ALPHA
        fragile: Fragility | None = None
        if sum(least) <= 0 < sum(gaps):
            fragile = "lead"
        elif significant and holm([*p_values[:index], sign_flip_p(least), *p_values[index + 1 :]])[index] >= ALPHA:
            fragile = "significance"
        compared.append(
            Pair(
                ahead=ahead.label,
                behind=behind.label,
                tasks=len(gaps),
                difference=sum(gaps) / whole / len(gaps),
                interval=difference_interval([gap / whole for gap in gaps], min(len(ahead.rounds), len(behind.rounds))),
                p=p_values[index],
                p_holm=adjusted[index],
                significant=significant,
                undecided=(sum(gaps) - sum(least)) // len(ahead.rounds),
                least_difference=sum(least) / whole / len(gaps),
                fragile=fragile,
                same_judge=ahead.judge_versions == behind.judge_versions and ahead.vlm_judges == behind.vlm_judges,
                tasks_left_out=len(ahead.scored | behind.scored) - len(gaps),
            )
        )
    return compared


def _gaps(one: Run, other: Run, solved_by_other: Mapping[TaskId, int]) -> list[int]:
    """Each shared task's difference in accuracy, times both numbers of rounds so that it is whole."""
    return [
        one.solved[task] * len(other.rounds) - solved_by_other[task] * len(one.rounds)
        for task in shared_tasks(one, other)
    ]
