"""A blind check of the judge against a person, on a random sample stratified by the judge's verdict.

Only the seed, size and model are stored. The sample follows from those and the rows, and the answers are the blind
reviews in the log, so an audit survives a restart, can be enlarged, and after a re-score measures the new verdicts.
"""

from collections.abc import Sequence

from babygen_eval.stats.audit import Findings, Stratum
from babygen_eval.store.audit import AuditPlan
from babygen_eval.store.reviews import Histories, Review
from babygen_eval.store.rows import LocatedRow
from babygen_eval.view.decisions import History, audit_answer, blind_answer
from babygen_eval.view.ids import row_id, short_digest


class Audit:
    def __init__(self, plan: AuditPlan, rows: Sequence[LocatedRow], histories: Histories) -> None:
        self.plan, self._histories = plan, histories
        self._scope = [located for located in rows if plan.model in (None, located.model)]
        self._strata: dict[str, list[LocatedRow]] = {"correct": [], "incorrect": []}
        for located in self._scope:
            if located.row.output_hash and (verdict := judge_verdict(located)) in self._strata:
                self._strata[verdict].append(located)
        # Half from each: accepted outputs are few, and a false accept is the worst error.
        accepted, rejected = (sorted(each, key=lambda e: self._random_key("draw", e)) for each in self._strata.values())
        accepted = accepted[: max(plan.size // 2, plan.size - len(rejected))]
        drawn = accepted + rejected[: plan.size - len(accepted)]
        # A second key gives the order and the names, so that neither tells the stratum.
        self.sample = dict(sorted((self._random_key("show", located), located) for located in drawn))

    def history(self, located: LocatedRow) -> History:
        return self._histories.get((located.row.task_id, located.row.output_hash), [])

    def answer(self, located: LocatedRow) -> str | None:
        return _verdict(audit_answer(self.history(located)))

    def corrected(self) -> int:
        """How many answers were changed on an output's own page, with the judge's verdict in sight."""
        sampled = self.sample.values()
        return sum(self.answer(each) not in (None, _verdict(blind_answer(self.history(each)))) for each in sampled)

    def findings(self) -> Findings:
        answered = [located for located in self.sample.values() if self.answer(located)]
        wrong = [located for located in answered if self.answer(located) != judge_verdict(located)]
        accepted, rejected = (
            Stratum(len(members), *(sum(judge_verdict(e) == verdict for e in some) for some in (answered, wrong)))
            for verdict, members in self._strata.items()
        )
        return Findings(accepted, rejected, len(self._scope), wrong)

    def _random_key(self, purpose: str, located: LocatedRow) -> str:
        return short_digest(purpose, self.plan.seed, row_id(located), located.row.output_hash)


def _verdict(review: Review | None) -> str | None:
    return review.verdict if review else None


def judge_verdict(located: LocatedRow) -> str:
    """The verdict that the row would have if no person had given one."""
    return located.row.with_opinion("human", None).verdict
