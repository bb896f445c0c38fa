import json
import shutil
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import imageio_ffmpeg
import numpy as np
import pytest

from babygen_eval.store.manifest import write_manifest
from babygen_eval.store.results import open_results
from babygen_eval.store.rows import Opinion
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import encode_picture, load_picture, resize
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.procedural import write_dataset
from babygen_eval.tasks.simulator import reference_answer
from babygen_eval.view.app import Viewer
from babygen_eval.view.live import LiveResults
from babygen_eval.view.server import listen
from babygen_eval.view.sources import Sources
from babygen_eval.view.writeback import WriteBack
from tests.app.view.run import DOUBTED, MAZES, Run
from tests.browser import browser, expect, page  # noqa: F401
from tests.command import BABYGEN, environment


@pytest.fixture(scope="session")
def scored(tmp_path_factory):
    """Four mazes. `solver` draws every route, the last in a video. `idler` draws none, and skips the last."""
    run = Run(tmp_path_factory.mktemp("view"))
    for task in write_dataset(run.data, len(MAZES), difficulty=1, families=["maze"]).tasks:
        puzzle = load_picture(task.image)
        solved = reference_answer(puzzle, load_key(task.key_file))
        solver, idler = (run.generated / model / "round1/images" / task.output_stem for model in ("solver", "idler"))
        if task.id == MAZES[-1]:
            write_video(solver.with_suffix(".webm"), [puzzle] * 8 + [solved] * 16)
        else:
            write_atomically(solver.with_suffix(".png"), encode_picture(solved))
            write_atomically(idler.with_suffix(".jpg"), encode_picture(puzzle, ".jpg"))
    run.score()
    return run


def write_video(path, frames):
    writer = imageio_ffmpeg.write_frames(path, (512, 640), fps=8, codec="libvpx", bitrate="2M")
    writer.send(None)
    for frame in frames:
        writer.send(np.ascontiguousarray(resize(frame, 512, 640)))
    writer.close()


@pytest.fixture
def run(scored, tmp_path):
    """A copy of the scored run, which is thereby also a moved one."""
    return Run(shutil.copytree(scored.root, tmp_path / "run"))


@pytest.fixture
def doubtful(run):
    """The run with two of the solver's rows stored as ambiguous, and a VLM's dissent on one of the idler's."""
    results = open_results(run.results)
    solver, idler = (results.models[model]["round1"] for model in ("solver", "idler"))
    doubt = Opinion(by="cv", verdict="ambiguous", reason="rearranged", explanation="Cannot tell.")
    dissent = Opinion(by="vlm", verdict="correct", reason="match", explanation="Looks right.", binding=False)
    solver |= {task: solver[task].with_opinion("cv", doubt) for task in DOUBTED}
    idler[MAZES[2]] = idler[MAZES[2]].with_opinion("vlm", dissent)
    for model in results.models:
        results.save_round(model, "round1")
    run.score()
    return run


@pytest.fixture
def large(run):
    """The run with 16 rounds of each model, which share their outputs: 128 rows, on three pages."""
    results = open_results(run.results)
    for model, rounds in results.models.items():
        entries = results.manifest.models[model].rounds
        for name in (f"round{number}" for number in range(2, 17)):
            rounds[name], entries[name] = rounds["round1"], entries["round1"]
            results.save_round(model, name)
    write_manifest(run.results, results.manifest)
    return run


@pytest.fixture
def official(run):
    """The run's outputs, with results as the official toolkit writes them."""
    shutil.rmtree(run.results)
    rows = [{"taskId": task, "type": "T", "subtype": "Maze", "autoEval": task == MAZES[0]} for task in MAZES]
    write_atomically(run.results / "solver/round1/eval.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    write_atomically(run.results / "summary.json", '{"models": {}}')
    return run


@pytest.fixture
def connect():
    """Start a viewer in this process. Gives its client, whose `stop()` ends it as Ctrl-C does."""
    with ExitStack() as stack:

        def start(results, data=None, generated=None, key_dir=None):
            live = LiveResults(results)
            sources = Sources(live.snapshot().results, data and load_dataset(data), generated, key_dir)
            write_back = WriteBack(live, sources)
            client = Viewer(live, sources, write_back).app().test_client()
            client.stop = write_back.finish
            stack.callback(write_back.finish)
            return client

        yield start


@pytest.fixture
def host(connect):
    """Serve a viewer from this process, which is quicker than `serve`. Gives its address."""
    with ExitStack() as stack:

        def start(results, **options):
            server = listen(connect(results, **options).application, 0)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.port}/"

        yield start


@pytest.fixture
def serve():
    """Run ``babygen view`` as a user does. Gives the process, with its `url`."""

    @contextmanager
    def running(*arguments):
        command = [*BABYGEN, "view", *map(str, arguments), "--no-open", "--port", "0"]
        with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as process:
            try:
                process.url = process.stdout.readline().strip()
                assert process.url.startswith("http://127.0.0.1:")
                yield process
            finally:
                process.kill()

    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(running(*arguments))
