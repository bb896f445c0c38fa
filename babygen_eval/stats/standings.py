"""One model's figures: over all its tasks, and by type and subtype."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import stdev

from babygen_eval.stats.conditions import Conditions, conditions_of
from babygen_eval.stats.estimates import clustered_interval, pass_at
from babygen_eval.stats.intervals import Interval
from babygen_eval.stats.runs import Group, Run
from babygen_eval.tasks.io.dataset import TaskId

_NOT_SCORED = ("Not scored", "Not scored")


@dataclass(frozen=True)
class Accuracy:
    """Shares are from 0 to 1; counts are rows, summed over rounds."""

    tasks: int
    mean: float
    deviation: float | None  # Sample deviation over rounds; None for one round.
    interval: Interval | None  # None for a published figure.
    upper_bound: float
    ambiguous: int
    error: int
    missing: int
    unscored: int = 0
    overridden: int = 0
    type: str = ""  # Empty for all tasks.
    subtype: str = ""  # Empty for a whole type.


@dataclass(frozen=True)
class Failure:
    verdict: str
    reason: str
    rows: int


@dataclass(frozen=True)
class Standing:
    model: str
    rounds: int
    conditions: Conditions
    overall: Accuracy
    types: list[Accuracy]
    subtypes: list[Accuracy] = field(default_factory=list)
    pass_at: dict[int, float] = field(default_factory=dict)
    solved_every_round: float | None = None
    failures: list[Failure] = field(default_factory=list)
    incomplete: bool = False
    published: bool = False


def standing_of(run: Run, groups: Mapping[TaskId, Group]) -> Standing:
    by_type, by_subtype = defaultdict(list), defaultdict(list)
    for task in run.by_task:
        group = groups.get(task, _NOT_SCORED)
        by_type[group[0]].append(task)
        by_subtype[group].append(task)
    solved, rounds = list(run.solved.values()), len(run.rounds)
    overall = _accuracy(run, list(run.by_task))
    failures = Counter((str(row.verdict), row.decision.reason) for row in run.rows if row.verdict != "correct")
    failures += Counter({("none", "not_scored"): overall.unscored})
    return Standing(
        model=run.label,
        rounds=rounds,
        conditions=conditions_of(run),
        overall=overall,
        types=[_accuracy(run, tasks, name) for name, tasks in sorted(by_type.items())],
        subtypes=[_accuracy(run, tasks, *group) for group, tasks in sorted(by_subtype.items())],
        pass_at={k: pass_at(k, solved, rounds) for k in range(1, rounds + 1)},
        solved_every_round=solved.count(rounds) / len(solved),
        failures=[
            Failure(*kind, rows) for kind, rows in sorted(failures.items(), key=lambda each: (-each[1], each[0]))
        ],
        incomplete=bool(run.summary["incomplete_rounds"]),
    )


def _accuracy(run: Run, tasks: Sequence[TaskId], type_name: str = "", subtype: str = "") -> Accuracy:
    rows = [row for task in tasks for row in run.by_task[task]]
    verdicts, places = Counter(row.verdict for row in rows), len(tasks) * len(run.rounds)
    by_round = [
        sum(task in each and each[task].verdict == "correct" for task in tasks) / len(tasks)
        for each in run.rounds.values()
    ]
    return Accuracy(
        tasks=len(tasks),
        mean=verdicts["correct"] / places,
        deviation=stdev(by_round) if len(by_round) > 1 else None,
        interval=clustered_interval([run.solved[task] for task in tasks], len(run.rounds)),
        upper_bound=(places - verdicts["incorrect"]) / places,
        ambiguous=verdicts["ambiguous"],
        error=verdicts["error"],
        missing=sum(row.missing for row in rows),
        unscored=places - len(rows),
        overridden=sum(row.decision.by == "human" for row in rows),
        type=type_name,
        subtype=subtype,
    )
