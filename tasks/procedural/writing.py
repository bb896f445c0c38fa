"""Procedural puzzles as a dataset in the official layout."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import META_NAME, Dataset, load_dataset
from babygen_eval.tasks.io.files import read_text, write_atomically
from babygen_eval.tasks.io.pictures import encode_picture
from babygen_eval.tasks.keys.storage import format_key
from babygen_eval.tasks.procedural.families import SUITE, WORKSHEETS, Recipe, check_recipe, make_puzzle, suite_turns
from babygen_eval.tasks.simulator import answer_image

RECIPE_NAME = "recipe.json"
_RECIPE_FORMAT = 1
_FIRST_ID = 100_001  # Clear of the benchmark's ids, which have bundled keys.


class Order(NamedTuple):
    out: Path
    task_id: int
    recipe: Recipe


Row = dict[str, object]
# Applies a function to each order, perhaps in other processes, and gives the pairs in any order; None for a failure.
Mapper = Callable[[Callable[[Order], Row], Sequence[Order]], Iterable[tuple[Order, Row | None]]]


def _one_by_one(work: Callable[[Order], Row], orders: Sequence[Order]) -> Iterable[tuple[Order, Row]]:
    return ((order, work(order)) for order in orders)


def write_dataset(
    out: Path | str,
    count: int,
    seed: int = 0,
    difficulty: int = 2,
    families: Sequence[str] | None = None,
    progress: Callable[[int, int], object] | None = None,
    suite: bool = False,
    mapper: Mapper = _one_by_one,
) -> Dataset:
    """Write `count` puzzles, and call ``progress(done, count)`` after each.

    The `families` take turns; the `suite` has the benchmark's proportions. `out` must be new, empty, or written with
    the same arguments. The task file comes last, so an interrupted folder is never mistaken for a whole dataset.
    """
    if suite and families:
        raise InputError("--suite chooses the families itself; give it or --family")
    out, names = Path(out), list(dict.fromkeys(families or (SUITE if suite else WORKSHEETS)))
    for name in names:
        check_recipe(name, seed, difficulty)
    if count < 1:
        raise InputError(f"the count must be 1 or more, not {count}")
    settings = {"format": _RECIPE_FORMAT, "count": count, "seed": seed, "difficulty": difficulty, "families": names}
    _claim(out, settings | ({"suite": "benchmark"} if suite else {}))
    turns, rows = suite_turns() if suite else names, dict[int, Row]()
    orders = [
        Order(out, _FIRST_ID + index, Recipe(turns[index % len(turns)], _own_seed(seed, index), difficulty))
        for index in range(count)
    ]
    for order, row in mapper(_write_task, orders):
        if row is None:
            raise InputError(f"a worker process died while it made task {order.task_id}; run the command again")
        rows[order.task_id] = row
        if progress:
            progress(len(rows), count)
    write_atomically(out / META_NAME, "".join(json.dumps(rows[order.task_id]) + "\n" for order in orders))
    return load_dataset(out)


def stored_families(out: Path) -> list[str]:
    """Those that the folder was written with; none if it holds no recipe."""
    try:
        return list(json.loads((out / RECIPE_NAME).read_bytes())["families"])
    except (OSError, ValueError, LookupError, TypeError):
        return []  # Writing to the folder then says what is wrong with it.


def _own_seed(seed: int, index: int) -> int:
    """Hashed, so that datasets with neighbouring seeds share no puzzles. 48 bits survive any JSON reader."""
    return int(np.random.default_rng([seed, index]).integers(2**48))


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


def _write_task(order: Order) -> Row:
    (out, task_id, recipe), puzzle = order, make_puzzle(*order.recipe)
    name = f"{recipe.family}_{task_id}.png"
    image, answer, key = f"images/{name}", f"answerImages/{name}", f"keys/{task_id}.json"
    write_atomically(out / image, encode_picture(puzzle.picture))
    write_atomically(out / answer, encode_picture(answer_image(puzzle.picture, puzzle.key, puzzle.prompt)))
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
        **recipe._asdict(),
    }
