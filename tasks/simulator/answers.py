"""Right answers and near misses for a key of any kind.

Each kind's module has `right`, which plans the answer, `draw`, which draws a plan in some style, and `MISTAKES`:
functions that yield wrong plans in random order, and none where the key leaves no room for that mistake.
"""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.instructions import PENS, read_instruction
from babygen_eval.tasks.io.pictures import Picture, resize
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.kinds import AnswerKind
from babygen_eval.tasks.simulator import links, path, region, select, text
from babygen_eval.tasks.simulator.hand import Hand, Pen

_KINDS: dict[AnswerKind, ModuleType] = {"select": select, "path": path, "links": links, "text": text, "region": region}
_PLANNERS: dict[AnswerKind, dict[str, Callable[[Key, Generator], Iterator[Any]]]] = {
    kind: {mistake.__name__: mistake for mistake in module.MISTAKES} for kind, module in _KINDS.items()
}

MISTAKES: dict[AnswerKind, tuple[str, ...]] = {kind: tuple(planners) for kind, planners in _PLANNERS.items()}


def reference_answer(puzzle: Picture, key: Key, pen: Pen | None = None) -> Picture:
    """The right answer, drawn plainly and always alike: paid VLM verdicts are cached under its pixels."""
    return _draw_right(puzzle, key, Hand(pen=pen))


def answer_image(puzzle: Picture, key: Key, prompt: str) -> Picture:
    """The reference answer in the pen that the prompt names, as a target to train on."""
    pen = read_instruction(prompt).pen
    return reference_answer(puzzle, key, Pen(PENS[pen]) if pen else None)


def draw_answer(puzzle: Picture, key: Key, rng: Generator, pen: Pen | None = None) -> Picture:
    """A right answer in a random style. Without `pen`, any that a person could follow on this puzzle."""
    return _draw_right(puzzle, key, Hand(rng, pen))


def mistakes_for(key: Key) -> tuple[str, ...]:
    """The mistakes of the key's kind that can be made, beyond doubt, on this puzzle."""
    rng = np.random.default_rng(0)  # It only orders the plans.
    return tuple(name for name, plans in _PLANNERS[key.kind].items() if next(plans(key, rng), None))


def draw_mistake(puzzle: Picture, key: Key, name: str, rng: Generator, pen: Pen | None = None) -> Picture:
    """A near miss, in the styles of `draw_answer`. `name` is one of ``mistakes_for(key)``."""
    plans = _PLANNERS[key.kind].get(name)
    plan = next(plans(key, rng), None) if plans else None
    if not plan:
        raise InputError(f"{name!r} is no mistake for this puzzle; choose from {', '.join(mistakes_for(key))}")
    return _draw(puzzle, key, plan, Hand(rng, pen))


def _draw_right(puzzle: Picture, key: Key, hand: Hand) -> Picture:
    return _draw(puzzle, key, _KINDS[key.kind].right(key, hand), hand)


def _draw(puzzle: Picture, key: Key, plan: Any, hand: Hand) -> Picture:
    drawn: Picture = _KINDS[key.kind].draw(at_key_size(puzzle, key), key, plan, hand)
    return drawn


def at_key_size(puzzle: Picture, key: Key) -> Picture:
    """A resized copy of a puzzle still matches its key, and is drawn on at the key's size."""
    return puzzle if puzzle.shape[1::-1] == key.size else resize(puzzle, *key.size)
