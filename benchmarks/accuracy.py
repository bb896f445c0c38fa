"""Print how often the judges agree with known verdicts, with real and synthetic outputs kept apart."""

from babygen_eval.runtime.workers import map_in_processes, usable_cores, use_one_thread

use_one_thread()

import tempfile
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from babygen_eval.pipeline.score import ScoreSettings, score_outputs
from babygen_eval.stats.agreement import Confusion
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.files import read_rows
from babygen_eval.tasks.simulator import STYLES
from benchmarks.common import parser_for, print_table
from benchmarks.simulation import GROUPS, Case, simulate

# Title, folder under cases/, and whether keys are derived. The others are judged without their answer images.
CASE_SETS = {
    "nanobanana": ("Real: NanoBanana-Pro on this benchmark, bundled keys", "nanobanana", False),
    "peers": ("Real: other generators on other benchmarks, derived keys", "peers", True),
    "wild": ("Real: more generators on other benchmarks, derived keys", "wild", True),
    "drawn": ("Synthetic: drawn cases, bundled keys", "drawn", False),
    "drawn-derived": ("Synthetic: drawn cases, derived keys", "drawn", True),
    "pens": ("Synthetic: other pens, hands and captions, bundled keys", "pens", False),
    "damaged": ("Synthetic: damaged pages, junk and erased options, bundled keys", "damaged", False),
}
HEADER = ("", "Cases", "Right", "Wrong", "Ambiguous", "False accepts", "Precision", "Recall", "Kappa")


def judge_case_set(folder: Path, derive: bool, workers: int) -> list[Case]:
    """A set without data of its own answers some of the benchmark's puzzles."""
    dataset = load_dataset(folder / "data" if (folder / "data").is_dir() else folder.parents[1] / "babyvision-gen")
    if not derive:
        dataset = replace(dataset, tasks=tuple(replace(task, answer_image=None) for task in dataset.tasks))
    with tempfile.TemporaryDirectory() as out:
        settings = ScoreSettings(derive_keys=derive, workers=workers, report=False)
        models = score_outputs(folder / "generated", dataset, Path(out), settings).results.models
    cases = []
    for _, case in read_rows(folder / "expected.jsonl"):
        row = models[case["model"]][case["round"]][case["taskId"]]
        name = f"{case['round']}/{case['taskId']}"
        labels = case["expect"], case.get("or")
        cases.append(Case(name, folder.name, str(row.kind), row.verdict, row.decision.reason, *labels))
    return cases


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


def simulate_all(options: Namespace, groups: tuple[str, ...]) -> list[Case]:
    work = partial(simulate, seed=options.seed, groups=groups, overlays=options.overlays)
    tasks = load_dataset(options.shared / "babyvision-gen").tasks
    return [case for _, found in map_in_processes(work, tasks, options.workers) for case in found or []]


def main() -> None:
    parser = parser_for(__doc__)
    sets = [*CASE_SETS, "simulated", "restyled"]
    parser.add_argument("--only", nargs="+", choices=sets, default=sets)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS, help="of the simulator's drawings")
    parser.add_argument("--seed", type=int, default=0, help="of the simulator")
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--list", action="store_true", help="name every case that is not right")
    parser.add_argument("--overlays", type=Path, help="write the overlays of simulated cases that are not right")
    options = parser.parse_args()
    for name in options.only:
        if name in CASE_SETS:
            title, folder, derive = CASE_SETS[name]
            show(title, cases := judge_case_set(options.shared / "cases" / folder, derive, options.workers))
        elif name == "restyled":
            cases = simulate_all(options, STYLES)
            show("Synthetic: a right answer and a near miss on each puzzle, restyled", cases, lambda case: case.group)
        else:
            cases = simulate_all(options, tuple(options.groups))
            show("Synthetic: the simulator on all bundled keys, by drawing", cases, lambda case: case.group)
            if answers := [case for case in cases if case.group not in ("non-answer", "tampered")]:
                show("The same by kind, without non-answers and tampered options", answers)
        for case in cases if options.list else []:
            if not case.is_right:
                print(f"{case.name} ({case.kind}): {case.verdict}, {case.reason}; expected {case.expect}")


if __name__ == "__main__":
    main()
