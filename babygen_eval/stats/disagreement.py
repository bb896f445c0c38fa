"""Where two results folders judge the same outputs differently."""

from collections import Counter
from dataclasses import dataclass

from babygen_eval.stats.accuracy import Groups
from babygen_eval.stats.agreement import Confusion
from babygen_eval.stats.runs import Run
from babygen_eval.store.rows import Row
from babygen_eval.tasks.io.dataset import TaskId

_DECIDED = ("correct", "incorrect")


@dataclass(frozen=True)
class Dispute:
    round: str
    task_id: TaskId
    subtype: str
    first_verdict: str
    first_explanation: str
    second_verdict: str
    second_explanation: str


@dataclass(frozen=True)
class Disagreement:
    model: str
    first: str  # Folder names.
    second: str
    outputs: int  # Judged in both.
    unverified: int  # Of those, taken to be the same by model, round and task, as a hash is lacking.
    changed: int  # Left out: the file differs, or only one folder has it.
    undecided: int  # Ambiguous or error in either folder.
    confusion: Confusion  # Over the rest. The first folder is the judge and the second the reference.
    kappa: float | None
    outputs_by_subtype: dict[str, int]
    disputes: list[Dispute]


def compare_judges(first: Run, second: Run, groups: Groups) -> Disagreement | None:
    """None unless the runs are one model's outputs: the same name, and mostly the same files where hashes say."""
    if first.model != second.model:
        return None
    joined = [
        (name, rows[task], second.rounds[name][task])
        for name, rows in first.rounds.items()
        for task in first.summary.task_ids
        if task in rows and task in second.rounds.get(name, ())
    ]
    joined = [(name, one, other) for name, one, other in joined if not (one.missing and other.missing)]
    hashed = [one.output_hash == other.output_hash for _, one, other in joined if one.output_hash and other.output_hash]
    same = [(name, one, other) for name, one, other in joined if _may_be_same(one, other)]
    if not same or 2 * sum(hashed) < len(hashed):
        return None
    confusion = Confusion.count(
        (one.verdict == "correct", other.verdict == "correct")
        for _, one, other in same
        if one.verdict in _DECIDED and other.verdict in _DECIDED
    )
    return Disagreement(
        model=first.model,
        first=first.folder,
        second=second.folder,
        outputs=len(same),
        unverified=len(same) - sum(hashed),
        changed=len(joined) - len(same),
        undecided=len(same) - confusion.total,
        confusion=confusion,
        kappa=confusion.kappa,
        outputs_by_subtype=dict(Counter(groups[one.task_id][1] for _, one, _ in same)),
        disputes=[
            Dispute(name, one.task_id, groups[one.task_id][1], *_said(one), *_said(other))
            for name, one, other in same
            if one.verdict != other.verdict
        ],
    )


def _may_be_same(one: Row, other: Row) -> bool:
    if one.output_hash and other.output_hash:
        return one.output_hash == other.output_hash
    return not any(row.missing or row.opinions[0].reason == "generation_failed" for row in (one, other))


def _said(row: Row) -> tuple[str, str]:
    return row.verdict, f"{row.decision.by}: {row.decision.explanation}"
