"""The one count of accuracy, from which the summary, the statistics, every table and the viewer take their figures."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import stdev

from babygen_eval.stats.estimates import clustered_interval, pass_at
from babygen_eval.stats.intervals import Interval
from babygen_eval.store.results import Rows
from babygen_eval.tasks.io.dataset import TaskId

Group = tuple[str, str]  # Type and subtype.
Groups = dict[TaskId, Group]
_NOT_SCORED = ("Not scored", "Not scored")


@dataclass(frozen=True)
class Accuracy:
    """On one group of tasks. Shares are from 0 to 1, and means over rounds; counts are rows, summed over rounds."""

    tasks: int
    rounds: int
    mean: float
    deviation: float | None  # Sample deviation over rounds; None for one round.
    interval: Interval | None  # None for a published figure.
    upper_bound: float  # Were every ambiguous, error and unscored row correct.
    correct: int
    incorrect: int
    ambiguous: int
    error: int
    missing: int  # Among the incorrect.
    unscored: int = 0
    overridden: int = 0
    vlm_decided: int = 0
    type: str = ""  # Empty for all tasks.
    subtype: str = ""  # Empty for a whole type.


@dataclass(frozen=True)
class Failure:
    verdict: str
    reason: str
    rows: int


@dataclass(frozen=True)
class ModelAccuracy:
    model: str
    rounds: int
    overall: Accuracy
    types: list[Accuracy]
    subtypes: list[Accuracy] = field(default_factory=list)
    pass_at: dict[int, float] = field(default_factory=dict)
    solved_every_round: float | None = None
    failures: list[Failure] = field(default_factory=list)
    incomplete: bool = False  # A task was not scored, or its request failed.
    published: bool = False


def aggregate(model: str, rounds: Sequence[Rows], tasks: Sequence[TaskId], groups: Groups) -> ModelAccuracy:
    """A model's accuracy in one round or several. `tasks` is the denominator: one without a row is not correct."""
    by_type, by_subtype = defaultdict(list), defaultdict(list)
    for task in tasks:
        group = groups.get(task, _NOT_SCORED)
        by_type[group[0]].append(task)
        by_subtype[group].append(task)
    overall = _accuracy(rounds, tasks)
    decisions = (rows[task].decision for rows in rounds for task in tasks if task in rows)
    failures = Counter((str(each.verdict), each.reason) for each in decisions if each.verdict != "correct")
    failures += Counter({("none", "not_scored"): overall.unscored})
    solved = list(count_rounds("correct", rounds, tasks).values())
    return ModelAccuracy(
        model=model,
        rounds=len(rounds),
        overall=overall,
        types=[_accuracy(rounds, members, name) for name, members in sorted(by_type.items())],
        subtypes=[_accuracy(rounds, members, *group) for group, members in sorted(by_subtype.items())],
        pass_at={k: pass_at(k, solved, len(rounds)) for k in range(1, len(rounds) + 1) if tasks},
        solved_every_round=solved.count(len(rounds)) / len(tasks) if tasks else None,
        failures=[
            Failure(*kind, failures[kind]) for kind in sorted(failures, key=lambda kind: (-failures[kind], kind))
        ],
        incomplete=any(reason in ("not_scored", "generation_failed") for _, reason in failures),
    )


def count_rounds(verdict: str, rounds: Sequence[Rows], tasks: Sequence[TaskId]) -> dict[TaskId, int]:
    """In how many rounds each task has this verdict."""
    return {task: sum(task in rows and rows[task].verdict == verdict for rows in rounds) for task in tasks}


def groups_of(rounds: Sequence[Rows]) -> Groups:
    """Each task's type and subtype, as its last row names them."""
    return {task: (row.type, row.subtype) for rows in rounds for task, row in rows.items()}


def _accuracy(rounds: Sequence[Rows], tasks: Sequence[TaskId], type_name: str = "", subtype: str = "") -> Accuracy:
    scored = [[rows[task] for task in tasks if task in rows] for rows in rounds]
    decisions = [[row.decision for row in rows] for rows in scored]
    by_round = [Counter(decision.verdict for decision in each) for each in decisions]
    verdicts, deciders = sum(by_round, Counter()), Counter(decision.by for each in decisions for decision in each)
    shares = [each["correct"] / max(len(tasks), 1) for each in by_round]
    bounds = [(len(tasks) - each["incorrect"]) / max(len(tasks), 1) for each in by_round]
    solved = list(count_rounds("correct", rounds, tasks).values())
    return Accuracy(
        tasks=len(tasks),
        rounds=len(rounds),
        mean=sum(shares) / len(rounds),
        deviation=stdev(shares) if len(rounds) > 1 else None,
        interval=clustered_interval(solved, len(rounds)) if tasks else None,
        upper_bound=sum(bounds) / len(rounds),
        correct=verdicts["correct"],
        incorrect=verdicts["incorrect"],
        ambiguous=verdicts["ambiguous"],
        error=verdicts["error"],
        missing=sum(row.missing for rows in scored for row in rows),
        unscored=len(tasks) * len(rounds) - verdicts.total(),
        overridden=deciders["human"],
        vlm_decided=deciders["vlm"],
        type=type_name,
        subtype=subtype,
    )
