"""How often the judge is wrong, estimated from a sample that is stratified by its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from babygen_eval.stats.intervals import wilson
from babygen_eval.store.rows import LocatedRow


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
    disagreements: list[LocatedRow]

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


def _weighted(parts: Sequence[tuple[float, Estimate | None]]) -> Estimate | None:
    """A weighted sum of independent shares, whose margins add in squares (Zou and Donner's MOVER)."""
    known = [(weight, each) for weight, each in parts if each]
    if len(known) < len(parts):
        return None
    share = sum(weight * each.share for weight, each in known)
    below = hypot(*(weight * (each.share - each.low) for weight, each in known))
    above = hypot(*(weight * (each.high - each.share) for weight, each in known))
    return Estimate(share, max(share - below, 0), min(share + above, 1))
