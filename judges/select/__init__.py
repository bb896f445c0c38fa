"""The judge of puzzles that are answered by marking options."""

from babygen_eval.judges.select.decision import PROBES
from babygen_eval.judges.select.derivation import derive
from babygen_eval.judges.select.verdict import judge

__all__ = ["PROBES", "derive", "judge"]
