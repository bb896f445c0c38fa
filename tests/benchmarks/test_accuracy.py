"""The floors under the figures in docs/accuracy.md, on the real puzzles."""

from collections import Counter

import pytest

from babygen_eval.tasks.io.dataset import load_dataset
from benchmarks.accuracy import judge_case_set
from benchmarks.simulation import simulate


@pytest.mark.parametrize(
    ("name", "derive", "least_right"),
    [
        ("nanobanana", False, 1),
        ("nanobanana", True, 1),
        ("peers", True, 27 / 28),
        ("wild", True, 50 / 54),
        ("drawn", False, 538 / 539),
        ("drawn", True, 0.99),
        ("pens", False, 336 / 338),
        ("damaged", False, 64 / 66),
    ],
)
def test_case_sets_are_judged_rightly_with_no_false_accept(shared, name, derive, least_right):
    cases = judge_case_set(shared / "cases" / name, derive, workers=1)
    missed = [case for case in cases if not case.is_right]
    assert len(missed) <= round((1 - least_right) * len(cases)), missed
    assert not [case for case in missed if case.verdict == "correct"]


def test_each_keys_own_answer_is_correct_when_repainted(shared):
    tasks = load_dataset(shared / "babyvision-gen").tasks
    cases = [case for task in tasks for case in simulate(task, 0, ("reference",), None)]
    assert [case for case in cases if case.verdict != "correct"] == []


def test_non_answers_are_never_correct(shared):
    tasks = load_dataset(shared / "babyvision-gen").tasks[::7]  # The benchmark runs them all.
    verdicts = Counter(case.verdict for task in tasks for case in simulate(task, 0, ("non-answer",), None))
    assert verdicts["correct"] == 0
    assert verdicts["incorrect"] >= 0.95 * verdicts.total()


def test_tight_rings_that_hide_most_of_the_matchsticks_are_counted(shared):
    tasks = [task for task in load_dataset(shared / "babyvision-gen").tasks if "all the matches" in task.prompt]
    cases = [case for task in tasks for seed in (1, 2, 3) for case in simulate(task, seed, ("reference",), None)]
    assert [case.verdict for case in cases] == ["correct"] * 24
