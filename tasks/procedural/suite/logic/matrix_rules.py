"""Three-by-three tables of one attribute that follow a rule, each ending in a value that is given beforehand."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.surface import pick

_ROWS, _COLUMNS = np.indices((3, 3))
_BATCH = 256
# How a line's third number might follow from its first two, give or take a constant.
_FORMULAS: tuple[Callable[[int, int], int], ...] = (
    lambda a, b: 0,
    lambda a, b: a,
    lambda a, b: b,
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: b - a,
    lambda a, b: -a - b,
    lambda a, b: 2 * b - a,
)
# And those that are natural only as they are.
_EXACT_FORMULAS: tuple[Callable[[int, int], float], ...] = (
    max,
    min,
    lambda a, b: abs(a - b),
    lambda a, b: a * b,
    lambda a, b: (a + b) / 2,
)


def category_table(rng: Generator, rule: str, last: int) -> Array:
    """Of the values 0, 1 and 2: the same along `rows` or `columns`, or each once in every line of a `latin` square."""
    table = {"rows": _ROWS, "columns": _COLUMNS, "latin": (_ROWS + pick(rng, (1, 2)) * _COLUMNS) % 3}[rule]
    return np.asarray((pick(rng, (1, 2)) * (table - table[2, 2]) + last) % 3)


def number_table(rng: Generator, rule: str, last: int, least: int, most: int) -> Array | None:
    """Along each row: equal `steps`, a `sum` or a `difference`. None if no table is found that admits only `last`."""
    first, second = rng.integers(least, most + 1, (2, _BATCH, 3))
    if rule == "steps":
        step = rng.choice((-2, -1, -1, 1, 1, 2), (_BATCH, 1))
        first[:, 2:] = last - 2 * step
        second, third = first + step, first + 2 * step
    else:
        sign = 1 if rule == "sum" else -1
        first[:, 2] = last - sign * second[:, 2]
        third = first + sign * second
    tables = np.stack([first, second, third], axis=2)
    for table in tables[((tables >= least) & (tables <= most)).all(axis=(1, 2))]:
        rows = table.tolist()
        # Two rows with nothing to add show no sum.
        is_telling = len({*map(tuple, rows)}) == 3 and (rule == "steps" or table[:2, :2].all())
        if is_telling and {each for lines in (rows, table.T.tolist()) for each in _readings(lines)} == {last}:
            return np.asarray(table)
    return None


def _readings(lines: list[list[int]]) -> Iterator[float]:
    """What the last number would be by each rule that the first two lines follow."""
    *whole, (a, b, _) = lines
    for formula in _FORMULAS:
        first, second = (line[2] - formula(line[0], line[1]) for line in whole)
        if first == second:
            yield formula(a, b) + first
    for exact in _EXACT_FORMULAS:
        if all(exact(line[0], line[1]) == line[2] for line in whole):
            yield exact(a, b)
    if sorted(whole[0]) == sorted(whole[1]) and a in whole[0] and b in whole[0]:
        yield sum(whole[0]) - a - b
