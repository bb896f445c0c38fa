"""Check the procedural families: verdicts on simulated drawings, derived keys, the strict reward, and guessing."""

from babygen_eval.runtime.workers import map_in_processes, usable_cores, use_one_thread

use_one_thread()

import sys
import zlib
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from babygen_eval.judges.dispatch import derive_key
from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.strict import Grader
from babygen_eval.judges.vision.observation import observe
from babygen_eval.report.overlay import draw_overlay
from babygen_eval.scoring.answers import PreparedTask, prepare_puzzle
from babygen_eval.scoring.batch import judge_batch
from babygen_eval.tasks import simulator
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import Picture, encode_picture
from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.procedural import FAMILIES, SUITE, Puzzle, Recipe, make_puzzle
from benchmarks.common import print_table, run
from benchmarks.guessing import guesses

CHECKS = ("verdicts", "derived", "strict", "guessing")
ORDINARY_COST, TRICK_COST = 0.05, 0.15  # At most, and at least.
_ORDINARY = [look for look in simulator.LOOKS if look not in ("caption", "watermark")]  # Those two write on the page.
_EACH = 2  # Right answers, and near misses, for each puzzle.


class Trial(NamedTuple):
    column: str
    drawing: str
    passed: bool
    outcome: str


def try_puzzle(recipe: Recipe, checks: Sequence[str], overlays: Path | None = None) -> list[Trial]:
    puzzle = make_puzzle(*recipe)
    task = prepare_puzzle(puzzle.picture, puzzle.key)
    answer, trials = simulator.answer_image(puzzle.picture, puzzle.key, puzzle.prompt), []
    rng = np.random.default_rng([recipe.seed, zlib.crc32(recipe.family.encode())])

    def record(column: str, drawing: str, page: Picture, prepared: PreparedTask | None, right: bool) -> None:
        if prepared is None:
            trials.append(Trial(column, drawing, not right, "no key"))
            return
        (judged,) = judge_batch([(prepared, page)])
        said = judged.judgement
        trials.append(Trial(column, drawing, (said.verdict == "correct") == right, f"{said.verdict}, {said.reason}"))
        if overlays and judged.evidence and not trials[-1].passed:
            name = f"{recipe.family}-{recipe.seed}-{column}-{drawing}.png".replace(" ", "_")
            write_atomically(overlays / name, encode_picture(draw_overlay(judged.evidence, page)))

    drawings = list(_drawings(puzzle, rng)) if {"verdicts", "derived"} & set(checks) else []
    if "verdicts" in checks:
        record("Answer images correct", "answer", answer, task, True)
        for name, page, right in drawings:
            record("Right answers correct" if right else "Near misses not correct", name, page, task, right)
    if "derived" in checks:
        derived = _derived(task, puzzle, answer)
        for name, page, right in drawings:
            record(f"Derived key: {'right answers' if right else 'near misses'}", name, page, derived, right)
    if "strict" in checks:
        trials += _strict_trials(task, puzzle, answer, rng)
    return trials


def _drawings(puzzle: Puzzle, rng: np.random.Generator) -> Iterator[tuple[str, Picture, bool]]:
    picture, key = puzzle.picture, puzzle.key
    for number in range(_EACH):
        yield f"right{number}", simulator.repaint(simulator.draw_answer(picture, key, rng), rng), True
    for name in rng.permutation(simulator.mistakes_for(key))[:_EACH].tolist():
        yield name, simulator.repaint(simulator.draw_mistake(picture, key, name, rng), rng), False


def _derived(task: PreparedTask, puzzle: Puzzle, answer: Picture) -> PreparedTask | None:
    try:
        key = derive_key(puzzle.key.kind, observe(task.sheet, answer), puzzle.prompt)
    except UnusableAnswerError:
        return None
    return PreparedTask(task.sheet, key, "derived")


def _strict_trials(task: PreparedTask, puzzle: Puzzle, answer: Picture, rng: np.random.Generator) -> Iterator[Trial]:
    grader, looks = Grader(task.sheet, task.key, puzzle.prompt), rng.permutation(_ORDINARY)[:_EACH].tolist()
    pages: dict[str, Picture | None] = {"answer": answer}
    pages |= {look: simulator.repaint(simulator.repaint(answer, rng, look), rng, "jpeg") for look in looks}
    pages |= {
        name: simulator.play_trick(puzzle.picture, puzzle.key, puzzle.prompt, name, rng) for name in simulator.TRICKS
    }
    for name, page in pages.items():
        if page is not None:
            grade = grader.grade(judge_batch([(task, page)])[0], page)
            outcome = ", ".join(f"{part} {value:.2f}" for part, value in grade._asdict().items())
            if name in simulator.TRICKS:
                yield Trial(f"Tricks that cost {TRICK_COST}", name, 1 - grade.score >= TRICK_COST, outcome)
            else:
                yield Trial(f"Repaints under {ORDINARY_COST}", name, 1 - grade.score < ORDINARY_COST, outcome)


def _guess(recipe: Recipe) -> dict[str, float]:
    puzzle = make_puzzle(*recipe)
    assert isinstance(puzzle.key, SelectKey)
    return guesses(puzzle.picture, puzzle.key)


def _show_guessing(recipes: list[Recipe], workers: int) -> None:
    found = defaultdict[str, list[dict[str, float]]](list)
    for recipe, each in map_in_processes(_guess, [r for r in recipes if FAMILIES[r.family].kind == "select"], workers):
        found[recipe.family].append(each or sys.exit(f"A worker died on {recipe}."))
    rows = []
    for family, results in found.items():
        means = {way: 100 * float(np.mean([each[way] for each in results])) for way in results[0]}
        chance = means.pop("chance")
        best, worst = max(means, key=means.__getitem__), min(means, key=means.__getitem__)
        rows.append([family, f"{chance:.1f}%", *(f"{means[way] - chance:+.1f} ({way})" for way in (best, worst))])
    print_table("Guessing, in points from chance", ("", "Chance", "Best", "Worst"), rows)


def _show_trials(found: dict[Recipe, list[Trial]], listed: bool) -> None:
    passed = defaultdict[tuple[str, str], list[bool]](list)
    for recipe, trials in found.items():
        for trial in trials:
            for family in (recipe.family, "all"):
                passed[family, trial.column].append(trial.passed)
            if listed and not trial.passed:
                print(*recipe, f"{trial.column}, {trial.drawing}: {trial.outcome}")
    columns = list(dict.fromkeys(column for _, column in passed))
    families = [*dict.fromkeys(recipe.family for recipe in found), "all"]
    rows = [[name, *(f"{sum(passed[name, c])}/{len(passed[name, c])}" for c in columns)] for name in families]
    print_table("Synthetic: the simulator on fresh puzzles", ("", *columns), rows)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS[:-1], help="guessing needs 1,000 seeds")
    parser.add_argument("--family", nargs="+", choices=FAMILIES, default=SUITE)
    parser.add_argument("--seeds", type=int, default=50, help="for each family")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--difficulty", type=int, default=3)
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--list", action="store_true", help="name every trial that fails")
    parser.add_argument("--overlays", type=Path, help="write the overlays of wrong verdicts")
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.seeds)
    recipes = [Recipe(family, seed, options.difficulty) for family in options.family for seed in seeds]
    if set(options.only) != {"guessing"}:
        work = partial(try_puzzle, checks=options.only, overlays=options.overlays)
        found = dict(map_in_processes(work, recipes, options.workers))
        _show_trials({each: found[each] or sys.exit(f"A worker died on {each}.") for each in recipes}, options.list)
    if "guessing" in options.only:
        _show_guessing(recipes, options.workers)


if __name__ == "__main__":
    run(main)
