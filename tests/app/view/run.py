"""The small run that the viewer's tests share, and ways to look into it."""

import json
import time
from dataclasses import dataclass
from pathlib import Path

from babygen_eval.pipeline.data import open_dataset
from babygen_eval.pipeline.score import ScoreSettings, score_outputs

MAZES = (100001, 100002, 100003, 100004)
DOUBTED = MAZES[:2]


@dataclass
class Run:
    root: Path

    def __post_init__(self):
        self.data, self.generated, self.results = (self.root / name for name in ("data", "generated", "results"))

    def score(self, key_dir=None, **settings):
        return score_outputs(self.generated, open_dataset(self.data, key_dir), self.results, ScoreSettings(**settings))

    def counts(self, model):
        return json.loads((self.results / "summary.json").read_text("utf-8"))["models"][model]["counts"]

    def stored(self, model, task):
        lines = (self.results / model / "round1/eval.jsonl").read_text("utf-8").splitlines()
        return next(row for row in map(json.loads, lines) if row["taskId"] == task)

    def output(self, model, task):
        return self.generated / model / "round1" / self.stored(model, task)["output"]

    def replace(self, model, task):
        """Other bytes, which show the same picture."""
        with self.output(model, task).open("ab") as file:
            file.write(b"\0")

    def files(self):
        return {path: path.read_bytes() for path in self.results.rglob("[!.]*") if path.is_file()}


def address(client, model, task):
    rows = client.get("/api/rows").json
    return "/api/rows/" + next(row["id"] for row in rows if (row["model"], row["task"]) == (model, str(task)))


def give(client, model, task, verdict, note=""):
    url = address(client, model, task)
    return client.post(url, json={"verdict": verdict, "note": note, "hash": client.get(url).json["hash"]})


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)
