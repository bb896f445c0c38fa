"""Seeded worksheets with exact keys, for the demo, the tests and training."""

from babygen_eval.tasks.procedural.families import (
    DIFFICULTIES,
    FAMILIES,
    SUITE,
    WORKSHEETS,
    Puzzle,
    Recipe,
    make_puzzle,
)
from babygen_eval.tasks.procedural.writing import write_dataset

__all__ = ["DIFFICULTIES", "FAMILIES", "SUITE", "WORKSHEETS", "Puzzle", "Recipe", "make_puzzle", "write_dataset"]
