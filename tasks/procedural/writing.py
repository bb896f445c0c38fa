"""Procedural puzzles as a dataset in the official layout."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import META_NAME, Dataset, load_dataset
from babygen_eval.tasks.io.files import read_text, write_atomically
from babygen_eval.tasks.io.pictures import encode_picture
from babygen_eval.tasks.keys.storage import format_key
from babygen_eval.tasks.procedural.families import FAMILIES, Puzzle, check_recipe, make_puzzle
from babygen_eval.tasks.simulator import reference_answer

RECIPE_NAME = "recipe.json"
_RECIPE_FORMAT = 1
_FIRST_ID = 100_001  # Clear of the benchmark's ids, which have bundled keys.


def write_dataset(
    out: Path | str,
    count: int,
    seed: int = 0,
    difficulty: int = 2,
    families: Sequence[str] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Dataset:
    """Write `count` puzzles, taking the families in turn, and call ``progress(done, count)`` after each.

    `out` must be new, empty, or written with the same arguments. The task file comes last, so an interrupted
    folder is never mistaken for a whole dataset.
    """
    out, names = Path(out), list(dict.fromkeys(families or FAMILIES))
    for name in names:
        check_recipe(name, seed, difficulty)
    if count < 1:
        raise InputError(f"the count must be 1 or more, not {count}")
    _claim(out, {"format": _RECIPE_FORMAT, "count": count, "seed": seed, "difficulty": difficulty, "families": names})
    rows = []
    for index in range(count):
        family = names[index % len(names)]
        # Hashed, so that datasets with neighbouring seeds share no puzzles. 48 bits survive any JSON reader.
        own_seed = int(np.random.default_rng([seed, index]).integers(2**48))
        row = _write_task(out, _FIRST_ID + index, family, make_puzzle(family, own_seed, difficulty))
        rows.append(json.dumps(row | {"family": family, "seed": own_seed, "difficulty": difficulty}) + "\n")
        if progress:
            progress(index + 1, count)
    write_atomically(out / META_NAME, "".join(rows))
    return load_dataset(out)


def _claim(out: Path, recipe: dict[str, object]) -> None:
    file, text = out / RECIPE_NAME, json.dumps(recipe) + "\n"
    try:
        if file.is_file():
            if read_text(file) != text:
                raise InputError(
                    f"{out}: holds a dataset made with other settings (see {RECIPE_NAME}); use a new folder"
                )
        elif out.exists() and any(not entry.name.startswith(".") for entry in out.iterdir()):
            raise InputError(f"{out}: is not empty; use a new folder")
    except OSError as error:
        raise InputError(f"{out}: cannot be used as a folder ({error.strerror})") from error
    write_atomically(file, text)


def _write_task(out: Path, task_id: int, family: str, puzzle: Puzzle) -> dict[str, object]:
    name = f"{family}_{task_id}.png"
    image, answer, key = f"images/{name}", f"answerImages/{name}", f"keys/{task_id}.json"
    write_atomically(out / image, encode_picture(puzzle.picture))
    write_atomically(out / answer, encode_picture(reference_answer(puzzle.picture, puzzle.key)))
    write_atomically(out / key, format_key(puzzle.key))
    return {
        "taskId": task_id,
        "type": puzzle.type,
        "subtype": puzzle.subtype,
        "image": image,
        "generationPrompt": puzzle.prompt,
        "answerImage": answer,
        "answerKind": puzzle.key.kind,
        "answerKey": key,
    }
