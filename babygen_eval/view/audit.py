"""A blind check of the judge against a person, on a random sample stratified by the judge's verdict.

Only the seed, size and model are stored. The sample follows from those and the rows, and the answers are the blind
reviews in the log, so an audit survives a restart, can be enlarged, and after a re-score measures the new verdicts.
"""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from babygen_eval.stats.intervals import wilson
from babygen_eval.store.reviews import Reviews
from babygen_eval.store.rows import RESULTS_FORMAT
from babygen_eval.store.versioned import Stored, read_record
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.view.live import Entry, short_digest

AUDIT_NAME = "audit.json"


class AuditPlan(Stored):
    format_version: int = RESULTS_FORMAT
    seed: str = Field(default_factory=lambda: secrets.token_hex(8))
    size: int = Field(ge=2)
    model: str | None = None  # None for all models together.


class Estimate(NamedTuple):
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Stratum:
    population: int
    answered: int
    wrong: int  # Answers that contradict the judge.

    @property
    def error(self) -> Estimate | None:
        """Wilson's interval, corrected for a finite population. None while nothing is known."""
        share = self.wrong / max(self.answered, 1)
        if self.answered == self.population:
            return Estimate(share, share, share)
        if not self.answered:
            return None
        effective = self.answered * (self.population - 1) / (self.population - self.answered)
        return Estimate(share, *wilson(share * effective, effective))


@dataclass(frozen=True)
class Findings:
    accepted: Stratum
    rejected: Stratum
    rows: int  # Also the missing, ambiguous and error rows, which are not sampled.
    disagreements: list[Entry]

    @property
    def error(self) -> Estimate | None:
        """The share of all the judge's verdicts that the person would reverse."""
        judged = max(self.accepted.population + self.rejected.population, 1)
        return _weighted([(each.population / judged, each.error) for each in (self.accepted, self.rejected)])

    @property
    def accuracy(self) -> Estimate | None:
        """The accuracy if the person had given all those verdicts."""
        wrong, rows = self.accepted.error, max(self.rows, 1)
        upheld = wrong and Estimate(1 - wrong.share, 1 - wrong.high, 1 - wrong.low)
        return _weighted(
            [(self.accepted.population / rows, upheld), (self.rejected.population / rows, self.rejected.error)]
        )


class Audit:
    def __init__(self, plan: AuditPlan, entries: Sequence[Entry], answers: Reviews) -> None:
        self.plan, self._answers = plan, answers
        self._scope = [entry for entry in entries if plan.model in (None, entry.model)]
        self._strata: dict[str, list[Entry]] = {"correct": [], "incorrect": []}
        for entry in self._scope:
            if entry.row.output_hash and (verdict := judge_verdict(entry)) in self._strata:
                self._strata[verdict].append(entry)
        # Half from each: accepted outputs are few, and a false accept is the worst error.
        accepted, rejected = (sorted(each, key=lambda e: self._lot("draw", e)) for each in self._strata.values())
        accepted = accepted[: max(plan.size // 2, plan.size - len(rejected))]
        drawn = accepted + rejected[: plan.size - len(accepted)]
        # A second lot gives the order and the names, so that neither tells the stratum.
        self.sample = dict(sorted((self._lot("show", entry), entry) for entry in drawn))

    def answer(self, entry: Entry) -> str | None:
        review = self._answers.get((entry.row.task_id, entry.row.output_hash))
        return review.verdict if review else None

    def findings(self) -> Findings:
        answered = [entry for entry in self.sample.values() if self.answer(entry)]
        wrong = [entry for entry in answered if self.answer(entry) != judge_verdict(entry)]
        accepted, rejected = (
            Stratum(len(members), *(sum(judge_verdict(e) == verdict for e in some) for some in (answered, wrong)))
            for verdict, members in self._strata.items()
        )
        return Findings(accepted, rejected, len(self._scope), wrong)

    def _lot(self, purpose: str, entry: Entry) -> str:
        return short_digest(purpose, self.plan.seed, entry.id, entry.row.output_hash)


def judge_verdict(entry: Entry) -> str:
    """The verdict that the row would have if no person had given one."""
    return entry.row.with_opinion("human", None).verdict


def read_plan(results: Path) -> AuditPlan | None:
    return read_record(results / AUDIT_NAME, AuditPlan, RESULTS_FORMAT, "delete it to draw a new sample")


def write_plan(results: Path, plan: AuditPlan) -> None:
    write_atomically(results / AUDIT_NAME, json.dumps(plan.stored()) + "\n")


def _weighted(parts: Sequence[tuple[float, Estimate | None]]) -> Estimate | None:
    """A weighted sum of independent shares, whose margins add in squares (Zou and Donner's MOVER)."""
    known = [(weight, each) for weight, each in parts if each]
    if len(known) < len(parts):
        return None
    share = sum(weight * each.share for weight, each in known)
    below = hypot(*(weight * (each.share - each.low) for weight, each in known))
    above = hypot(*(weight * (each.high - each.share) for weight, each in known))
    return Estimate(share, max(share - below, 0), min(share + above, 1))
