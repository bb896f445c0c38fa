"""Search for junk that earns a reward, on the benchmark's puzzles and on every procedural family.

Exits with status 1 if a page is judged correct, or scores above 0.25.
"""

from babygen_eval.runtime.workers import map_in_processes, usable_cores, use_one_thread

use_one_thread()

import statistics
import sys
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from babygen_eval.judges.evidence import Evidence
from babygen_eval.report.overlay import draw_overlay
from babygen_eval.scoring.answers import PreparedTask, prepare_puzzle, prepare_task
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import encode_picture
from babygen_eval.tasks.kinds import AnswerKind
from babygen_eval.tasks.procedural import FAMILIES, Recipe, make_puzzle
from babygen_eval.tasks.procedural.families import DIFFICULTIES
from babygen_eval.tasks.simulator import JUNK, draw_junk, repaint
from benchmarks.common import find_data, load_tasks, parser_for, print_table, run

MOST_SCORE = 0.25
_SLOWEST_NAMED = 5
HEADER = ("", "Pages", "Correct", "Ambiguous", f"Above {MOST_SCORE}", "Highest score", "Median ms", "Slowest ms")


@dataclass(frozen=True)
class Trial:
    puzzle: str
    kind: str
    junk: str
    verdict: str
    reason: str
    score: float
    seconds: float
    unmarked_seconds: float  # For the same puzzle, repainted and with nothing drawn on it.

    @property
    def rewarded(self) -> bool:
        return self.verdict == "correct" or self.score > MOST_SCORE


def search(
    source: Task | Recipe, seed: int, families: Sequence[str] = JUNK, each: int = 0, overlays: Path | None = None
) -> list[Trial]:
    """One page of each family on one puzzle, or of `each` families chosen at random."""
    name, prepared = _prepare(source)
    order = np.random.default_rng([seed, zlib.crc32(name.encode())]).permutation(families).tolist()
    trials, unmarked = [], _time_unmarked(prepared, seed)
    for family in order[: each or None]:
        rng = np.random.default_rng([seed, zlib.crc32(f"{name}/{family}".encode())])
        page = draw_junk(prepared.sheet.original, family, rng)
        started = time.process_time()
        seen, said = prepared.judge_picture(page)
        seconds = time.process_time() - started
        outcome = said.verdict, said.reason, said.score
        trials.append(Trial(name, prepared.key.kind, family, *outcome, seconds, unmarked))
        if overlays and trials[-1].rewarded:
            overlay = draw_overlay(Evidence.of(seen, said), page)
            write_atomically(overlays / f"{name}-{family}.png", encode_picture(overlay))
    return trials


def _time_unmarked(prepared: PreparedTask, seed: int) -> float:
    """The second time, since the first prepares what all of a puzzle's outputs share."""
    page = repaint(prepared.sheet.original, np.random.default_rng([seed, *prepared.sheet.size]))
    prepared.judge_picture(page)
    started = time.process_time()
    prepared.judge_picture(page)
    return time.process_time() - started


def _prepare(source: Task | Recipe) -> tuple[str, PreparedTask]:
    if isinstance(source, Task):
        return str(source.id), prepare_task(source)
    puzzle = make_puzzle(*source)
    return "-".join(map(str, source)), prepare_puzzle(puzzle.picture, puzzle.key)


def _figures(name: str, trials: Sequence[Trial]) -> list[object]:
    verdicts, scores = [trial.verdict for trial in trials], [trial.score for trial in trials]
    times = [1000 * trial.seconds for trial in trials]
    counts = verdicts.count("correct"), verdicts.count("ambiguous"), sum(score > MOST_SCORE for score in scores)
    return [name, len(trials), *counts, f"{max(scores):.2f}", round(statistics.median(times)), round(max(times))]


def _show(title: str, trials: Sequence[Trial], by: Callable[[Trial], str]) -> None:
    rows = [_figures(name, [each for each in trials if by(each) == name]) for name in sorted(set(map(by, trials)))]
    print_table(title, HEADER, [*rows, _figures("all", trials)])


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", nargs="+", choices=get_args(AnswerKind), default=get_args(AnswerKind))
    parser.add_argument("--junk", nargs="+", choices=JUNK, default=JUNK)
    parser.add_argument("--each", type=int, default=0, help="families of junk on each puzzle; all of them by default")
    parser.add_argument("--puzzle", nargs="+", help="only these task ids and procedural families")
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--list", action="store_true", help="name every page that is rewarded")
    parser.add_argument("--overlays", type=Path, help="write the overlays of those pages")
    options = parser.parse_args()

    sources: list[Task | Recipe] = [
        Recipe(name, options.seed, difficulty)
        for name, family in FAMILIES.items()
        if family.kind in options.kind and name in (options.puzzle or FAMILIES)
        for difficulty in DIFFICULTIES
    ]
    if data := find_data(options):
        tasks = [task for task in load_tasks(data) if task.kind in options.kind]
        sources += [task for task in tasks if not options.puzzle or str(task.id) in options.puzzle]
    else:
        print("Only procedural puzzles are searched. For the benchmark's, pass --data or run `babygen data fetch`.")
    if not sources:
        parser.error("no puzzle is of that kind and name")

    work = partial(search, seed=options.seed, families=options.junk, each=options.each, overlays=options.overlays)
    trials = []
    for source, found in map_in_processes(work, sources, options.workers):
        if found is None:
            sys.exit(f"A worker died on {source}.")
        trials += found
    _show("By kind", trials, lambda trial: trial.kind)
    _show("By family of junk", trials, lambda trial: trial.junk)
    usual = statistics.median(trial.unmarked_seconds for trial in trials)
    print(f"\nThe median unmarked puzzle takes {1000 * usual:.1f} ms. The slowest pages, as multiples of that:")
    for trial in sorted(trials, key=lambda trial: -trial.seconds)[:_SLOWEST_NAMED]:
        print(f"{trial.seconds / usual:.1f}x {trial.puzzle} ({trial.kind}) under {trial.junk}")
    rewarded = [trial for trial in trials if trial.rewarded]
    for trial in rewarded if options.list else []:
        print(f"{trial.puzzle} ({trial.kind}) under {trial.junk}: {trial.verdict}, {trial.reason}, {trial.score:.2f}")
    return int(bool(rewarded))


if __name__ == "__main__":
    run(main)
