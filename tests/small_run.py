"""A small dataset with one model's outputs, for tests of scoring."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from babygen_eval.pipeline.score import ScoreSettings, score_outputs
from babygen_eval.tasks.io.dataset import Task, load_dataset
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import encode_picture, load_picture
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.procedural import write_dataset
from babygen_eval.tasks.simulator import Pen, draw_mistake, reference_answer

FAMILIES = ["find_shadow", "maze", "match_pairs", "odd_one_out"]


@dataclass
class SmallRun:
    """Tasks 100001 to 100004. The model answers the first three rightly, and leaves the last untouched."""

    root: Path
    tasks: tuple[Task, ...]

    def __post_init__(self):
        self.data, self.generated, self.results = (self.root / name for name in ("data", "generated", "results"))

    @classmethod
    def write(cls, root):
        run = cls(root, write_dataset(root / "data", 4, families=FAMILIES).tasks)
        for index in range(4):
            run.put(index, run.right(index) if index < 3 else run.puzzle(index))
        return run

    def puzzle(self, index):
        return load_picture(self.tasks[index].image)

    def right(self, index):
        return reference_answer(self.puzzle(index), load_key(self.tasks[index].key_file))

    def wrong(self, index):
        key = load_key(self.tasks[index].key_file)
        return draw_mistake(self.puzzle(index), key, "neighbour", np.random.default_rng(0), Pen())

    def output(self, index, model="model", round_name="round1", suffix=".png"):
        return self.generated / model / round_name / "images" / f"{self.tasks[index].output_stem}{suffix}"

    def put(self, index, picture, **where):
        write_atomically(self.output(index, **where), encode_picture(picture))

    def edit_rows(self, change):
        meta = self.data / "meta_data.jsonl"
        rows = read_lines(meta)
        change(rows)
        meta.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def score(self, generated=None, **settings):
        settings = ScoreSettings(**{"report": False, "workers": 1, **settings})
        return score_outputs(generated or self.generated, load_dataset(self.data), self.results, settings)

    @property
    def arguments(self):
        return "score", self.generated, "--data", self.data, "--out", self.results

    def rows(self, model="model", round_name="round1"):
        return read_lines(self.results / model / round_name / "eval.jsonl")

    def verdicts(self, **where):
        return [row["verdict"] for row in self.rows(**where)]


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
