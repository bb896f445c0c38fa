import io
import json
import shutil
import zipfile

import pytest

from babygen_eval.pipeline.fetch import fetch, fetched_folder
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import encode_picture
from tests.command import babygen
from tests.loopback import Loopback, Response
from tests.small_run import SmallRun, read_lines


@pytest.fixture
def run(tmp_path):
    return SmallRun.write(tmp_path)


def official_zip(run, count=280):
    """The small dataset, filled up to `count` rows and packed as the authors pack theirs."""
    rows = read_lines(run.data / "meta_data.jsonl")
    rows += [rows[3] | {"taskId": 200_000 + number} for number in range(count - len(rows))]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("babyvision_gen_data/meta_data.jsonl", "\n".join(map(json.dumps, rows)))
        archive.writestr("__MACOSX/babyvision_gen_data/._meta_data.jsonl", "clutter")
        for path in run.data.glob("*/*"):
            archive.write(path, f"babyvision_gen_data/{path.relative_to(run.data).as_posix()}")
    return packed.getvalue()


def test_fetched_data_is_downloaded_once_and_becomes_the_default(run):
    scoring = "score", run.generated, "--out", run.results, "--limit", 4, "--no-report"
    assert "babygen data fetch" in babygen(*scoring).stderr
    moved = Response(status=302, headers={"Location": "/real.zip"})
    with Loopback(lambda seen: Response(official_zip(run)) if seen.path == "/real.zip" else moved) as server:
        for _ in range(2):
            assert babygen("data", "fetch", "--url", server.url + "/data.zip").returncode == 0
    assert len(server.seen) == 2
    assert "75.00%" in babygen(*scoring).stdout


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda run: Response(status=404), "404"),
        (lambda run: b"<html>Sign in</html>", "not a zip"),
        (lambda run: official_zip(run, 279), "279 tasks"),
        (lambda run: Response(b"PK", headers={"Content-Length": 9999}), "stopped after 2 of 9,999"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(run, reply, message):
    with Loopback(lambda seen: reply(run)) as server, pytest.raises(InputError, match=message):
        fetch(server.url)
    assert not list(fetched_folder().parent.iterdir())


def test_check_passes_a_sound_dataset_and_draws_every_key(run):
    done = babygen("data", "check", run.data, "--workers", 1, cwd=run.root)
    assert done.returncode == 0, done.stderr
    assert "4 keys bound" in done.stdout
    assert "4 pass their key" in done.stdout
    assert (run.root / "data-check.html").read_text(encoding="utf-8").count("data:image/jpeg") == 4


def test_check_reports_every_problem_at_once(run):
    run.tasks[0].answer_image.write_bytes(encode_picture(run.wrong(0)))
    run.tasks[1].image.unlink()
    run.edit_rows(lambda rows: rows.append(rows[2]))
    done = babygen("data", "check", run.data, "--json", "--workers", 1, cwd=run.root)
    duplicate, conflict, missing = json.loads(done.stdout)["problems"]
    assert done.returncode == 2
    assert "duplicate taskId 100003" in duplicate
    assert "Task 100001: in conflict" in conflict
    assert f"{run.tasks[1].image.name}: no such file" in missing


def test_check_says_plainly_that_answer_images_are_absent(run):
    shutil.rmtree(run.data / "answerImages")
    done = babygen("data", "check", run.data, "--workers", 1, cwd=run.root)
    assert (done.returncode, "The answer images are absent" in done.stdout) == (0, True)


def test_make_writes_a_dataset_that_checks(tmp_path):
    made = babygen("data", "make", tmp_path / "new", "--count", 2, "--seed", 5, "--difficulty", 4, "--family", "maze")
    assert made.returncode == 0, made.stderr
    assert [row["difficulty"] for row in read_lines(tmp_path / "new/meta_data.jsonl")] == [4, 4]
    assert "2 pass their key" in babygen("data", "check", "new", "--workers", 1, cwd=tmp_path).stdout
