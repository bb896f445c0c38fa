"""A job that travels with its files."""

import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from babygen_eval.scoring import packed_job
from babygen_eval.scoring.jobs import run_job
from babygen_eval.scoring.packed_job import PackedJob, judge_packed_job, split_by_size
from babygen_eval.scoring.plan import plan_scoring
from babygen_eval.store.layout import find_rounds
from babygen_eval.store.results import open_results
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import load_dataset
from tests.small_run import SmallRun
from tests.video_forms import write_folder, write_form


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return SmallRun.write(Path("a run"))


def jobs_of(run):
    tasks = load_dataset(run.data).tasks
    return plan_scoring(open_results(run.results), find_rounds(run.generated, tasks), tasks, derive=False).jobs


def test_a_packed_job_is_judged_without_the_originals_and_its_messages_name_them(run):
    run.output(1).write_bytes(b"not a picture")
    run.tasks[2].key_file.write_text("{}")
    run.tasks[3].image.unlink()
    jobs = jobs_of(run)
    expected, sent = [run_job(job) for job in jobs], pickle.dumps([PackedJob.pack(job) for job in jobs])
    shutil.rmtree(run.root)
    assert [judge_packed_job(packed) for packed in pickle.loads(sent)] == expected
    assert [row.decision.reason for (row,) in expected] == ["match", "unreadable_output", "no_key", "unreadable_puzzle"]
    assert all("a run" in row.decision.explanation for (row,) in expected[1:])


def test_folders_of_frames_and_animations_travel_too(run, monkeypatch):
    for index in range(3):
        run.output(index).unlink()
    folder = write_folder(run.output(0, suffix=""), [run.puzzle(0), run.right(0)])
    (write_folder(run.output(1, suffix=""), [run.puzzle(1)]) / "frame2.png").write_bytes(b"not a picture")
    write_form("WEBP", run.output(2), run.puzzle(2), run.right(2))
    jobs = jobs_of(run)[:3]
    expected, sent = [run_job(job) for job in jobs], pickle.dumps([PackedJob.pack(job) for job in jobs])
    size = sum(frame.stat().st_size for frame in folder.glob("frame*"))
    monkeypatch.setattr(packed_job, "_MAX_OUTPUT_BYTES", 2 * size)
    assert [len(part.outputs) for part in split_by_size(replace(jobs[0], outputs=jobs[0].outputs * 3))] == [2, 1]
    monkeypatch.setattr(packed_job, "_MAX_FILE_BYTES", size - 1)
    with pytest.raises(InputError, match="too large to send"):
        PackedJob.pack(jobs[0])
    shutil.rmtree(run.root)
    assert [judge_packed_job(packed) for packed in pickle.loads(sent)] == expected
    assert [row.decision.reason for (row,) in expected] == ["match", "unreadable_output", "match"]
    assert str(run.output(1, suffix="") / "frame2.png") in expected[1][0].decision.explanation


def test_large_jobs_are_split_and_lose_no_output(run, monkeypatch):
    job = jobs_of(run)[0]
    job, size = replace(job, outputs=job.outputs * 5), run.output(0).stat().st_size
    for limit, counts in ((5 * size, [5]), (2 * size, [2, 2, 1]), (1, [1] * 5)):
        monkeypatch.setattr(packed_job, "_MAX_OUTPUT_BYTES", limit)
        assert [len(part.outputs) for part in split_by_size(job)] == counts
