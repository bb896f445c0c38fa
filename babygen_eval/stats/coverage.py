"""Which of a model's rounds are whole, count in its mean, and still have their outputs."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from babygen_eval.store.results import Results, Rows
from babygen_eval.tasks.io.dataset import TaskId


@dataclass(frozen=True)
class Coverage:
    partial: dict[str, int]  # Rounds that lack tasks, with how many they have.
    left_out: list[str]  # The partial rounds, if another is whole.
    gone: list[str]  # Rounds whose outputs a later scoring no longer found. They count until they are pruned.
    flags: tuple[str, ...]  # The same in words, to stand beside the model's name.


def coverage_of(results: Results, model: str, rounds: Mapping[str, Rows], tasks: Set[TaskId]) -> Coverage:
    partial, gone = {}, []
    for name, rows in rounds.items():
        if entry := results.entry(model, name):  # The official toolkit counts every round, and so do we for its own.
            covered = len(rows.keys() - set(entry.unrequested))
            partial |= {name: covered} if covered < len(tasks) else {}
            gone += [name] if entry.gone else []
    left_out = list(partial) if len(partial) < len(rounds) else []
    flags = [f"without partial {', '.join(left_out)}"] if left_out else []
    if gone:
        flags.append("outputs gone" + ("" if len(gone) == len(rounds) else f": {', '.join(gone)}"))
    return Coverage(partial, left_out, gone, tuple(flags))
