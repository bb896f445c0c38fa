"""The one count of accuracy, from which the summary, the statistics, every table and the viewer take their figures."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import stdev
from typing import NamedTuple

from babygen_eval.stats.estimates import clustered_interval, pass_at
from babygen_eval.stats.intervals import Interval
from babygen_eval.store.results import Rows
from babygen_eval.store.rows import Row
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
    vlm_failed: int = 0  # Among the errors.
    type: str = ""  # Empty for all tasks.
    subtype: str = ""  # Empty for a whole type.

    @property
    def undecided(self) -> int:
        return self.ambiguous + self.error + self.unscored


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
    flags: Sequence[str] = ()  # What no table may show this model without.

    @property
    def remarks(self) -> list[str]:
        """All that stands beside its name."""
        return ["incomplete"] * self.incomplete + [*self.flags]


class _Outcome(NamedTuple):
    """Of one task in one round. The default is that of a task without a row."""

    verdict: str = "none"
    reason: str = "not_scored"
    by: str = ""
    missing: bool = False


def aggregate(
    model: str, rounds: Collection[Rows], tasks: Sequence[TaskId], groups: Groups, flags: Sequence[str] = ()
) -> ModelAccuracy:
    """A model's accuracy in one round or several. `tasks` is the denominator: one without a row is not correct."""
    outcomes = [[_outcome(rows.get(task)) for rows in rounds] for task in tasks]
    by_type, by_subtype = defaultdict(list), defaultdict(list)
    for task, its_outcomes in zip(tasks, outcomes, strict=True):
        group = group_of(task, groups)
        by_type[group[0]].append(its_outcomes)
        by_subtype[group].append(its_outcomes)
    failures = Counter((each.verdict, each.reason) for each in chain(*outcomes) if each.verdict != "correct")
    commonest_first = sorted(failures, key=lambda kind: (-failures[kind], kind))
    solved, count = _solved(outcomes), len(rounds)
    return ModelAccuracy(
        model=model,
        rounds=count,
        overall=_accuracy(outcomes, count),
        types=[_accuracy(by_type[name], count, name) for name in sorted(by_type)],
        subtypes=[_accuracy(by_subtype[group], count, *group) for group in sorted(by_subtype)],
        pass_at={k: pass_at(k, solved, count) for k in range(1, count + 1)} if tasks else {},
        solved_every_round=solved.count(count) / len(tasks) if tasks else None,
        failures=[Failure(*kind, failures[kind]) for kind in commonest_first],
        incomplete=any(reason in ("not_scored", "generation_failed") for _, reason in failures),
        flags=flags,
    )


def group_of(task: TaskId, groups: Groups) -> Group:
    return groups.get(task, _NOT_SCORED)


def groups_of(rows: Iterable[Row]) -> Groups:
    """Each task's type and subtype, as its last row names them."""
    return {row.task_id: (row.type, row.subtype) for row in rows}


def _outcome(row: Row | None) -> _Outcome:
    if row is None:
        return _Outcome()
    decision = row.decision
    return _Outcome(decision.verdict, decision.reason, decision.by, row.missing)


def _solved(outcomes: list[list[_Outcome]]) -> list[int]:
    return [sum(each.verdict == "correct" for each in task) for task in outcomes]


def _accuracy(outcomes: list[list[_Outcome]], rounds: int, type_name: str = "", subtype: str = "") -> Accuracy:
    """`outcomes` are by task, then round."""
    tasks = len(outcomes)
    by_round = [Counter(task[index].verdict for task in outcomes) for index in range(rounds)]
    verdicts, deciders = sum(by_round, Counter()), Counter(each.by for each in chain(*outcomes))
    vlm_failed = sum(each.reason == "vlm_failed" for each in chain(*outcomes))
    shares = [each["correct"] / max(tasks, 1) for each in by_round]
    return Accuracy(
        tasks=tasks,
        rounds=rounds,
        mean=sum(shares) / rounds,
        deviation=stdev(shares) if rounds > 1 else None,
        interval=clustered_interval(_solved(outcomes), rounds) if tasks else None,
        upper_bound=sum((tasks - each["incorrect"]) / max(tasks, 1) for each in by_round) / rounds,
        correct=verdicts["correct"],
        incorrect=verdicts["incorrect"],
        ambiguous=verdicts["ambiguous"],
        error=verdicts["error"],
        missing=sum(each.missing for each in chain(*outcomes)),
        unscored=verdicts["none"],
        overridden=deciders["human"],
        vlm_decided=deciders["vlm"] - vlm_failed,
        vlm_failed=vlm_failed,
        type=type_name,
        subtype=subtype,
    )
