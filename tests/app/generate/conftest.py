import contextlib
import json
import subprocess
import sys
from dataclasses import dataclass

import pytest
from PIL import Image, ImageDraw

from babygen_eval import cli
from babygen_eval.store.generation import read_generation
from tests.app.generate.services import KEY
from tests.command import BABYGEN, environment
from tests.loopback import Loopback

ACCOUNTS = dict.fromkeys(["OPENROUTER_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "FAL_KEY"], KEY) | {
    "GOOGLE_CLOUD_PROJECT": "p"
}
# Wide, tall and square, with one of each kind of wording.
PUZZLES = [
    ((90, 30), "put a red circle on the odd one"),
    ((30, 60), "trace the way out of the maze"),
    ((40, 40), "write the number in the blank"),
]


@dataclass
class Result:
    status: int
    out: str
    err: str


class Bench:
    """A small dataset, an output folder, and the command to fill it."""

    def __init__(self, folder, monkeypatch, capsys, stack):
        self.folder, self.data, self.out = folder, folder / "data", folder / "generated"
        self._monkeypatch, self._capsys, self._stack = monkeypatch, capsys, stack
        self._target = []
        self.write_tasks(3)

    def write_tasks(self, count, prompt=None):
        (self.data / "images").mkdir(parents=True, exist_ok=True)
        rows = []
        for number in range(1, count + 1):
            size, words = PUZZLES[(number - 1) % len(PUZZLES)]
            picture = Image.new("RGB", size, "black")
            ImageDraw.Draw(picture).text((8, 8), str(number), fill="white")
            picture.save(self.data / f"images/p{number}.png")
            rows.append({"taskId": number, "image": f"images/p{number}.png", "generationPrompt": prompt or words})
        (self.data / "meta_data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def serve(self, service):
        """Start `service`, and aim every later command at it."""
        self.server = self._stack.enter_context(Loopback(service))
        self.model, self._target = service.model, ["--base-url", self.server.url + service.path]
        return service

    def arguments(self, *more, model=None, name="run", small=True):
        usual = ["generate", "--model", model or self.model, "--data", self.data, "--out", self.out, "--rounds", 1]
        usual += (["--name", name] if name else []) + (["--size", 64] if small else [])
        return [str(each) for each in (*usual, *self._target, *more)]

    def generate(self, *more, **how):
        return self.command(*self.arguments(*more, **how))

    def command(self, *arguments):
        """Run the real entry point in this process, which spares importing the SDKs again."""
        self._monkeypatch.setattr(sys, "argv", ["babygen", *map(str, arguments)])
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            cli.main()
        return Result(ending.value.code, *self._capsys.readouterr())

    def start(self, *more, before=None, **how):
        """The command in a process of its own."""
        process = subprocess.Popen(
            [*BABYGEN, *self.arguments(*more, **how)],
            env=environment(**ACCOUNTS, PYTHONDONTWRITEBYTECODE="1"),  # A full disk would leave half a cache file.
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=before,
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def round(self, name="run", number=1):
        return self.out / name / f"round{number}"

    def records(self, *where):
        return read_generation(self.round(*where))

    def states(self, *where):
        return [record.status for _, record in sorted(self.records(*where).items())]

    def outputs(self, *where):
        return {path.name: path.read_bytes() for path in sorted(self.round(*where).glob("images/*"))}


@pytest.fixture
def bench(tmp_path, monkeypatch, capsys, short_backoff):
    for name, value in {**ACCOUNTS, "COLUMNS": "160"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("BABYGEN_PRESETS", raising=False)
    with contextlib.ExitStack() as stack:
        yield Bench(tmp_path, monkeypatch, capsys, stack)
