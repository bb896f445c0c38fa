"""The simulator's drawings on one real puzzle, judged with its bundled key."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.vision.observation import observe
from babygen_eval.report.overlay import draw_overlay
from babygen_eval.scoring.answers import prepare_task
from babygen_eval.tasks import simulator
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import Picture, encode_picture
from babygen_eval.tasks.keys import Key, SelectKey

GROUPS = ("reference", "right answer", "near miss", "non-answer", "tampered")
_RIGHT = ("reference", "right answer")
_MOST_GROUPS = 6  # For each puzzle, at random, so that more styles do not make the run longer.
_EACH = 2  # Right answers, and near misses, for each puzzle.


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


def simulate(task: Task, seed: int, groups: tuple[str, ...], overlays: Path | None) -> list[Case]:
    """`groups` are from `GROUPS`, or from the simulator's `STYLES`."""
    prepared = prepare_task(task)
    key = prepared.sheet.canvas.lift(prepared.key)
    cases = []
    for group in _chosen(groups, task, seed):
        rng = np.random.default_rng([seed, zlib.crc32(f"{task.id}/{group}".encode())])
        for drawing, right, output in _outputs(group, prepared.sheet.original, key, rng):
            seen, expect = observe(prepared.sheet, output), "correct" if right else "incorrect"
            judgement = prepared.judge(seen)
            labels = expect, "ambiguous" if group == "tampered" else None
            cases.append(Case(f"{task.id}-{drawing}", group, key.kind, judgement.verdict, judgement.reason, *labels))
            if overlays and not cases[-1].is_right:
                overlay = draw_overlay(Evidence.of(seen, judgement), seen.output)
                write_atomically(overlays / f"{cases[-1].name}.png", encode_picture(overlay))
    return cases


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
