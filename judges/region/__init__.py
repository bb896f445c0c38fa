"""Puzzles that are answered by painting areas, in a colour or a pattern."""

from babygen_eval.judges.region.derivation import derive
from babygen_eval.judges.region.probes import PROBES
from babygen_eval.judges.region.verdict import judge

__all__ = ["PROBES", "derive", "judge"]
