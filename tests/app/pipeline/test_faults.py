import errno
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from babygen_eval.pipeline.score import ScoreSettings, score_outputs
from babygen_eval.store.locks import lock_folder
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import load_dataset
from tests.command import babygen, environment

# Dies without warning just before its nth file would be put in place.
KILLED = """
import os, signal, sys
from babygen_eval.cli import main
left, sync = int(sys.argv.pop(1)), os.fsync
def die_in_time(descriptor):
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
    sync(descriptor)
os.fsync = die_in_time
main()
"""


def stored(run):
    summary = json.loads((run.results / "summary.json").read_text())
    del summary["generated_at"]
    return run.rows(), summary


@pytest.fixture
def undisturbed(run):
    run.score()
    expected = stored(run)
    shutil.rmtree(run.results)
    return expected


def test_a_kill_at_any_write_is_made_good_by_the_next_run(run, undisturbed):
    for write in range(1, 6):
        command = [sys.executable, "-c", KILLED, str(write), *map(str, run.arguments)]
        assert subprocess.run(command, env=environment(), capture_output=True).returncode == -signal.SIGKILL
        run.score()
        assert stored(run) == undisturbed
        shutil.rmtree(run.results)


@pytest.mark.parametrize("spoil", [lambda text: text[:-40], lambda text: text + text.splitlines()[-1] + "\n"])
def test_a_torn_or_doubled_last_row_is_mended(run, undisturbed, spoil):
    run.score()
    path = run.results / "model/round1/eval.jsonl"
    path.write_text(spoil(path.read_text()))
    run.score()
    assert stored(run) == undisturbed


def test_a_full_disk_leaves_the_old_results_whole(run, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    run.score()
    before = stored(run)
    run.put(3, run.right(3))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(InputError, match="No space left"):
            run.score()
    assert stored(run) == before
    assert not list(run.results.rglob("*.part"))
    run.score()
    assert run.verdicts() == ["correct"] * 4


def test_a_second_command_is_told_to_wait(run):
    with lock_folder(run.results):
        done = babygen(*run.arguments)
    assert done.returncode == 2
    assert "wait" in done.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model/round1/eval.jsonl", '{"taskId": 100004, "autoEval": true, "error": null, "response": "True"}\n'),
        ("model/round1/eval.jsonl", '[{"taskId": 100004, "autoEval": true}]'),
        ("model/round1/eval.jsonl", '{"taskId": 100004, "autoEval": tr'),
        ("summary.json", '{"total_tasks": 280, "models": {}}'),
        ("summary.txt", "Somebody else's table"),
    ],
)
def test_official_results_are_never_overwritten_or_taken_for_ours(run, name, content):
    official = run.results / name
    official.parent.mkdir(parents=True)
    official.write_text(content)
    with pytest.raises(InputError, match="--overwrite"):
        run.score()
    assert official.read_text() == content
    run.score(overwrite=True)
    assert official.with_name(official.name + ".official").read_text() == content
    assert run.verdicts()[3] == "incorrect"


def test_an_interrupted_scoring_keeps_what_it_has_judged(run, undisturbed):
    def interrupt(stage, done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score_outputs(run.generated, load_dataset(run.data), run.results, ScoreSettings(workers=1), interrupt)
    assert stored(run)[1]["models"]["model"]["incomplete_rounds"] == ["round1"]
    assert run.score().reused == 2
    assert stored(run) == undisturbed
