"""The demo: fresh puzzles, answered by scripted players who stand in for generators, and scored."""

from functools import partial
from pathlib import Path

import numpy as np

from babygen_eval.pipeline.score import Scored, ScoreSettings, score_outputs
from babygen_eval.runtime.progress import Progress, no_progress
from babygen_eval.tasks.io.dataset import Dataset
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import Picture, encode_picture, load_picture
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.procedural import WORKSHEETS, write_dataset
from babygen_eval.tasks.procedural.writing import stored_families
from babygen_eval.tasks.simulator import draw_answer, draw_mistake, draw_non_answer, mistakes_for, repaint

PLAYERS = {"scripted-expert": 0.9, "scripted-learner": 0.55, "scripted-beginner": 0.2}  # Chance of a right answer.
ROUNDS = 2
_FAMILIES = [*WORKSHEETS, "metro_map", "cube_unfold", "paper_folding", "overlapping_characters", "find_the_shadow"]
_NO_ATTEMPT_SHARE = 0.15  # Of the failures.


def run_demo(out: Path, seed: int = 0, progress: Progress = no_progress) -> Scored:
    dataset, generated = _write_puzzles_and_outputs(out, seed, progress)
    return score_outputs(generated, dataset, out / "results", ScoreSettings(), progress)


def _write_puzzles_and_outputs(out: Path, seed: int, progress: Progress) -> tuple[Dataset, Path]:
    """Write ``data`` and ``generated`` under `out`; return the dataset and the folder of outputs."""
    families = stored_families(out / "data") or _FAMILIES  # An earlier release's demo goes on with its own puzzles.
    making = partial(progress, "Making puzzles")
    dataset = write_dataset(out / "data", len(families), seed, families=families, progress=making)
    generated = out / "generated"
    for index, task in enumerate(dataset.tasks):
        assert task.key_file is not None
        puzzle, key = load_picture(task.image), load_key(task.key_file)
        for number, (player, skill) in enumerate(PLAYERS.items()):
            for round_number in range(1, ROUNDS + 1):
                path = generated / player / f"round{round_number}" / "images" / f"{task.output_stem}.jpg"
                if not path.exists():
                    rng = np.random.default_rng([seed, index, number, round_number])
                    write_atomically(path, encode_picture(repaint(_play(puzzle, key, skill, rng), rng), ".jpg"))
        progress("Answering", index + 1, len(dataset.tasks))
    return dataset, generated


def _play(puzzle: Picture, key: Key, skill: float, rng: np.random.Generator) -> Picture:
    if rng.random() < skill:
        return draw_answer(puzzle, key, rng)
    if rng.random() < _NO_ATTEMPT_SHARE:
        return draw_non_answer(puzzle, key, str(rng.choice(["untouched", "scribble"])), rng)
    return draw_mistake(puzzle, key, str(rng.choice(mistakes_for(key))), rng)
