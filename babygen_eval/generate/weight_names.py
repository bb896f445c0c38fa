"""What the path of a checkpoint, transformer or adapter tells: a label, a training step, and which expert it is for."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

_GENERIC_FILE_NAMES = ("pytorch_lora_weights", "adapter_model")  # Every step's file has this name; its folder tells.
_STEP_WORD = r"(?:step|checkpoint|ckpt|iter|epoch)s?[-_= ]?"
_STEP = re.compile(f"{_STEP_WORD}([0-9]+)", re.IGNORECASE)
# A version, a precision, a rank or a model's size.
_OTHER_NUMBER = re.compile(
    r"(?<![a-z0-9])(?:(?:v|wan|flux)[0-9][0-9.]*|i?q[0-9](?:_[0-9](?![0-9]))?|(?:b?f|fp|int|nf|rank)[0-9]+|e[45]m[23]"
    r"|a?[0-9]+b(?![a-z])|t?[it]2v)",
    re.IGNORECASE,
)
_EXPERT_MARKS = (  # The surest first. Each names its level in group 1.
    re.compile(r"(high|low)[-_ ]?noise(?:[-_]model)?", re.IGNORECASE),
    re.compile(r"(?<![a-z])(high|low)(?![a-z]|[-_ ](?:rank|lr|res|vram))", re.IGNORECASE),
    re.compile(r"^(transformer(?:_2)?)$"),
)
_EXPERT_DEPTH = 3  # As in high_noise/checkpoint-500/adapter_model.safetensors.


def labels(paths: Sequence[Path], generic: Container[str] = ()) -> list[str]:
    """A name for each: its own, with as many of its folders as it takes to tell them apart."""
    paths_parts = []
    for path in paths:
        *parts, last = path.absolute().parts[1:]
        parts.append(last.removesuffix(".safetensors").removesuffix(".gguf"))
        while len(parts) > 1 and (parts[-1] in _GENERIC_FILE_NAMES or parts[-1] in generic):
            parts.pop()
        paths_parts.append(parts)
    names = []
    for parts in paths_parts:
        depth = 1
        while depth < len(parts) and sum(other[-depth:] == parts[-depth:] for other in paths_parts) > 1:
            depth += 1
        names.append("-".join(parts[-depth:]))
    return names


def training_step(name: str, in_sweep: bool) -> int | None:
    """The number after "step" or the like. In a sweep any last number will do; elsewhere it may be a release."""
    numbers = _STEP.findall(name) or (re.findall(r"[0-9]+", _OTHER_NUMBER.sub(" ", name)) if in_sweep else [])
    return int(numbers[-1]) if numbers else None


def sweep_steps(names: Sequence[str]) -> list[int | None]:
    """Trainers add the step to the job's name, and give the last save that name alone: its numbers are no step."""
    steps = {name: training_step(name, in_sweep=True) for name in names}
    for job in names:
        saves = [re.fullmatch(f"{re.escape(job)}[-_](?:{_STEP_WORD})?([0-9]+)", name, re.IGNORECASE) for name in names]
        if any(saves):
            steps |= {job: None} | {save[0]: int(save[1]) for save in saves if save}
    return [steps[name] for name in names]


def expert_of(path: Path) -> tuple[bool | None, Path]:
    """Whether a path names Wan 2.2's low-noise expert (None if it names neither), and the path without those words."""
    parts = list(path.absolute().parts)
    suffix = path.suffix if path.is_file() else ""
    parts[-1] = parts[-1].removesuffix(suffix)
    is_low = None
    for mark in _EXPERT_MARKS:
        for at in reversed(range(max(len(parts) - _EXPERT_DEPTH, 1), len(parts))):
            levels = {level.lower() in ("low", "transformer_2") for level in mark.findall(parts[at])}
            if len(levels) == 1 and is_low in (None, *levels):
                is_low = levels.pop()
                parts[at] = re.sub(r"([-_. ])[-_. ]+", r"\1", mark.sub("", parts[at])).strip("-_. ")
    return is_low, Path(*parts)
