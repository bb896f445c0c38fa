"""What commit 3f9e2c7 stored and documented still works, through the commands and the Python API alone.

That commit wrote the folder beside this file, from five procedural puzzles. Never regenerate it; add a new one.

- generated/painter: one whole round, and one that stopped with an output, a refusal, two failures and a task unasked.
- generated/filmer: a video, and a queued job that was never collected.
- results: scored with a VLM audit, then reviewed, audited in part, and reported.
- shown.json, puzzles.png: what its API and its viewer showed of these, and each family's puzzle for one seed.
"""

import json
import shutil
import signal
import subprocess
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import httpx2
import numpy as np
import pytest
from PIL import Image

import babygen_eval as bg
from tests.command import BABYGEN, babygen, environment, run_examples
from tests.loopback import Loopback, Response, chat_reply

RELEASE = Path(__file__).with_name("3f9e2c7")
SHOWN = json.loads((RELEASE / "shown.json").read_text("utf-8"))
SCORE = ("score", "generated", "--data", "data", "--out", "results", "--workers", 1)
GENERATE = ("generate", "--data", "data", "--out", "generated")
SOME_FAILED = 1  # The exit status while the failed requests are `error` rows.
MAY_CHANGE = {"generated_at", "version"}  # The time, and the viewer's digest of the judge's version.


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "moved")


def assert_holds(now, then, place="value"):
    """Whatever was there is still there. A record may have gained fields."""
    if isinstance(then, dict):
        assert then.keys() <= now.keys(), place
        for name in then.keys() - MAY_CHANGE:
            assert_holds(now[name], then[name], f"{place}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def fields(rows, *names):
    return [[row[name] if isinstance(row, dict) else getattr(row, name) for name in names] for row in rows]


def contents(folder, pattern):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob(pattern)}


@contextmanager
def viewer(folder):
    command = [*BABYGEN, "view", "results", "--no-open", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=environment(), stdout=subprocess.PIPE, text=True) as process:
        try:
            with httpx2.Client(base_url=process.stdout.readline().strip(), trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)


def test_results_open_with_every_row_and_overlay(folder):
    results = bg.open_results(folder / "results")
    names = list(SHOWN["rows"][0])
    assert fields(results.rows(), *names) == fields(SHOWN["rows"], *names)
    assert [min(row.overlay().size) > 400 for row in results.rows() if row.output] == [True] * 7
    assert_holds(results.summary, read_json(RELEASE / "results/summary.json"))


def test_the_report_gives_the_same_statistics(folder):
    assert babygen("report", "results", "--no-charts", cwd=folder).returncode == SOME_FAILED
    assert_holds(read_json(folder / "results/statistics.json"), read_json(RELEASE / "results/statistics.json"))
    assert "Too faint: 太淡" in (folder / "results/report.html").read_text("utf-8")


def test_scoring_again_keeps_the_reviews_the_audit_and_the_paid_verdicts(folder):
    with Loopback(lambda seen: chat_reply("False")) as vlm:
        options = "--vlm", "example/judge", "--vlm-url", f"{vlm.url}/v1", "--vlm-mode", "audit", "--no-report"
        done = babygen(*SCORE, *options, cwd=folder)
    assert (done.returncode, "Judged 7 outputs" in done.stdout, vlm.seen) == (SOME_FAILED, True, [])
    names = "model", "round", "task_id", "verdict", "reason", "decided_by"
    # That release took the three tasks that were never requested of the filmer for wrong answers.
    requested = [row for row in SHOWN["rows"] if row["reason"] != "missing_output"]
    assert fields(bg.open_results(folder / "results").rows(), *names) == fields(requested, *names)
    for path in RELEASE.glob("results/*/*/eval.jsonl"):
        now, then = (
            [
                [opinion for opinion in row["opinions"] if opinion["by"] != "cv"]
                for row in read_lines(file)
                if row["reason"] != "missing_output"
            ]
            for file in (folder / path.relative_to(RELEASE), path)
        )
        assert_holds(now, then)
    shown = deepcopy(SHOWN["viewer"])
    findings = shown["/api/audit/findings"]
    findings |= {"rows": 12, "accuracy": [share * 15 / 12 for share in findings["accuracy"]]}
    with viewer(folder) as client:
        assert_holds({route: client.get(route).json() for route in shown}, shown)


def test_the_audit_goes_on_where_it_stopped(folder):
    with viewer(folder) as client:
        assert_holds({route: client.get(route).json() for route in SHOWN["viewer"]}, SHOWN["viewer"])
        (token,) = (item["token"] for item in SHOWN["viewer"]["/api/audit"]["items"] if item["answer"] is None)
        assert client.get(f"/api/audit/items/{token}/output").status_code == 200
        client.post(f"/api/audit/items/{token}", json={"verdict": "correct"}).raise_for_status()
        findings = client.get("/api/audit/findings").json()
    assert findings["accepted"]["answered"] + findings["rejected"]["answered"] == 4
    *earlier, last = read_lines(folder / "results/reviews.jsonl")
    assert (earlier, last["blind"]) == (read_lines(RELEASE / "results/reviews.jsonl"), True)


def test_its_verdicts_can_be_annotated_overruled_and_restored(folder):
    with viewer(folder) as client:
        (card,) = (row for row in client.get("/api/rows").json() if row["noted"])
        url = f"/api/rows/{card['id']}"
        row = client.get(url).json()
        assert row["review"] == {"verdict": "incorrect", "note": "Too faint: 太淡"}
        client.post(f"{url}/note", json={"hash": row["hash"], "note": "Faint", "was": row["note"]}).raise_for_status()
        made = client.post(url, json={"hash": row["hash"], "verdict": "correct", "seen": row["decision"]}).json()[
            "made"
        ]
        restored = client.post(f"{url}/undo", json={"hash": row["hash"], "decision": made}).json()
        assert restored["review"] == {"verdict": "incorrect", "note": "Faint"}
    assert read_lines(folder / "results/reviews.jsonl")[:-3] == read_lines(RELEASE / "results/reviews.jsonl")


def test_generating_again_asks_only_for_what_failed_or_was_never_asked(folder):
    picture = (RELEASE / "data/images/maze_100001.webp").read_bytes()
    with Loopback(lambda seen: chat_reply(picture=picture)) as provider:
        model = "--model", "painter", "--presets", "presets.toml", "--seed", 5, "--rounds", 2
        place = {"cwd": folder, "env": {"OPENROUTER_API_KEY": "sk-test"}}
        done = babygen(*GENERATE, *model, "--base-url", f"{provider.url}/v1", **place)
    assert (done.returncode, len(provider.posts)) == (0, 3), done.stderr
    outputs = "generated/*/*/images/*"
    assert contents(folder, outputs).items() >= contents(RELEASE, outputs).items()
    listing = "generated/painter/round2/results.jsonl"
    assert_holds(read_lines(folder / listing)[:2], read_lines(RELEASE / listing)[:2])
    statuses = [row["generation"]["status"] for row in read_lines(folder / listing)]
    assert statuses == ["done", "refused", "done", "done", "done"]
    scored = bg.score_outputs(folder / "generated", folder / "data", out=folder / "results", report=False)
    assert scored.rows(model="painter", verdict="error") == []


def test_a_queued_job_is_collected_and_not_paid_for_again(folder):
    pytest.importorskip("fal_client")
    clip = (RELEASE / "generated/filmer/round1/images/maze_100001_task100001.mp4").read_bytes()

    def queue(seen):
        return {
            "/fal-ai/app/requests/job2/status": {"status": "COMPLETED", "logs": None},
            "/fal-ai/app/requests/job2": {"video": {"url": f"{provider.url}/clip"}},
            "/clip": Response(clip),
        }[seen.path]

    with Loopback(queue) as provider:
        model = "--model", "fal:fal-ai/veo3.1/image-to-video", "--name", "filmer", "--rounds", 1, "--limit", 2
        done = babygen(*GENERATE, *model, "--base-url", provider.url, cwd=folder, env={"FAL_KEY": "sk-test"})
    assert (done.returncode, provider.posts) == (0, []), done.stderr
    assert (folder / "generated/filmer/round1/images/find_shadow_100002_task100002.mp4").read_bytes() == clip


def test_a_family_and_a_seed_keep_their_puzzle():
    thumbnails = np.hsplit(np.asarray(Image.open(RELEASE / "puzzles.png"), int), len(SHOWN["prompts"]))
    for (family, prompt), then in zip(SHOWN["prompts"].items(), thumbnails, strict=True):
        puzzle = bg.make_puzzle(family, seed=7, difficulty=3)
        now = Image.fromarray(puzzle.picture).resize(then.shape[:2], Image.Resampling.BOX)
        assert puzzle.prompt == prompt and np.abs(then - now).max() <= 2, family


def test_the_examples_in_its_manual_run(beside_demo, tmp_path):
    shutil.copytree(beside_demo / "babygen-demo", tmp_path / "babygen-demo")
    printed = run_examples(RELEASE / "python-api.md", tmp_path)
    for text in (str([1.0] * 18), str(["no_mark"] * 4), "18 requests would be sent", "scripted-expert leads"):
        assert text in printed
    assert (tmp_path / "overlay.png").is_file()
