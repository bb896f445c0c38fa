"""Routes through mazes, grids of cells, tangled lines and metro maps."""

from babygen_eval.judges.path.derivation import derive
from babygen_eval.judges.path.rules import PROBES, judge

__all__ = ["PROBES", "derive", "judge"]
