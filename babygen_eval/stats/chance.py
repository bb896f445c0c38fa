"""What ringing one option at random would earn, and how a model compares with that."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from babygen_eval.stats.accuracy import Accuracy, Groups, ModelAccuracy, aggregate, group_of
from babygen_eval.stats.intervals import Interval
from babygen_eval.store.options import stored_options
from babygen_eval.store.results import Results, Rows
from babygen_eval.store.rows import Row
from babygen_eval.tasks.io.dataset import TaskId

Chances = dict[TaskId, float]  # Of the tasks with one right option.
_NO_ANSWER = ("missing_output", "refused", "puzzle_replaced", "no_mark", "flooded", "illegible", "wrong_piece")


@dataclass(frozen=True)
class FailureSplit:
    """Rows that are not correct, summed over rounds."""

    form: int = 0  # Did not answer in the form asked.
    wrong: int = 0  # Answered wrongly.
    unexplained: int = 0  # Incorrect by a VLM's or a person's word alone.
    undecided: int = 0  # Ambiguous, error and unscored.


@dataclass(frozen=True)
class AgainstChance:
    """A model on the tasks with one right option."""

    tasks: int
    accuracy: float
    interval: Interval
    upper_bound: float
    chance: float
    finding: Literal["above", "below", "not distinguishable"]  # Whether the interval leaves chance out.
    failures: FailureSplit


def find_chances(results: Results, task_ids: Sequence[TaskId]) -> tuple[Chances, int]:
    """Each guess's chance, and how many tasks may have one that no key tells."""
    counts = stored_options(results, task_ids)
    # A key that was passed over for a derived one belongs to another picture.
    misfits = {row.task_id for _, _, row in results.rows() if row.key_source == "derived" and row.key_warning}
    options = {task: None if task in misfits else counts[str(task)] for task in task_ids if str(task) in counts}
    chances = {task: 1 / count for task, count in options.items() if count}
    return chances, len(options) - len(chances)


def chance_accuracy(chances: Chances, unknown: int, tasks: Sequence[TaskId], groups: Groups) -> ModelAccuracy:
    """Chance as a row of the tables: an expectation, so with no rounds or interval. Other tasks count 0."""
    members = defaultdict(list)
    for task in tasks:
        group = group_of(task, groups)
        for name in ((), group[:1], group):
            members[name].append(chances.get(task, 0.0))

    def expected(*name: str) -> Accuracy:
        mean = fmean(members[name] or [0])
        named = dict(zip(("type", "subtype"), name, strict=False))
        return Accuracy(len(members[name]), 0, mean, None, None, mean, 0, 0, 0, 0, 0, **named)  # type: ignore[arg-type]

    types, subtypes = ([expected(*name) for name in sorted(members) if len(name) == depth] for depth in (1, 2))
    return ModelAccuracy("chance", 0, expected(), types, subtypes, flags=("at least",) if unknown else ())


def against_chance(rounds: Collection[Rows], chances: Chances) -> AgainstChance | None:
    """None where no task has one right option."""
    if not chances:
        return None
    overall, chance = aggregate("", rounds, list(chances), {}).overall, fmean(chances.values())
    assert overall.interval is not None
    low, high = overall.interval
    is_below = high + overall.upper_bound - overall.mean < chance  # Whatever becomes of the undecided rows.
    return AgainstChance(
        tasks=overall.tasks,
        accuracy=overall.mean,
        interval=overall.interval,
        upper_bound=overall.upper_bound,
        chance=chance,
        finding="above" if low > chance else "below" if is_below else "not distinguishable",
        failures=split_failures(rounds, chances, chances),
    )


def split_failures(rounds: Collection[Rows], tasks: Iterable[TaskId], chances: Chances) -> FailureSplit:
    rows = ((each.get(task), task in chances) for task in tasks for each in rounds)
    return FailureSplit(**Counter(_failure(row, one) for row, one in rows if not row or row.verdict != "correct"))


def _failure(row: Row | None, wants_one_mark: bool) -> str:
    if row is None or row.verdict != "incorrect":
        return "undecided"
    first = row.opinions[0]  # Only the CV judge says what is wrong.
    if first.verdict != "incorrect" or first.reason == "vlm_mismatch":
        return "unexplained"
    return "form" if first.reason in _NO_ANSWER or (wants_one_mark and first.reason == "extra_marks") else "wrong"
