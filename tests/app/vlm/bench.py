"""A small run with every sort of row, and a loopback VLM that knows which output it is shown."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import babygen_eval as bg
from babygen_eval.pipeline.score import ScoreSettings, score_outputs
from babygen_eval.store.results import open_results
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import decode_picture, encode_picture, load_picture, resize
from babygen_eval.tasks.keys.geometry import bounds
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.procedural import write_dataset
from babygen_eval.tasks.simulator import reference_answer
from babygen_eval.vlm.settings import choose_vlm
from tests.loopback import chat_reply

FIRST, SECOND = 100001, 100002
# Model and task, with the CV judge's verdict.
CV = {
    ("right", FIRST): "correct",
    ("right", SECOND): "correct",
    ("idle", FIRST): "incorrect",
    ("idle", SECOND): "incorrect",  # No output.
    ("painter", FIRST): "ambiguous",
    ("painter", SECOND): "ambiguous",
}
MISSING = ("idle", SECOND)
AMBIGUOUS = {place for place, verdict in CV.items() if verdict == "ambiguous"}
PRESENT = set(CV) - {MISSING}


def says(text, **more):
    return chat_reply(text, usage={"prompt_tokens": 900, "completion_tokens": 20}, **more)


def cut_off(text):
    body = says(text)
    body["choices"][0]["finish_reason"] = "length"
    return body


def pictures_in(seen):
    parts = [part["image_url"]["url"] for part in seen.json["messages"][0]["content"] if part["type"] == "image_url"]
    return [decode_picture(base64.b64decode(url.partition(",")[2])) for url in parts]


def painted_in(puzzle, key):
    """The right piece put in the gap and nothing marked, which the judging rules call ambiguous."""

    def part(shape):
        left, top, right, bottom = map(round, bounds(shape))
        return slice(top, bottom), slice(left, right)

    picture = puzzle.copy()
    gap, piece = picture[part(key.hole)], next(option for option in key.all_options() if option.role == "right")
    gap[:] = resize(puzzle[part(piece.figure)], gap.shape[1], gap.shape[0])
    return picture


@dataclass
class Bench:
    root: Path

    @property
    def out(self):
        return self.root / "results"

    @property
    def dataset(self):
        return load_dataset(self.root / "data")

    @property
    def arguments(self):
        return "score", self.root / "generated", "--data", self.root / "data", "--out", self.out, "--no-report"

    def task(self, task_id):
        return next(task for task in self.dataset.tasks if task.id == task_id)

    def output(self, model, task_id, round_name="round1"):
        return self.root / "generated" / model / round_name / "images" / f"{self.task(task_id).output_stem}.png"

    def build(self):
        for task in write_dataset(self.root / "data", 2, families=["pattern_completion"]).tasks:
            puzzle, key = load_picture(task.image), load_key(task.key_file)
            outputs = {"right": reference_answer(puzzle, key), "idle": puzzle, "painter": painted_in(puzzle, key)}
            for model, picture in outputs.items():
                write_atomically(self.output(model, task.id), encode_picture(picture))
        self.output(*MISSING).unlink()

    def score(self, server=None, mode=None, model="eye", concurrency=4, timeout=60, **settings):
        vlm = choose_vlm(model, server.url + "/v1", mode, concurrency, timeout) if server else None
        chosen = ScoreSettings(**{"report": False, "workers": 1, "vlm": vlm, **settings})
        return score_outputs(self.root / "generated", self.dataset, self.out, chosen)

    def ask(self, server, mode="audit", **options):
        """The same through the Python API."""
        vlm = {"vlm": "eye", "vlm_url": server.url + "/v1", "vlm_mode": mode}
        return bg.score_outputs(self.root / "generated", self.dataset, out=self.out, report=False, **vlm, **options)

    def rows(self):
        return {(model, row.task_id): row for model, name, row in open_results(self.out).rows() if name == "round1"}

    def verdicts(self):
        return {place: row.verdict for place, row in self.rows().items()}

    def summary(self):
        return json.loads((self.out / "summary.json").read_text(encoding="utf-8"))

    def text(self):
        return (self.out / "summary.txt").read_text(encoding="utf-8")

    def shown(self, seen):
        """The model and task whose output a request holds."""
        output = pictures_in(seen)[2]
        return next(place for place in sorted(PRESENT) if np.array_equal(output, load_picture(self.output(*place))))

    def add_variants(self, count):
        """More outputs that differ from each other, in further rounds."""
        picture = load_picture(self.output("idle", FIRST)).copy()
        for number in range(count):
            picture[0, number] = 250
            write_atomically(self.output("idle", FIRST, f"round{number + 2}"), encode_picture(picture))
