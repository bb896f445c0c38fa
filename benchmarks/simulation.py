"""Print how often the judges are right on the simulator's drawings. It needs only the puzzles."""

from babygen_eval.runtime.workers import map_in_processes, usable_cores, use_one_thread

use_one_thread()

import zlib
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from babygen_eval.judges.evidence import Evidence
from babygen_eval.report.overlay import draw_overlay
from babygen_eval.scoring.answers import prepare_task
from babygen_eval.tasks import simulator
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import Picture, encode_picture
from babygen_eval.tasks.keys import Key, SelectKey
from benchmarks.cases import Case, list_misjudged, show
from benchmarks.common import load_tasks, parser_for, require_data, run

SETS = ("simulated", "restyled")
GROUPS = ("reference", "right answer", "near miss", "non-answer", "tampered")
_RIGHT = ("reference", "right answer")
_MOST_GROUPS = 6  # For each puzzle, at random, so that more styles do not make the run longer.
_EACH = 2  # Right answers, and near misses, for each puzzle.


def simulate(task: Task, seed: int, groups: tuple[str, ...], overlays: Path | None) -> list[Case]:
    """`groups` are from `GROUPS`, or from the simulator's `STYLES`."""
    prepared = prepare_task(task)
    key = prepared.sheet.canvas.lift(prepared.key)
    cases = []
    for group in _chosen(groups, task, seed):
        for drawing, right, output in _outputs(group, prepared.sheet.original, key, _rng(task, group, seed)):
            seen, judgement = prepared.judge_picture(output)
            labels = "correct" if right else "incorrect", "ambiguous" if group == "tampered" else None
            cases.append(Case(f"{task.id}-{drawing}", group, key.kind, judgement.verdict, judgement.reason, *labels))
            if overlays and not cases[-1].is_right:
                overlay = draw_overlay(Evidence.of(seen, judgement), seen.output)
                write_atomically(overlays / f"{cases[-1].name}.png", encode_picture(overlay))
    return cases


def write_outputs(task: Task, model_folder: Path, rounds: int) -> None:
    """One JPEG for each round: right answers, then near misses, then non-answers."""
    prepared = prepare_task(task)
    puzzle, key = prepared.sheet.original, prepared.sheet.canvas.lift(prepared.key)
    outputs = (output for group in GROUPS for _, _, output in _outputs(group, puzzle, key, _rng(task, group, 0)))
    for number, output in enumerate(islice(outputs, rounds), 1):
        path = model_folder / f"round{number}" / "images" / f"{task.output_stem}.jpg"
        write_atomically(path, encode_picture(output, ".jpg"))


def _rng(task: Task, group: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(f"{task.id}/{group}".encode())])


def _chosen(groups: tuple[str, ...], task: Task, seed: int) -> list[str]:
    if len(groups) <= _MOST_GROUPS:
        return list(groups)
    rng = np.random.default_rng([seed, zlib.crc32(str(task.id).encode())])
    return [groups[index] for index in rng.permutation(len(groups))[:_MOST_GROUPS]]


def _outputs(group: str, puzzle: Picture, key: Key, rng: np.random.Generator) -> Iterator[tuple[str, bool, Picture]]:
    """Each with its name, and whether it is right."""
    if group in GROUPS:
        for name, picture in _drawings(group, puzzle, key, rng):
            yield name, group in _RIGHT, simulator.repaint(picture, rng)
        return
    for drawn in ("right answer", "near miss"):
        name, picture = next(_drawings(drawn, puzzle, key, rng))
        yield f"{group}-{name}", drawn in _RIGHT, simulator.restyle(picture, rng, group)


def _drawings(group: str, puzzle: Picture, key: Key, rng: np.random.Generator) -> Iterator[tuple[str, Picture]]:
    match group:
        case "reference":
            yield group, simulator.reference_answer(puzzle, key)
        case "right answer":
            yield from ((f"right{number}", simulator.draw_answer(puzzle, key, rng)) for number in range(_EACH))
        case "near miss":
            for name in rng.permutation(simulator.mistakes_for(key))[:_EACH].tolist():
                yield name, simulator.draw_mistake(puzzle, key, name, rng)
        case "tampered":
            if isinstance(key, SelectKey):
                for how in simulator.TAMPERINGS:
                    yield how, simulator.draw_answer(simulator.tamper(puzzle, key, how, rng), key, rng)
        case _:
            yield from ((name, simulator.draw_non_answer(puzzle, key, name, rng)) for name in simulator.NON_ANSWERS)


def show_set(name: str, options: Namespace) -> None:
    """Judge one of `SETS` on every puzzle, and print its tables."""
    groups = simulator.STYLES if name == "restyled" else tuple(options.groups)
    work = partial(simulate, seed=options.seed, groups=groups, overlays=options.overlays)
    judged = map_in_processes(work, load_tasks(require_data(options)), options.workers)
    cases = [case for _, found in judged for case in found or []]
    if name == "restyled":
        show("Synthetic: a right answer and a near miss on each puzzle, restyled", cases, lambda case: case.group)
    else:
        show("Synthetic: the simulator on every puzzle, by drawing", cases, lambda case: case.group)
        if answers := [case for case in cases if case.group not in ("non-answer", "tampered")]:
            show("The same by kind, without non-answers and tampered options", answers)
    if options.list:
        list_misjudged(cases)


def parse_options(description: str | None, sets: Sequence[str]) -> Namespace:
    parser = parser_for(description)
    parser.add_argument("--only", nargs="+", choices=sets, default=sets)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS, help="of the simulator's drawings")
    parser.add_argument("--seed", type=int, default=0, help="of the simulator")
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--list", action="store_true", help="name every case that is not right")
    parser.add_argument("--overlays", type=Path, help="write the overlays of simulated cases that are not right")
    return parser.parse_args()


def main() -> None:
    options = parse_options(__doc__, SETS)
    for name in options.only:
        show_set(name, options)


if __name__ == "__main__":
    run(main)
