"""Which runs are checkpoints, at what step, and which of them belong to one training run."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from babygen_eval.stats.runs import Run

# Whole words only, since "Step1X-Edit" and "jupiter-2" are models.
_COUNTER = r"(?<![a-z])(?:{})[-_= ]?(?P<number>[0-9]+(?:\.[0-9]+(?=k))?)(?P<thousands>k)?(?![a-z0-9]|\.[0-9])"
_STEP = re.compile(_COUNTER.format("(?:global)?step|checkpoint|ckpt|iter|iteration"), re.IGNORECASE)
_EPOCH = re.compile(_COUNTER.format("epoch"), re.IGNORECASE)
# Beside the step, these too differ between the names of one run's checkpoints.
_VARYING = re.compile(r"((?:epoch|loss)[-_= ]?)[0-9]+(?:\.[0-9]+)?", re.IGNORECASE)
_UNNAMED = "checkpoints"


@dataclass(frozen=True)
class Sweep:
    name: str  # What the names have in common, with * for the step.
    models: list[str]  # In step order.


class Checkpoint(NamedTuple):
    step: int
    pattern: str  # Its name with * for the step; empty if the name does not hold it.
    recorded: bool  # In run.json, and not only in the name.


def checkpoints_of(runs: Sequence[Run]) -> dict[Run, Checkpoint]:
    return {run: found for run in runs if (found := _recorded(run) or _named(run.model) or _named(run.label))}


def find_sweeps(checkpoints: dict[Run, Checkpoint]) -> list[Sweep]:
    """Two or more steps of one pattern, on the same tasks. The base of adapters begins each of their sweeps."""
    bases = [run for run, each in checkpoints.items() if each.step == 0 and not each.pattern]
    alike = defaultdict(list)
    for run, each in checkpoints.items():
        alike[each.pattern, frozenset(run.summary.task_ids)].append(run)
    found = []
    for (pattern, _), runs in alike.items():
        for members in _one_training_each(runs, checkpoints):
            if all(checkpoints[run].step for run in members):
                members = [base for base in bases if _is_base_of(base, members[0])][:1] + members
            if len({checkpoints[run].step for run in members}) > 1:
                found.append((pattern or _UNNAMED, sorted(members, key=lambda run: checkpoints[run].step)))
    uses = Counter(name for name, _ in found)
    return [
        Sweep(name if uses[name] == 1 else f"{name} ({members[0].folder})", [run.label for run in members])
        for name, members in found
    ]


def rank(runs: Sequence[Run], checkpoints: dict[Run, Checkpoint], sweeps: Sequence[Sweep]) -> list[Run]:
    """By number of tasks, then accuracy; after those come the checkpoints, each sweep in step order."""
    by_label = {run.label: run for run in runs}
    swept = [by_label[model] for sweep in sweeps for model in sweep.models]
    stepped = dict.fromkeys(swept + sorted(checkpoints, key=lambda run: checkpoints[run].step) * (len(checkpoints) > 1))
    others = [run for run in runs if run not in stepped]
    others.sort(key=lambda run: (-len(run.summary.task_ids), -run.summary.models[run.model].overall.mean))
    return [*others, *stepped]


def _recorded(run: Run) -> Checkpoint | None:
    step = run.generation.get("step")
    if not isinstance(step, int):
        return None
    if (named := _named(run.model)) and named.step == step:
        return named._replace(recorded=True)
    numbers = [number for number in re.finditer("[0-9]+", run.model) if int(number[0]) == step]
    return Checkpoint(step, _pattern(run.model, *numbers[-1].span()) if numbers and step else "", True)


def _named(name: str) -> Checkpoint | None:
    counters = list(_STEP.finditer(name)) or list(_EPOCH.finditer(name))
    if not counters:
        return None
    last = counters[-1]
    step = round(float(last["number"]) * 1000) if last["thousands"] else int(last["number"])
    return Checkpoint(step, _pattern(name, last.start("number"), last.end()), False)


def _pattern(name: str, start: int, end: int) -> str:
    return _VARYING.sub(r"\1*", f"{name[:start]}*{name[end:]}")


def _one_training_each(runs: list[Run], checkpoints: dict[Run, Checkpoint]) -> list[list[Run]]:
    """Each folder is a training run of its own, unless each step was scored into a folder of its own."""
    by_folder = defaultdict(list)
    for run in runs:
        by_folder[run.folder].append(run)
    one_each = len(runs) == len(by_folder) == len({checkpoints[run].step for run in runs})
    same_puzzles = not any(runs[0].clashes(run) for run in runs)
    return [runs] if one_each and same_puzzles else list(by_folder.values())


def _is_base_of(base: Run, run: Run) -> bool:
    return (base.folder, base.generation.get("model")) == (run.folder, run.generation.get("model"))
