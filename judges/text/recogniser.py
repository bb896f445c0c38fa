"""The neural reader: the PP-OCRv6 recogniser that ships inside rapidocr's wheel, run on the CPU."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import Array

LINE_HEIGHT = 48  # Fixed by the model.
Odds = dict[str, float]  # Possible texts and their probabilities.

_MODEL = Path("models", "PP-OCRv6_rec_small.onnx")
_NEGLIGIBLE = 0.001  # Probability below which a class, or a partial text, is dropped.
_BEAM, _CLASSES = 24, 8  # The most texts that are followed, and the most characters that are tried at a step.


def recognise(lines: Sequence[Array]) -> list[Odds]:
    """What each line may say. Lines are (LINE_HEIGHT, width), -1 for ink and 1 for paper; one width forms a batch."""
    odds: dict[int, Odds] = {}
    for width in {line.shape[1] for line in lines}:
        session, classes = _load()
        chosen = [index for index, line in enumerate(lines) if line.shape[1] == width]
        batch = np.stack([lines[index] for index in chosen]).astype(np.float32)
        (steps,) = session.run(None, {"x": np.repeat(batch[:, None], 3, axis=1)})
        odds |= {index: _decode(each, classes) for index, each in zip(chosen, steps, strict=True)}
    return [odds[index] for index in range(len(lines))]


@cache
def _load() -> tuple[Any, list[str]]:
    import onnxruntime

    package = find_spec("rapidocr")  # Importing it would load a detector and much else.
    if package is None or package.origin is None or not (path := Path(package.origin).parent / _MODEL).is_file():
        raise InputError(f"rapidocr's {_MODEL.name} is not installed; reinstall babygen-eval with its dependencies")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # Workers are processes, one to a core.
    session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    characters = session.get_modelmeta().custom_metadata_map["character"].removesuffix("\n").split("\n")
    return session, ["", *characters, " "]


def _decode(steps: Array, classes: list[str]) -> Odds:
    """CTC beam search over (steps, classes) probabilities: a class held for several steps is one character."""
    beam = [(("", ""), 1.0)]
    for step in steps:
        indices = np.flatnonzero(step > _NEGLIGIBLE)
        likely = [(classes[index], float(step[index])) for index in indices[np.argsort(-step[indices])[:_CLASSES]]]
        grown: dict[tuple[str, str], float] = defaultdict(float)
        for (text, last), so_far in beam:
            for character, probability in likely:
                grown[text if character == last else text + character, character] += so_far * probability
        beam = sorted(grown.items(), key=lambda item: -item[1])[:_BEAM]
    odds: Odds = defaultdict(float)
    for (text, _), probability in beam:
        odds[text.replace(" ", "")] += probability
    return dict(odds)
