"""Judging one output, and the calls that stand for commands."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from babygen_eval import InputError, compare, generate_outputs, judge, open_results, score_outputs
from babygen_eval.generate.media import encode_output
from babygen_eval.store.reviews import Review, record_review
from tests.command import babygen
from tests.small_run import SmallRun


@pytest.fixture
def run(tmp_path):
    return SmallRun.write(tmp_path)


def score(run, **options):
    return score_outputs(run.generated, run.data, **{"out": run.results, "report": False, **options})


def said(judgement):
    return judgement.verdict, judgement.reason, judgement.explanation, judgement.score


def test_a_file_an_image_and_an_array_get_the_verdict_and_overlay_of_scoring(run):
    run.put(0, run.wrong(0))
    (row,) = score(run).rows(task=run.tasks[0].id)
    assert row.reason == "wrong_option"
    for output in (run.output(0), str(run.output(0)), Image.open(run.output(0)), run.wrong(0) / 255):
        judgement = judge(run.tasks[0], output)
        assert said(judgement) == said(row)
        assert judgement.overlay() == row.overlay()
    assert judge(run.tasks[0], run.right(0), keys="derived").verdict == "correct"


def test_a_video_is_judged_and_shown_at_its_last_steady_frame(run):
    video = run.root / "answer.mp4"
    video.write_bytes(encode_output([run.puzzle(0)] * 4 + [run.right(0)] * 8, 8))
    judgement = judge(run.tasks[0], video)
    assert judgement.verdict == "correct"
    still = judge(run.tasks[0], run.right(0)).overlay()
    assert np.abs(np.asarray(judgement.overlay(), int) - np.asarray(still)).mean() < 3
    video.write_bytes(video.read_bytes()[:200])
    for broken in (video, run.root / "absent.png", run.data / "meta_data.jsonl"):
        with pytest.raises(InputError, match=broken.name):
            judge(run.tasks[0], broken)


def test_rows_are_chosen_by_any_of_their_fields(run):
    run.put(0, run.wrong(0), model="other", round_name="round2")
    results = score(run)
    assert results.summary["models"]["model"]["mean_accuracy"] == 0.75
    assert len(results.rows()) == 8
    assert [row.task_id for row in results.rows(model="model", verdict="incorrect")] == [100004]
    assert [(row.model, row.output) for row in results.rows(round="round2", task="100001")] == [
        ("other", run.output(0, "other", "round2").resolve())
    ]
    assert len(results.rows(subtype="maze")) == 2 and len(results.rows(reason="missing_output")) == 3
    for wrong in ({"model": "modle"}, {"round": 1}, {"task": 5}, {"subtype": "Mazes"}, {"verdict": "wrong"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            results.rows(**wrong)


def test_a_cell_shows_the_overlay_or_why_there_is_none(run):
    run.put(0, run.right(0), model="a&b")
    results = score(run)
    shown, missing, *_ = results.rows(model="a&b")
    assert Image.open(io.BytesIO(shown._repr_png_())).tobytes() == shown.overlay().tobytes()
    assert "data:image/jpeg" in shown._repr_html_() and "a&amp;b" in shown._repr_html_()
    assert "a&amp;b" in results._repr_html_() and "75.00%" in repr(results)
    assert missing._repr_png_() is None and "No overlay" in missing._repr_html_()
    run.put(0, run.wrong(0), model="a&b")
    with pytest.raises(InputError, match="has changed"):
        shown.overlay()


def test_opened_results_have_a_persons_verdict_and_find_moved_outputs(run):
    before = score(run).rows()[3].overlay()
    record_review(run.results, Review(task_id=100004, output_hash=run.rows()[3]["outputHash"], verdict="correct"))
    row = open_results(run.results, generated=run.generated.rename(run.root / "moved")).rows()[3]
    assert (row.verdict, row.decided_by, row.overlay()) == ("correct", "human", before)
    with pytest.raises(InputError, match="holds no"):
        open_results(run.data)


def test_filters_set_the_denominator(run):
    assert score(run, subtype="Maze").summary["total_tasks"] == 1
    assert score(run, task=[100001, 100004], only_model="model").summary["models"]["model"]["mean_accuracy"] == 0.5
    for wrong in ({"task": []}, {"limit": 0}, {"workers": 0}, {"keys": "own"}, {"vlm_mode": "all"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            score(run, **wrong)


def test_compare_writes_only_when_asked_and_then_what_it_returned(run):
    for index in range(4):
        run.put(index, run.puzzle(index), model="idle")
    folders = [score(run, only_model="model"), score(run, only_model="idle", out=run.root / "idle").folder]
    files = set(run.root.rglob("*"))
    comparison = compare(folders)
    assert set(run.root.rglob("*")) == files
    assert comparison.findings == ["model leads idle by 75.00 points: not significant (Holm p = 0.250)."]
    assert comparison.findings[0] in repr(comparison) and comparison.findings[0] in comparison._repr_html_()
    compare(folders, out=run.root / "both")
    assert json.loads((run.root / "both" / "statistics.json").read_text()) == comparison.statistics


def test_the_published_results_open_and_compare(shared):
    results = open_results(shared / "published-results")
    best = compare(results, data=shared / "babyvision-gen").statistics["standings"][0]
    assert round(100 * best["overall"]["mean"], 2) == 18.33
    assert len(results.rows(model=best["model"], verdict="correct")) == 154


def test_the_command_resumes_what_the_api_generated(run):
    source = run.root / "mine.py"
    source.write_text("def draw(image, prompt, turn):\n    return image.rotate(turn['by'][0])\n")
    model, out = f"python:{source}:draw", run.root / "mine"
    options = {"out": out, "name": "mine", "rounds": 1, "size": "256x256", "options": {"turn": {"by": (0, 1)}}}
    assert generate_outputs(model, run.data, **options, dry_run=True)[0].to_request == 4 and not out.exists()
    (made,) = generate_outputs(model, run.data, **options, limit=3)
    assert (made.name, made.done, made.failed) == ("mine", 3, 0)
    flags = ["--name", "mine", "--rounds", "1", "--size", "256x256", "--option", "turn.by=[0,1]", "--dry-run", "--json"]
    done = babygen("generate", "--model", model, "--data", run.data, "--out", out, *flags)
    assert json.loads(done.stdout)["runs"][0]["to_request"] == 1
    with pytest.raises(InputError, match="JSON values"):
        generate_outputs(model, run.data, out=out, options={"turn": object()})
