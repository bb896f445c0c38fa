"""Judged outputs whose right verdict is known, and their tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from babygen_eval.stats.agreement import Confusion
from benchmarks.common import print_table

HEADER = ("", "Cases", "Right", "Wrong", "Ambiguous", "False accepts", "Precision", "Recall", "Kappa")


@dataclass(frozen=True)
class Case:
    name: str
    group: str
    kind: str
    verdict: str
    reason: str
    expect: str
    also: str | None = None  # Another verdict that is just as right.

    @property
    def is_right(self) -> bool:
        return self.verdict in (self.expect, self.also)


def figures(name: str, cases: Sequence[Case]) -> list[object]:
    """Precision, recall and kappa count an ambiguous row as not accepted, as the benchmark's accuracy does."""
    right = sum(case.is_right for case in cases)
    wrong = sum(case.verdict in ("correct", "incorrect") and not case.is_right for case in cases)
    confusion = Confusion.count((case.verdict == "correct", case.expect == "correct") for case in cases)
    shares = [confusion.precision, confusion.recall, confusion.kappa]
    if len({case.expect for case in cases}) == 1:
        shares = [None] * 3
    counts = f"{right} ({right / len(cases):.1%})", wrong, len(cases) - right - wrong, confusion.false_accepts
    return [name, len(cases), *counts, *("-" if share is None else f"{share:.3f}" for share in shares)]


def show(title: str, cases: Sequence[Case], by: Callable[[Case], str] = lambda case: case.kind) -> None:
    rows = [figures(name, [case for case in cases if by(case) == name]) for name in sorted(set(map(by, cases)))]
    print_table(title, HEADER, [*rows, figures("all", cases)])


def list_misjudged(cases: Sequence[Case]) -> None:
    for case in cases:
        if not case.is_right:
            print(f"{case.name} ({case.kind}): {case.verdict}, {case.reason}; expected {case.expect}")
