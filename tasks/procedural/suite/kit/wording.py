"""Ways to word a prompt. Each names the pen, so that answer images and the strict reward can follow it."""

from collections.abc import Sequence

from numpy.random import Generator

from babygen_eval.tasks.procedural.surface import pick

_RING = (
    "Draw a red circle around {}.",
    "Draw a red ring around {}.",
    "In red, circle {}.",
    "With a red pen, circle {}.",
    "Place a red circle around {}.",
)


def ask_for_rings(rng: Generator, settings: Sequence[str], targets: Sequence[str]) -> str:
    """One of `settings`, a sentence or nothing, then a request to ring one of `targets`: "the ..." or "each ..."."""
    return f"{pick(rng, settings)} {pick(rng, _RING).format(pick(rng, targets))}".strip()
