"""Counting into blanks: lookalike kinds strewn over a field, or faces in bunches that make a sum or a comparison."""

from numpy.random import Generator

from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.counting.count_bunches import compare_bunches, count_crowd, reckon_bunches
from babygen_eval.tasks.procedural.suite.counting.count_kinds import count_kinds
from babygen_eval.tasks.procedural.surface import pick

_VARIANTS = (count_kinds,) * 3 + (reckon_bunches,) * 3 + (compare_bunches,) * 2 + (count_crowd,)


def count_clusters(rng: Generator, difficulty: int) -> Draft:
    return pick(rng, _VARIANTS)(rng, difficulty)
